"""The statistics against SciPy and plain references."""

import numpy as np
import pytest
from scipy import stats

from mvtui.workflows.report.mention_index import MentionIndex
from mvtui.workflows.report.mentions import NEGATIVE, POSITIVE, Mentions
from mvtui.workflows.report.star_cost import estimate_star_costs
from mvtui.workflows.report.statistics import (
    Proportion,
    apply_benjamini_hochberg,
    compute_adjusted_binomial_p_values,
    compute_fisher_p_values,
)


@pytest.mark.parametrize(("count", "total"), [(0, 1), (3, 5), (7, 7), (40, 1000)])
def test_the_interval_is_the_wilson_interval(count, total):
    expected = stats.binomtest(count, total).proportion_ci(method="wilson")
    assert Proportion(count, total).interval == pytest.approx(tuple(expected), abs=1e-4)


def test_fisher_and_benjamini_hochberg_match_scipy():
    rng = np.random.default_rng(0)
    totals = rng.integers(1, 300, (2, 40))
    counts = rng.binomial(totals, rng.uniform(0, 0.3, (2, 40)))
    expected = [
        min(
            1,
            2 * min(stats.fisher_exact([count, total - count], side).pvalue for side in ("less", "greater")),
        )
        for count, total in zip(counts.T, totals.T, strict=True)
    ]
    p_values = compute_fisher_p_values(counts[0], totals[0], counts[1], totals[1])
    assert p_values == pytest.approx(expected)
    assert (
        apply_benjamini_hochberg(p_values).tolist()
        == (stats.false_discovery_control(p_values) <= 0.05).tolist()
    )


def test_an_adjusted_p_value_is_the_expected_number_of_tests_as_extreme():
    totals, counts, min_counts = np.array([5, 5, 9, 20, 20]), np.array([5, 1, 6, 4, 12]), np.full(21, 3)

    def compute_expected(count, total):
        threshold = stats.binom.sf(count - 1, total, 0.2) * (1 + 1e-9)
        tails = [stats.binom.sf(np.arange(3, other + 1) - 1, other, 0.2) for other in totals]
        return sum(tail[tail <= threshold].max(initial=0) for tail in tails) if count >= 3 else np.inf

    expected = list(map(compute_expected, counts, totals))
    assert compute_adjusted_binomial_p_values(counts, totals, 0.2, min_counts) == pytest.approx(expected)


def test_star_costs_match_dense_least_squares_with_hc3_errors():
    rng, row_count = np.random.default_rng(0), 10_000
    sides = rng.choice([-1, NEGATIVE, POSITIVE], (row_count, 3), p=[0.7, 0.1, 0.2])
    design = np.column_stack([sides == NEGATIVE, sides == POSITIVE, np.ones(row_count)])
    stars = design @ [-2, -1, 0, 0.5, 0.2, 0, 4] + rng.normal(size=row_count) * (1 + design[:, 0])
    rows, themes = np.nonzero(sides >= 0)
    mentions = Mentions(rows, themes, sides[rows, themes], *[np.zeros(len(rows))] * 5)
    index = MentionIndex(mentions, np.zeros(row_count), np.ones(row_count), np.arange(row_count))

    projection = np.linalg.pinv(design)
    coefficients = projection @ stars
    residuals = (stars - design @ coefficients) / (1 - (design * projection.T).sum(axis=1))
    margins = 1.96 * np.linalg.norm(projection * residuals, axis=1)
    costs = estimate_star_costs(index, stars)
    assert [costs[theme].value for theme in range(3)] == pytest.approx(-coefficients[:3])
    assert [costs[theme].high - costs[theme].value for theme in range(3)] == pytest.approx(margins[:3])
