"""Precision and recall of a theme, estimated from answers to randomly sampled reviews."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mvtui.arrays import Floats, Mask
from mvtui.workflows.report.statistics import Estimate

MIN_ANSWERS_PER_STRATUM = 3
_DRAW_COUNT = 4_000
_JEFFREYS_PRIOR = 0.5


@dataclass(frozen=True)
class Estimates:
    """Posterior medians with 95% credible intervals."""

    precision: Estimate
    recall: Estimate
    sample_size: int

    def to_record(self) -> dict[str, Any]:
        record: dict[str, Any] = {"sample_size": self.sample_size}
        for name, estimate in (("precision", self.precision), ("recall", self.recall)):
            record |= {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
        return record


def estimate_accuracy(
    labels: Mask, predictions: Mask, weights: Floats, matched_count: int, unmatched_count: int
) -> Estimates | None:
    """Post-stratify the sample by `predictions`, or return None while a stratum has too few answers.

    `weights` are inverse sampling probabilities. The counts are those of all reviews.
    """
    rng, rates = np.random.default_rng(0), []
    for is_in_stratum, row_count in ((predictions, matched_count), (~predictions, unmatched_count)):
        stratum_weights = weights[is_in_stratum]
        if len(stratum_weights) < min(MIN_ANSWERS_PER_STRATUM, row_count):
            return None
        shares = stratum_weights / stratum_weights.sum()
        effective_size = 1 / float(shares @ shares) if len(shares) else 0.0
        yes_count = effective_size * float(shares[labels[is_in_stratum]].sum())
        rates.append(
            rng.beta(yes_count + _JEFFREYS_PRIOR, effective_size - yes_count + _JEFFREYS_PRIOR, _DRAW_COUNT)
        )
    found_counts, missed_counts = rates[0] * matched_count, rates[1] * unmatched_count
    recalls = found_counts / np.maximum(found_counts + missed_counts, 1e-9)
    precision, recall = (
        Estimate(*np.quantile(draws, [0.5, 0.025, 0.975]).round(4).tolist()) for draws in (rates[0], recalls)
    )
    return Estimates(precision, recall, len(labels))
