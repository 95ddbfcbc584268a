"""A Bayesian noisy-OR model of the stems that indicate a theme.

Each item has a logit, and a review mentions the theme if any of its items fires. With V stems, item `s` is
stem `s` outside the theme's own matches, and item `V + s` is that stem where the theme already matches.
The logits have a Gaussian prior, whose covariance links similar stems. The constants were chosen on the
training files of the aspect benchmark.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from mvtui.arrays import Floats, Ints, Mask
from mvtui.workflows.feedback.vocabulary import StemVocabulary, normalize_rows

ACCEPTANCE_LOGIT = -0.6

# Prior means. An unmatched stem starts below acceptance, so that only answers can add it.
_BACKGROUND_LOGIT, _MAX_UNMATCHED_LOGIT, _MATCHED_LOGIT = -4.5, -0.9, 2.5
_SAME_THEME_BONUS, _SAME_CATEGORY_BONUS, _CATALOG_BONUS, _SIMILARITY_BONUS = 4.0, 1.5, 0.5, 2.5
_MIN_AFFINITY = 0.3
_NEIGHBOUR_BONUS, _MIN_NEIGHBOUR_SIMILARITY = 6.0, 0.4
# A stem in more reviews than both the theme and this share is unlikely to belong to it.
_FREQUENT_SHARE, _FREQUENCY_PENALTY = 0.05, 2.0
# Prior standard deviations.
_STEM_SCALE, _MATCHED_SCALE, _THEME_SCALE, _CATEGORY_SCALE = 1.8, 1.5, 1.2, 2.0
_EMBEDDING_SCALE, _SIMILARITY_SCALE, _BIAS_SCALE = 3.0, 1.5, 0.7
# The probability of a mention without a firing item, and that of a `no` despite one.
_LEAK, _SLIP = 0.05, 0.1
_MAX_ITERATIONS, _STEP_SIZE, _TOLERANCE = 30, 0.6, 0.02


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


@dataclass(frozen=True)
class Prior:
    """The covariance of the items is `features @ features.T` on the first V, plus `own_variances`."""

    means: Floats
    features: Floats
    own_variances: Floats


def build_prior(vocabulary: StemVocabulary, item_counts: Ints, row_count: int) -> Prior:
    """Favour stems like the matched ones. `item_counts` count each item in `row_count` reviews."""
    other_counts, match_counts = np.split(item_counts, 2)
    weights, themes = np.sqrt(match_counts, dtype=np.float32), vocabulary.theme_memberships
    categories = np.minimum(themes @ vocabulary.theme_categories, 1)
    similarities = vocabulary.embeddings @ normalize_rows(weights @ vocabulary.embeddings)

    def compute_affinities(memberships: Floats) -> Floats:
        affinities = np.sqrt(weights @ memberships / max(weights.sum(), 1))
        return np.asarray(affinities / affinities.max(initial=1e-9) * (affinities > _MIN_AFFINITY))

    theme_affinities, category_affinities = compute_affinities(themes), compute_affinities(categories)
    bonuses = (
        _SAME_THEME_BONUS * (themes * theme_affinities).max(axis=1, initial=0)
        + _SAME_CATEGORY_BONUS * (categories * category_affinities).max(axis=1, initial=0)
        + _CATALOG_BONUS * themes.max(axis=1, initial=0) * theme_affinities.max(initial=0)
        + _SIMILARITY_BONUS * similarities
        + _NEIGHBOUR_BONUS * np.maximum(similarities - _MIN_NEIGHBOUR_SIMILARITY, 0)
    )
    relative_counts = other_counts / max(int(match_counts.sum()), _FREQUENT_SHARE * row_count, 1)
    penalties = _FREQUENCY_PENALTY * np.log(np.maximum(relative_counts, 1))
    means = np.minimum(_BACKGROUND_LOGIT + bonuses - penalties, _MAX_UNMATCHED_LOGIT)
    features = np.column_stack(
        [
            _THEME_SCALE * themes * (_MIN_AFFINITY + vocabulary.theme_categories @ category_affinities),
            _CATEGORY_SCALE * categories * (_MIN_AFFINITY + category_affinities),
            _EMBEDDING_SCALE * vocabulary.embeddings,
            _SIMILARITY_SCALE * similarities,
            np.full(len(vocabulary), _BIAS_SCALE, np.float32),
        ]
    )
    return Prior(
        np.concatenate([means, np.full(len(vocabulary), _MATCHED_LOGIT)]),
        features.astype(np.float32, copy=False),
        np.repeat([_STEM_SCALE**2, _MATCHED_SCALE**2], len(vocabulary)),
    )


class Posterior:
    """The Laplace approximation for answers with the given `items` (a row each) and `labels`."""

    def __init__(self, prior: Prior, items: csr_array, labels: Mask) -> None:
        self._prior, self._used_items = prior, np.unique(items.indices)
        used = self._used_items
        occurrences, features, variances = items[:, used], self._get_features(used), prior.own_variances[used]
        coefficients, rows = (
            np.zeros(len(used)),
            np.repeat(np.arange(len(labels)), np.diff(occurrences.indptr)),
        )
        # Both are updated in place, since building sparse matrices costs more than the arithmetic.
        jacobian, weighted_transpose = occurrences.astype(np.float64), occurrences.astype(np.float64).T
        # Fisher scoring in the dual, as there are far fewer answers than items.
        for _ in range(_MAX_ITERATIONS):
            shifts = features @ (coefficients @ features) + variances * coefficients
            logits = prior.means[used] + shifts
            silence = (1 - _LEAK) * np.exp(-(occurrences @ np.logaddexp(0, logits)))
            probabilities = (1 - silence) * (1 - _SLIP)
            jacobian.data[:] = sigmoid(logits)[jacobian.indices] * silence[rows] * (1 - _SLIP)
            weighted_transpose.data[:] = jacobian.data * variances[jacobian.indices]
            projected = jacobian @ features
            covariance = projected @ projected.T + (jacobian @ weighted_transpose).toarray()
            covariance += np.diag(probabilities * (1 - probabilities))
            residuals = labels - probabilities + jacobian @ shifts
            step = jacobian.T @ np.linalg.solve(covariance, residuals) - coefficients
            coefficients += _STEP_SIZE * step
            if abs(step).max(initial=0) < _TOLERANCE:
                break
        self._jacobian, self._projected, self._covariance = jacobian, projected, covariance
        self.logits: Floats = prior.means.copy()
        self.logits[: len(prior.features)] += prior.features @ (coefficients @ features).astype(np.float32)
        self.logits[used] += variances * coefficients
        if not labels.any():  # nothing supports a new stem yet
            self.logits[: len(prior.features)].clip(
                max=_MAX_UNMATCHED_LOGIT, out=self.logits[: len(prior.features)]
            )

    @property
    def is_accepted(self) -> Mask:
        return self.logits > ACCEPTANCE_LOGIT

    def _get_features(self, items: Ints) -> Floats:
        features = self._prior.features
        return np.asarray(features[items % len(features)] * (items < len(features))[:, None], np.float64)

    def compute_variances(self, items: Ints) -> Floats:
        """Return the posterior variance of the logit of each of the sorted `items`."""
        features, variances = self._get_features(items), self._prior.own_variances[items]
        cross_covariance = features @ self._projected.T
        _, indices, used_indices = np.intersect1d(items, self._used_items, return_indices=True)
        cross_covariance[indices] += self._jacobian[:, used_indices].T.toarray() * variances[indices, None]
        explained = (cross_covariance @ np.linalg.inv(self._covariance) * cross_covariance).sum(axis=1)
        return np.asarray(np.maximum(variances + (features**2).sum(axis=1) - explained, 1e-6))
