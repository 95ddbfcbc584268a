"""Polling, cancelling, renaming and deleting stored runs."""

import time
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from mvtui.errors import MvtuiError
from mvtui.notifications import note
from mvtui.store import results, runs
from mvtui.store.database import Store
from mvtui.store.runs import Run, RunRef

if TYPE_CHECKING:
    from mvtui.workflows.sentiment.evaluation import Evaluation

_POLL_INTERVAL_SECONDS = 0.1
_CANCEL_TIMEOUT_SECONDS = 10


def poll_run(store: Store, reference: RunRef) -> Iterator[Run]:
    """Yield the run's current state until its status is no longer `running`."""
    yield (run := runs.get_run(store, reference))
    while run.status == "running":
        time.sleep(_POLL_INTERVAL_SECONDS)
        yield (run := runs.get_run(store, run.id))


def cancel_run(store: Store, reference: RunRef) -> Run:
    """Request cancellation, and wait until the training process releases the run's lock."""
    from mvtui.workflows.training.supervisor import get_cancel_flag_path

    run = runs.get_run(store, reference)
    if run.status != "running":
        raise MvtuiError(f"Run '{run.name}' is not training: it is {run.status}.")
    get_cancel_flag_path(store, run.id).touch()
    with runs.lock_run(store, run.id, timeout=_CANCEL_TIMEOUT_SECONDS):
        pass
    return runs.get_run(store, run.id)


def rename_run(store: Store, reference: RunRef, name: str) -> Run:
    run = runs.get_run(store, reference)
    if name != run.name:
        with store.transaction():
            runs.validate_name(store, name)
            runs.update_run(store, run.id, name=name)
    return runs.get_run(store, run.id)


def get_missing_plugin_messages(stored_runs: list[Run]) -> list[str]:
    """Return a message for each package that `stored_runs` need and that is not loaded."""
    models = sorted({(run.model, run.package) for run in stored_runs if run.package != "mvtui"})
    if not models:
        return []
    from mvtui.plugin.registry import get_missing_plugin_message

    return [message for model, package in models if (message := get_missing_plugin_message(model, package))]


def get_deletion_warnings(store: Store, run: Run) -> list[str]:
    """Return what deleting `run` would lose. If the list is empty, no confirmation is needed."""
    warnings = []
    if run.kind == "features":
        from mvtui.workflows.features.indexing import describe_annotations

        warnings += describe_annotations(store, run.id)
    if dependents := results.get_dependent_run_names(store, run.id):
        warnings.append(f"It was used to build {', '.join(dependents)}.")
    return warnings


def delete_run(store: Store, reference: RunRef) -> Run:
    """Delete a run, and erase its text from every file in the store unless another run shares it."""
    run = runs.get_run(store, reference)
    sharing_runs = results.get_run_names_sharing_corpus(store, run.id)
    runs.delete_run(store, run.id)
    if sharing_runs:
        note(f"Its documents stay in the store until these runs are deleted too: {', '.join(sharing_runs)}.")
    return run


def get_curves(store: Store, run_id: int) -> dict[str, list[tuple[int, float]]]:
    """Return each metric's (step, value) points.

    Stages count steps differently, so the curves come from one stage where possible: the last of those that
    report the most metrics.
    """
    points = results.get_curve_points(store, run_id)
    metric_counts = Counter(stage for stage, _ in {(point.stage, point.metric) for point in points})
    stages = {
        point.metric: point.stage for point in sorted(points, key=lambda point: metric_counts[point.stage])
    }
    # Keyed by step, so that a step that a resumed run repeated replaces the first attempt.
    curves: dict[str, dict[int, float]] = {metric: {} for metric in stages}
    for point in points:
        if point.stage == stages[point.metric]:
            curves[point.metric][point.step] = point.value
    return {metric: sorted(values.items()) for metric, values in curves.items()}


def load_evaluation(store: Store, run_id: int) -> "Evaluation | None":
    from mvtui.workflows.sentiment.evaluation import Evaluation

    record = results.get_evaluation(store, run_id)
    return None if record is None else Evaluation.from_json(record)
