"""In-place vector arithmetic in numpy. `simd` replaces each operation in compiled code.

Vectors are rows, so a matrix acts from the right: the papers' `B·a` is `a @ B` here.
"""

import math

import numpy as np

from mvtui.plugin import Floats

LANE_COUNT = 16
"""Vectors are zero-padded to a multiple of this, so that one compiled kernel serves every size."""


def get_padded_size(size: int) -> int:
    return -(-size // LANE_COUNT) * LANE_COUNT


def allocate_aligned(*shape: int) -> Floats:
    """Return float32 zeros aligned to a cache line; unaligned vectors make the kernels 25% slower."""
    buffer = np.zeros(math.prod(shape) + LANE_COUNT, np.float32)
    start = -buffer.ctypes.data // buffer.itemsize % LANE_COUNT
    return buffer[start : start + math.prod(shape)].reshape(shape)


def copy_aligned(values: Floats) -> Floats:
    copy = allocate_aligned(*values.shape)
    copy[...] = values
    return copy


def softmax(logits: Floats) -> Floats:
    # numpy reduces a short axis several times faster when it is not the contiguous one.
    logits = np.asfortranarray(logits)
    probabilities: Floats = np.exp(logits - logits.max(axis=-1, keepdims=True))
    probabilities /= probabilities.sum(axis=-1, keepdims=True)
    return probabilities


def fill_zeros(out: Floats) -> None:
    out.fill(0)


def assign_scaled(out: Floats, scale: float, values: Floats) -> None:
    np.multiply(values, scale, out=out)


def add_scaled(out: Floats, scale: float, values: Floats) -> None:
    out += scale * values


def add_vector_product(out: Floats, vector: Floats, matrix: Floats) -> None:
    out += vector @ matrix


def add_matrix_product(out: Floats, first: Floats, second: Floats) -> None:
    out += first @ second


def multiply_elements(out: Floats, factors: Floats) -> None:
    out *= factors


def clip_elements(out: Floats, limit: float) -> None:
    out.clip(-limit, limit, out=out)


def compute_dot(first: Floats, second: Floats) -> float:
    return float(np.vdot(first, second))


def apply_tanh(out: Floats) -> None:
    np.tanh(out, out=out)


def backpropagate_tanh(gradient: Floats, activation: Floats) -> None:
    gradient *= 1 - activation**2
