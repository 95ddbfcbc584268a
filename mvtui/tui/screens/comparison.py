"""The live progress and the result of a comparison."""

import threading
from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from mvtui.errors import Cancelled
from mvtui.store import runs
from mvtui.tui.base import Page
from mvtui.tui.dialogs.dialog import StopDialog
from mvtui.tui.widgets.pane import Pane, stack_renderables
from mvtui.tui.wording import format_error, format_heading, format_warning
from mvtui.views import comparison as views
from mvtui.views.runs import render_progress
from mvtui.views.tables import render_key_values
from mvtui.workflows.comparison.ranking import Comparison
from mvtui.workflows.comparison.runner import CompareRequest, compare_models

_REFRESH_INTERVAL_SECONDS = 0.25


class ComparisonScreen(Page):
    DESCRIPTION = (
        "The 95% range is where macro-F1 would fall on other rows like these. A gap marked `noise` could be "
        "luck; one marked `clear` could not. Leaving this screen or the app stops the comparison."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Back", tooltip="Stops the comparison if it is still going"),
        Binding("c", "cancel", "Cancel", tooltip="Asks first. The finished models stay under Runs"),
        Binding("u", "use_best", "Use the best", tooltip="Predict with it"),
    ]

    def __init__(self, request: CompareRequest) -> None:
        super().__init__()
        self.pane = Pane(Text("Reading the file…", "cyan"))
        self._request, self._cancel_event = request, threading.Event()
        self._comparison: Comparison | None = None
        self._error: BaseException | None = None
        self._warnings: list[str] = []
        self.running_task = "comparison"

    def compose_body(self) -> ComposeResult:
        yield self.pane

    def on_mount(self) -> None:
        self.pane.set_title(f"Models on {Path(str(self._request.sources[0])).name}")
        self._refresh_timer = self.set_interval(_REFRESH_INTERVAL_SECONDS, self._show_comparison)
        work = partial(compare_models, self.store, self._request, self._record_progress)
        self.run_job("compare", work, self._show_result, self._show_error, on_warning=self._warnings.append)

    def on_unmount(self) -> None:
        self._cancel_event.set()

    def _record_progress(self, comparison: Comparison) -> None:
        if self._cancel_event.is_set():
            raise Cancelled
        self._comparison = comparison

    def _show_error(self, error: BaseException) -> None:
        self._error = error
        self._show_result(self._comparison)

    def _show_result(self, comparison: Comparison | None) -> None:
        self._comparison, self.running_task = comparison, None
        self._refresh_timer.stop()
        self._show_comparison()
        self.refresh_bindings()

    def _show_comparison(self) -> None:
        comparison, error = self._comparison, format_error(self._error) if self._error else None
        if comparison is None:
            self.pane.show(error or Text("Reading the file…", "cyan"))
            return
        skipped = [
            (f"{entry.model} {entry.status}", entry.reason) for entry in comparison.entries if entry.reason
        ]
        progress = comparison.progress if self.running_task else None
        content = stack_renderables(
            error,
            format_heading("Ranking", f"measured on {comparison.measured_on}"),
            views.render_ranking(comparison) if not error or self._best_run_id else None,
            render_progress(progress) if progress else views.render_verdict(comparison) or None,
            render_key_values(skipped) if skipped else None,
            Text("\n").join(map(format_warning, dict.fromkeys(self._warnings))) or None,
            format_heading("Where they disagree") if comparison.disagreements else None,
            views.render_disagreements(comparison, len(comparison.disagreements)),
        )
        self.pane.show(content, keep_scroll=True)

    @property
    def _best_run_id(self) -> int | None:
        entries = self._comparison.entries if self._comparison else []
        finished = [entry for entry in entries if entry.status == "done"]
        return max(finished, key=lambda entry: entry.metrics["macro_f1"]).run if finished else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_running = self.running_task is not None
        return {"cancel": is_running, "use_best": not is_running and self._best_run_id is not None}.get(
            action, True
        )

    def action_cancel(self) -> None:
        self.open_screen(
            StopDialog("Stop the comparison", "The finished models stay under Runs.", self._cancel_event.set)
        )

    def action_use_best(self) -> None:
        work = partial(runs.get_run, self.store, self._best_run_id or 0)
        self.run_job("use", work, partial(self.navigate_to, "predict"), blocks_input=True)
