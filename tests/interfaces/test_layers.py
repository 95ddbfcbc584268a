"""The import order, and what the layers below the interfaces may contain."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest

from mvtui.commands import BUILTIN_COMMANDS

ROOT = Path(__file__).parent.parent.parent

# A module may import only from its own layer and from earlier ones.
LAYERS = (
    {"allocator", "arrays", "atomic_write", "catalogs", "commands", "errors", "example", "formatting",
     "hints", "limits", "native", "notifications", "shutdown", "word_cache"},
    {"lang"}, {"text"}, {"data"}, {"io"}, {"plugin"}, {"store"}, {"workflows"}, {"views"},
    {"__init__", "__main__", "api", "builtin_plugin", "cli", "sklearn", "tui"},
)  # fmt: skip
LAYER_INDICES = {name: index for index, names in enumerate(LAYERS) for name in names}
# The plugin API reaches later layers on behalf of plugins, and `io` asks it for the plugins' readers.
ALLOWED_UPWARD_IMPORTS = {
    "mvtui/plugin/__init__.py": ("mvtui.store", "mvtui.views", "mvtui.workflows"),
    "mvtui/plugin/conformance/": ("mvtui",),
    "mvtui/plugin/workspace.py": ("mvtui",),
    "mvtui/plugin/formats.py": ("mvtui.views.report.findings",),
    "mvtui/io/readers/dispatch.py": ("mvtui.plugin",),
}
SQL = re.compile(
    r"\b(SELECT .+ FROM|INSERT (OR \w+ )?INTO|UPDATE \w+ SET|DELETE FROM|CREATE TABLE|PRAGMA \w+)", re.S
)
CLI_WORDING = re.compile(rf"(?<![\w(-])--[a-z]{{2,}}(?![\w-]*:)|\bmvtui ({'|'.join(BUILTIN_COMMANDS)})\b")


@cache
def parse_modules(directory):
    paths = sorted((ROOT / directory).rglob("*.py"))
    assert paths
    return {path.relative_to(ROOT).as_posix(): ast.parse(path.read_bytes()) for path in paths}


def list_imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports must be absolute"
            if node.module == "mvtui":
                yield from (f"mvtui.{alias.name}" for alias in node.names)
            else:
                yield node.module


def get_layer_index(name):
    """Return the layer of a module, given as a dotted name or a path."""
    parts = re.split("[./]", name)
    return LAYER_INDICES[parts[1] if len(parts) > 1 else "__init__"]


def list_string_literals(tree):
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    constants = (node for node in ast.walk(tree) if isinstance(node, ast.Constant) and node not in docstrings)
    return [node for node in constants if isinstance(node.value, str)]


def find_strings(modules, pattern):
    return [
        f"{path}:{node.lineno} {match[0]}"
        for path, tree in modules.items()
        for node in list_string_literals(tree)
        if (match := pattern.search(node.value))
    ]


def test_modules_import_only_from_earlier_layers():
    violations = [
        f"{path} imports {name}"
        for path, tree in parse_modules("mvtui").items()
        for name in list_imports(tree)
        if name.split(".")[0] == "mvtui" and get_layer_index(name) > get_layer_index(path)
        if not any(
            path.startswith(prefix) and name.startswith(targets)
            for prefix, targets in ALLOWED_UPWARD_IMPORTS.items()
        )
    ]
    assert violations == []


def test_host_imports_no_plugin():
    imports = {name for tree in parse_modules("mvtui").values() for name in list_imports(tree)}
    assert [name for name in imports if name.startswith("mvtui_")] == []


@pytest.mark.parametrize("directory", ["plugins", "examples"])
def test_plugins_import_only_public_api(directory):
    violations = [
        f"{path} imports {name}"
        for path, tree in parse_modules(directory).items()
        for name in list_imports(tree)
        if name.startswith("mvtui") and name != "mvtui.plugin" and name.split(".")[0] != path.split("/")[1]
    ]
    assert violations == []


def test_sql_is_only_in_store():
    modules = parse_modules("mvtui") | parse_modules("plugins")
    locations = find_strings(modules, SQL)
    assert locations
    assert [location for location in locations if not location.startswith("mvtui/store/")] == []


def test_only_cli_names_flags_and_commands():
    modules = parse_modules("mvtui") | parse_modules("plugins")
    locations = find_strings(modules, CLI_WORDING)
    assert locations
    interfaces = ("mvtui/cli/", "mvtui/api/", "mvtui/tui/", "mvtui/plugin/conformance/")
    assert [location for location in locations if not location.startswith(interfaces)] == []
