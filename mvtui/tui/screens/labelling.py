"""The labelling queue: one clause in its review at a time, and what the theme has learned so far."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from mvtui.formatting import format_count
from mvtui.tui.base import Page
from mvtui.tui.widgets.line import StatusLine
from mvtui.tui.widgets.pane import Pane, stack_renderables
from mvtui.tui.wording import format_error, format_hint
from mvtui.views.features import render_highlighted_text
from mvtui.views.feedback import format_estimate, format_words
from mvtui.views.tables import render_key_values
from mvtui.views.text import truncate_line
from mvtui.workflows.feedback.session import FeedbackSession, Question

_CHROME_HEIGHT = 7
"""The lines of the question pane that the review cannot use."""


@dataclass(frozen=True)
class QueueState:
    """Computed in the job, since a session must be used by one thread at a time."""

    message: str
    question: Question | None
    answer_count: int
    summary: RenderableType


class LabellingScreen(Page):
    CSS_PATH = Path(__file__).with_name("screens.tcss")
    DESCRIPTION = (
        "Say whether each review mentions the theme, in the underlined clause or elsewhere. The most useful "
        "question comes first. Some are random, and only measure: precision is the share of the theme's "
        "reviews that belong there, and recall the share of real mentions that it finds."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "answer(True)", "Yes", tooltip="The review mentions the theme"),
        Binding("n", "answer(False)", "No", tooltip="It does not"),
        Binding("space,s", "skip", "Skip", tooltip="Not sure"),
        Binding("u", "undo", "Undo", tooltip="The last answer, and what was learned from it"),
        Binding("U", "redo", "Redo"),
        Binding("escape", "back", "Done", tooltip="Every answer is already stored"),
    ]

    def __init__(self, run_id: int, theme_name: str) -> None:
        super().__init__()
        self._run_id, self._theme_name = run_id, theme_name
        self._session: FeedbackSession | None = None
        self._initial_review_count = 0
        self.question: Question | None = None
        self.question_pane = Pane(Text("Reading the reviews…", "cyan"), id="question")
        self.summary_pane, self.status = Pane(id="theme-state"), StatusLine()

    def compose_body(self) -> ComposeResult:
        yield from (self.question_pane, self.summary_pane, self.status)

    def on_mount(self) -> None:
        def open_session() -> QueueState:
            self._session = session = FeedbackSession(self.store, self._run_id, self._theme_name)
            self._initial_review_count = session.review_count
            return self._compute_state(session, "", session.review_count)

        self.summary_pane.set_title(self._theme_name)
        # Keys do not wait for this job: they would answer questions that were never shown.
        self.run_job("session", open_session, self._show_state, self.question_pane.show_error)

    def _compute_state(
        self, session: FeedbackSession, message: str, previous_review_count: int
    ) -> QueueState:
        review_count, estimates = session.review_count, session.estimates
        count = Text.assemble((f"{review_count:,}", "bold"))
        if step := review_count - previous_review_count:
            count.append(f"  {step:+,}", "bold cyan")
        count.append(f"  ({self._initial_review_count:,} at the start)", "dim")
        unknown = Text("needs a few more answers", "dim")
        rows: list[tuple[str, RenderableType]] = [
            ("Reviews", count),
            (
                "Precision",
                Text.assemble(format_estimate(estimates.precision), ("  of them belong here", "dim"))
                if estimates
                else unknown,
            ),
            (
                "Recall",
                Text.assemble(format_estimate(estimates.recall), ("  of all mentions are found", "dim"))
                if estimates
                else unknown,
            ),
            ("Learned", format_words(session.learned_words) or Text("no new words yet", "dim")),
        ]
        if session.ignored_words:
            rows.append(("Now ignores", format_words(session.ignored_words)))
        return QueueState(message, session.get_next_question(), session.answer_count, render_key_values(rows))

    def _show_state(self, state: QueueState) -> None:
        had_question, self.question = self.question is not None, state.question
        self.question_pane.set_title(f"Question {state.answer_count + 1:,}" if state.question else "")
        self.question_pane.show(self._render_question)
        self.summary_pane.set_title(self._theme_name, format_count(state.answer_count, "answer"))
        self.summary_pane.show(state.summary)
        self.status.show(Text(truncate_line(state.message), "dim"))
        if not had_question or state.question is None:
            self.refresh_bindings()

    def _render_question(self, width: int) -> RenderableType:
        if self.question is None:
            return format_hint("No question is left. `esc` goes back to the report.")
        # A long review is cropped around the clause, so that the clause is visible without scrolling.
        max_length = max(width * (self.question_pane.outer_size.height - _CHROME_HEIGHT), 200)
        return stack_renderables(
            Text.assemble("Does this review mention ", (truncate_line(self._theme_name), "bold cyan"), "?"),
            render_highlighted_text(self.question.text, [self.question.span], max_length),
        )

    def _apply_step(self, step: Callable[[FeedbackSession], str]) -> None:
        """Run `step`, which returns a status message, and show the next question."""
        if (session := self._session) is None:
            return

        def run_step() -> QueueState:
            previous_review_count = session.review_count
            return self._compute_state(session, step(session), previous_review_count)

        self.run_job(
            "session",
            run_step,
            self._show_state,
            lambda error: self.status.show(format_error(error)),
            is_write=True,
            blocks_input=True,
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("answer", "skip"):
            return self.question is not None
        return action == "back" or self._session is not None

    def action_answer(self, mentions: bool) -> None:
        def store_answer(question: Question, session: FeedbackSession) -> str:
            session.answer(question, mentions)
            return f"{'Yes' if mentions else 'No'}: {question.clause}"

        if self.question:
            self._apply_step(partial(store_answer, self.question))

    def action_skip(self) -> None:
        def skip_question(question: Question, session: FeedbackSession) -> str:
            session.skip(question)
            return f"Skipped: {question.clause}"

        if self.question:
            self._apply_step(partial(skip_question, self.question))

    def action_undo(self) -> None:
        self._apply_step(lambda session: f"Undone: {session.undo().summary}.")

    def action_redo(self) -> None:
        self._apply_step(lambda session: f"Redone: {session.redo().summary}.")
