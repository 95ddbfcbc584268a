"""Products of a CSC matrix with a narrow dense one, several times faster than scipy's.

The loops are unrolled for groups of four columns, so that the sums stay in registers.
"""

import numpy as np

from mvtui.plugin import Floats, Ints, jit
from mvtui_baselines.linear.design import Matrix

_GROUP_WIDTH = 4

CscArrays = tuple[Ints, Ints, Floats]


def multiply_block_gram(factors: list[Matrix], values: Floats) -> Floats:
    """Return `B @ B.T @ values`, where B is the product of the float32 CSC `factors`."""
    # With unsigned indices numba omits its check for negative ones.
    *outer_factors, inner_factor = [
        (factor.indptr, factor.indices.view(f"u{factor.indices.itemsize}"), factor.data) for factor in factors
    ]
    row_counts = [factor.shape[0] for factor in factors]
    groups = []
    for start in range(0, values.shape[1], _GROUP_WIDTH):
        group = values[:, start : start + _GROUP_WIDTH].astype(np.float32)
        product = np.pad(np.ascontiguousarray(group), ((0, 0), (0, _GROUP_WIDTH - group.shape[1])))
        for factor in outer_factors:
            product = _multiply_transposed(factor, product)
        product = _multiply_gram(inner_factor, product)
        for factor, row_count in reversed([*zip(outer_factors, row_counts, strict=False)]):
            product = _multiply(factor, product, row_count)
        groups.append(product[:, : group.shape[1]])
    return np.hstack(groups)


def _gather_column(matrix: CscArrays, column: int, values: Floats) -> tuple[float, float, float, float]:
    offsets, rows, data = matrix
    s0 = s1 = s2 = s3 = np.float32(0)
    for entry in range(np.uint64(offsets[column]), np.uint64(offsets[column + 1])):
        start, value = np.uint64(4) * rows[entry], data[entry]
        s0 += value * values[start]
        s1 += value * values[start + np.uint64(1)]
        s2 += value * values[start + np.uint64(2)]
        s3 += value * values[start + np.uint64(3)]
    return s0, s1, s2, s3  # type: ignore[return-value]


def _scatter_column(matrix: CscArrays, column: int, scales: tuple[float, ...], product: Floats) -> None:
    offsets, rows, data = matrix
    for entry in range(np.uint64(offsets[column]), np.uint64(offsets[column + 1])):
        start, value = np.uint64(4) * rows[entry], data[entry]
        product[start] += value * scales[0]
        product[start + np.uint64(1)] += value * scales[1]
        product[start + np.uint64(2)] += value * scales[2]
        product[start + np.uint64(3)] += value * scales[3]


# Reference counting would cost more than the arithmetic of a short column.
_gather_column = jit(_gather_column, _nrt=False, forceinline=True)
_scatter_column = jit(_scatter_column, _nrt=False, forceinline=True)


@jit
def _multiply_transposed(matrix: CscArrays, values: Floats) -> Floats:
    product, flat_values = np.empty((len(matrix[0]) - 1, _GROUP_WIDTH), np.float32), values.ravel()
    for column in range(len(product)):
        sums = _gather_column(matrix, column, flat_values)
        product[column, 0], product[column, 1], product[column, 2], product[column, 3] = sums
    return product


@jit
def _multiply(matrix: CscArrays, values: Floats, row_count: int) -> Floats:
    product = np.zeros(row_count * _GROUP_WIDTH, np.float32)
    for column in range(len(values)):
        scales = values[column, 0], values[column, 1], values[column, 2], values[column, 3]
        _scatter_column(matrix, column, scales, product)
    return product.reshape(row_count, _GROUP_WIDTH)


@jit
def _multiply_gram(matrix: CscArrays, values: Floats) -> Floats:
    """Fused, so that nothing of the size of the matrix's columns is stored."""
    product, flat_values = np.zeros(values.size, np.float32), values.ravel()
    for column in range(len(matrix[0]) - 1):
        _scatter_column(matrix, column, _gather_column(matrix, column, flat_values), product)
    return product.reshape(values.shape)
