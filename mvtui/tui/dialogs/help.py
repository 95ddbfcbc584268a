"""The help dialog. Like the palette, it is generated from the bindings."""

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text
from textual.dom import DOMNode

from mvtui.tui.base import Page
from mvtui.tui.dialogs.dialog import TextDialog
from mvtui.tui.widgets.key_bar import get_described_bindings
from mvtui.tui.widgets.pane import stack_renderables
from mvtui.tui.wording import format_heading, format_hint


def create_help_dialog(page: Page) -> TextDialog:
    app = page.shell

    def list_keys(owner: DOMNode) -> list[tuple[str, str, str]]:
        return [
            (app.get_key_display(binding), binding.description, binding.tooltip)
            for binding in get_described_bindings(owner)
            if not binding.action.startswith("analyze_example") or owner.check_action("analyze_example", ())
        ]

    global_keys = [
        ("tab", "Next panel", "The arrows move inside one; the mouse works too"),
        *list_keys(app),
        *((entry.key.upper(), entry.title, entry.summary) for entry in app.pages.values()),
    ]
    content = stack_renderables(
        format_hint(page.DESCRIPTION) if page.DESCRIPTION else None,
        _render_section("Here", list_keys(page)) if list_keys(page) else None,
        _render_section("Everywhere", global_keys),
    )
    return TextDialog(f"Help: {app.pages[app.current_mode].title}", content)


def _render_section(title: str, rows: list[tuple[str, str, str]]) -> RenderableType:
    table = Table.grid(Column(width=7, style="bold yellow"), Column(width=18), Column(style="dim"))
    for row in rows:
        table.add_row(*map(Text, row))
    return Group(format_heading(title), table)
