"""Training and evaluating every sentiment model on the same splits."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mvtui.arrays import Ints
from mvtui.data.batch import Batch
from mvtui.errors import Cancelled, MvtuiError, create_unknown_name_error
from mvtui.hints import format_command, format_option
from mvtui.io.options import ReadOptions
from mvtui.notifications import note
from mvtui.plugin import registry
from mvtui.store import results, runs
from mvtui.store.database import Store
from mvtui.store.runs import Progress, Run
from mvtui.workflows.comparison.ranking import Comparison, Entry, rank_models
from mvtui.workflows.comparison.splits import HOLDOUT, MAX_FOLDS, ConcatenatedTestData, create_splits
from mvtui.workflows.datasets.loading import load_labelled_dataset
from mvtui.workflows.runs import lifecycle
from mvtui.workflows.sentiment.evaluation import evaluate_dataset
from mvtui.workflows.sentiment.prediction import load_predictor
from mvtui.workflows.sentiment.scoring import ScoredBatch
from mvtui.workflows.training.request import TrainingData, TrainRequest
from mvtui.workflows.training.trainer import train_model, validate_seed

if TYPE_CHECKING:
    from mvtui.io.table import Source

UpdateCallback = Callable[[Comparison], object]


@dataclass(frozen=True)
class CompareRequest:
    """Empty `models` means all of them. `settings` maps a model's name to its settings."""

    sources: Sequence["Source"]
    test: "Source | Sequence[Path] | None" = None
    folds: int | None = None
    models: Sequence[str] = ()
    settings: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    seed: int = 0
    options: ReadOptions = field(default_factory=ReadOptions)


def compare_models(
    store: Store, request: CompareRequest, on_update: UpdateCallback | None = None
) -> Comparison:
    """Return the ranked models. `on_update` gets the state at every change, and may raise `Cancelled`."""
    validate_seed(request.seed)
    if request.folds is not None and request.test is not None:
        raise MvtuiError(
            f"Give {format_option('test')} or {format_option('folds')}, not both: cross-validation evaluates "
            "on the training file itself."
        )
    if request.folds is not None and not 2 <= request.folds <= MAX_FOLDS:
        raise MvtuiError(f"The number of folds must be from 2 to {MAX_FOLDS}.")
    entries = _create_entries(request)
    data = load_labelled_dataset(request.sources, request.options)
    splits = create_splits(data, request.test, request.folds, request.seed, request.options)
    for label, count in data.label_counts.items():
        if count == 1:
            note(f"Only one row has the label '{label}', too few for both training and evaluation.")
    try:
        return _ComparisonRunner(store, request, splits, entries, on_update).run()
    except (Cancelled, KeyboardInterrupt):
        raise Cancelled(f"Cancelled. The finished models are in {format_command('runs list')}.") from None


def _create_entries(request: CompareRequest) -> list[Entry]:
    specs = {name: spec for name, spec in registry.get_model_specs().items() if spec.kind == "sentiment"}
    requested, option = [*request.models, *request.settings], format_option("models")
    for name in requested:
        if name not in specs:
            raise create_unknown_name_error("sentiment model", name, specs)
        if request.models and name not in request.models:
            raise MvtuiError(f"There are settings for {name}, which is not compared. Add it to {option}.")
        specs[name].configure(values=request.settings.get(name))
    return [
        Entry(name, "skipped", reason=f"It needs {specs[name].needs}. To include it, name it in {option}.")
        if specs[name].needs and name not in requested
        else Entry(name)
        for name in dict.fromkeys(request.models or specs)
    ]


class _ComparisonRunner:
    def __init__(
        self,
        store: Store,
        request: CompareRequest,
        splits: list[TrainingData],
        entries: list[Entry],
        on_update: UpdateCallback | None,
    ) -> None:
        self._store, self._request, self._splits, self._on_update = store, request, splits, on_update
        self._entries = {entry.model: entry for entry in entries}
        self._test_data = ConcatenatedTestData(splits)
        fold_description = f"{self._test_data.rows:,} rows in {request.folds} folds"
        self._measured_on = fold_description if request.folds else splits[0].measured_on or ""

    def run(self) -> Comparison:
        predictions = {}
        for model in [entry.model for entry in self._entries.values() if entry.status == "waiting"]:
            self._update_entry(model, Progress("starting"), status="running")
            try:
                predictions[model] = self._evaluate_model(model)
            except MvtuiError as error:
                self._update_entry(model, status="failed", reason=str(error))
        return rank_models(self._get_state(), predictions, self._test_data, self._request.seed)

    def _get_state(self, progress: Progress | None = None) -> Comparison:
        return Comparison(list(self._entries.values()), self._test_data.rows, self._measured_on, progress)

    def _update_entry(self, model: str, progress: Progress | None = None, **changes: Any) -> None:
        self._entries[model] = replace(self._entries[model], **changes)
        if self._on_update:
            progress = progress and replace(progress, stage=f"{model}: {progress.stage}")
            self._on_update(self._get_state(progress))

    def _evaluate_model(self, model: str) -> Ints:
        """Train, evaluate and store `model`, and return its class for each test row."""
        # Without a test file, the evaluated models lack some rows. The stored run is trained on all.
        needs_refit = self._request.test is None
        scored_batches: list[ScoredBatch] = []
        train_seconds = predict_seconds = 0.0
        for fold, split in enumerate(self._splits, 1):
            stage_prefix = f"{fold}/{len(self._splits)} " if len(self._splits) > 1 else ""
            run = self._train(model, split, stage_prefix)
            train_seconds += (run.seconds or 0) / len(self._splits)
            predictor = load_predictor(self._store, run.id)
            for batch in ConcatenatedTestData([split]).batches():
                self._update_entry(model, Progress(f"{stage_prefix}predicting"))
                # Without the tokens that an earlier model cached, so that each is timed with its tokenizer.
                uncached_batch = Batch(batch.texts) if batch.trees is None else batch
                start = time.perf_counter()
                scored_batches.append(predictor.score(uncached_batch))
                predict_seconds += time.perf_counter() - start
            if needs_refit:
                lifecycle.delete_run(self._store, run.id)

        replay = iter(scored_batches)
        evaluation = evaluate_dataset(lambda _: next(replay), self._test_data)
        if needs_refit:
            all_rows = replace(split, train=split.source, measured_on="some of the training rows")
            run = self._train(model, all_rows, "all rows ")
            with self._store.transaction():
                runs.update_run(
                    self._store, run.id, metrics=evaluation.metrics, measured_on=self._measured_on
                )
                results.save_evaluation(self._store, run.id, evaluation.to_json())
        timings = {"train_seconds": train_seconds, "predict_seconds": predict_seconds}
        self._update_entry(model, None, status="done", metrics=evaluation.metrics, **timings)
        return np.concatenate([scored.classes for scored in scored_batches])

    def _train(self, model: str, split: TrainingData, stage_prefix: str) -> Run:
        request = TrainRequest(
            model,
            self._request.sources,
            self._request.test,
            seed=self._request.seed,
            settings=self._request.settings.get(model, {}),
            options=self._request.options,
            holdout=HOLDOUT,
        )
        return train_model(
            self._store,
            request,
            lambda progress: self._update_entry(
                model, replace(progress, stage=stage_prefix + progress.stage)
            ),
            data=split,
            on_start=lambda run_id: self._update_entry(
                model, Progress(f"{stage_prefix}starting"), run=run_id
            ),
        )
