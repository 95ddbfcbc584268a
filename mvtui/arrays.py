"""Array types, and indexing of ragged rows that are concatenated in one flat array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def offsets_of(lengths: Any) -> Ints:
    """Return the start of each row of `lengths`, followed by the end of the last."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Return the concatenated indices of each range [start, end), and the offsets of the ranges."""
    lengths = ends - starts
    offsets = offsets_of(lengths)
    indices = np.repeat(starts - offsets[:-1], lengths)
    indices += np.arange(offsets[-1])
    return indices, offsets


def row_sums(values: NDArray[Any], offsets: Ints) -> Floats:
    """Return the sum of each row's `values`; an empty row gives 0."""
    totals = np.zeros(len(values) + 1)
    np.cumsum(values, out=totals[1:])
    return np.diff(totals[offsets])
