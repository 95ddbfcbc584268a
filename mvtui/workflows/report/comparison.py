"""Significance tests of each theme's complaints and praise against a baseline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from mvtui.arrays import Ints, Mask
from mvtui.workflows.report.grouping import Grouping
from mvtui.workflows.report.mention_index import MentionIndex
from mvtui.workflows.report.mentions import POSITIVE
from mvtui.workflows.report.statistics import (
    Proportion,
    ProportionChange,
    apply_benjamini_hochberg,
    compute_fisher_p_values,
)

MIN_GROUP_SIZE = 30
"""A group with fewer reviews is reported as too small for comparison."""

# With the emerging terms, the chance of any false alarm stays below 5%.
_FALSE_DISCOVERY_RATE = 0.03
_SIDE_WEIGHTS = np.array([2.0, 1.0])
# Weighted tests keep the latest period as sensitive after three years of history as after three months.
_LATEST_PERIOD_WEIGHT = 0.75
_MIN_POOLED_COUNT = 3


@dataclass(frozen=True)
class Counts:
    """Review counts per group, and complaint and praise counts with the shape (group, theme, 2).

    The `distinct_` arrays omit exact repeats of a row.
    """

    reviews: Ints
    sides: Ints
    distinct_reviews: Ints
    distinct_sides: Ints

    @classmethod
    def from_index(cls, index: MentionIndex, theme_count: int, codes: Ints, group_count: int) -> Self:
        """Count by `codes`, which hold each row's group."""
        mentions, arrays = index.mentions, list[Ints]()
        cells = (codes[mentions.rows] * theme_count + mentions.themes) * 2 + (mentions.sides == POSITIVE)
        for is_counted in (index.has_text, index.is_distinct):
            counted_cells = cells[mentions.is_polar & is_counted[mentions.rows]]
            sides = np.bincount(counted_cells, minlength=group_count * theme_count * 2)
            arrays += np.bincount(codes[is_counted], minlength=group_count), sides.reshape(-1, theme_count, 2)
        return cls(*arrays)

    def pool(self, membership: Mask) -> "Counts":
        """Return one group for each row of `membership`, which marks the groups to sum."""
        weights = membership.astype(np.float64)
        return Counts(*(np.tensordot(weights, array, 1).astype(np.int64) for array in vars(self).values()))


@dataclass(frozen=True)
class Comparison:
    """`changes` holds the complaint change and the praise change of each theme."""

    baseline_name: str
    changes: list[tuple[ProportionChange, ProportionChange]]


def find_latest_period(grouping: Grouping, review_counts: Sequence[int]) -> int | None:
    """Return the last period that has a baseline and `MIN_GROUP_SIZE` reviews, or else the last period."""
    periods = range(grouping.period_count - 1, 0, -1)
    return next(
        (period for period in periods if review_counts[period] >= MIN_GROUP_SIZE), max(periods, default=None)
    )


def compare_groups(counts: Counts, grouping: Grouping) -> list[Comparison | None]:
    """Compare a period with the periods before it, and any other group with all the rest."""
    group_count = len(grouping.names)
    membership, names, weights = (
        ~np.eye(group_count, dtype=bool),
        ["the rest"] * group_count,
        np.ones(group_count),
    )
    if grouping.is_chronological:
        membership[:] = False
        for period in range(1, grouping.period_count):
            baseline = grouping.get_baseline_periods(period)
            membership[period, baseline] = True
            names[period] = grouping.describe_periods(baseline)
        if grouping.period_count > 2:
            weights *= (1 - _LATEST_PERIOD_WEIGHT) / (grouping.period_count - 2)
            weights[find_latest_period(grouping, counts.reviews.tolist())] = _LATEST_PERIOD_WEIGHT
    return compare_counts(counts, counts.pool(membership), names, weights.tolist())


def compare_counts(
    current: Counts, baseline: Counts, baseline_names: Sequence[str], weights: Sequence[float]
) -> list[Comparison | None]:
    """Test each group of `current` against the same group of `baseline`; None where either is empty."""
    is_significant = _test_changes(current, baseline, weights).tolist()
    comparisons: list[Comparison | None] = [None] * len(baseline_names)
    for group in np.flatnonzero((current.reviews > 0) & (baseline.reviews > 0)).tolist():
        total, baseline_total = int(current.reviews[group]), int(baseline.reviews[group])
        changes = []
        themes = zip(
            current.sides[group].tolist(), baseline.sides[group].tolist(), is_significant[group], strict=True
        )
        for columns in themes:
            complaints, praise = (
                ProportionChange(Proportion(count, total), Proportion(baseline_count, baseline_total), flag)
                for count, baseline_count, flag in zip(*columns, strict=True)
            )
            changes.append((complaints, praise))
        comparisons[group] = Comparison(baseline_names[group], changes)
    return comparisons


def _test_changes(current: Counts, baseline: Counts, group_weights: Sequence[float]) -> Mask:
    """Apply Fisher's exact test and the weighted Benjamini–Hochberg procedure, as one family.

    A change must hold in two samples, neither of which grows if rows are repeated: the distinct rows, and all
    rows scaled down to their number. The first alone is biased where many customers write the same short
    text.
    """
    shape = current.sides.shape
    totals, baseline_totals = (
        np.broadcast_to(counts.distinct_reviews[:, None, None], shape) for counts in (current, baseline)
    )
    pooled_counts = current.distinct_sides + baseline.distinct_sides
    is_tested = (pooled_counts >= _MIN_POOLED_COUNT) & (totals > 0) & (baseline_totals > 0)
    is_significant = np.zeros(shape, bool)
    if not is_tested.any():
        return is_significant

    def compute_p_values(counts: Ints, baseline_counts: Ints, mask: Mask) -> np.ndarray:
        return compute_fisher_p_values(
            counts[mask], totals[mask], baseline_counts[mask], baseline_totals[mask]
        )

    p_values = np.ones(shape)
    p_values[is_tested] = compute_p_values(current.distinct_sides, baseline.distinct_sides, is_tested)
    scaled_counts, scaled_baseline_counts = (
        np.rint(counts.sides * (counts.distinct_reviews / counts.reviews.clip(min=1))[:, None, None]).astype(
            int
        )
        for counts in (current, baseline)
    )
    is_candidate = p_values < 0.5
    scaled_p_values = compute_p_values(scaled_counts, scaled_baseline_counts, is_candidate)
    p_values[is_candidate] = np.maximum(p_values[is_candidate], scaled_p_values)

    weights = np.broadcast_to(np.array(group_weights)[:, None, None] * _SIDE_WEIGHTS, shape)[is_tested]
    # A large weight must not make a change significant that fails the test on its own.
    weighted_p_values = np.where(
        p_values[is_tested] <= _FALSE_DISCOVERY_RATE, p_values[is_tested] * weights.mean() / weights, 1
    )
    is_significant[is_tested] = apply_benjamini_hochberg(weighted_p_values, _FALSE_DISCOVERY_RATE)
    return is_significant
