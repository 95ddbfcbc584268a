"""The list of all named themes of a run, including those that reports leave out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from mvtui.formatting import format_count
from mvtui.store.database import Store
from mvtui.tui.dialogs.choose import Choice
from mvtui.tui.screens.documents import create_document_list
from mvtui.tui.screens.themes.commands import THEME_ACTIONS, ThemeCommands
from mvtui.tui.widgets.line import StatusLine
from mvtui.tui.widgets.table import Column, VirtualTable
from mvtui.tui.wording import format_hint
from mvtui.views.text import truncate_line
from mvtui.workflows.features.listing import get_feature_run, list_features
from mvtui.workflows.tags import editing
from mvtui.workflows.tags.model import Theme
from mvtui.workflows.themes.search import compute_theme_statistics

_FEATURE_WORD_COUNT = 12


@dataclass(frozen=True)
class ThemeRow:
    theme: Theme
    words: list[str]


class ThemeListScreen(ThemeCommands):
    AUTO_FOCUS = "VirtualTable"
    DESCRIPTION = "Every named theme of the run. `x` leaves one out of reports, and brings it back."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Back"),
        Binding("enter", "read", "Read", tooltip="The reviews that it matches"),
        Binding("delete", "remove", "Remove", show=False, tooltip="The theme, and its tag on every feature"),
    ]

    def __init__(self, run_id: int) -> None:
        super().__init__()
        self._run_id = run_id
        self._review_counts: dict[str, int] = {}
        self.table: VirtualTable[ThemeRow] = VirtualTable(
            Column(
                "theme",
                lambda row: Text(truncate_line(row.theme.name), "dim" if row.theme.hidden else "bold cyan"),
                24,
            ),
            Column(
                "",
                lambda row: Text("left out" if row.theme.hidden else "watched" * row.theme.watch, "yellow"),
                8,
            ),
            Column("category", lambda row: row.theme.category or "", 18, min_table_width=110),
            Column("source", lambda row: Text(row.theme.source, "dim"), 10),
            Column("reviews", self._format_review_count, 7, right_aligned=True),
            Column("words", lambda row: ", ".join(row.words)),
        )
        self.status = StatusLine()

    @property
    def run_id(self) -> int:
        return self._run_id

    @property
    def theme_name(self) -> str | None:
        return self.table.current.theme.name if self.table.current else None

    def list_theme_choices(self) -> list[Choice]:
        return [Choice(row.theme.name, row.theme.category or "", row.theme.name) for row in self.table.items]

    def _format_review_count(self, row: ThemeRow) -> str:
        return f"{self._review_counts[row.theme.name]:,}" if row.theme.name in self._review_counts else ""

    def compose_body(self) -> ComposeResult:
        yield self.table
        yield self.status

    def on_mount(self) -> None:
        self.handle_theme_change("", None)

    def handle_theme_change(self, message: str, selected_name: str | None) -> None:
        self.status.show(Text(truncate_line(message)))
        work = partial(_load_rows, self.store, self._run_id)
        self.run_job(
            "list",
            work,
            partial(self._show_rows, lambda row: row.theme.name == selected_name),
            blocks_input=True,
        )

    def _show_rows(self, select: Callable[[ThemeRow], bool], rows: list[ThemeRow]) -> None:
        self.table.set_title(format_count(len(rows), "theme"))
        self.table.set_items(rows, select)
        self.refresh_bindings()
        if not rows and not self.status.text:
            self.status.show(
                format_hint("No named themes yet. `d` defines one; on Features, `t` tags a feature.")
            )
        themes = [row.theme for row in rows]
        self.run_job("counts", partial(_count_reviews, self.store, self._run_id, themes), self._show_counts)

    def _show_counts(self, review_counts: dict[str, int]) -> None:
        self._review_counts = review_counts
        self.table.refresh_rows()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in (*THEME_ACTIONS, "read", "remove") or self.theme_name is not None

    @on(VirtualTable.Activated)
    def action_read(self) -> None:
        self.open_screen(create_document_list(self.store, self._run_id, self.theme_name or ""))

    def action_remove(self) -> None:
        remove_theme = partial(editing.remove_tag, self.store, self._run_id, None, self.theme_name or "")
        self.store_change(lambda: (f"Removed “{remove_theme()}”; u undoes.", None))


def _load_rows(store: Store, run_id: int) -> list[ThemeRow]:
    features = list_features(store, run_id, top=_FEATURE_WORD_COUNT)

    def list_words(theme: Theme) -> list[str]:
        words_per_feature = max(_FEATURE_WORD_COUNT // max(len(theme.features), 1), 2)
        feature_words = (
            word for index in theme.features for word, _ in features[index].words[:words_per_feature]
        )
        return [*(theme.definition.words if theme.definition else ()), *feature_words]

    return [ThemeRow(theme, list_words(theme)) for theme in editing.list_tags(store, run_id)]


def _count_reviews(store: Store, run_id: int, themes: list[Theme]) -> dict[str, int]:
    if get_feature_run(store, run_id).corpus_id is None:
        return {}
    statistics = compute_theme_statistics(store, run_id, themes)
    return {theme.name: item.documents for theme, item in zip(themes, statistics, strict=True)}
