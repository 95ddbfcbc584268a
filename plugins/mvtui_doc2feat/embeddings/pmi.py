"""From a count matrix to word vectors: positive PMI and a truncated SVD."""

from collections.abc import Iterator

import numpy as np

from mvtui.plugin import Context, Floats, Ints

MAX_TERMS = 40_000
"""The matrix has a dense row per term."""
_SMOOTHING = 0.3
_ITERATION_COUNT = 3
_SINGULAR_VALUE_EXPONENT = 0.7
"""The usual 0.5 overweights the minor components, which are mostly noise in a small corpus."""


def apply_ppmi(counts: Floats, column_probabilities: Floats) -> None:
    """Replace `counts` with max(0, log((observed + s) / (expected + s))).

    The smoothing s keeps one co-occurrence of two rare words from scoring as a strong association.
    """
    expected = np.outer(counts.sum(axis=1), column_probabilities)
    expected += _SMOOTHING
    counts += _SMOOTHING
    counts /= expected
    np.log(np.maximum(counts, 1, out=counts), out=counts)


def compute_column_probabilities(counts: Floats) -> Floats:
    totals = counts.sum(axis=0)
    probabilities: Floats = totals / np.maximum(totals.sum(), 1)
    return probabilities


def iterate_row_slices(
    matrix: Floats, stage: str, context: Context, cell_count: int = 1 << 17
) -> Iterator[slice]:
    """Yield slices of about `cell_count` cells, reporting progress. The default fits in the CPU cache."""
    step = max(1, cell_count // matrix.shape[1])
    for start in range(0, len(matrix), step):
        context.progress(stage, start, len(matrix))
        yield slice(start, min(start + step, len(matrix)))


def reduce_dimensions(
    matrix: Floats, fit_rows: Ints, weights: Floats, dimensions: int, context: Context
) -> Floats:
    """Return U·Σ^0.7 of the centred `matrix`, with components fitted to `fit_rows` under `weights`."""
    sample = matrix[fit_rows]
    mean = weights @ sample / weights.sum()
    sample -= mean
    sample *= np.sqrt(weights)[:, None]
    components = _find_components(sample.T @ sample, dimensions, context)
    vectors = np.empty((len(matrix), components.shape[1]), np.float32)
    for rows in iterate_row_slices(matrix, "Projecting words", context, cell_count=1 << 23):
        np.matmul(matrix[rows], components, out=vectors[rows])
    vectors -= mean @ components
    return vectors


def _find_components(gram: Floats, dimensions: int, context: Context) -> Floats:
    """Return the scaled leading eigenvectors of `gram`, by subspace iteration.

    It starts from the most frequent columns, not from noise, so that the result is deterministic.
    """
    basis = gram[:, : dimensions + dimensions // 5 + 20]
    for iteration in range(_ITERATION_COUNT):
        context.progress("Reducing dimensions", iteration, _ITERATION_COUNT)
        basis = np.linalg.qr(gram @ basis)[0]
    eigenvalues, rotation = np.linalg.eigh(basis.T @ gram @ basis)
    leading = np.flatnonzero(eigenvalues > 1e-5 * max(eigenvalues[-1], 1e-3))[::-1][:dimensions]
    components: Floats = (
        basis @ rotation[:, leading] * eigenvalues[leading] ** ((_SINGULAR_VALUE_EXPONENT - 1) / 2)
    )
    return components
