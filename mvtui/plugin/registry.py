"""Plugin discovery. A plugin that fails to load is recorded with its error and contributes nothing."""

from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import EntryPoint, distribution, entry_points
from typing import Any

import pluggy

from mvtui.commands import BUILTIN_COMMANDS
from mvtui.errors import MvtuiError, create_unknown_name_error, format_error
from mvtui.io.readers.spec import ReaderSpec
from mvtui.plugin import hooks
from mvtui.plugin.formats import ExporterSpec
from mvtui.plugin.hooks import API_VERSION, SUPPORTED_API_VERSIONS, CatalogSpec, CommandSpec, ScreenSpec
from mvtui.plugin.settings import describe_settings
from mvtui.plugin.spec import ModelSpec

# Not declared in the package metadata, so that files stay readable when that metadata is stale.
_BUILTIN_ENTRY_POINT = EntryPoint("builtin", "mvtui.builtin_plugin", "mvtui")


@dataclass
class Plugin:
    name: str
    entry_point: EntryPoint
    models: list[ModelSpec] = field(default_factory=list)
    commands: list[CommandSpec] = field(default_factory=list)
    screens: list[ScreenSpec] = field(default_factory=list)
    readers: list[ReaderSpec] = field(default_factory=list)
    exporters: list[ExporterSpec] = field(default_factory=list)
    catalogs: list[CatalogSpec] = field(default_factory=list)
    error: str | None = None

    @property
    def package(self) -> str:
        return self.entry_point.dist.name if self.entry_point.dist else "mvtui"

    @property
    def version(self) -> str:
        return (self.entry_point.dist or distribution("mvtui")).version

    def list_names(self) -> dict[str, list[str]]:
        """Return the names of the plugin's specs, by kind."""
        return {
            "model": [spec.name for spec in self.models],
            "command": [spec.name for spec in self.commands],
            "screen": [spec.title for spec in self.screens],
            "reader": [spec.name for spec in self.readers],
            "exporter": [spec.name for spec in self.exporters],
            "catalog": [spec.name for spec in self.catalogs],
        }

    def require_loaded(self) -> None:
        if self.error:
            raise MvtuiError(f"The plugin '{self.name}' failed to load: {self.error}")


@cache
def load_plugins() -> list[Plugin]:
    plugins: list[Plugin] = []
    # Built-in names are registered first, so that no other plugin changes the meaning of a stored run.
    installed = sorted(entry_points(group="mvtui"), key=lambda entry: (_is_third_party(entry), entry.name))
    for entry_point in (_BUILTIN_ENTRY_POINT, *installed):
        try:
            plugin = load_plugin(entry_point)
            _validate_unique_names([*plugins, plugin])
        except (Exception, SystemExit) as error:
            plugin = Plugin(entry_point.name, entry_point, error=format_error(error))
        plugins.append(plugin)
    return plugins


def _is_third_party(entry_point: EntryPoint) -> bool:
    # Reading the distribution's name would import the email parser, which slows every command by 12 ms.
    return entry_point.value not in ("mvtui_baselines", "mvtui_doc2feat", "mvtui_mvrnn")


def load_plugin(entry_point: EntryPoint) -> Plugin:
    module = entry_point.load()
    version = getattr(module, "API_VERSION", None)
    if version not in SUPPORTED_API_VERSIONS:
        problem = "states no API_VERSION" if version is None else f"is for plugin API version {version}"
        raise MvtuiError(f"It {problem}; this mvtui has version {API_VERSION}. Upgrade the older of the two.")
    # One manager per plugin, so that each failure is attributed to one plugin.
    manager = pluggy.PluginManager("mvtui")
    manager.add_hookspecs(hooks)
    manager.register(module, entry_point.name)
    manager.check_pending()
    plugin = Plugin(
        entry_point.name,
        entry_point,
        _collect_specs(manager.hook.mvtui_models, ModelSpec),
        _collect_specs(manager.hook.mvtui_commands, CommandSpec),
        _collect_specs(manager.hook.mvtui_screens, ScreenSpec),
        _collect_specs(manager.hook.mvtui_readers, ReaderSpec),
        _collect_specs(manager.hook.mvtui_exporters, ExporterSpec),
        _collect_specs(manager.hook.mvtui_catalogs, CatalogSpec),
    )
    for model in plugin.models:
        describe_settings(model.settings)  # raises for an invalid settings class
    return plugin


def _collect_specs(hook: pluggy.HookCaller, spec_class: type) -> list[Any]:
    specs = [spec for result in hook() for spec in result]
    if not all(isinstance(spec, spec_class) for spec in specs):
        raise MvtuiError(f"{hook.name} must return a list of {spec_class.__name__}.")
    return specs


def _validate_unique_names(plugins: list[Plugin]) -> None:
    owners = {("command name", name): "mvtui" for name in BUILTIN_COMMANDS}
    for plugin in plugins:
        keys = [
            (f"{kind} name", name)
            for kind, names in plugin.list_names().items()
            if kind != "screen"
            for name in names
        ]
        keys += [("report suffix", suffix) for spec in plugin.exporters for suffix in spec.suffixes]
        for kind, name in keys:
            if (kind, name) in owners:
                raise MvtuiError(f"The {kind} '{name}' is already used by {owners[kind, name]}.")
            owners[kind, name] = f"the plugin '{plugin.name}'"


def get_model_specs() -> dict[str, ModelSpec]:
    return {spec.name: spec for plugin in load_plugins() for spec in plugin.models}


def get_reader_specs() -> list[ReaderSpec]:
    """Return the readers in order of precedence. The built-in ones are last, as one accepts any file."""
    builtin, *others = load_plugins()
    builtin.require_loaded()
    return [spec for plugin in (*others, builtin) for spec in plugin.readers]


def get_catalog_specs() -> dict[str, CatalogSpec]:
    return {spec.name: spec for plugin in load_plugins() for spec in plugin.catalogs}


def get_model_spec(name: str) -> ModelSpec:
    specs = get_model_specs()
    if name in specs:
        return specs[name]
    for plugin in load_plugins():
        if plugin.name == name:
            plugin.require_loaded()
    raise create_unknown_name_error("model", name, specs)


def get_model_provider(model: str) -> Plugin:
    return next(plugin for plugin in load_plugins() if any(spec.name == model for spec in plugin.models))


def get_missing_plugin_message(model: str, package: str) -> str | None:
    """Return why a stored `model` from `package` cannot be loaded, or None if it can."""
    if model in get_model_specs():
        return None
    for plugin in load_plugins():
        if plugin.error and plugin.package == package:
            return (
                f"The model '{model}' needs the plugin '{plugin.name}', which failed to load: {plugin.error}"
            )
    return f"The model '{model}' needs a plugin that is not installed. Install the package {package}."
