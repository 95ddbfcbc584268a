"""A filter input that appears above a table on demand."""

from typing import Any, ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import Input

from mvtui.tui.widgets.inputs import TextInput
from mvtui.tui.widgets.table import VirtualTable


class SearchInput(TextInput):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "focus_table", "Keep the filter"),
        Binding("escape", "clear", "Clear"),
        Binding("down,up", "focus_table", show=False),
    ]

    class Changed(Input.Changed):
        pass

    def __init__(self, table: VirtualTable[Any]) -> None:
        super().__init__(placeholder="Type to filter; c finds č and ć too")
        self._table, self.display = table, False

    def activate(self) -> None:
        self.display = True
        self.screen.set_focus(self)

    def action_focus_table(self) -> None:
        self.screen.set_focus(self._table)
        self.display = bool(self.value)

    def action_clear(self) -> None:
        self.value = ""
        self.action_focus_table()
