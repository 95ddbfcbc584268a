"""Grouping a corpus's nouns into subjects, and subjects into categories."""

from dataclasses import dataclass, replace

import numpy as np

from mvtui.arrays import Floats, Ints, Mask
from mvtui.workflows.analysis.terms import TermIndex

_WINDOW = 4
_MAX_NOUN_COUNT = 400
_MODIFIER_DIMENSIONS = 25
_CONTEXT_SMOOTHING = 0.75
_MIN_MODIFIER_PAIRS = 3
# The corpus-derived similarities of a noun with this many occurrences count half.
_HALF_RELIABLE_COUNT = 5


@dataclass(frozen=True)
class Thresholds:
    """The weight of each space in the similarity of two nouns, and the similarities that join words."""

    modifier_weight: float
    feature_weight: float
    encoder_weight: float
    subject: float
    category: float
    modifier_share: float
    """A word that is no noun joins the subject that is this share of the nouns next to it."""
    encoder_cosine: float = 1
    """It also joins a subject at this cosine of their encodings."""

    def tighten_limits(self) -> "Thresholds":
        """Return thresholds for the nouns that a catalog leaves, whose true neighbours are gone."""
        return replace(
            self,
            subject=self.subject + 0.15,
            category=self.subject + 0.15,
            modifier_share=2.5 * self.modifier_share,
            encoder_cosine=1.5 * self.encoder_cosine,
        )


# Chosen with `python -m benchmarks.aspects --train-only`.
COUNTED_THRESHOLDS = Thresholds(0.6, 0.4, 0, subject=0.38, category=0.08, modifier_share=0.28)
PRETRAINED_THRESHOLDS = Thresholds(
    0.45, 0.1, 0.6, subject=0.32, category=0.06, modifier_share=0.4, encoder_cosine=0.45
)


@dataclass
class Subject:
    """`nouns` and `modifiers` are word families: lists of terms. The most frequent noun is first."""

    nouns: list[list[int]]
    modifiers: list[list[int]]
    category: int

    @property
    def noun_terms(self) -> list[int]:
        return [term for family in self.nouns for term in family]

    @property
    def terms(self) -> list[int]:
        return [term for family in self.nouns + self.modifiers for term in family]


def cluster_subjects(
    index: TermIndex,
    is_usable: Mask,
    feature_vectors: Floats,
    encodings: Floats | None,
    thresholds: Thresholds,
) -> list[Subject]:
    """Return the subjects that the usable terms form. Both arrays of vectors have a row per term.

    Nouns are similar if the same adjectives and verbs stand next to them, if the feature model's
    `feature_vectors` are, and if the pretrained `encodings` are.
    """
    families, is_noun = _group_families(index, is_usable), index.is_noun
    nouns = [family for family in families if is_noun[family[0]]][:_MAX_NOUN_COUNT]
    modifiers = [family for family in families if not is_noun[family[0]]]
    if not nouns:
        return []
    pair_counts = _count_pairs(index)
    noun_pairs = _sum_rows(pair_counts, nouns)
    counts = _sum_rows(index.counts.astype(np.float32), nouns)
    reliabilities = np.sqrt(counts / (counts + _HALF_RELIABLE_COUNT))[:, None]
    spaces = [
        (thresholds.modifier_weight, reliabilities * _embed_by_modifiers(noun_pairs[:, ~is_noun])),
        (thresholds.feature_weight, reliabilities * _average_vectors(index, feature_vectors, nouns)),
    ]
    if encodings is not None:
        encodings = _normalize_rows(encodings - encodings.mean(axis=0))
        spaces.append((thresholds.encoder_weight, _average_vectors(index, encodings, nouns)))
    similarities = np.sum([weight * vectors @ vectors.T for weight, vectors in spaces], axis=0)
    weights = np.sqrt(counts)
    clusters, categories = cluster_by_average_linkage(
        similarities, weights, (thresholds.subject, thresholds.category)
    )
    subjects = [
        Subject([nouns[noun] for noun in np.flatnonzero(clusters == cluster)], [], int(categories[cluster]))
        for cluster in np.unique(clusters)
    ]
    if modifiers:
        _attach_modifiers(index, subjects, modifiers, pair_counts, encodings, thresholds)
    return subjects


def _group_families(index: TermIndex, is_usable: Mask) -> list[list[int]]:
    """Return the terms grouped by root, in order of frequency."""
    families: dict[str, list[int]] = {}
    for term in np.flatnonzero(is_usable).tolist():
        families.setdefault(index.roots[term], []).append(term)
    return list(families.values())


def _count_pairs(index: TermIndex) -> Floats:
    """Return how often each two terms occur within `_WINDOW` tokens in a clause."""
    positions = np.flatnonzero(index.token_terms >= 0)
    terms, clauses, size = index.token_terms[positions], index.token_clauses[positions], len(index)
    keys = []
    for lag in range(1, _WINDOW + 1):
        is_near = (clauses[lag:] == clauses[:-lag]) & (positions[lag:] - positions[:-lag] <= _WINDOW)
        keys.append(terms[lag:][is_near] * size + terms[:-lag][is_near])
    distinct_keys, key_counts = np.unique(np.concatenate(keys), return_counts=True)
    counts = np.zeros((size, size), np.float32)
    counts.flat[distinct_keys] = key_counts
    return counts + counts.T


def _sum_rows(matrix: Floats, groups: list[list[int]]) -> Floats:
    return np.array([matrix[group].sum(axis=0) for group in groups])


def _normalize_rows(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9))


def _average_vectors(index: TermIndex, vectors: Floats, groups: list[list[int]]) -> Floats:
    return _normalize_rows(_sum_rows(_normalize_rows(vectors) * np.sqrt(index.counts)[:, None], groups))


def _embed_by_modifiers(counts: Floats) -> Floats:
    """Return a truncated SVD of the count-weighted positive PMI of `counts`, without its first component."""
    context_shares = (counts.sum(axis=0) + 1e-9) ** _CONTEXT_SMOOTHING
    totals = counts.sum(axis=1, keepdims=True)
    ratios = counts / np.maximum(totals, 1) / (context_shares / context_shares.sum())
    rows = _normalize_rows(np.sqrt(counts) * np.log(np.maximum(ratios, 1))) * np.log1p(totals)
    eigenvalues, eigenvectors = np.linalg.eigh(rows @ rows.T)
    return _normalize_rows((eigenvectors * np.sqrt(eigenvalues.clip(0)))[:, -_MODIFIER_DIMENSIONS:-1])


def cluster_by_average_linkage(
    similarities: Floats, weights: Floats, levels: tuple[float, ...]
) -> list[Ints]:
    """Return each item's cluster, named by its first item, at each of the descending similarity `levels`.

    This is average linkage with item `weights`, which SciPy's does not take: a rare word's vector is noisy.
    """
    similarities, weights, clusters = similarities.copy(), weights.copy(), np.arange(len(weights))
    np.fill_diagonal(similarities, -np.inf)
    partitions: list[Ints] = []
    for level in levels:
        while similarities.flat[best := similarities.argmax()] >= level:
            pair = first, second = sorted(divmod(int(best), len(weights)))
            merged = np.average(similarities[pair], axis=0, weights=weights[pair])
            similarities[first] = similarities[:, first] = merged
            similarities[second] = similarities[:, second] = -np.inf
            weights[first] += weights[second]
            clusters[clusters == second] = first
        partitions.append(clusters.copy())
    return partitions


def _attach_modifiers(
    index: TermIndex,
    subjects: list[Subject],
    modifiers: list[list[int]],
    pair_counts: Floats,
    encodings: Floats | None,
    thresholds: Thresholds,
) -> None:
    """Add each modifier that implies one subject, as `rude` implies the staff, to that subject."""
    subject_terms = [subject.terms for subject in subjects]
    counts = _sum_rows(_sum_rows(pair_counts, subject_terms).T, modifiers)
    # The denominator also grows with the occurrences that have no noun nearby, which imply no subject.
    totals = np.maximum(counts.sum(axis=1), _sum_rows(index.counts.astype(np.float32), modifiers) / 2) + 2
    scores = counts * (counts >= _MIN_MODIFIER_PAIRS) / totals[:, None] / thresholds.modifier_share
    if encodings is not None:
        cosines = (
            _average_vectors(index, encodings, modifiers)
            @ _average_vectors(index, encodings, subject_terms).T
        )
        scores = (scores + 2 * cosines / thresholds.encoder_cosine) / 2
    for family, family_scores in zip(modifiers, scores, strict=True):
        if family_scores.max() >= 1:
            subjects[int(family_scores.argmax())].modifiers.append(family)
