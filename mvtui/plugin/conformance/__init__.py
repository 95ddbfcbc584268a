"""The checks that every plugin should pass. A plugin's tests can call `check_module` or `check_model`."""

from collections.abc import Iterator, Mapping
from importlib.metadata import EntryPoint

from mvtui.errors import create_unknown_name_error
from mvtui.hints import format_command
from mvtui.notifications import note
from mvtui.plugin import registry
from mvtui.plugin.conformance import extensions
from mvtui.plugin.conformance.models import check_model
from mvtui.plugin.conformance.result import CheckResult

__all__ = ["CheckResult", "check_installed", "check_model", "check_module"]


def check_installed(name: str, settings: Mapping[str, object] | None = None) -> Iterator[CheckResult]:
    """Check the installed plugin `name`, or else the model `name`."""
    plugins, models = {plugin.name: plugin for plugin in registry.load_plugins()}, registry.get_model_specs()
    if name in plugins and not (name in models and (models[name].needs or plugins[name].error)):
        plugins[name].require_loaded()
        return _check_plugin(plugins[name], settings)
    if name in models:
        return check_model(models[name], settings)
    raise create_unknown_name_error("plugin or model", name, {**plugins, **models})


def check_module(module_name: str, settings: Mapping[str, object] | None = None) -> Iterator[CheckResult]:
    """Check everything that the hooks of an importable module return. It need not be installed."""
    return _check_plugin(registry.load_plugin(EntryPoint(module_name, module_name, "mvtui")), settings)


def _check_plugin(plugin: registry.Plugin, settings: Mapping[str, object] | None) -> Iterator[CheckResult]:
    for model in plugin.models:
        if model.needs:
            command = format_command("plugins check", model.name)
            note(f"Skipped {model.name}, which needs {model.needs}. To check it, use {command}.")
        else:
            yield from check_model(model, settings)
    # The built-in readers have no samples, and one of them is the fallback for every format.
    for reader in plugin.readers if plugin.name != "builtin" else ():
        yield from extensions.check_reader(reader)
    for catalog in plugin.catalogs:
        yield from extensions.check_catalog(catalog)
    for command_spec in plugin.commands:
        yield from extensions.check_command(command_spec)
    for exporter in plugin.exporters:
        yield from extensions.check_exporter(exporter)
    for screen in plugin.screens:
        yield from extensions.check_screen(screen)
