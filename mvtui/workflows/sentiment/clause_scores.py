"""Clause sentiment from a model that was trained on whole reviews."""

from typing import NamedTuple

import numpy as np

from mvtui.arrays import Floats, Ints
from mvtui.workflows.sentiment.scoring import ScoredBatch

_NEGATIVE, _NEUTRAL, _POSITIVE = range(3)
_MIN_POLAR_SUM = 0.35
# Candidate exponents for reweighting the labels by exp(tilt × value). The smallest wins a tie.
_TILTS = np.array(sorted(np.arange(-40, 41) / 20, key=abs))


class ClauseScores(NamedTuple):
    """As in `ScoredBatch`: an abstention has polarity −1 and score 0."""

    polarities: Ints
    scores: Floats


def combine_clause_scores(trained: ScoredBatch, prior: Floats, bundled: ScoredBatch) -> ClauseScores:
    """Add the `bundled` scores to the `trained` ones, from which the label `prior` is removed.

    Most reviews are positive, complaints and all, so alone a trained model takes many complaints for praise.
    A clause that the bundled model finds negative therefore stays negative.
    """
    values = np.array(trained.labels.values)
    label_weights = np.exp(_TILTS[:, None] * values)
    label_weights = label_weights[abs(_compute_expected_values(prior * label_weights, values)).argmin()]
    unbiased_scores = _compute_expected_values(trained.probabilities * label_weights, values)
    sums = np.where(trained.answered, unbiased_scores, 0) + bundled.scores

    is_polar = (abs(sums) > _MIN_POLAR_SUM) & (trained.polarities != _NEUTRAL)
    polarities = np.where(is_polar, np.where(sums > 0, _POSITIVE, _NEGATIVE), _NEUTRAL)
    is_overridden = (bundled.polarities == _NEGATIVE) & (polarities != _NEGATIVE)
    polarities[is_overridden] = _NEGATIVE
    model_counts = trained.answered.astype(int) + bundled.answered
    scores = np.where(is_overridden, bundled.scores, sums / np.maximum(model_counts, 1))
    return ClauseScores(np.where(model_counts > 0, polarities, -1), scores)


def _compute_expected_values(weights: Floats, values: Floats) -> Floats:
    expected_values: Floats = weights @ values / weights.sum(axis=1).clip(1e-9)
    return expected_values
