"""The training loop of one model."""

import math
import time
from dataclasses import dataclass
from threading import Event

import numpy as np

from mvtui.plugin import Floats, Ints, MvtuiError, format_setting
from mvtui_mvrnn.kernels import compiled
from mvtui_mvrnn.kernels.algebra import allocate_aligned, copy_aligned
from mvtui_mvrnn.kernels.backward import Dropout, Examples, allocate_gradient
from mvtui_mvrnn.kernels.forward import Weights, compute_logits
from mvtui_mvrnn.kernels.optimizer import BIAS, CLASS_BIAS, RATE, OptimizerState, Schedule
from mvtui_mvrnn.training.checkpoint import Checkpoint
from mvtui_mvrnn.training.examples import Corpus, get_target_rows
from mvtui_mvrnn.training.hyperparameters import Hyperparameters

CHECKPOINT_INTERVAL_SECONDS = 3.0
_MASK_COUNT = 4096
_TOKENS_PER_CALL = 100_000
"""A kernel call cannot be interrupted, so each is kept to about 50 ms."""


@dataclass(frozen=True)
class Task:
    examples: Examples
    training_trees: Ints
    validation_trees: Ints
    decay: float
    seed: int
    checkpoint: Checkpoint


def create_divergence_error() -> MvtuiError:
    return MvtuiError(f"Training diverged. Train again with a lower rate: {format_setting('rate', 0.01)}")


class Learner:
    """Trains epoch by epoch, and keeps the weighted average of the weights after each."""

    def __init__(
        self, task: Task, corpus: Corpus, initial: Weights, hyperparameters: Hyperparameters
    ) -> None:
        self.task, self._corpus, self._initial, self._hyperparameters = task, corpus, initial, hyperparameters
        self._weights, self.average = (Weights(*map(copy_aligned, initial)) for _ in range(2))
        self._state = self._create_optimizer_state()
        self._gradient, self._buffers = allocate_gradient(initial, task.examples, hyperparameters.batch_size)
        self._arrays = (*self._weights, *self.average, *self._state)
        self.losses, self.validation_logits = task.checkpoint.restore(self._arrays)
        self.trained_tree_count = len(self.losses) * len(task.training_trees)
        self._total_weight = float(
            task.examples.targets[get_target_rows(task.examples, task.training_trees)].sum()
        )
        self._saved_at = time.monotonic()

    def train_epoch(self, cancelled: Event) -> None:
        """Train for one more epoch. If `cancelled` is set, return early; the learner is then unusable."""
        task, hyperparameters, epoch = self.task, self._hyperparameters, len(self.losses)
        rng = np.random.default_rng([task.seed, epoch])
        trees, dropout = rng.permutation(task.training_trees), self._sample_dropout(rng)
        forest, batch_size = task.examples.forest, hyperparameters.batch_size
        tokens_per_batch = batch_size * len(forest.words) / (len(forest.offsets) - 1)
        trees_per_call = batch_size * math.ceil(_TOKENS_PER_CALL / tokens_per_batch)
        scale_per_tree = -1 / (len(trees) * hyperparameters.max_epochs)
        self._gradient.loss.fill(0)
        for start in range(0, len(trees), trees_per_call):
            if cancelled.is_set():
                return
            scale = 1 + self.trained_tree_count * scale_per_tree
            schedule = Schedule(batch_size, hyperparameters.paper_method, scale, scale_per_tree)
            part = trees[start : start + trees_per_call]
            state = self._buffers, self._gradient, self._state
            compiled.train_batches(
                self._weights, self._initial, task.examples, part, dropout, schedule, *state
            )
            self.trained_tree_count += len(part)
            if not math.isfinite(self._gradient.loss[0]):
                raise create_divergence_error()

        # An epoch's weight in the average is proportional to its number. The paper keeps the last alone.
        latest_weight = 1.0 if hyperparameters.paper_method else 2 / (epoch + 2)
        for average, latest in zip(self.average, self._weights, strict=True):
            compiled.update_average(average.reshape(-1), latest.reshape(-1), latest_weight)
        self.validation_logits.append(self._compute_validation_logits())
        self.losses.append(float(self._gradient.loss[0]) / self._total_weight)
        if time.monotonic() - self._saved_at >= CHECKPOINT_INTERVAL_SECONDS:
            task.checkpoint.save(self._arrays, self.losses, self.validation_logits)
            self._saved_at = time.monotonic()

    def _sample_dropout(self, rng: np.random.Generator) -> Dropout:
        dropout, word_dropout = self._hyperparameters.dropout, self._hyperparameters.word_dropout
        is_kept = rng.random((_MASK_COUNT, len(self._initial.bias)), np.float32) >= dropout
        masks = copy_aligned(is_kept / (1 - dropout) / (1 - word_dropout))
        mask_rows = rng.integers(_MASK_COUNT, size=len(self.task.examples.forest.words), dtype=np.int16)
        mask_rows -= round(word_dropout * _MASK_COUNT)
        return Dropout(masks, mask_rows)

    def _create_optimizer_state(self) -> OptimizerState:
        """A block decays a little at each use, so that an epoch adds up to the whole decay."""
        hyperparameters, corpus, trees = self._hyperparameters, self._corpus, self.task.training_trees

        def create_rows(relative_rates: float | Floats, use_counts: Floats) -> Floats:
            rows = np.full((len(use_counts), 3), hyperparameters.initial_accumulator, np.float32)
            with np.errstate(over="ignore"):  # an excessive rate is reported when the loss turns NaN
                rows[:, 0] = hyperparameters.rate * relative_rates
            rows[:, 1] = self.task.decay / np.maximum(use_counts, 1)
            return rows

        vector_rates = (
            np.where(corpus.is_word_feature, hyperparameters.word_rate, 1.0) * ~corpus.is_frozen_feature
        )
        if hyperparameters.class_ratio_exponent:
            vector_rates *= corpus.compute_class_ratios(trees) ** hyperparameters.class_ratio_exponent
        matrix_rates = np.where(corpus.vocabulary.is_negator, hyperparameters.negation_rate, 1.0)
        shared = create_rows(hyperparameters.shared_rate, np.full(CLASS_BIAS + 1, len(trees), float))
        shared[CLASS_BIAS, RATE] = hyperparameters.class_bias_rate
        if hyperparameters.paper_method:
            shared[[BIAS, CLASS_BIAS], RATE] = 0
        return OptimizerState(
            create_rows(vector_rates, corpus.feature_counts),
            create_rows(hyperparameters.matrix_rate * matrix_rates, corpus.matrix_counts),
            shared,
        )

    def _compute_validation_logits(self) -> Floats:
        """Return the logits of the labelled nodes of the validation trees, under the averaged weights."""
        examples, trees, width = self._corpus.examples, self.task.validation_trees, len(self._initial.bias)
        node_vectors = allocate_aligned(len(examples.targets), width)
        if len(trees):
            word_vectors = allocate_aligned(len(examples.word_matrices), width)
            compiled.embed_words(
                self.average.vectors, examples.features, examples.feature_offsets, word_vectors
            )
            tables = word_vectors, examples.word_matrices, examples.target_rows
            compiled.encode_trees(
                self.average, examples.forest, trees, *tables, self._buffers.activations, node_vectors
            )
        return compute_logits(self.average, node_vectors[get_target_rows(examples, trees)])
