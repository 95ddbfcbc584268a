"""The screen that splits a theme: the marked words and features move to a new theme."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from mvtui.tui.base import Page
from mvtui.tui.dialogs.form import FormDialog
from mvtui.tui.screens.documents import DocumentLines
from mvtui.tui.widgets.fields import FormValues, TextField
from mvtui.tui.widgets.pane import Pane
from mvtui.tui.widgets.table import Column, VirtualTable
from mvtui.views.text import truncate_line
from mvtui.workflows.features.listing import get_feature, get_feature_run
from mvtui.workflows.tags.model import Theme, normalize_tag_name
from mvtui.workflows.themes.definition import split_theme
from mvtui.workflows.themes.search import find_matching_documents
from mvtui.workflows.themes.suggestions import preview_theme

_MAX_DOCUMENT_COUNT = 30


@dataclass(frozen=True)
class ThemePart:
    """A feature id or a word. `label` is its displayed text."""

    key: int | str
    label: str
    has_matches: bool = True


class ThemeSplitScreen(Page):
    CSS_PATH = Path(__file__).parent.with_name("screens.tcss")
    AUTO_FOCUS = "VirtualTable"
    DESCRIPTION = "Mark the words that belong to the other subject with `space`, then press `enter`."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "mark", "Mark", tooltip="This word or feature moves to the new theme"),
        Binding("enter", "split", "Split", tooltip="Name the new theme"),
        Binding("escape", "back", "Back"),
    ]

    def __init__(self, run_id: int, theme: Theme, on_split: Callable[[str], object]) -> None:
        super().__init__()
        self._run_id, self._theme, self._on_split = run_id, theme, on_split
        self._marked_parts: set[ThemePart] = set()
        self.table: VirtualTable[ThemePart] = VirtualTable(
            Column("", lambda part: Text("✓" * (part in self._marked_parts), "bold yellow"), 1),
            Column("", lambda part: Text(truncate_line(part.label), "" if part.has_matches else "dim")),
        )
        self.pane = Pane()

    def compose_body(self) -> ComposeResult:
        yield Horizontal(self.table, self.pane)

    def on_mount(self) -> None:
        self.table.set_title(f"Split {self._theme.name}", "mark what moves out")
        self.run_job("parts", self._list_parts, self.table.set_items, self.pane.show_error, blocks_input=True)

    def _list_parts(self) -> list[ThemePart]:
        """Return the features, then the words. Words that match no review come last."""
        features = (get_feature(self.store, self._run_id, feature_id) for feature_id in self._theme.features)
        parts = [
            ThemePart(feature.id, " ".join(word for word, _ in feature.words[:6])) for feature in features
        ]
        if definition := self._theme.definition:
            has_corpus = get_feature_run(self.store, self._run_id).corpus_id is not None
            unmatched_words = preview_theme(self.store, self._run_id, definition).unseen if has_corpus else []
            parts += (ThemePart(word, word, word not in unmatched_words) for word in definition.words)
        return sorted(parts, key=lambda part: not part.has_matches)

    @on(VirtualTable.CursorMoved)
    def _show_matches(self) -> None:
        if part := self.table.current:
            definition = self._theme.definition
            target = (
                replace(definition, words=(part.key,))
                if definition and isinstance(part.key, str)
                else part.key
            )
            work = partial(
                find_matching_documents, self.store, self._run_id, target, limit=_MAX_DOCUMENT_COUNT
            )
            self.pane.set_title(f"Reviews with {part.label}")
            self.run_job(
                "matches",
                work,
                lambda documents: self.pane.show(DocumentLines(documents)),
                self.pane.show_error,
            )

    @on(VirtualTable.Activated)
    def action_mark(self) -> None:
        if part := self.table.current:
            self._marked_parts ^= {part}
            self.table.refresh_rows()
            self.table.action_move_cursor(1)

    def action_split(self) -> None:
        if self.table.current is None:
            return
        parts = [part for part in self.table.items if part in self._marked_parts] or [self.table.current]
        words = [part.key for part in parts if isinstance(part.key, str)]
        features = [part.key for part in parts if isinstance(part.key, int)]

        def store_split(values: FormValues) -> str:
            new_name = normalize_tag_name(values["name"])
            split_theme(self.store, self._run_id, self._theme.name, new_name, words=words, features=features)
            return new_name

        default_name = words[0].strip("=*") if words else parts[0].label.partition(" ")[0]
        help_text = f"It gets: {truncate_line(', '.join(part.label for part in parts), 120)}"
        field = TextField("name", "New theme", default_name, help_text=help_text)
        on_success = partial(self.close_with, self._on_split)
        self.open_screen(FormDialog(f"Split {self._theme.name}", "Split", [field], store_split, on_success))
