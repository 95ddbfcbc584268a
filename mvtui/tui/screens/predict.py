"""The Predict page: a text's sentiment and tree, updated on each key.

As the first page, it imports models only in jobs.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.timer import Timer
from textual.widgets import Input

from mvtui.tui.base import Page
from mvtui.tui.jobs import FIRST_PAINT_SECONDS
from mvtui.tui.widgets.inputs import TextInput
from mvtui.tui.widgets.pane import Pane, PaneContent, RenderedContent
from mvtui.tui.widgets.table import Column, VirtualTable
from mvtui.tui.wording import format_hint

if TYPE_CHECKING:
    from mvtui.store.runs import Run
    from mvtui.tui.models import ModelChoice
    from mvtui.workflows.sentiment.prediction import Predictor

_EXAMPLE_TEXTS = (
    "Hrana je odlična, ali dostava kasni.",
    "The room was not bad, but the staff were rude.",
    "Nije loše.",
    "Nije baš dobro.",
    "Really friendly service, highly recommended!",
    "Pizza je stigla potpuno hladna.",
)
_WELCOME_TEXT = (
    "Type a Croatian or English review to score it, or press `↓` for an example.\n\n"
    "`^o`  analyze a file of reviews: its themes, complaints and praise\n"
    "`F6`  the report; with no file yet, try it on an example\n"
    "`^s`  score every row of a file\n"
    "`^r`  use another model;  `^t`  set two side by side"
)
_LONG_TEXT_LENGTH = 5000
_DEBOUNCE_SECONDS = 0.15


@dataclass
class _ModelPanel:
    pane: Pane
    model: "ModelChoice | None" = None
    predictor: "Predictor | None" = None


class PredictPage(Page):
    AUTO_FOCUS = "TextInput"
    DESCRIPTION = (
        "The score runs from −1 to +1. Each line of the tree is a phrase with its score, above the parts "
        "that it was made from. A model that knows under half of the words gives no answer."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+o", "app.analyze", "Open reviews", tooltip="Analyze one or several files"),
        Binding("ctrl+r", "select_model", "Model", tooltip="A bundled model or one of your runs"),
        Binding("ctrl+s", "score_file", "Score a file", tooltip="Write every row with its sentiment"),
        Binding(
            "down",
            "recall_text(1)",
            "Examples",
            key_display="↑↓",
            priority=True,
            tooltip="Also the texts that Enter kept",
        ),
        Binding("up", "recall_text(-1)", show=False),
        Binding("ctrl+t", "toggle_second_model", "Side by side", tooltip="Add or remove a second model"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.text_input = TextInput(placeholder="Type a review", compact=False, select_on_focus=False)
        self.panels = [_ModelPanel(Pane(format_hint(_WELCOME_TEXT), id="first"))]
        self.history: VirtualTable[str] = VirtualTable(
            Column("", self._render_history_entry), id="history", can_focus=False
        )
        self._history_scores: dict[str, Text] = {}
        self._debounce_timer: Timer | None = None

    def compose_body(self) -> ComposeResult:
        yield self.text_input
        yield Horizontal(self.panels[0].pane, self.history)

    def on_mount(self) -> None:
        self.panels[0].pane.set_title("loading the model…")
        self.history.set_title("Examples and kept texts", "enter keeps a text")
        self.history.set_items(["", *_EXAMPLE_TEXTS])
        self.call_after_refresh(self.set_timer, FIRST_PAINT_SECONDS, self._load_default_model)

    def _load_default_model(self) -> None:
        if self.panels[0].model is None:
            self._load_model(self.panels[0], None)

    def show_target(self, target: "Run") -> None:
        from mvtui.tui.models import ModelChoice

        self._load_model(self.panels[0], ModelChoice.from_run(target))

    def _load_model(self, panel: _ModelPanel, model: "ModelChoice | None") -> None:
        def load_predictor() -> "tuple[ModelChoice, Predictor]":
            from mvtui.tui.models import ModelChoice

            selected_model = model or ModelChoice()
            predictor = selected_model.load_predictor(self.store)
            for text in _EXAMPLE_TEXTS[:2]:  # so that the first key pays for no import and no model
                _explain_text(predictor, text, panel.pane.create_renderer())
            return selected_model, predictor

        def set_predictor(result: "tuple[ModelChoice, Predictor]") -> None:
            panel.model, panel.predictor = result
            panel.pane.set_title(panel.model.name)
            self._update_panels()
            self._score_history()

        def show_error(error: BaseException) -> None:
            panel.pane.set_title("no model", "^r picks another")
            panel.pane.show_error(error)

        panel.model, panel.predictor = model, None
        panel.pane.set_title("loading the model…")
        self.run_job(f"model {panel.pane.id}", load_predictor, set_predictor, show_error)

    @on(Input.Changed)
    def _handle_text_change(self) -> None:
        if self._debounce_timer:
            self._debounce_timer.stop()
        if len(self.text_input.value) < _LONG_TEXT_LENGTH:
            self._update_panels()
        else:  # the job would compete with the echo of the next keys for the GIL
            self._debounce_timer = self.set_timer(_DEBOUNCE_SECONDS, self._update_panels)

    def _update_panels(self) -> None:
        for panel in self.panels:
            if panel.predictor:
                work = partial(
                    _explain_text, panel.predictor, self.text_input.value, panel.pane.create_renderer()
                )
                on_success = partial(self._show_explanation, panel)
                self.run_job(f"model {panel.pane.id}", work, on_success, panel.pane.show_error)

    def _show_explanation(self, panel: _ModelPanel, result: tuple[RenderedContent, str | None]) -> None:
        content, language = result
        if panel.model and panel.model.run_id is None and panel.model.language is None:
            panel.pane.set_title(panel.model.name + (f": {language}" if language else ""))
        panel.pane.show(content)

    @on(Input.Submitted)
    def _add_to_history(self) -> None:
        if text := self.text_input.value.strip():
            other_texts = (entry for entry in self.history.items if entry not in ("", text))
            with self.prevent(VirtualTable.CursorMoved):
                self.history.set_items(["", text, *other_texts], text.__eq__)
            self.text_input.select_all()  # its prediction stays until the next text replaces it
            self._score_history()

    def _score_history(self) -> None:
        predictor, texts = self.panels[0].predictor, self.history.items[1:]

        def score_texts() -> dict[str, Text]:
            from mvtui.tui.models import format_scores

            return dict(zip(texts, format_scores(predictor, texts), strict=True)) if predictor else {}

        def set_scores(scores: dict[str, Text]) -> None:
            self._history_scores = scores
            self.history.refresh_rows()

        self.run_job("history", score_texts, set_scores)

    def _render_history_entry(self, text: str) -> Text:
        if not text:
            return Text("a new text", "dim")
        return Text.assemble(self._history_scores.get(text, ""), " ", text[: self.history.size.width])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "recall_text" or self.focused is self.text_input

    def action_recall_text(self, step: int) -> None:
        previous_index = self.history.cursor
        self.history.action_move_cursor(step)
        if self.history.cursor != previous_index:
            self._show_history_entry()

    @on(VirtualTable.CursorMoved)
    def _show_history_entry(self) -> None:
        if self.history.cursor or self.text_input.value.strip() in self.history.items:
            self.text_input.set_text(self.history.current or "")

    def action_select_model(self) -> None:
        from mvtui.tui.models import choose_model

        panel = next((panel for panel in self.panels if panel.pane.has_focus), self.panels[0])
        choose_model(self, "Predict with", partial(self._load_model, panel))

    async def action_toggle_second_model(self) -> None:
        from mvtui.tui.models import choose_model

        async def add_panel(model: "ModelChoice") -> None:
            self.panels.append(panel := _ModelPanel(Pane(id="second")))
            await self.query_one(Horizontal).mount(panel.pane, before=self.history)
            self._load_model(panel, model)

        if len(self.panels) == 1:
            choose_model(self, "Set beside it", add_panel)
        else:
            await self.panels.pop().pane.remove()

    def action_score_file(self) -> None:
        from mvtui.tui.models import ModelChoice, open_score_file_form

        open_score_file_form(self, self.panels[0].model or ModelChoice())


def _explain_text(
    predictor: "Predictor", text: str, render: Callable[[PaneContent], RenderedContent]
) -> tuple[RenderedContent, str | None]:
    """Return the rendered prediction for `text`, and the language of the model that answered."""
    from mvtui.tui.screens.explanation import render_explanation

    if not text.strip():
        return render(format_hint(_WELCOME_TEXT)), None
    explanation = predictor.explain(text)
    language = explanation.language if explanation.scored.answered[0] else None
    return render(partial(render_explanation, predictor, explanation)), language
