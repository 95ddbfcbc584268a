"""The list of new and rising terms, from which one key makes a theme."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.console import Group
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container

from mvtui.tui.base import Page
from mvtui.tui.screens.report.panels import create_review_source
from mvtui.tui.screens.reviews import ReviewListScreen
from mvtui.tui.widgets.pane import Pane
from mvtui.tui.widgets.table import Column, VirtualTable
from mvtui.tui.wording import format_hint
from mvtui.views.report import messages, terminal
from mvtui.views.text import truncate_line
from mvtui.workflows.report import EmergingSubject, Report
from mvtui.workflows.tags.editing import list_tags
from mvtui.workflows.themes.definition import define_theme

_QUOTE_COUNT = 30


class EmergingScreen(Page):
    CSS_PATH = Path(__file__).parent.with_name("screens.tcss")
    AUTO_FOCUS = "VirtualTable"
    DESCRIPTION = "Words and phrases that are new or much more frequent than before, with or without a theme."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Back"),
        Binding("t", "create_theme", "Make a theme", tooltip="From these words"),
        Binding("enter", "read", "Read", tooltip="The reviews that have them"),
    ]

    def __init__(self, report: Report, run_id: int, on_theme_change: Callable[[str, str], object]) -> None:
        super().__init__()
        self._report, self._run_id, self._on_theme_change = report, run_id, on_theme_change
        self.table: VirtualTable[EmergingSubject] = VirtualTable(
            Column("new or rising", _render_terms),
            Column(
                "before", lambda subject: Text(f"{subject.baseline_count:,}", "dim"), 6, right_aligned=True
            ),
            Column("now", lambda subject: f"{subject.review_count:,}", 5, right_aligned=True),
        )
        self.pane = Pane(Text("Comparing the words…", "cyan"))

    def compose_body(self) -> ComposeResult:
        yield Container(self.table, self.pane, classes="listed")

    def on_mount(self) -> None:
        section = self._report.latest_comparison
        self.table.set_title(
            "New and rising", messages.describe_comparison(self._report, section) if section else ""
        )
        self.run_job(
            "terms",
            lambda: self._report.emerging_subjects,
            self._show_subjects,
            self.pane.show_error,
            blocks_input=True,
        )

    def _show_subjects(self, subjects: list[EmergingSubject]) -> None:
        self.table.set_items(subjects)
        self.refresh_bindings()
        if self._report.latest_comparison is None:
            hint = (
                "Nothing to compare with yet. Go back, and add reviews with `a` or group by month with `b`."
            )
            self.pane.show(format_hint(hint))
        elif not subjects:
            self.pane.show(messages.NO_EMERGING_TERMS)

    @on(VirtualTable.CursorMoved)
    def _show_quotes(self) -> None:
        if subject := self.table.current:
            self.pane.set_title(subject.name, "t makes a theme of it")
            work = partial(self._report.get_emerging_reviews, subject, 0, _QUOTE_COUNT)
            self.run_job(
                "quotes", work, lambda quotes: self.pane.show(Group(*map(terminal.render_review, quotes)))
            )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "back" or self.table.current is not None

    @on(VirtualTable.Activated)
    def action_read(self) -> None:
        if subject := self.table.current:
            get_quotes = partial(self._report.get_emerging_reviews, subject)
            source = create_review_source(
                self._report, f"Reviews with {subject.name}", lambda: len(subject.references), get_quotes
            )
            self.open_screen(ReviewListScreen(source, self._run_id, None))

    def action_create_theme(self) -> None:
        if (subject := self.table.current) is None:
            return

        def store_theme() -> str:
            name = subject.name[0].upper() + subject.name[1:]
            # A theme of that name keeps its words.
            exists = any(theme.name == name for theme in list_tags(self.store, self._run_id))
            return define_theme(self.store, self._run_id, name, subject.seeds, extend=exists).name

        def return_to_report(name: str) -> None:
            self.close_with(self._on_theme_change, f"Made the theme “{name}”; r renames it.", name)

        self.run_job("define", store_theme, return_to_report, is_write=True, blocks_input=True)


def _render_terms(subject: EmergingSubject) -> Text:
    first_term, *other_terms = (truncate_line(term.text, 40) for term in subject.terms)
    side = terminal.render_side(subject.terms[0].quote.side)
    return Text.assemble(side, (first_term, "bold"), *((f" · {term}", "dim") for term in other_terms))
