"""Analysis of review files: the form that names them, and the screen that shows the progress."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from mvtui.errors import Cancelled
from mvtui.formatting import format_duration
from mvtui.store import runs
from mvtui.store.runs import Progress, Run
from mvtui.tui.base import Page, ignore
from mvtui.tui.dialogs.dialog import StopDialog
from mvtui.tui.dialogs.form import FormDialog
from mvtui.tui.screens.empty_state import EXAMPLES
from mvtui.tui.widgets import fields
from mvtui.tui.widgets.pane import Pane, stack_renderables
from mvtui.tui.wording import format_error, format_hint, format_warning
from mvtui.views.runs import render_progress
from mvtui.views.text import truncate_line

if TYPE_CHECKING:
    from mvtui.workflows.analysis.runner import Analysis, AnalysisRequest

_REFRESH_INTERVAL_SECONDS = 0.2


def open_analysis_form(
    page: Page, from_run_id: int | None = None, initial_values: fields.FormValues | None = None
) -> None:
    """Ask for files and analyze them. With `from_run_id`, they are added to that run's reviews."""
    form_values: fields.FormValues = {}

    def build_request(values: fields.FormValues) -> "AnalysisRequest":
        from mvtui.io.table_set import open_tables
        from mvtui.workflows.analysis.runner import AnalysisRequest

        form_values.update(values)
        sources, options = fields.parse_sources(values), fields.parse_read_options(values)
        if from_run_id is None:  # otherwise the run's own read options fill the empty fields
            open_tables(sources, options, labels="ignore")  # so that a wrong path is reported in the form
        return AnalysisRequest(
            sources,
            name=values["name"] or None,
            catalog=values.get("catalog") or None,
            pretrained=values["pretrained"] == "yes" if "pretrained" in values else None,
            from_run=from_run_id,
            by=values["by"] or None,
            options=options,
        )

    def start_analysis(request: "AnalysisRequest") -> None:
        page.open_screen(AnalysisScreen(request, partial(open_analysis_form, page, from_run_id, form_values)))

    by_help = "A column such as the branch, or month, week or quarter."
    catalog_help = "Ready themes: auto picks what fits. Or none, a catalog's name, or your own file."
    pretrained_help = "Finds more themes with a pretrained encoder. Slower, and downloads it once."
    theme_fields = [
        fields.TextField("catalog", "Catalog", placeholder="auto", help_text=catalog_help),
        fields.ChoiceField("pretrained", "Pretrained", ["no", "yes"], help_text=pretrained_help),
    ]
    form_fields = [
        fields.create_sources_field("The reviews." if from_run_id is None else "The new reviews."),
        fields.TextField("name", "Name", placeholder="auto", help_text="A name for the run."),
        fields.TextField(
            "by", "Group by", placeholder="nothing" if from_run_id is None else "as before", help_text=by_help
        ),
        *(theme_fields if from_run_id is None else []),
        *fields.create_read_option_fields(labelled=True, dated=True),
    ]
    title = "Analyze reviews" if from_run_id is None else "Add reviews: themes and answers are kept"
    page.open_screen(
        FormDialog(
            title,
            "Analyze",
            form_fields,
            build_request,
            start_analysis,
            initial_values=initial_values,
            on_warning=ignore,
        )
    )


def analyze_example(page: Page, language: str) -> None:
    title, _, path = EXAMPLES[language]

    def build_request() -> "AnalysisRequest":
        from mvtui.workflows.analysis.runner import AnalysisRequest

        return AnalysisRequest(
            [path], name=runs.generate_unique_name(page.store, f"model-written {title}"), by="month"
        )

    page.run_job(
        "example", build_request, lambda request: page.open_screen(AnalysisScreen(request)), blocks_input=True
    )


class AnalysisScreen(Page):
    """Opens the report when the analysis ends. After an error, `reopen_form` lets the user correct it."""

    DESCRIPTION = "The report opens when the analysis ends. You can use the other pages meanwhile."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "leave", "Back", tooltip="Stops the analysis, after asking"),
    ]

    def __init__(self, request: "AnalysisRequest", reopen_form: Callable[[], None] | None = None) -> None:
        super().__init__()
        self.pane = Pane()
        self._request, self._reopen_form = request, reopen_form
        self._cancel_event = threading.Event()
        self._start_time = time.monotonic()
        self._stages: dict[str, Progress] = {}
        self._warnings: list[str] = []
        self._error: BaseException | None = None
        self._analysis: Analysis | None = None
        self.running_task = "analysis"

    def compose_body(self) -> ComposeResult:
        yield self.pane

    def on_mount(self) -> None:
        from mvtui.workflows.analysis.runner import analyze

        self._refresh_timer = self.set_interval(_REFRESH_INTERVAL_SECONDS, self._show_progress)
        self._show_progress()
        work = partial(analyze, self.store, self._request, self._record_progress)
        # A write job, so that after a quit the thread lives until it has marked the run as cancelled.
        self.run_job(
            "analyze",
            work,
            self._store_result,
            self._show_error,
            on_warning=self._warnings.append,
            is_write=True,
        )

    def on_unmount(self) -> None:
        self._cancel_event.set()

    def _record_progress(self, progress: Progress) -> None:
        if self._cancel_event.is_set():
            raise Cancelled
        self._stages = self._stages | {progress.stage: progress}

    def _show_progress(self) -> None:
        names = ", ".join(Path(str(source)).name for source in self._request.sources)
        self.pane.set_title(f"Analyzing {names}", format_duration(time.monotonic() - self._start_time))
        stages = list(self._stages.values())
        lines = [Text(f"✓ {truncate_line(progress.stage, 60)}", "green") for progress in stages[:-1]]
        if self._cancel_event.is_set():
            lines.append(Text("Stopping…", "bold"))
        elif self._error is None:
            lines.append(render_progress(stages[-1], 24) if stages else Text("Reading the files…", "bold"))
        content = stack_renderables(
            format_error(self._error) + format_hint("\n`esc` goes back.") if self._error else None,
            Text("\n").join(lines) or None,
            Text("\n").join(map(format_warning, dict.fromkeys(self._warnings))) or None,
        )
        self.pane.show(content, keep_scroll=True)

    def _show_error(self, error: BaseException) -> None:
        self._error, self.running_task = error, None
        self._refresh_timer.stop()
        self._show_progress()
        if self._cancel_event.is_set():  # only now, so that the page below does not find the unfinished run
            self.action_back()

    def _store_result(self, analysis: "Analysis") -> None:
        self._analysis, self.running_task = analysis, None
        self._refresh_timer.stop()
        self.shell.select_feature_run(analysis.run.id)
        if self.is_active:
            self.on_screen_resume()
        else:
            self.shell.show_message(f"The analysis '{analysis.run.name}' is done. F6 shows its report.")

    def on_screen_resume(self) -> None:
        if self._analysis and self.is_active:
            self.dismiss()
            self.navigate_to(
                "report", AnalysisResult(self._analysis.run, list(dict.fromkeys(self._warnings)))
            )

    def action_leave(self) -> None:
        if self.running_task:
            self.open_screen(
                StopDialog("Stop the analysis", "No run will be stored.", self._cancel_event.set)
            )
            return
        self.action_back()
        if self._reopen_form:
            self.app.call_later(self._reopen_form)


@dataclass(frozen=True)
class AnalysisResult:
    run: Run
    warnings: list[str]
