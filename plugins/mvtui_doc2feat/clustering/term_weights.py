"""Centring of the space, and the weights of its terms in documents and in k-means."""

from dataclasses import dataclass

import numpy as np

from mvtui.plugin import Floats
from mvtui_doc2feat.embeddings.spaces import Space
from mvtui_doc2feat.geometry import normalize_rows

_STOP_WORD_WEIGHT = 0.4
_HALF_WEIGHT_COUNT = 3
"""A vector estimated from this many occurrences gets half its weight."""


@dataclass(frozen=True)
class WeightedTerms:
    directions: Floats
    document_weights: Floats
    cluster_weights: Floats


def weight_terms(space: Space, passage_count: float) -> WeightedTerms:
    counts, is_content_term = space.vocabulary.term_counts, space.vocabulary.is_content_term
    document_frequency = passage_count * -np.expm1(-counts / passage_count)  # under a Poisson model
    idf = np.log1p(passage_count / document_frequency)
    weights = idf * counts / (counts + _HALF_WEIGHT_COUNT) * np.where(is_content_term, 1, _STOP_WORD_WEIGHT)
    weights /= np.quantile(weights[is_content_term], 0.1)
    # Subtract the mean document, which every long document would otherwise match.
    directions, masses = normalize_rows(space.vectors), (weights * document_frequency).astype(np.float32)
    directions = normalize_rows(directions - masses @ directions / masses.sum())
    cluster_weights = document_frequency * idf * space.association_strengths**1.75
    return WeightedTerms(directions, weights.astype(np.float32), cluster_weights.astype(np.float32))
