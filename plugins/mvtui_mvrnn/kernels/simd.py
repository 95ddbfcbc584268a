"""The SIMD implementation of each in-place operation of `algebra`, under the same name."""

import numpy as np

from mvtui.plugin import Floats
from mvtui_mvrnn.kernels.algebra import LANE_COUNT
from mvtui_mvrnn.kernels.intrinsics import (
    advance,
    broadcast,
    clip,
    divide,
    load,
    multiply,
    multiply_add,
    store,
    sum_lanes,
)


def fill_zeros(out: Floats) -> None:
    offset = 0
    while offset < out.size:
        store(out, offset, broadcast(0))
        offset = advance(offset)


def assign_scaled(out: Floats, scale: float, values: Floats) -> None:
    offset = 0
    while offset < out.size:
        store(out, offset, multiply(broadcast(scale), load(values, offset)))
        offset = advance(offset)


def add_scaled(out: Floats, scale: float, values: Floats) -> None:
    offset = 0
    while offset < out.size:
        store(out, offset, multiply_add(broadcast(scale), load(values, offset), load(out, offset)))
        offset = advance(offset)


def add_vector_product(out: Floats, vector: Floats, matrix: Floats) -> None:
    width, offset = len(out), 0
    while offset < width:
        result, block = load(out, offset), 0
        while block < width:
            for lane in range(LANE_COUNT):  # a constant trip count, which LLVM unrolls
                factor = broadcast(vector[np.uintp(block + lane)])  # unsigned avoids numba's wraparound check
                result = multiply_add(factor, load(matrix, (block + lane) * width + offset), result)
            block = advance(block)
        store(out, offset, result)
        offset = advance(offset)


def add_matrix_product(out: Floats, first: Floats, second: Floats) -> None:
    """Accumulate four rows at a time, to hide the latency of each addition."""
    width = len(out)
    for row in range(0, width, 4):
        w, x, y, z = first[row], first[row + 1], first[row + 2], first[row + 3]
        offset = 0
        while offset < width:
            start = row * width + offset
            a, b = load(out, start), load(out, start + width)
            c, d = load(out, start + 2 * width), load(out, start + 3 * width)
            for inner in range(width):
                lanes, column = load(second, inner * width + offset), np.uintp(inner)
                a = multiply_add(broadcast(w[column]), lanes, a)
                b = multiply_add(broadcast(x[column]), lanes, b)
                c = multiply_add(broadcast(y[column]), lanes, c)
                d = multiply_add(broadcast(z[column]), lanes, d)
            store(out, start, a)
            store(out, start + width, b)
            store(out, start + 2 * width, c)
            store(out, start + 3 * width, d)
            offset = advance(offset)


def multiply_elements(out: Floats, factors: Floats) -> None:
    offset = 0
    while offset < out.size:
        store(out, offset, multiply(load(out, offset), load(factors, offset)))
        offset = advance(offset)


def clip_elements(out: Floats, limit: float) -> None:
    offset = 0
    while offset < out.size:
        store(out, offset, clip(load(out, offset), broadcast(-limit), broadcast(limit)))
        offset = advance(offset)


def compute_dot(first: Floats, second: Floats) -> float:
    result, offset = broadcast(0), 0
    while offset < first.size:
        result = multiply_add(load(first, offset), load(second, offset), result)
        offset = advance(offset)
    return sum_lanes(result)  # type: ignore[no-any-return]


def apply_tanh(out: Floats) -> None:
    """Use the [9/8] Padé approximant, whose error is under 0.00001 for the clipped input."""
    offset = 0
    while offset < out.size:
        x = clip(load(out, offset), broadcast(-6.2), broadcast(6.2))
        square = multiply(x, x)
        numerator, denominator = broadcast(1), broadcast(45)
        for odd, even in ((990, 13860), (135135, 945945), (4729725, 16216200), (34459425, 34459425)):
            numerator = multiply_add(numerator, square, broadcast(odd))
            denominator = multiply_add(denominator, square, broadcast(even))
        store(out, offset, divide(multiply(x, numerator), denominator))
        offset = advance(offset)


def backpropagate_tanh(gradient: Floats, activation: Floats) -> None:
    offset = 0
    while offset < gradient.size:
        values = load(activation, offset)
        derivative = multiply_add(values, multiply(values, broadcast(-1)), broadcast(1))
        store(gradient, offset, multiply(load(gradient, offset), derivative))
        offset = advance(offset)
