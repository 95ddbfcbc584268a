"""The reviews behind a feature, a theme or a number, with the keys that correct them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container

from mvtui.data.labels import POLARITIES
from mvtui.errors import MvtuiError
from mvtui.formatting import format_count
from mvtui.tui.base import Page
from mvtui.tui.dialogs.choose import Choice, ChoiceDialog
from mvtui.tui.dialogs.save import open_save_form
from mvtui.tui.widgets.line import StatusLine
from mvtui.tui.widgets.pane import Pane, stack_renderables
from mvtui.tui.widgets.table import Column, VirtualTable
from mvtui.tui.wording import format_error, format_hint
from mvtui.views.features import render_highlighted_text
from mvtui.views.report.terminal import render_side
from mvtui.views.tables import render_key_values
from mvtui.views.text import truncate_line
from mvtui.workflows.feedback import editing as feedback
from mvtui.workflows.themes.listing import list_themes

_PAGE_SIZE = 200
_MAX_TEXT_LENGTH = 20_000
_OPPOSITE_SIDES = {"negative": "positive", "positive": "negative"}


class ShownAnswer(NamedTuple):
    mentions: bool
    side: str | None


AnswersByText = dict[str, dict[str, ShownAnswer]]
"""For each review text, its answers by theme."""


@dataclass(frozen=True)
class Review:
    """`side` is that of the highlighted clause, where a report has read it."""

    line: int
    text: str
    highlights: Sequence[tuple[int, int]]
    badge: Text
    columns: Mapping[str, str | None]
    side: str | None = None


@dataclass(frozen=True)
class ReviewSource:
    """`load_page` takes an offset and a limit. All three functions are called in a job."""

    title: str
    count_reviews: Callable[[], int]
    load_page: Callable[[int, int], list[Review]]
    write_reviews: Callable[..., object]


class ReviewListScreen(Page):
    CSS_PATH = Path(__file__).with_name("screens.tcss")
    AUTO_FOCUS = "VirtualTable"
    DESCRIPTION = (
        "The underlined words are why the review is here. A correction is stored at once, always wins for "
        "its own review, and teaches the theme. The numbers change when you go back."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Back"),
        Binding("n", "reject_theme", "Not this", tooltip="The review does not mention this theme"),
        Binding("t", "add_theme", "Theme too", tooltip="It mentions another theme, which you pick"),
        Binding("s", "correct_side", "Wrong sign", tooltip="The opposite; again for neutral"),
        Binding("u", "undo", "Undo", tooltip="The last answer, even after a restart"),
        Binding("w", "save", "Save", tooltip="Write these reviews to a file"),
        Binding("y", "confirm_theme", "Correct", tooltip="The review does mention this theme"),
        Binding("U", "redo", "Redo", tooltip="The answer that was undone last"),
    ]

    def __init__(self, source: ReviewSource, run_id: int, theme_name: str | None) -> None:
        super().__init__()
        self._source, self._run_id, self._theme_name = source, run_id, theme_name
        self.table: VirtualTable[Review] = VirtualTable(
            Column("", self._render_badge, 11), Column("", self._render_excerpt)
        )
        self.pane, self.status = Pane(), StatusLine()
        self._review_count, self._requested_offset = 0, -1
        self._answers: AnswersByText = {}
        self._stored_answers: AnswersByText = {}
        self._pending_change_count = 0

    def compose_body(self) -> ComposeResult:
        yield Container(self.table, self.pane, classes="reading")
        yield self.status

    def _get_answer(self, review: Review) -> ShownAnswer | None:
        return self._answers.get(review.text, {}).get(self._theme_name or "")

    def _get_side(self, review: Review) -> str | None:
        answer = self._get_answer(review)
        return (answer.side if answer else None) or review.side

    def _render_badge(self, review: Review) -> Text:
        answer = self._get_answer(review)
        mark = "✗" if answer and not answer.mentions else "✓" if self._answers.get(review.text) else " "
        return Text.assemble((f"{mark} ", "bold yellow"), render_side(self._get_side(review)), review.badge)

    def _render_excerpt(self, review: Review) -> Text:
        excerpt = render_highlighted_text(review.text, review.highlights, max(self.table.size.width - 16, 20))
        if (answer := self._get_answer(review)) and not answer.mentions:
            excerpt.stylize("dim strike")
        return excerpt

    def on_mount(self) -> None:
        self.table.set_title(self._source.title, "reading…")
        self.run_job(
            "page",
            self._source.count_reviews,
            self._set_review_count,
            self.pane.show_error,
            blocks_input=True,
        )

    def _set_review_count(self, review_count: int) -> None:
        self._review_count = review_count
        self.table.set_title(self._source.title, format_count(review_count, "review"))
        if not review_count:
            self.pane.show(format_hint("There are none. `esc` goes back."))
        self._show_review()

    def _find_answers(self, reviews: Sequence[Review]) -> AnswersByText:
        texts = [review.text for review in reviews]
        return {
            text: {theme: ShownAnswer(answer.mentions, answer.side) for theme, answer in answers.items()}
            for text, answers in zip(
                texts, feedback.find_answers(self.store, self._run_id, texts), strict=True
            )
        }

    def _load_page(self, offset: int) -> tuple[list[Review], AnswersByText]:
        reviews = self._source.load_page(offset, _PAGE_SIZE)
        return reviews, self._find_answers(reviews)

    def _append_page(self, page: tuple[list[Review], AnswersByText]) -> None:
        self._stored_answers |= page[1]
        self._answers = page[1] | self._answers
        self.table.set_items([*self.table.items, *page[0]])
        self.refresh_bindings()

    @on(VirtualTable.CursorMoved)
    def _show_review(self) -> None:
        loaded_count = len(self.table.items)
        if (
            self._requested_offset
            < loaded_count
            < min(self._review_count, self.table.cursor + _PAGE_SIZE // 2)
        ):
            self._requested_offset = loaded_count
            work = partial(self._load_page, loaded_count)
            self.run_job("page", work, self._append_page, self.pane.show_error, blocks_input=not loaded_count)
        if review := self.table.current:
            answers = "; ".join(
                _describe_answer(*item) for item in self._answers.get(review.text, {}).items()
            )
            cells = {"your answers": answers, **review.columns, "on line": str(review.line)}
            rows = ((truncate_line(name, 24), truncate_line(cell)) for name, cell in cells.items() if cell)
            text = render_highlighted_text(review.text, review.highlights, _MAX_TEXT_LENGTH)
            self.pane.set_title(f"{self.table.cursor + 1:,} of {self._review_count:,}")
            self.pane.show(stack_renderables(text, render_key_values(rows)))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("reject_theme", "confirm_theme", "correct_side") and self._theme_name is None:
            return False
        return action == "back" or self.table.current is not None

    def _store_change(
        self, change: Callable[[], str], reviews: Sequence[Review], *, blocks_input: bool = False
    ) -> None:
        """Queue `change`, which returns a status message and affects the answers of `reviews`."""

        def apply_change() -> tuple[Text, AnswersByText]:
            try:
                message = Text(truncate_line(change()))
            except MvtuiError as error:
                message = format_error(error)
            return message, self._find_answers(reviews)

        def show_result(result: tuple[Text, AnswersByText]) -> None:
            self._pending_change_count -= 1
            self._stored_answers |= result[1]
            self.status.show(result[0])
            if not self._pending_change_count:  # or an earlier result would replace a later key's mark
                self._answers = dict(self._stored_answers)
                self.table.set_items(self.table.items)

        self._pending_change_count += 1
        self.status.show(Text("Storing…", "cyan"))
        self.run_job(
            "answer",
            apply_change,
            show_result,
            lambda error: show_result((format_error(error), {})),
            is_write=True,
            blocks_input=blocks_input,
        )

    def _show_answer(self, review: Review, theme_name: str, answer: ShownAnswer) -> None:
        """Mark `review` before its answer is stored, which takes seconds on a large run."""
        self._answers[review.text] = self._answers.get(review.text, {}) | {theme_name: answer}
        self.table.set_items(self.table.items)

    def _answer_mention(self, theme_name: str, mentions: bool) -> None:
        def add_answer(review: Review) -> str:
            feedback.add_answer(self.store, self._run_id, theme_name, review.text, mentions)
            return f"Stored: it {'mentions' if mentions else 'does not mention'} “{theme_name}”. u undoes."

        if review := self.table.current:
            self._store_change(partial(add_answer, review), [review])
            self._show_answer(review, theme_name, ShownAnswer(mentions, None))
            if theme_name == self._theme_name:
                self.table.action_move_cursor(1)

    def action_back(self) -> None:
        # After the queued answers, so that the screen below reloads with all of them.
        close = super().action_back
        self.run_job("answer", lambda: None, lambda _: close(), is_write=True, blocks_input=True)

    def action_reject_theme(self) -> None:
        self._answer_mention(self._theme_name or "", False)

    def action_confirm_theme(self) -> None:
        self._answer_mention(self._theme_name or "", True)

    def action_add_theme(self) -> None:
        def list_choices() -> list[Choice]:
            themes = (
                theme for theme in list_themes(self.store, self._run_id) if theme.name != self._theme_name
            )
            return [Choice(theme.name, theme.category or "", theme.name) for theme in themes]

        def open_dialog(choices: list[Choice]) -> None:
            self.open_screen(
                ChoiceDialog(
                    "This review also mentions", choices, lambda name: self._answer_mention(name, True)
                )
            )

        self.run_job("choices", list_choices, open_dialog, blocks_input=True)

    def action_correct_side(self) -> None:
        if (review := self.table.current) is None:
            return

        def store_side(side: str) -> str:
            clause = feedback.set_side(self.store, self._run_id, self._theme_name or "", review.text, side)
            return f"Stored as {side} (s changes it again, u undoes): {clause}"

        def correct_side(side: str) -> None:
            self._store_change(partial(store_side, side), [review])
            self._show_answer(review, self._theme_name or "", ShownAnswer(True, side))

        if review.side in _OPPOSITE_SIDES:
            cycle = [review.side, _OPPOSITE_SIDES[review.side], "neutral"]
            correct_side(cycle[(cycle.index(self._get_side(review) or review.side) + 1) % len(cycle)])
        else:  # without a sign there is no opposite
            choices = [Choice(side, "", side) for side in POLARITIES if side != self._get_side(review)]
            self.open_screen(ChoiceDialog(f"About {self._theme_name}, this review is", choices, correct_side))

    def action_undo(self) -> None:
        undo = partial(feedback.undo_answer, self.store, self._run_id)
        self._store_change(lambda: f"Undone: {undo().summary}.", self.table.items, blocks_input=True)

    def action_redo(self) -> None:
        redo = partial(feedback.redo_answer, self.store, self._run_id)
        self._store_change(lambda: f"Redone: {redo().summary}.", self.table.items, blocks_input=True)

    def action_save(self) -> None:
        open_save_form(self, "Save these reviews", "selected-reviews.csv", self._source.write_reviews)


def _describe_answer(theme_name: str, answer: ShownAnswer) -> str:
    return (
        f"not {theme_name}" if not answer.mentions else theme_name + f" ({answer.side})" * bool(answer.side)
    )
