"""Dialogs that pick one item from a filtered list, or one file from the disk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from mvtui.lang.normalization import fold
from mvtui.tui.dialogs.dialog import Dialog
from mvtui.tui.widgets.inputs import TextInput
from mvtui.tui.widgets.table import Column, VirtualTable
from mvtui.views.text import truncate_line


@dataclass(frozen=True)
class Choice:
    name: str
    description: str
    value: Any


class ChoiceDialog(Dialog):
    KEY_HINTS = "↑↓ move · enter choose · esc close"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move_cursor(-1)", show=False),
        Binding("down", "move_cursor(1)", show=False),
        Binding("pageup", "move_cursor(-10)", show=False),
        Binding("pagedown", "move_cursor(10)", show=False),
    ]

    def __init__(self, title: str, choices: Sequence[Choice], on_choice: Callable[[Any], object]) -> None:
        super().__init__(title)
        self.choices, self._on_choice = choices, on_choice
        self.filter_input = TextInput(placeholder="Type to narrow the list")
        name_width = min(max((len(choice.name) + 1 for choice in choices), default=0), 40)
        self.table: VirtualTable[Choice] = VirtualTable(
            Column("", lambda choice: choice.name, name_width),
            Column("", lambda choice: Text(truncate_line(choice.description), "dim")),
            can_focus=False,
        )

    def compose_body(self) -> ComposeResult:
        yield self.filter_input
        yield self.table

    def on_mount(self) -> None:
        if self.choices:
            self.query_one("#dialog").styles.height = min(len(self.choices) + 4, 20)
        self.apply_filter()

    @on(Input.Changed)
    def apply_filter(self) -> None:
        query = fold(self.filter_input.value)

        def get_rank(choice: Choice) -> tuple[bool, ...]:
            name = fold(choice.name)
            return name != query, not name.startswith(query), query not in name

        matches = [choice for choice in self.choices if query in fold(f"{choice.name} {choice.description}")]
        self.table.set_items(sorted(matches, key=get_rank), lambda _: True)

    def action_move_cursor(self, step: int) -> None:
        self.table.action_move_cursor(step)

    @on(Input.Submitted)
    @on(VirtualTable.Activated)
    def _submit_choice(self) -> None:
        if self.table.current:
            self.accept_choice(self.table.current)

    def accept_choice(self, choice: Choice) -> None:
        self.close_with(self._on_choice, choice.value)


class FileDialog(ChoiceDialog):
    def __init__(self, start_path: Path, on_choice: Callable[[Path], object]) -> None:
        super().__init__("Choose a file", [], on_choice)
        self._start_path = start_path.absolute()

    def on_mount(self) -> None:
        self._open_directory(self._start_path)

    def _open_directory(self, path: Path) -> None:
        self.run_job("list", partial(_list_directory, path), self._show_entries, blocks_input=True)

    def _show_entries(self, choices: list[Choice]) -> None:
        self.choices, self.filter_input.value = choices, ""
        self.apply_filter()

    def accept_choice(self, choice: Choice) -> None:
        if choice.name.endswith("/"):
            self._open_directory(choice.value)
        else:
            super().accept_choice(choice)


def _list_directory(start_path: Path) -> list[Choice]:
    """List `start_path` or, if it is not a directory, its nearest ancestor that is."""
    directory = next(filter(Path.is_dir, (start_path, *start_path.parents)))
    paths = sorted(
        (path for path in directory.iterdir() if path.name[0] != "."), key=lambda path: fold(path.name)
    )
    return [
        Choice("../", str(directory.parent), directory.parent),
        *(Choice(f"{path.name}/", "", path) for path in paths if path.is_dir()),
        *(
            Choice(path.name, f"{path.stat().st_size / 1000:,.0f} kB", path)
            for path in paths
            if path.is_file()
        ),
    ]
