"""Similarity between the features of two runs, from words and documents, since their spaces differ."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from mvtui.arrays import Floats
from mvtui.data.batch import Batch
from mvtui.lang.normalization import fold
from mvtui.store.database import Store
from mvtui.store.documents import get_documents
from mvtui.workflows.features.listing import Feature, FeatureRun, list_features
from mvtui.workflows.features.model import load_feature_model

Verdict = Literal["same", "split", "merge", "doubt", "none"]

_SAMPLE_ROW_COUNT = 20_000
_BATCH_ROW_COUNT = 2_000
_COMPARED_WORD_COUNT = 20
_MAX_CANDIDATES = 3

_MIN_SAME_JACCARD = 0.6
_MIN_SAME_WORD_COSINE = 0.3
_MIN_IDENTICAL_WORD_COSINE = 0.98
_MIN_CANDIDATE_SCORE = 0.2
# A part of a feature is mostly contained in it, and covers a share of it that the best match lacks.
_MIN_PART_CONTAINMENT = 0.5
_MIN_PART_COVERAGE = 0.2


@dataclass(frozen=True)
class FeatureMatch:
    """`candidates` are new features, best first. `proposed` are those that the tag probably belongs on."""

    verdict: Verdict
    candidates: list[int]
    proposed: list[int]


class FeatureSimilarity:
    """Each matrix has a row per old feature and a column per new one.

    Both models transform the same documents, so the two corpora need not overlap.
    """

    def __init__(self, store: Store, old: FeatureRun, new: FeatureRun) -> None:
        self.old_features, self.new_features = (
            list_features(store, run.id, top=_COMPARED_WORD_COUNT) for run in (old, new)
        )
        old_model, new_model = load_feature_model(store, old.id), load_feature_model(store, new.id)
        old_values, new_values = ([np.zeros((0, run.feature_count), np.float32)] for run in (old, new))
        if source := next((run for run in (new, old) if run.corpus_id is not None), None):
            rows = np.sort(
                np.random.default_rng(0).permutation(source.row_count)[:_SAMPLE_ROW_COUNT]
            ).tolist()
            for start in range(0, len(rows), _BATCH_ROW_COUNT):
                documents = get_documents(store, source.require_corpus_id(), rows[start:][:_BATCH_ROW_COUNT])
                batch = Batch([document["text"] for document in documents])
                old_values.append(old_model.compute_values(batch))
                new_values.append(new_model.compute_values(batch))
        self._old_values, self._new_values = np.concatenate(old_values), np.concatenate(new_values)
        self._old_matches = (self._old_values >= old_model.cutoff).astype(np.float32)
        self._new_matches = (self._new_values >= new_model.cutoff).astype(np.float32)

    @cached_property
    def document_jaccard(self) -> Floats:
        intersection = self._old_matches.T @ self._new_matches
        union = self._old_matches.sum(axis=0)[:, None] + self._new_matches.sum(axis=0) - intersection
        jaccard: Floats = intersection / np.maximum(union, 1)
        return jaccard

    @cached_property
    def word_cosines(self) -> Floats:
        """The cosines of the rank-weighted word lists."""
        word_weights = [_weight_words_by_rank(feature) for feature in self.old_features + self.new_features]
        words = dict.fromkeys(word for weights in word_weights for word in weights)
        word_indices = {word: index for index, word in enumerate(words)}
        matrix = np.zeros((len(words), len(word_weights)), np.float32)
        for column, weights in enumerate(word_weights):
            matrix[[word_indices[word] for word in weights], column] = list(weights.values())
        return _compute_column_cosines(*np.hsplit(matrix, [len(self.old_features)]))

    @cached_property
    def scores(self) -> Floats:
        if not len(self._old_matches):
            return self.word_cosines
        # The correlation also uses the documents below the cut-off, which stabilises small features.
        centred = (values - values.mean(axis=0) for values in (self._old_values, self._new_values))
        correlations = _compute_column_cosines(*centred).clip(0)
        scores: Floats = 0.6 * self.document_jaccard + 0.2 * self.word_cosines + 0.2 * correlations**2
        return scores

    def match_feature(self, old: int) -> FeatureMatch:
        scores = self.scores[old]
        ranking: list[int] = np.argsort(-scores, kind="stable")[:_MAX_CANDIDATES].tolist()
        best = ranking[0]
        candidates = [new for new in ranking if scores[new] >= _MIN_CANDIDATE_SCORE / 2]
        if scores[best] < _MIN_CANDIDATE_SCORE:
            return FeatureMatch("none", candidates, [])
        old_matches, best_matches = self._old_matches[:, old], self._new_matches[:, best]
        if parts := _find_remaining_parts(old_matches, self._new_matches, best):
            return FeatureMatch("split", list(dict.fromkeys([best, *parts, *candidates])), [best, *parts])
        if _find_remaining_parts(best_matches, self._old_matches, old):
            return FeatureMatch("merge", candidates, [best])
        jaccard, word_cosine = self.document_jaccard[old, best], self.word_cosines[old, best]
        if old_matches.any() or best_matches.any():
            is_similar = jaccard >= _MIN_SAME_JACCARD and word_cosine >= _MIN_SAME_WORD_COSINE
        else:
            is_similar = word_cosine >= _MIN_IDENTICAL_WORD_COSINE
        is_mutual = scores[best] >= self.scores[:, best].max()
        return FeatureMatch("same" if is_similar and is_mutual else "doubt", candidates, [best])


def _weight_words_by_rank(feature: Feature) -> dict[str, float]:
    return {fold(word): (rank + 1) ** -0.5 for rank, (word, _) in reversed(list(enumerate(feature.words)))}


def _compute_column_cosines(left: Floats, right: Floats) -> Floats:
    norms = np.outer(np.linalg.norm(left, axis=0), np.linalg.norm(right, axis=0))
    cosines: Floats = left.T @ right / np.maximum(norms, 1e-12)
    return cosines


def _find_remaining_parts(whole: Floats, other_matches: Floats, best: int) -> list[int]:
    """Return the 0/1 columns of `other_matches` that cover what the column `best` leaves of `whole`."""
    is_contained = whole @ other_matches >= _MIN_PART_CONTAINMENT * other_matches.sum(axis=0)
    coverage = (whole * (1 - other_matches[:, best])) @ other_matches
    parts = np.flatnonzero(is_contained & (coverage >= np.maximum(_MIN_PART_COVERAGE * whole.sum(), 2)))
    ranked_parts: list[int] = parts[np.argsort(-coverage[parts], kind="stable")][:_MAX_CANDIDATES].tolist()
    return ranked_parts
