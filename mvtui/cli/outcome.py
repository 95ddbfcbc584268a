"""A run's JSON record, and the result of a training as the commands print it."""

from typing import Any

from mvtui.cli.output import print_json, print_renderables, print_stderr, print_stdout
from mvtui.formatting import format_duration
from mvtui.store.database import Store
from mvtui.store.runs import Run


def serialize_run(run: Run) -> dict[str, Any]:
    return {
        "run": run.id,
        "name": run.name,
        "model": run.model,
        "kind": run.kind,
        "package": run.package,
        "status": run.status,
        "created": run.created,
        "seconds": run.seconds,
        "seed": run.seed,
        "data": run.data,
        "fingerprint": run.fingerprint,
        "rows": run.rows,
        "settings": run.settings,
        "versions": run.versions,
        "metrics": run.metrics,
        "measured_on": run.measured_on,
        "notes": run.notes,
        "error": run.error,
    }


def print_training_result(store: Store, run: Run, as_json: bool) -> None:
    """Print the run's metrics to stdout, and the next command to stderr."""
    if as_json:
        print_json([serialize_run(run)])
    elif run.status == "running":
        print_stdout(f"Run {run.id} ({run.name}) is training.")
    else:
        from mvtui.views.evaluation import render_metrics

        suffix = f" Measured on {run.measured_on}:" if run.measured_on else ""
        print_stdout(f"Run {run.id} ({run.name}) is done in {format_duration(run.seconds)}.{suffix}")
        print_renderables(render_metrics(run.metrics))
    if run.status == "running":
        print_stderr(f"Follow it with: mvtui runs watch {run.id}")
    elif run.kind == "sentiment":
        print_stderr(f'Next: mvtui predict --run {run.id} "a text"')
    else:
        from mvtui.workflows.features.indexing import find_earlier_tagged_run

        print_stderr(f"Next: mvtui features list {run.id}")
        if earlier_run := find_earlier_tagged_run(store, run.id):
            command = f"mvtui tags carry {earlier_run.id} {run.id}"
            print_stderr(f"Run '{earlier_run.name}' has tags for these texts. Keep them with: {command}")
