"""Training any plugin's model, and storing the run."""

import shutil
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from typing import Any

from mvtui import notifications
from mvtui.errors import Cancelled, MvtuiError, format_error
from mvtui.hints import format_command, format_option
from mvtui.plugin import registry
from mvtui.plugin.models import Features, Model, Sentiment
from mvtui.plugin.spec import ModelSpec
from mvtui.store import results, runs
from mvtui.store.database import Store
from mvtui.store.model_files import save_model
from mvtui.store.runs import Run, RunRef
from mvtui.workflows.datasets.loading import get_dataset_name
from mvtui.workflows.parallel import get_thread_count
from mvtui.workflows.sentiment.evaluation import evaluate_dataset
from mvtui.workflows.sentiment.scoring import score_batch
from mvtui.workflows.training.context import HostContext
from mvtui.workflows.training.request import TrainingData, TrainRequest, load_training_data
from mvtui.workflows.training.supervisor import ProgressCallback, Supervisor, get_cancel_flag_path

StartCallback = Callable[[int], object]

_MAX_SEED = 2**31 - 1


def validate_seed(seed: int) -> None:
    if not 0 <= seed <= _MAX_SEED:
        raise MvtuiError(f"The seed must be from 0 to {_MAX_SEED}, not {seed}.")


def train_model(
    store: Store,
    request: TrainRequest,
    on_progress: ProgressCallback | None = None,
    *,
    data: TrainingData | None = None,
    on_start: StartCallback | None = None,
) -> Run:
    """Train and store a run. An invalid request or file creates none; `on_start` gets the new run's id."""
    spec = registry.get_model_spec(request.model)
    settings = spec.configure(request.preset, request.settings)
    validate_seed(request.seed)
    if not 0 <= request.holdout <= 0.5:
        raise MvtuiError(f"{format_option('holdout', request.holdout)} is outside the range from 0 to 0.5.")
    if request.name is not None:
        runs.validate_name(store, request.name)
    notes: list[str] = []
    with notifications.subscribe(notes.append):
        data = data or load_training_data(request, spec.kind)
        plugin = registry.get_model_provider(spec.name)
        packages = dict.fromkeys(("mvtui", "numpy", "numba", plugin.package))
        with runs.create_run(
            store,
            request.name,
            model=spec.name,
            kind=spec.kind,
            package=plugin.package,
            seed=request.seed,
            data=get_dataset_name(data.source),
            fingerprint=data.source.fingerprint,
            rows=data.train.rows,
            settings=asdict(settings),  # the field names are the documented setting names
            request=request.to_json(),
            versions={
                **{package: version(package) for package in packages},
                "python": sys.version.split()[0],
                "threads": get_thread_count(),
            },
        ) as run_id:
            return _execute_run(store, runs.get_run(store, run_id), data, notes, on_progress, on_start)


def resume_training(
    store: Store,
    reference: RunRef,
    on_progress: ProgressCallback | None = None,
    *,
    on_start: StartCallback | None = None,
) -> Run:
    """Continue from the model's last checkpoint, or from the start if it has none."""
    run_id = runs.get_run(store, reference).id
    with runs.lock_run(store, run_id):
        run = runs.get_run(store, run_id)  # it may have finished during the wait for the lock
        if run.status == "done":
            raise MvtuiError(f"Run '{run.name}' is done; there is nothing to resume.")
        request = TrainRequest.from_json(run.request)
        if not request.reads_only_files:
            raise MvtuiError(f"Run '{run.name}' did not read from a file, so it cannot resume. Train again.")
        data = load_training_data(request, run.kind)
        if data.source.fingerprint != run.fingerprint:
            raise MvtuiError(f"The rows of {run.data} have changed since '{run.name}' started. Train again.")
        if data.train.rows != run.rows:  # another split, to which the checkpoint does not belong
            shutil.rmtree(runs.get_run_directory(store, run.id) / "checkpoint", ignore_errors=True)
        get_cancel_flag_path(store, run.id).unlink(missing_ok=True)
        runs.update_run(store, run.id, status="running", rows=data.train.rows, error=None)
        notes = list(run.notes)
        with notifications.subscribe(notes.append):
            return _execute_run(store, run, data, notes, on_progress, on_start)


def _execute_run(
    store: Store,
    run: Run,
    data: TrainingData,
    notes: list[str],
    on_progress: ProgressCallback | None,
    on_start: StartCallback | None,
) -> Run:
    start_time = time.monotonic()

    def finish_run(status: runs.Status, **columns: Any) -> None:
        seconds = (run.seconds or 0) + time.monotonic() - start_time
        runs.update_run(
            store, run.id, status=status, seconds=seconds, notes=[*dict.fromkeys(notes)], **columns
        )

    try:
        if on_start:
            on_start(run.id)
        supervisor = Supervisor(store, run.id, on_progress)
        checkpoint = store.ensure_directory("runs", str(run.id), "checkpoint")
        cache = store.ensure_directory("cache")
        context = HostContext(run.seed, checkpoint, cache, supervisor.report_progress, store, run.id)
        metrics = supervisor.run_job(partial(_train_and_save, store, run, data, context))
    except (Cancelled, KeyboardInterrupt):
        finish_run("cancelled")
        raise Cancelled(f"Cancelled. Continue with {format_command('runs resume', run.id)}.") from None
    except (Exception, SystemExit) as error:
        message = format_error(error)
        if not isinstance(error, MvtuiError | OSError):
            log_path = runs.get_run_directory(store, run.id) / "error.log"
            log_path.write_text(traceback.format_exc(), encoding="utf-8")
            plugin_name = registry.get_model_provider(run.model).name
            message = (
                f"{run.model} (plugin '{plugin_name}') failed while training. {message}\n"
                f"The traceback is in {log_path}"
            )
        # With a full disk this fails too; the run is then marked as interrupted.
        with suppress(MvtuiError):
            finish_run("failed", error=message)
        raise MvtuiError(message) from error
    finish_run("done", metrics=metrics, measured_on=data.measured_on, progress=None)
    shutil.rmtree(checkpoint, ignore_errors=True)
    return runs.get_run(store, run.id)


def _train_and_save(store: Store, run: Run, data: TrainingData, context: HostContext) -> dict[str, float]:
    spec, labels = registry.get_model_spec(run.model), data.train.labels
    model, evaluated_model = _train_models(spec, spec.configure(values=run.settings), data, context)
    if spec.kind == "features":
        from mvtui.workflows.features.indexing import index_run

        assert isinstance(model, Features)
        metrics = index_run(store, run.id, model, data.source, context)
    else:
        context.progress("Evaluating", 0, 0)
        assert isinstance(evaluated_model, Sentiment) and labels is not None and data.test is not None
        evaluation = evaluate_dataset(partial(score_batch, run.model, evaluated_model, labels), data.test)
        results.save_evaluation(store, run.id, evaluation.to_json())
        metrics = evaluation.metrics
    context.progress("Saving", 0, 0)
    save_model(runs.get_model_directory(store, run.id), run.model, model, labels)
    return metrics


def _train_models(
    spec: ModelSpec, settings: object, data: TrainingData, context: HostContext
) -> tuple[Model, Model]:
    """Return the model to store and the model to evaluate, which differ if rows are held out."""
    if data.holdout_mask is None:
        model = spec.train_and_validate(data.train, settings, context)
        return model, model
    if spec.train_with_holdout is not None:
        model, trial_model = spec.train_with_holdout(data.train, data.holdout_mask, settings, context)
        return spec.validate_model(model), spec.validate_model(trial_model)
    trial_data = data.train.subset(~data.holdout_mask)
    evaluated_model = spec.train_and_validate(trial_data, settings, context.create_child("trial"))
    return spec.train_and_validate(data.train, settings, context), evaluated_model
