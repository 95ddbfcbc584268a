"""Creating a plugin package from a template."""

import re
from pathlib import Path
from string import Template
from typing import Literal, NamedTuple

from mvtui.commands import BUILTIN_COMMANDS
from mvtui.errors import MvtuiError
from mvtui.plugin import registry

PluginKind = Literal["sentiment", "features", "reader", "exporter", "catalog", "command", "screen"]

_TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")
_PACKAGE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*")


class _KindInfo(NamedTuple):
    description: str
    arguments: str
    """The CLI arguments that try the plugin, for its README."""
    data_files: tuple[str, ...] = ()


_KINDS: dict[PluginKind, _KindInfo] = {
    "sentiment": _KindInfo("A sentiment model", "train {} reviews.csv"),
    "features": _KindInfo("A feature model", "train {} reviews.csv"),
    "reader": _KindInfo("A file reader", "data check reviews.toml", ("sample.toml",)),
    "exporter": _KindInfo("A report exporter", "analyze reviews.csv --out report.txt"),
    "catalog": _KindInfo("A theme catalog", "analyze reviews.csv --catalog {}", ("catalog.toml",)),
    "command": _KindInfo("A command", "{}"),
    "screen": _KindInfo("A page in the app", ""),
}


def create_plugin_package(name: str, parent: Path, kind: PluginKind = "sentiment") -> Path:
    """Write an installable package with a working plugin of `kind` to `parent/name`, and return that path."""
    if not _PACKAGE_NAME.fullmatch(name):
        raise MvtuiError(f"'{name}' is not a package name. Use letters, digits and hyphens, as in my-model.")
    if name.lower() in _list_used_names():
        raise MvtuiError(f"The name '{name}' is used by mvtui or an installed plugin. Choose another name.")
    directory, module = parent / name, "mvtui_" + name.lower().replace("-", "_")
    if directory.exists():
        raise MvtuiError(f"{directory} already exists. Choose another name, or move it.")
    info = _KINDS[kind]
    templates = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        f"{module}/__init__.py": f"{kind}.py",
        f"tests/test_{module}.py": "test.py",
        **{f"{module}/{file_name}": file_name for file_name in info.data_files},
    }
    usage = f"mvtui {info.arguments.format(name)}".strip()
    for target, template_name in templates.items():
        template = Template((_TEMPLATE_DIRECTORY / f"{template_name}.txt").read_text(encoding="utf-8"))
        text = template.substitute(name=name, module=module, description=info.description, usage=usage)
        (directory / target).parent.mkdir(parents=True, exist_ok=True)
        (directory / target).write_text(text, encoding="utf-8")
    return directory


def _list_used_names() -> set[str]:
    used_names = set(BUILTIN_COMMANDS)
    for plugin in registry.load_plugins():
        used_names.update([plugin.name], *plugin.list_names().values())
    return used_names
