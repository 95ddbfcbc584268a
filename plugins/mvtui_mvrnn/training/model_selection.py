"""Cross-validation of the decay, the epoch count and the calibration, and the final training with them."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, Executor, wait
from dataclasses import dataclass
from functools import partial
from threading import Event

import numpy as np

from mvtui.plugin import Context, Dataset, Ints, Labels
from mvtui_mvrnn.kernels.forward import Weights
from mvtui_mvrnn.training.calibration import (
    Calibration,
    compute_cross_entropy,
    fit_calibration,
    fit_matrix_scaling,
)
from mvtui_mvrnn.training.checkpoint import Checkpoint
from mvtui_mvrnn.training.distillation import Teacher
from mvtui_mvrnn.training.examples import Corpus, get_target_rows
from mvtui_mvrnn.training.hyperparameters import Hyperparameters
from mvtui_mvrnn.training.loop import Learner, Task, create_divergence_error

_PROGRESS_INTERVAL_SECONDS = 0.2


@dataclass(frozen=True)
class Selection:
    decay: float
    epoch_count: int
    calibration: Calibration | None = None


@dataclass(frozen=True)
class Trainer:
    """Each learner runs on one thread, so the result does not depend on the number of cores."""

    data: Dataset
    labels: Labels
    corpus: Corpus
    initial_weights: Weights
    hyperparameters: Hyperparameters
    teacher: Teacher | None
    context: Context
    executor: Executor

    def cross_validate(self, trees: Ints) -> Selection:
        """Select the decay and the epoch count with the lowest out-of-fold loss on `trees`."""
        hyperparameters, examples = self.hyperparameters, self.corpus.examples
        decays, max_epochs = hyperparameters.decays, hyperparameters.max_epochs
        if not hyperparameters.validation_folds:
            return Selection(decays[0], max_epochs)
        data = self.data.subset(np.isin(np.arange(self.data.rows), trees))
        folds = data.folds(hyperparameters.fold_count, self.context.seed)
        splits = [
            (trees[folds != fold], trees[folds == fold]) for fold in range(hyperparameters.validation_folds)
        ]
        splits = [split for split in splits if all(map(len, split))]
        if not splits:  # every row has the same text
            return Selection(decays[0], max_epochs)
        targets = examples.targets[np.concatenate([get_target_rows(examples, split[1]) for split in splits])]
        trees_per_decay = max_epochs * sum(len(split[0]) for split in splits)

        candidates = []
        for index, decay in enumerate(decays):
            learners = self._create_learners(f"validation-{decay}", splits, decay)
            report = partial(
                self._report,
                "Cross-validating",
                learners,
                index * trees_per_decay,
                len(decays) * trees_per_decay,
            )
            best_loss, best_epoch = np.inf, hyperparameters.min_epochs
            for epoch in range(1, max_epochs + 1):
                is_new_epoch = self._run_epoch(learners, epoch, report)
                logits = np.concatenate([learner.validation_logits[epoch - 1] for learner in learners])
                scaled_logits = logits
                if hyperparameters.balanced:
                    scaled_logits = fit_matrix_scaling(logits, targets, self.labels).transform(logits)
                loss = compute_cross_entropy(scaled_logits, targets)
                if is_new_epoch and index == 0:  # the curves follow the first decay
                    report(loss=learners[0].losses[epoch - 1], held_out=loss)
                if epoch >= hyperparameters.min_epochs and loss < best_loss:
                    best_epoch = epoch if loss < best_loss * (1 - hyperparameters.tolerance) else best_epoch
                    best_loss = loss
                    candidates.append((loss, decay, epoch, logits))
                if epoch - best_epoch >= hyperparameters.early_stopping_epochs:
                    break

        if not candidates:
            raise create_divergence_error()
        _, decay, epoch_count, logits = min(candidates, key=lambda candidate: candidate[0])
        if not hyperparameters.balanced:
            return Selection(decay, epoch_count)
        distributions = targets / targets.sum(axis=1, keepdims=True)
        return Selection(decay, epoch_count, fit_calibration(logits, distributions, self.labels))

    def train(self, selection: Selection, subsets: Sequence[Ints]) -> list[Weights]:
        """Train a model on each of `subsets` of the trees, in parallel."""
        learners = self._create_learners("final", [(trees, trees[:0]) for trees in subsets], selection.decay)
        report = partial(
            self._report, "Training", learners, 0, selection.epoch_count * sum(map(len, subsets))
        )
        for epoch in range(1, selection.epoch_count + 1):
            if self._run_epoch(learners, epoch, report):
                report(loss=learners[0].losses[epoch - 1])
        calibration = selection.calibration
        return [
            calibration.fold_into(learner.average) if calibration else learner.average for learner in learners
        ]

    def _create_learners(self, name: str, splits: Sequence[tuple[Ints, Ints]], decay: float) -> list[Learner]:
        initial, hyperparameters, futures = self.initial_weights, self.hyperparameters, []
        for index, (training_trees, validation_trees) in enumerate(splits):
            checkpoint = Checkpoint(self.context.checkpoint / f"{name}-{index}.npz", initial, hyperparameters)
            examples = self.teacher.label_phrases(training_trees) if self.teacher else self.corpus.examples
            task = Task(examples, training_trees, validation_trees, decay, self.context.seed, checkpoint)
            futures.append(self.executor.submit(Learner, task, self.corpus, initial, hyperparameters))
        return [future.result() for future in futures]

    def _run_epoch(self, learners: list[Learner], epoch: int, report: Callable[[], None]) -> bool:
        """Train each learner to the end of `epoch`. Return False if all resumed from a later checkpoint."""
        cancelled = Event()
        pending = {
            self.executor.submit(learner.train_epoch, cancelled)
            for learner in learners
            if len(learner.losses) < epoch
        }
        has_work = bool(pending)
        try:
            while pending:
                report()
                done, pending = wait(pending, _PROGRESS_INTERVAL_SECONDS, FIRST_EXCEPTION)
                for future in done:
                    future.result()
        finally:
            cancelled.set()
        return has_work

    def _report(self, stage: str, learners: list[Learner], offset: int, total: int, **metrics: float) -> None:
        done = offset + sum(learner.trained_tree_count for learner in learners)
        self.context.progress(stage, done, total, **metrics)
