"""Confidence intervals and hypothesis tests. scipy.stats takes longer to import than a report to build."""

import math
from dataclasses import dataclass

import numpy as np

from mvtui.arrays import Floats, Ints, Mask

Z_95 = 1.96


@dataclass(frozen=True)
class Proportion:
    count: int
    total: int

    @property
    def value(self) -> float:
        return self.count / max(self.total, 1)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% Wilson score interval."""
        if not self.total:
            return 0.0, 1.0
        centre = self.count + Z_95**2 / 2
        margin = Z_95 * math.sqrt(self.count * (1 - self.value) + Z_95**2 / 4)
        denominator = self.total + Z_95**2
        return max((centre - margin) / denominator, 0.0), min((centre + margin) / denominator, 1.0)


@dataclass(frozen=True)
class ProportionChange:
    """A proportion of all reviews in the `current` sample and in its `baseline`."""

    current: Proportion
    baseline: Proportion
    is_significant: bool

    @property
    def difference(self) -> float:
        return self.current.value - self.baseline.value


@dataclass(frozen=True)
class Estimate:
    """A point estimate with the bounds of its 95% confidence interval."""

    value: float
    low: float
    high: float


def compute_log_factorials(max_value: int) -> Floats:
    """Return `log(n!)` for `n` from 0 to `max_value`."""
    return np.concatenate([[0.0], np.log(np.arange(1, max_value + 1)).cumsum()])


def compute_fisher_p_values(counts: Ints, totals: Ints, other_counts: Ints, other_totals: Ints) -> Floats:
    """Return two-sided p-values of Fisher's exact test, as twice the smaller tail, for 1-D arrays."""
    log_factorials = compute_log_factorials(int((totals + other_totals).max(initial=0)))
    p_values = np.ones(len(counts))
    for index in np.flatnonzero(counts + other_counts):
        count, margin = counts[index], counts[index] + other_counts[index]
        total, other_total = totals[index], other_totals[index]
        support = np.arange(max(margin - other_total, 0), min(margin, total) + 1)
        cells = (support, total - support, margin - support, other_total - margin + support)
        log_masses = -sum(log_factorials[cell] for cell in cells)
        masses = np.exp(log_masses - np.max(log_masses))
        smaller_tail = min(masses[support <= count].sum(), masses[support >= count].sum())
        p_values[index] = 2 * smaller_tail / masses.sum()
    return p_values.clip(max=1)


def apply_benjamini_hochberg(p_values: Floats, false_discovery_rate: float = 0.05) -> Mask:
    """Return a mask of the `p_values` that are significant at `false_discovery_rate`."""
    sorted_p_values = np.sort(p_values)
    test_count = len(sorted_p_values)
    thresholds = false_discovery_rate * np.arange(1, test_count + 1) / max(test_count, 1)
    critical_value = sorted_p_values[sorted_p_values <= thresholds].max(initial=-1)
    return np.asarray(p_values <= critical_value)


def compute_adjusted_binomial_p_values(
    counts: Ints, totals: Ints, probability: float, min_counts: Ints
) -> Floats:
    """Return upper-tail binomial p-values with the discrete Bonferroni adjustment, not capped at 1.

    An adjusted value is the expected number of tests that are at least as extreme under the null hypothesis.
    Rare terms cannot reach small p-values, so this is far less conservative than the test count times p.
    Test `i` is rejected only from `min_counts[totals[i]]` successes; below that its result is infinity.
    """
    log_factorials = compute_log_factorials(int(totals.max(initial=0)))
    order = np.argsort(totals, kind="stable")
    distinct_totals, starts, sizes = np.unique(totals[order], return_index=True, return_counts=True)
    p_values = np.full(len(counts), np.inf)
    attainable_tails, expected_counts = [np.zeros(1)], [np.zeros(1)]
    for total, start, size in zip(distinct_totals.tolist(), starts, sizes, strict=True):
        successes = np.arange(min_counts[total], total + 1)
        masses = np.exp(
            log_factorials[total]
            - log_factorials[successes]
            - log_factorials[total - successes]
            + successes * math.log(probability)
            + (total - successes) * math.log1p(-probability)
        )
        tails = masses[::-1].cumsum()[::-1]
        tests = order[start : start + size]
        tests = tests[counts[tests] >= min_counts[total]]
        p_values[tests] = tails[counts[tests] - min_counts[total]]
        attainable_tails.append(tails[masses > 0])
        expected_counts.append(size * masses[masses > 0])
    tails = np.concatenate(attainable_tails)
    order = np.argsort(tails)
    cumulative_counts = np.concatenate(expected_counts)[order].cumsum()
    adjusted = cumulative_counts[np.searchsorted(tails[order], p_values, side="right") - 1]
    return np.where(np.isfinite(p_values), adjusted, np.inf)
