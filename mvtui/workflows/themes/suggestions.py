"""Previewing a definition: what it matches, and which other words it might include."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from mvtui.arrays import Floats, Ints
from mvtui.lang import is_content_word
from mvtui.lang.inflection import generate_related_prefixes, is_function_word
from mvtui.plugin.models import HasVectors
from mvtui.store.database import Store
from mvtui.store.matches import LabelStatistics
from mvtui.store.runs import RunRef
from mvtui.text.phrase_matcher import Lexicon, compile_pattern
from mvtui.text.seeds import Definition, tokenize_seed
from mvtui.workflows.catalogs.suggestions import suggest_seeds
from mvtui.workflows.features.corpus import StoredCorpus, open_stored_corpus
from mvtui.workflows.features.listing import get_feature_run
from mvtui.workflows.features.model import load_feature_model

WordCounts = list[tuple[str, int]]

_MIN_NEIGHBOUR_COSINE = 0.3


@dataclass(frozen=True)
class ThemePreview:
    """`forms` are the matched words, `relatives` unmatched words of the same root, and `near` related words.

    `near` begins with catalog seeds, whose count is the number of documents that each would add.
    `unseen` are the seeds that match nothing in the run's documents.
    """

    definition: Definition
    label_statistics: LabelStatistics
    forms: WordCounts
    relatives: WordCounts
    near: WordCounts
    unseen: list[str]

    def to_record(self) -> dict[str, object]:
        return {"forms": self.forms, "relatives": self.relatives, "near": self.near, "unseen": self.unseen}


def preview_theme(store: Store, reference: RunRef, definition: Definition, limit: int = 12) -> ThemePreview:
    """Return what `definition` matches in the run's corpus, and up to `limit` suggestions of each kind."""
    run_id = get_feature_run(store, reference).id
    corpus = open_stored_corpus(store, run_id)
    hits, relatives = corpus.find_hits(definition), _find_relatives(corpus, definition, limit)
    matched_words = Lexicon([word for word, _ in hits.forms])
    unseen = [
        seed for seed in definition.words if not _occurs_in(replace(definition, words=(seed,)), matched_words)
    ]
    near = _rank_catalog_seeds(corpus, definition)[:limit]
    near_forms = corpus.find_hits(replace(definition, words=tuple(dict(near)))).forms if near else []
    near += _find_neighbours(store, run_id, definition, set(dict(relatives + near_forms)), limit - len(near))
    statistics = LabelStatistics.from_values(corpus.label_values[hits.rows])
    return ThemePreview(definition, statistics, hits.forms, relatives, near, unseen)


def _occurs_in(definition: Definition, lexicon: Lexicon) -> bool:
    phrases = compile_pattern(definition).phrases
    return any(all(len(lexicon.find_term(term)) for term in phrase) for phrase in phrases)


def _find_relatives(corpus: StoredCorpus, definition: Definition, limit: int) -> WordCounts:
    (lexicon, counts), language = corpus.vocabulary, definition.language
    words = (word for seed in definition.words for word in tokenize_seed(seed))
    roots = (word for word in words if not is_function_word(word, language))
    prefixes = {prefix for root in roots for prefix in generate_related_prefixes(root, language)}
    is_relative = lexicon.match_prefixes(prefixes) & ~compile_pattern(definition).match_words(lexicon)
    indices = np.flatnonzero(is_relative)
    most_frequent = indices[np.argsort(-counts[indices], kind="stable")][:limit]
    return [(lexicon.words[index], int(counts[index])) for index in most_frequent.tolist()]


def _rank_catalog_seeds(corpus: StoredCorpus, definition: Definition) -> WordCounts:
    """Return each related catalog seed with the number of documents that it would add, highest first."""
    matched_rows, lexicon = corpus.find_hits(definition).rows, corpus.vocabulary[0]
    candidates = {seed: replace(definition, words=(seed,)) for seed in suggest_seeds(definition)}
    seeds = [seed for seed, candidate in candidates.items() if _occurs_in(candidate, lexicon)]
    seed_hits = zip(seeds, corpus.find_all_hits([candidates[seed] for seed in seeds]), strict=True)
    added_counts = {seed: int((~np.isin(hits.rows, matched_rows)).sum()) for seed, hits in seed_hits}
    return sorted((pair for pair in added_counts.items() if pair[1]), key=lambda pair: -pair[1])


@lru_cache(maxsize=2)
def load_word_space(store: Store, run_id: int) -> tuple[Lexicon, Floats, Ints] | None:
    """Return the model's words, their unit vectors and their counts, or None if it has no vectors."""
    model = load_feature_model(store, run_id).model
    if not isinstance(model, HasVectors):
        return None
    space = model.word_vectors()
    norms = np.sqrt(np.einsum("ij,ij->i", space.vectors, space.vectors))
    counts = np.ones(len(norms), np.int64) if space.counts is None else space.counts
    return Lexicon(space.words), space.vectors / np.maximum(norms, 1e-12)[:, None], counts


def _find_neighbours(
    store: Store, run_id: int, definition: Definition, suggested_words: set[str], limit: int
) -> WordCounts:
    """Return the content words nearest to the centroid of the seeds' vectors."""
    if not limit or (space := load_word_space(store, run_id)) is None:
        return []
    (lexicon, vectors, counts), pattern = space, compile_pattern(definition)
    seed_indices = {
        index for phrase in pattern.phrases for term in phrase for index in lexicon.find_term(term)
    }
    indices = [index for index in sorted(seed_indices) if is_content_word(lexicon.words[index])]
    if not indices:
        return []
    centroid = np.log1p(counts[indices]) @ vectors[indices]
    cosines = vectors @ (centroid / max(float(np.linalg.norm(centroid)), 1e-12)).astype(vectors.dtype)
    candidates = np.flatnonzero((cosines >= _MIN_NEIGHBOUR_COSINE) & ~pattern.match_words(lexicon))
    scores = cosines[candidates] * np.log1p(counts[candidates]) ** 0.5
    neighbours: dict[float, tuple[str, int]] = {}
    for index in candidates[np.argsort(-scores)][: 10 * limit].tolist():
        word = lexicon.words[index]
        if word not in suggested_words and is_content_word(word, definition.language):
            # Forms that share a vector have one cosine; the most frequent one represents them.
            neighbours.setdefault(round(float(cosines[index]), 5), (word, int(counts[index])))
    return list(neighbours.values())[:limit]
