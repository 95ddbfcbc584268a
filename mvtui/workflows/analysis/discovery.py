"""Discovering the themes that no known theme covers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mvtui.arrays import Floats, Ints, Mask
from mvtui.lang import LANGUAGES, UNDETERMINED, find_majority_language
from mvtui.lang.normalization import fold_cached
from mvtui.plugin.models import HasVectors
from mvtui.store.database import Store
from mvtui.store.documents import get_documents
from mvtui.text.phrase_matcher import compile_pattern
from mvtui.text.seeds import Definition
from mvtui.workflows.analysis.clustering import (
    COUNTED_THRESHOLDS,
    PRETRAINED_THRESHOLDS,
    Subject,
    cluster_subjects,
)
from mvtui.workflows.analysis.naming import build_definition, name_nouns
from mvtui.workflows.analysis.terms import TermIndex
from mvtui.workflows.features.corpus import open_stored_corpus
from mvtui.workflows.features.model import load_feature_model
from mvtui.workflows.themes.generated import GeneratedTheme

_CAPITALIZATION_TOKEN_COUNT = 150_000
# A noun in more of the reviews than this is what all of them are about.
_MAX_ROW_SHARE = 0.5
# So is a noun such as `hotel` or `app`, if it is among this many most frequent terms.
_WHOLE_NOUN_RANK = 40
# A term belongs to the known themes if this share of its occurrences are hits, or are near one.
_MAX_HIT_SHARE, _MAX_NEAR_HIT_SHARE = 0.3, 0.6
_NEAR_TOKEN_COUNT = 3
# A noun that mostly follows one preposition is part of an adverbial, such as `in town`.
_MAX_PREPOSITION_SHARE = 0.6
# Beside a catalog of the domain, a subject must be evaluated about as often as the average noun.
_MIN_SUPPLEMENT_OPINION_RATIO = 0.75


@dataclass(frozen=True)
class DiscoveryOptions:
    """The first `min_count` themes need less support. `is_supplement` says that a catalog fits the domain."""

    min_count: int
    max_count: int
    is_supplement: bool
    pretrained: bool

    def get_min_support(self, rank: int, row_count: int) -> float:
        return 2 if rank < self.min_count else max(5, (0.01 if self.is_supplement else 0.004) * row_count)


def discover_themes(
    store: Store, run_id: int, known_definitions: Sequence[Definition], options: DiscoveryOptions
) -> list[GeneratedTheme]:
    """Return the themes of the corpus's main language that `known_definitions` miss, most supported first."""
    corpus = open_stored_corpus(store, run_id)
    sample = corpus.sample
    language = find_majority_language(sample.block.languages)
    is_selected = np.isin(sample.block.languages, (LANGUAGES.index(language), UNDETERMINED))
    step = len(sample.tokens.ids) // _CAPITALIZATION_TOKEN_COUNT + 1
    documents = get_documents(store, corpus.metadata.id, sample.rows[is_selected][::step].tolist())
    index = TermIndex(
        sample.tokens.take(np.flatnonzero(is_selected)), language, (d["text"] for d in documents)
    )
    if not len(index) or not index.is_noun.any():
        return []
    is_hit = np.zeros(len(sample.tokens.ids), bool)
    for definition in known_definitions:
        for hits in compile_pattern(definition).find_hits(sample.block):
            is_hit[hits] = True
    is_hit = is_hit[np.repeat(is_selected, sample.tokens.lengths)]
    encodings = _encode_terms(store, index) if options.pretrained else None
    return find_themes(index, is_hit, _get_feature_vectors(store, run_id, index), encodings, options)


def find_themes(
    index: TermIndex,
    is_hit: Mask,
    feature_vectors: Floats,
    encodings: Floats | None,
    options: DiscoveryOptions,
) -> list[GeneratedTheme]:
    """`is_hit` marks the tokens that the known themes match. The vectors have a row per term."""
    is_near_hit = _find_neighbours(index, is_hit)
    is_usable = ~_find_generic_terms(index, len(index) if options.is_supplement else _WHOLE_NOUN_RANK)
    mean_opinion_rate = _compute_opinion_rate(index, np.flatnonzero(is_usable & index.is_noun))
    is_usable &= index.sum_by_term(is_hit) < _MAX_HIT_SHARE * index.counts
    is_usable &= index.sum_by_term(is_near_hit) < _MAX_NEAR_HIT_SHARE * index.counts
    thresholds = COUNTED_THRESHOLDS if encodings is None else PRETRAINED_THRESHOLDS
    thresholds = thresholds.tighten_limits() if options.is_supplement else thresholds
    subjects = cluster_subjects(index, is_usable, feature_vectors, encodings, thresholds)

    ratios = np.array([_compute_opinion_rate(index, subject.noun_terms) for subject in subjects])
    ratios = ratios / mean_opinion_rate
    supports = _count_rows(index, subjects, ~is_near_hit) * np.sqrt(ratios.clip(max=1))
    supports[ratios < _MIN_SUPPLEMENT_OPINION_RATIO * options.is_supplement] = 0
    ranking = np.argsort(-supports, kind="stable")[: options.max_count].tolist()
    selected = [
        subjects[number]
        for rank, number in enumerate(ranking)
        if supports[number] >= options.get_min_support(rank, len(index.tokens))
    ]
    category_names = _name_categories(index, selected)
    return [
        GeneratedTheme(name_nouns(index, s.nouns), category_names.get(s.category), build_definition(index, s))
        for s in selected
    ]


def _name_categories(index: TermIndex, subjects: list[Subject]) -> dict[int, str]:
    """Name each category that has several of `subjects` after their main nouns."""
    nouns: dict[int, list[list[int]]] = defaultdict(list)
    for subject in subjects:
        nouns[subject.category].append(subject.nouns[0])
    return {
        category: name_nouns(index, families) for category, families in nouns.items() if len(families) > 1
    }


def _find_neighbours(index: TermIndex, mask: Mask) -> Mask:
    """Return the tokens that are in `mask`, or within `_NEAR_TOKEN_COUNT` of one in the same clause."""
    is_near, clauses = mask.copy(), index.token_clauses
    for lag in range(1, _NEAR_TOKEN_COUNT + 1):
        is_same_clause = clauses[lag:] == clauses[:-lag]
        is_near[lag:] |= mask[:-lag] & is_same_clause
        is_near[:-lag] |= mask[lag:] & is_same_clause
    return is_near


def _find_generic_terms(index: TermIndex, whole_noun_rank: int) -> Mask:
    """Return the terms that name no aspect: vague nouns, parts of adverbials and the reviewed thing."""
    is_term, term_count = index.token_terms >= 0, len(index)
    row_terms = np.unique(index.token_rows[is_term] * term_count + index.token_terms[is_term]) % term_count
    is_generic = np.bincount(row_terms, minlength=term_count) > _MAX_ROW_SHARE * len(index.tokens)
    is_generic[:whole_noun_rank] |= index.match_nouns(index.rules.whole_nouns)[:whole_noun_rank]
    positions = np.flatnonzero(is_term & index.match_after(index.match_words(index.rules.prepositions)))
    pairs = index.tokens.ids[positions - 1].astype(np.int64) * term_count + index.token_terms[positions]
    distinct_pairs, pair_counts = np.unique(pairs, return_counts=True)
    terms = distinct_pairs % term_count
    is_generic[terms[pair_counts > _MAX_PREPOSITION_SHARE * index.counts[terms]]] = True
    return is_generic | index.match_nouns(index.rules.vague_nouns)


def _compute_opinion_rate(index: TermIndex, terms: Ints | list[int]) -> float:
    """Return the smoothed share of the occurrences of `terms` that are opinion targets."""
    return float((index.opinion_counts[terms].sum() + 0.2) / (index.counts[terms].sum() + 2))


def _count_rows(index: TermIndex, subjects: list[Subject], is_counted: Mask) -> Ints:
    """Return the number of rows in which each subject has a noun among the tokens `is_counted`."""
    size = len(subjects) + 1
    term_subjects = np.full(len(index) + 1, len(subjects))
    for number, subject in enumerate(subjects):
        term_subjects[subject.noun_terms] = number
    is_counted = is_counted & (index.token_terms >= 0)
    pairs = np.unique(index.token_rows[is_counted] * size + term_subjects[index.token_terms[is_counted]])
    return np.bincount(pairs % size, minlength=size)[:-1]


def _get_feature_vectors(store: Store, run_id: int, index: TermIndex) -> Floats:
    """Return the feature model's vector of each term, or zeros where it has none."""
    model = load_feature_model(store, run_id).model
    if not isinstance(model, HasVectors):
        return np.zeros((len(index), 1), np.float32)
    space = model.word_vectors()
    rows = {fold_cached(word): row for row, word in reversed(list(enumerate(space.words)))}
    term_rows = np.array([rows.get(forms.most_common(1)[0][0], -1) for forms in index.forms])
    return np.asarray(space.vectors[term_rows] * (term_rows >= 0)[:, None])


def _encode_terms(store: Store, index: TermIndex) -> Floats:
    """Return the sum of the encodings of each term's base form and of its most frequent form."""
    from mvtui.text.encoder import load_encoder

    forms = index.base_forms + [forms.most_common(1)[0][0] for forms in index.forms]
    encoder = load_encoder(cache_directory=store.ensure_directory("cache"))
    encodings = encoder.encode([index.spellings[form] for form in forms])
    return np.asarray(encodings[: len(index)] + encodings[len(index) :])
