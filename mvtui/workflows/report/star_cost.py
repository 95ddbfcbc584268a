"""The cost of a complaint in stars, adjusted for the other themes of the same review."""

from collections.abc import Iterator

import numpy as np

from mvtui.arrays import Floats, Ints, offsets_of, ranges
from mvtui.workflows.report.mention_index import MentionIndex
from mvtui.workflows.report.mentions import POSITIVE
from mvtui.workflows.report.statistics import Z_95, Estimate

# A rare complaint is adjusted for, but its own estimate is too noisy to show.
_MIN_MENTION_COUNT, _MIN_REPORTED_COUNT = 5, 10
_MAX_PREDICTOR_COUNT = 160
_MIN_ROWS_PER_PREDICTOR = 5
_BLOCK_ROW_COUNT = 8192


def estimate_star_costs(index: MentionIndex, stars: Floats) -> dict[int, Estimate]:
    """Return, by theme index, the stars lost by a review that complains of the theme.

    `stars` are regressed on one indicator per theme and side, by least squares over the distinct rated rows.
    The intervals use HC3 standard errors, as the variance of a rating depends on its mean. A theme is omitted
    if it has too few complaints, or if they cannot be separated from those of other themes.
    """
    mentions, is_used = index.mentions, index.is_distinct & ~np.isnan(stars)
    targets, is_counted = stars[is_used].astype(np.float64), mentions.is_polar & is_used[mentions.rows]
    indicators = (2 * mentions.themes.astype(np.int32) + (mentions.sides == POSITIVE))[is_counted]
    counts = np.bincount(indicators)
    max_count = min(_MAX_PREDICTOR_COUNT, len(targets) // _MIN_ROWS_PER_PREDICTOR)
    predictors = np.argsort(-counts, kind="stable")[:max_count]
    predictors = np.sort(predictors[counts[predictors] >= _MIN_MENTION_COUNT])
    if not len(predictors):
        return {}
    # The intercept is the last column.
    width, indicator_columns = len(predictors) + 1, np.full(len(counts), -1, np.int16)
    indicator_columns[predictors] = np.arange(len(predictors))
    columns = indicator_columns[indicators]
    rows = (np.cumsum(is_used, dtype=np.int32) - 1)[mentions.rows[is_counted][columns >= 0]]
    columns = columns[columns >= 0]

    def iter_blocks() -> Iterator[tuple[Floats, Ints, Ints]]:
        """Yield a block's targets, and the local row and the column of each 1 in its design matrix."""
        for start in range(0, len(targets), _BLOCK_ROW_COUNT):
            block_targets = targets[start : start + _BLOCK_ROW_COUNT]
            entries = slice(*np.searchsorted(rows, np.array([start, start + _BLOCK_ROW_COUNT], rows.dtype)))
            block_rows = np.append(rows[entries] - start, np.arange(len(block_targets)))
            block_columns = np.append(columns[entries], np.full(len(block_targets), width - 1))
            order = np.argsort(block_rows, kind="stable")
            yield block_targets, block_rows[order], block_columns[order]

    (gram, meat), moments = np.zeros((2, width, width)), np.zeros(width)
    for block_targets, block_rows, block_columns in iter_blocks():
        _, cells = _pair_entries(block_rows, block_columns, width)
        gram += np.bincount(cells, minlength=width**2).reshape(width, width)
        moments += np.bincount(block_columns, block_targets[block_rows])
    inverse = np.linalg.pinv(gram, rcond=1e-10, hermitian=True)
    coefficients = inverse @ moments
    for block_targets, block_rows, block_columns in iter_blocks():
        pair_rows, cells = _pair_entries(block_rows, block_columns, width)
        residuals = block_targets - np.bincount(block_rows, coefficients[block_columns])
        leverages = np.bincount(pair_rows, inverse.ravel()[cells])
        variances = (residuals / (1 - leverages).clip(min=0.01)) ** 2
        meat += np.bincount(cells, variances[pair_rows], width**2).reshape(width, width)
    margins = Z_95 * np.sqrt(np.diag(inverse @ meat @ inverse).clip(min=0))
    is_identified = np.diag(inverse @ gram) > 0.999
    return {
        predictor // 2: Estimate(cost, cost - margin, cost + margin)
        for predictor, cost, margin, flag in zip(
            predictors.tolist(), (-coefficients).tolist(), margins.tolist(), is_identified, strict=False
        )
        if flag and predictor % 2 == 0 and counts[predictor] >= _MIN_REPORTED_COUNT
    }


def _pair_entries(rows: Ints, columns: Ints, width: int) -> tuple[Ints, Ints]:
    """Return the row and the flat Gram index of each pair of entries that share one of the sorted `rows`.

    The design matrix is sparse, so its products are sums over these pairs.
    """
    offsets = offsets_of(np.bincount(rows))
    partners, pair_offsets = ranges(offsets[rows], offsets[rows + 1])
    return rows[partners], np.repeat(columns * width, np.diff(pair_offsets)) + columns[partners]
