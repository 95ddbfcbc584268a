"""The Plugins page: the installed plugins, what each adds, and load errors."""

from pathlib import Path
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container

from mvtui.formatting import format_count
from mvtui.plugin import registry
from mvtui.plugin.registry import Plugin
from mvtui.tui.base import Page
from mvtui.tui.pages import get_plugin_page_name
from mvtui.tui.widgets.pane import Pane, stack_renderables
from mvtui.tui.widgets.table import Column, VirtualTable
from mvtui.tui.wording import format_error, format_heading, format_hint
from mvtui.views.tables import render_key_values
from mvtui.views.text import escape_control_characters


class PluginsPage(Page):
    CSS_PATH = Path(__file__).with_name("screens.tcss")
    AUTO_FOCUS = "VirtualTable"
    DESCRIPTION = (
        "A plugin is a Python package that adds models, readers, exporters, catalogs, commands or pages. "
        "Install one with pip and start mvtui again. Plugins' pages get the keys `F9` to `F12`."
    )
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "open", "Open its page")]

    def __init__(self) -> None:
        super().__init__()
        self.table: VirtualTable[Plugin] = VirtualTable(
            Column("plugin", lambda plugin: plugin.name, 16),
            Column("version", lambda plugin: plugin.version, 8),
            Column("adds", _summarize_plugin),
        )
        self.pane = Pane()

    def compose_body(self) -> ComposeResult:
        yield Container(self.table, self.pane, classes="listed")

    def on_mount(self) -> None:
        self.run_job("load", registry.load_plugins, self._show_plugins, blocks_input=True)

    def _show_plugins(self, plugins: list[Plugin]) -> None:
        self.table.set_title(format_count(len(plugins), "plugin"))
        self.table.set_items(plugins)

    @on(VirtualTable.CursorMoved)
    def _show_details(self) -> None:
        if plugin := self.table.current:
            self.pane.set_title(plugin.name, f"from the package {plugin.package}")
            self.pane.show(_render_details(plugin))
            self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "open" or bool(self.table.current and self.table.current.screens)

    @on(VirtualTable.Activated)
    def action_open(self) -> None:
        if (plugin := self.table.current) and (
            name := get_plugin_page_name(plugin.name, 0)
        ) in self.shell.pages:
            self.navigate_to(name)


def _summarize_plugin(plugin: Plugin) -> str | Text:
    if plugin.error:
        return Text("✗ failed to load", "red")
    return (
        ", ".join(format_count(len(names), kind) for kind, names in plugin.list_names().items() if names)
        or "nothing"
    )


def _render_details(plugin: Plugin) -> RenderableType:
    if plugin.error:
        return stack_renderables(
            format_error(plugin.error), format_hint("The other plugins are not affected.")
        )
    parts: list[RenderableType] = []
    for spec in plugin.models:
        properties = {
            "needs": spec.needs,
            "presets": ", ".join(spec.presets),
            "bundled": ", ".join(spec.bundled),
        }
        heading = format_heading(spec.name, f"{spec.kind} model")
        summary = Text(escape_control_characters(spec.summary))
        parts.append(
            Group(
                heading,
                summary,
                render_key_values((name, value) for name, value in properties.items() if value),
            )
        )
    other_names = [
        (f"{kind}s", ", ".join(names))
        for kind, names in plugin.list_names().items()
        if names and kind != "model"
    ]
    if other_names:
        parts.append(render_key_values(other_names))
    return stack_renderables(*parts)
