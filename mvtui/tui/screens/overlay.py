"""Several runs side by side: overlaid curves, metrics, and the settings that differ."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container

from mvtui.formatting import format_duration
from mvtui.store.runs import Run
from mvtui.tui.base import Page
from mvtui.tui.widgets.curves import MARKERS, Curves
from mvtui.tui.widgets.pane import Pane, stack_renderables
from mvtui.tui.wording import format_warning
from mvtui.views.evaluation import format_metric
from mvtui.views.tables import render_table
from mvtui.views.text import truncate_line
from mvtui.workflows.runs import lifecycle


class RunOverlayScreen(Page):
    CSS_PATH = Path(__file__).with_name("screens.tcss")
    DESCRIPTION = "Each run has a symbol, in the plots and above its column."
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "back", "Back")]

    def __init__(self, runs: Sequence[Run]) -> None:
        super().__init__()
        self._runs, self.curves, self.pane = runs, Curves(), Pane(_render_comparison(runs))

    def compose_body(self) -> ComposeResult:
        yield Container(self.curves, self.pane, classes="charted")

    def on_mount(self) -> None:
        self.curves.display = False
        self.pane.set_title("The settings that differ, and the metrics")
        self.run_job(
            "curves",
            lambda: [lifecycle.get_curves(self.store, run.id) for run in self._runs],
            self.curves.show,
        )


def _render_comparison(runs: Sequence[Run]) -> RenderableType:
    def build_rows(format_values: Callable[[Run], dict[str, str]]) -> list[list[str]]:
        columns = [format_values(run) for run in runs]
        names = dict.fromkeys(name for column in columns for name in column)
        return [[name, *(column.get(name, "–") for column in columns)] for name in names]

    differing_rows = [row for row in build_rows(_format_settings) if len(set(row[1:])) > 1]
    rows = [*(differing_rows or [["same settings"]]), [], *build_rows(_format_metrics)]
    table = render_table([""] * (len(runs) + 1), rows)
    for column, run, (symbol, colour) in zip(table.columns[1:], runs, MARKERS, strict=False):
        column.header = Text(f"{symbol} {truncate_line(run.name, 30)}", colour)
    if len({(run.fingerprint, run.seed, run.measured_on) for run in runs}) == 1:
        return table
    return stack_renderables(table, format_warning("The runs may have been measured on different rows."))


def _format_metrics(run: Run) -> dict[str, str]:
    return dict(format_metric(*item) for item in run.metrics.items()) | {"took": format_duration(run.seconds)}


def _format_settings(run: Run) -> dict[str, str]:
    settings = {name: "auto" if value is None else str(value) for name, value in run.settings.items()}
    return {"model": run.model, "data": run.data, "rows": f"{run.rows:,}", "seed": str(run.seed)} | settings
