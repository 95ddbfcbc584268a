"""`mvtui compare`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from mvtui.cli.options import DEFAULT_READ_OPTIONS, Json, Seed, add_read_options, parse_assignments
from mvtui.cli.output import print_json, print_renderables, print_stderr
from mvtui.cli.progress import display_progress
from mvtui.errors import MvtuiError
from mvtui.io.options import ReadOptions
from mvtui.store.database import Store
from mvtui.views.comparison import render_comparison
from mvtui.workflows.comparison.ranking import Comparison, Entry
from mvtui.workflows.comparison.runner import CompareRequest, compare_models


@add_read_options
def compare(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Labelled texts; - for stdin.")],
    test: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="Evaluate on this file, not on a fifth of the rows; may be repeated."
        ),
    ] = None,
    folds: Annotated[
        int | None, typer.Option(metavar="K", help="Evaluate by K-fold cross-validation.")
    ] = None,
    models: Annotated[str, typer.Option(metavar="A,B", help="Only these models.")] = "",
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="MODEL.KEY=VALUE", help="Change a model's setting; may be repeated."),
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
    options: ReadOptions = DEFAULT_READ_OPTIONS,
) -> None:
    """Evaluate every sentiment model on the same rows, store the runs, and show which is best."""
    names = [name.strip() for name in models.split(",") if name.strip()]
    request = CompareRequest(
        files, test or None, folds, names, _group_settings_by_model(assignments), seed, options
    )
    with display_progress() as show_progress:
        comparison = compare_models(
            Store(), request, lambda state: state.progress and show_progress(state.progress)
        )
    best = comparison.entries[0]
    if best.status != "done":
        failures = (
            f"{entry.model}: {entry.reason}" for entry in comparison.entries if entry.status == "failed"
        )
        raise MvtuiError("\n".join(failures) or "There is no sentiment model to compare.")
    if as_json:
        for entry in comparison.entries:
            if entry.reason:
                print_stderr(f"{entry.model} {entry.status}. {entry.reason}")
        print_json(
            _serialize_entry(entry, comparison) for entry in comparison.entries if entry.status != "skipped"
        )
    else:
        print_renderables(render_comparison(comparison))
        print_stderr(f'Next: mvtui predict --run {best.run} "a text"')


def _group_settings_by_model(assignments: list[str] | None) -> dict[str, dict[str, str]]:
    settings: dict[str, dict[str, str]] = {}
    for name, value in parse_assignments(assignments).items():
        model, _, key = name.rpartition(".")
        if not model:
            raise MvtuiError(f"Name the model of the setting '{name}', as in --set MODEL.{name}={value}")
        settings.setdefault(model, {})[key] = value
    return settings


def _serialize_entry(entry: Entry, comparison: Comparison) -> dict[str, Any]:
    return {
        "model": entry.model,
        "status": entry.status,
        "run": entry.run,
        "reason": entry.reason,
        "metrics": entry.metrics,
        "train_seconds": entry.train_seconds,
        "predict_seconds": entry.predict_seconds,
        "interval": entry.interval,
        "gap": entry.gap,
        "gap_interval": entry.gap_interval,
        "seconds": (entry.train_seconds or 0) + (entry.predict_seconds or 0),
        "clearly_behind": entry.clearly_behind,
        "rows": comparison.rows,
        "disagreements": [
            {"text": example.text, "label": example.label, "predicted": example.answers[entry.model]}
            for example in comparison.disagreements
            if entry.model in example.answers
        ],
    }
