"""The run screen: live progress during training, then the settings, curves and evaluation."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container

from mvtui.formatting import format_duration
from mvtui.store import runs
from mvtui.store.database import Store
from mvtui.store.runs import Run
from mvtui.tui.screens.run_commands import RunCommands
from mvtui.tui.widgets.curves import Curves, Points
from mvtui.tui.widgets.line import MessageText
from mvtui.tui.widgets.pane import Pane, stack_renderables
from mvtui.tui.wording import format_error, format_heading, format_hint, format_warning
from mvtui.views.evaluation import render_evaluation, render_metrics
from mvtui.views.runs import render_progress, render_run_details
from mvtui.views.text import truncate_line
from mvtui.workflows.features.listing import Feature, list_features
from mvtui.workflows.runs import lifecycle

if TYPE_CHECKING:
    from mvtui.workflows.sentiment.evaluation import Evaluation

_POLL_INTERVAL_SECONDS = 0.4
_MAX_FEATURE_COUNT = 12


@dataclass(frozen=True)
class RunDetail:
    run: Run
    curves: dict[str, Points] = field(default_factory=dict)
    evaluation: "Evaluation | None" = None
    warnings: list[str] = field(default_factory=list)
    features: list[Feature] = field(default_factory=list)


def load_run_detail(store: Store, run_id: int) -> RunDetail:
    run = runs.get_run(store, run_id)
    has_features = (run.kind, run.status) == ("features", "done")
    return RunDetail(
        run,
        lifecycle.get_curves(store, run_id),
        lifecycle.load_evaluation(store, run_id),
        lifecycle.get_missing_plugin_messages([run]),
        list_features(store, run_id, order="size") if has_features else [],
    )


def render_run_detail(store: Store, detail: RunDetail) -> RenderableType:
    run = replace(detail.run, progress=None)  # the progress has its own widget
    metrics = render_metrics(run.metrics) if run.metrics else None
    return stack_renderables(
        *map(format_warning, detail.warnings),
        format_heading("Measured", f"on {run.measured_on}") if run.measured_on else None,
        render_evaluation(detail.evaluation) if detail.evaluation else metrics,
        _render_largest_features(detail.features) if detail.features else None,
        Group(
            format_heading("About the run"), render_run_details(run, runs.get_model_directory(store, run.id))
        ),
    )


def _render_largest_features(features: list[Feature]) -> RenderableType:
    lines = (
        Text.assemble(
            (f"{feature.documents:>7,}  ", "dim"),
            *((f"✓ {truncate_line(tag)}  ", "bold cyan") for tag in feature.tags),
            truncate_line(" ".join(word for word, _ in feature.words)),
            no_wrap=True,
            overflow="ellipsis",
        )
        for feature in features[:_MAX_FEATURE_COUNT]
    )
    return Group(format_heading("The largest features", f"of {len(features):,}, with their reviews"), *lines)


class RunScreen(RunCommands):
    DESCRIPTION = "A training goes on if you leave this screen, or quit."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Back"),
        Binding("enter", "use", show=False),
    ]

    def __init__(self, run: Run) -> None:
        super().__init__()
        self._detail, self._is_loading = RunDetail(run), False
        self.status, self.curves, self.pane = MessageText(id="status", classes="frame"), Curves(), Pane()

    @property
    def run(self) -> Run:
        return self._detail.run

    def compose_body(self) -> ComposeResult:
        yield self.status
        yield Container(self.curves, self.pane, classes="charted")

    def on_mount(self) -> None:
        self.curves.display = False
        self._show_status()
        self.reload()
        self.set_interval(_POLL_INTERVAL_SECONDS, self._poll_run)

    def _poll_run(self) -> None:
        if self.run.status == "running" and self.is_active and not self._is_loading:
            self.reload()

    def reload(self, _: object = None) -> None:
        self._is_loading = True
        work = partial(load_run_detail, self.store, self.run.id)
        self.run_job("load", work, self._show_detail, self.pane.show_error)

    def handle_deletion(self, run: Run) -> None:
        super().handle_deletion(run)
        self.action_back()

    def _show_detail(self, detail: RunDetail) -> None:
        previous, self._detail, self._is_loading = self._detail, detail, False
        self._show_status()
        if detail.curves != previous.curves:
            self.curves.show([detail.curves])
        self.pane.show(render_run_detail(self.store, detail), keep_scroll=True)
        if detail.run.status != previous.run.status:
            self.refresh_bindings()
            if (detail.run.kind, detail.run.status) == ("features", "done"):
                self.shell.select_feature_run(detail.run.id)

    def _show_status(self) -> None:
        run = self.run
        self.status.border_title = Text(truncate_line(f"{run.name}: {run.model} on {run.data}"))
        if run.status == "running":
            bar_width = 40 if self.has_class("-wide") else 16
            line = render_progress(run.progress, bar_width) if run.progress else Text("starting", "bold")
            line.truncate(max(self.app.size.width - 4, 1), overflow="ellipsis")
        elif run.status == "done":
            hint = "`enter` predicts with it." if run.kind == "sentiment" else "`enter` opens its report."
            line = Text.assemble((f"✓ Done in {format_duration(run.seconds)}. ", "green"), format_hint(hint))
        else:
            line = format_error(run.error or f"The training was {run.status}.")
            line += format_hint("\nPress `g` to resume it.")
        self.status.show(line)
