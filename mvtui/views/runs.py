"""The run list, a run's details and curves, and training progress."""

import math
import time
from collections.abc import Iterable
from pathlib import Path

from rich.console import RenderableType
from rich.text import Text

from mvtui.formatting import format_duration
from mvtui.store.runs import Progress, Run
from mvtui.views.evaluation import format_metric
from mvtui.views.tables import render_key_values, render_table
from mvtui.views.text import format_bar, format_sparkline, truncate_line

STATUS_STYLES = {
    "running": "cyan",
    "done": "green",
    "failed": "red",
    "cancelled": "dim",
    "interrupted": "yellow",
}
_CURVE_LABELS = {"loss": "training loss", "held_out": "validation loss"}


def format_curve_label(metric: str) -> str:
    return _CURVE_LABELS.get(metric) or truncate_line(metric, 20).replace("_", " ")


def render_status(run: Run) -> Text:
    return Text(run.status, STATUS_STYLES[run.status])


def format_start_time(run: Run) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(run.created))


def format_primary_metric(run: Run) -> str:
    for name in ("kl", "macro_f1", "features"):
        if name in run.metrics:
            label, value = format_metric(name, run.metrics[name])
            return f"{label.split(',')[0]} {value}"
    return ""


def render_run_list(runs: Iterable[Run]) -> RenderableType:
    header = ["run", "name", "model", "status", "result", "data", "started"]
    return render_table(
        header, map(_format_run_row, runs), right_aligned=["run"], wrap=["name", "data", "started"]
    )


def _format_run_row(run: Run) -> list[RenderableType]:
    metric, start_time = format_primary_metric(run), format_start_time(run)
    return [str(run.id), run.name, run.model, render_status(run), metric, run.data, start_time]


def render_run_details(run: Run, model_directory: Path | None = None) -> RenderableType:
    settings = {name: "auto" if value is None else value for name, value in run.settings.items()}
    rows: list[tuple[str, RenderableType]] = [
        ("run", f"{run.id}  {run.name}"),
        ("model", run.model),
        ("status", render_status(run)),
        ("progress", render_progress(run.progress) if run.progress else ""),
        ("error", run.error or ""),
        ("started", format_start_time(run)),
        ("duration", format_duration(run.seconds)),
        ("data", f"{run.data}, {run.rows:,} rows, fingerprint {run.fingerprint[:12]}"),
        ("measured on", run.measured_on or ""),
        ("seed", str(run.seed)),
        ("settings", "  ".join(f"{name}={value}" for name, value in settings.items())),
        ("versions", ", ".join(f"{name} {value}" for name, value in run.versions.items())),
        ("directory", str(model_directory) if model_directory and run.status == "done" else ""),
        *(("note", note) for note in run.notes),
    ]
    return render_key_values(row for row in rows if row[1])


def render_curves(curves: dict[str, list[tuple[int, float]]], width: int = 40) -> RenderableType:
    rows = []
    for metric, points in curves.items():
        values = [value for _, value in points]
        sparkline = format_sparkline(values[:: math.ceil(len(values) / width)])
        rows.append((format_curve_label(metric), f"{values[0]:.3f} {sparkline} {values[-1]:.3f}"))
    return render_key_values(rows)


def render_progress(progress: Progress, width: int = 16) -> Text:
    line = Text.assemble((truncate_line(progress.stage, 40), "bold"))
    if progress.total:
        fraction = progress.done / progress.total
        line.append(" ▕").append(format_bar(fraction, width), "cyan").append(f"▏{fraction:4.0%}")
    for metric, value in progress.metrics.items():
        line.append(f"  {format_curve_label(metric).removeprefix('training ')} {value:.3f}")
    if progress.per_second and progress.total:
        rate = f"{progress.per_second:,.0f}" if progress.per_second >= 10 else f"{progress.per_second:.1f}"
        line.append(f"  {rate}/s  {format_duration(progress.remaining_seconds)} left", "dim")
    return line
