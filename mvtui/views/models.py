"""The installed plugins, their models and their settings."""

from collections.abc import Iterable, Mapping

from rich.console import Group, RenderableType
from rich.text import Text

from mvtui.hints import format_option
from mvtui.plugin.registry import Plugin
from mvtui.plugin.settings import Setting, describe_settings
from mvtui.plugin.spec import ModelSpec
from mvtui.views.tables import render_key_values, render_table
from mvtui.views.text import escape_control_characters


def render_plugin_list(plugins: Iterable[Plugin]) -> RenderableType:
    rows = [(plugin.name, f"{plugin.package} {plugin.version}", _render_specs(plugin)) for plugin in plugins]
    return render_table(["plugin", "package", "adds"], rows, wrap=["adds"])


def _render_specs(plugin: Plugin) -> RenderableType:
    if plugin.error:
        return Text(f"failed to load: {escape_control_characters(plugin.error)}", "red")
    return "\n".join(f"{kind}s: {', '.join(names)}" for kind, names in plugin.list_names().items() if names)


def render_model_list(specs: Iterable[ModelSpec]) -> RenderableType:
    rows = [(spec.name, spec.kind, spec.summary) for spec in specs]
    return render_table(["model", "kind", "summary"], rows, wrap=["summary"])


def render_model_help(spec: ModelSpec) -> RenderableType:
    sections: list[RenderableType] = [Text(f"{spec.name}: {spec.summary}")]
    if settings := describe_settings(spec.settings):
        rows = map(_format_setting_row, settings)
        sections += ["", render_table(["setting", "default", "meaning"], rows, wrap=["default", "meaning"])]
    if spec.presets:
        presets = (
            (format_option("preset", name), _format_preset(spec.presets[name])) for name in spec.presets
        )
        sections += ["", render_key_values(presets)]
    return Group(*sections)


def _format_preset(values: Mapping[str, object]) -> str:
    return " ".join(f"{key}={value}" for key, value in values.items()) or "the defaults"


def _format_setting_row(setting: Setting) -> tuple[str, str, str]:
    choices = f" One of: {', '.join(setting.choices)}." if setting.choices else ""
    return setting.name, "auto" if setting.default is None else str(setting.default), setting.help + choices
