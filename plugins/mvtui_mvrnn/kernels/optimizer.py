"""Minibatch gradient descent: AdaGrad with one accumulator per vector or matrix, or plain SGD."""

import math
from typing import NamedTuple

import numpy as np

from mvtui.plugin import Floats, Ints
from mvtui_mvrnn.kernels.algebra import add_scaled, compute_dot, fill_zeros
from mvtui_mvrnn.kernels.backward import NO_SLOT, Dropout, Examples, Gradient, GradientBuffers, add_gradient
from mvtui_mvrnn.kernels.forward import Weights

RATE, DECAY, ACCUMULATOR = range(3)
COMBINE, CARRY, BIAS, CLASSES, CLASS_BIAS = range(5)


class OptimizerState(NamedTuple):
    """A row per block of weights: its learning rate, its decay per use, and its sum of squared gradients."""

    vectors: Floats
    matrices: Floats
    shared: Floats


class Schedule(NamedTuple):
    batch_size: int
    paper_method: bool  # plain SGD on the binary cross-entropy, instead of AdaGrad on the cross-entropy
    rate_scale: float  # of plain SGD, at the first tree
    rate_scale_per_tree: float


def _update_rate(state: Floats, squared_norm: float, sgd_scale: float) -> float:
    """Return the block's learning rate for this step. A negative `sgd_scale` selects AdaGrad."""
    if sgd_scale >= 0:
        return np.float32(sgd_scale) * state[RATE]  # type: ignore[no-any-return]
    state[ACCUMULATOR] += squared_norm
    return state[RATE] / math.sqrt(state[ACCUMULATOR])  # type: ignore[no-any-return]


def _update_values(values: Floats, initial: Floats, gradient: Floats, rate: float, decay: float) -> None:
    """Take a gradient step, then decay towards `initial` by a proximal step, which cannot overshoot."""
    add_scaled(values, -rate, gradient)
    if decay > 0:
        shrinkage = rate * decay / (1 + rate * decay)
        add_scaled(values, -shrinkage, values)
        add_scaled(values, shrinkage, initial)


def _update_block(
    values: Floats, initial: Floats, gradient: Floats, state: Floats, use_count: int, sgd_scale: float
) -> None:
    rate = _update_rate(state, compute_dot(gradient, gradient), sgd_scale)
    _update_values(values, initial, gradient, rate, use_count * state[DECAY])
    fill_zeros(gradient)


def apply_gradient(
    weights: Weights,
    initial: Weights,
    examples: Examples,
    gradient: Gradient,
    slot_count: int,
    tree_count: int,
    state: OptimizerState,
    sgd_scale: float,
) -> None:
    """Update `weights` with the gradient of one minibatch, and reset `gradient` for the next."""
    sums, batch, shared = gradient.weights, gradient.batch_words, state.shared
    for slot in range(slot_count):
        word, use_count, squared_norm = batch.words[slot], batch.use_counts[slot], batch.squared_norms[slot]
        batch.slots[word], batch.use_counts[slot], batch.squared_norms[slot] = NO_SLOT, 0, 0
        if use_count:
            for index in range(examples.feature_offsets[word], examples.feature_offsets[word + 1]):
                row = np.uintp(examples.features[index])
                rate = _update_rate(state.vectors[row], squared_norm, sgd_scale)
                decay = use_count * state.vectors[row, DECAY]
                _update_values(weights.vectors[row], initial.vectors[row], sums.vectors[slot], rate, decay)
            fill_zeros(sums.vectors[slot])
        matrix = examples.word_matrices[word]
        if matrix >= 0 and gradient.matrix_use_counts[matrix]:
            use_count, gradient.matrix_use_counts[matrix] = gradient.matrix_use_counts[matrix], 0
            values, values_gradient = weights.matrices[matrix], sums.matrices[matrix]
            _update_block(
                values,
                initial.matrices[matrix],
                values_gradient,
                state.matrices[matrix],
                use_count,
                sgd_scale,
            )

    _update_block(weights.combine, initial.combine, sums.combine, shared[COMBINE], tree_count, sgd_scale)
    _update_block(weights.carry, initial.carry, sums.carry, shared[CARRY], tree_count, sgd_scale)
    _update_block(weights.bias, initial.bias, sums.bias, shared[BIAS], tree_count, sgd_scale)
    _update_block(weights.classes, initial.classes, sums.classes, shared[CLASSES], tree_count, sgd_scale)

    # The class bias is not padded, so it cannot use the SIMD operations.
    bias_squared_norm = 0.0
    for label in range(len(sums.class_bias)):
        bias_squared_norm += sums.class_bias[label] ** 2
    bias_rate = _update_rate(shared[CLASS_BIAS], bias_squared_norm, sgd_scale)
    for label in range(len(sums.class_bias)):
        weights.class_bias[label] -= bias_rate * sums.class_bias[label]
        sums.class_bias[label] = 0


def train_batches(
    weights: Weights,
    initial: Weights,
    examples: Examples,
    trees: Ints,
    dropout: Dropout,
    schedule: Schedule,
    buffers: GradientBuffers,
    gradient: Gradient,
    state: OptimizerState,
) -> None:
    """Take a step for each minibatch of `trees`, and add the losses to `gradient.loss`."""
    start = 0
    while start < len(trees):
        batch = trees[start : start + schedule.batch_size]
        sgd_scale = (
            schedule.rate_scale + start * schedule.rate_scale_per_tree if schedule.paper_method else -1.0
        )
        slot_count = add_gradient(weights, examples, batch, dropout, schedule.paper_method, buffers, gradient)
        apply_gradient(weights, initial, examples, gradient, slot_count, len(batch), state, sgd_scale)
        start += schedule.batch_size


def update_average(average: Floats, latest: Floats, weight: float) -> None:
    """Move the flat array `average` towards `latest` by the fraction `weight`."""
    for index in range(len(average)):
        average[index] += np.float32(weight) * (latest[index] - average[index])
