"""The mapping from words to terms. A term is a group of spellings and inflected forms that share a vector."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Self

import numpy as np

from mvtui.plugin import (
    STEMMER_VERSION,
    WHITESPACE,
    WORDS,
    Batch,
    Ints,
    Language,
    Mask,
    detect_corpus_language,
    find_stem_candidates,
    fold,
    get_rules,
    stem_vocabulary,
)
from mvtui_doc2feat.documents import Documents

_MAX_CACHED_WORDS = 200_000


def get_tokenizer_name(token_kind: str) -> str:
    return WHITESPACE if token_kind == "whitespace" else WORDS


@dataclass(frozen=True)
class Vocabulary:
    """`words`, as displayed, and `stems`, one per term, are both sorted by descending count.

    `token_kind` is the `tokens` setting. Unless it is `stems`, a term is one word.
    """

    words: list[str]
    word_counts: Ints
    word_terms: Ints
    stems: list[str]
    token_kind: str
    language: Language
    stemmer_version: int = STEMMER_VERSION

    @classmethod
    def from_counts(
        cls, token_counts: dict[str, int], token_kind: str, min_count: int, max_terms: int
    ) -> Self:
        if token_kind == "stems":
            # A large corpus has very many rare forms. They are found by their stems, and need no entry.
            min_form_count = min_count // 4
            token_counts = {
                word: total
                for word, total in token_counts.items()
                if total >= min_form_count and word[0].isalpha()
            }
        counts, spellings = (token_counts, {}) if token_kind == "whitespace" else _fold_counts(token_counts)
        language = detect_corpus_language(counts)
        word_stems = stem_vocabulary(counts, language) if token_kind == "stems" else counts
        stem_by_key = dict(zip(counts, word_stems, strict=True))
        stem_counts: dict[str, int] = defaultdict(int)
        for key, stem in stem_by_key.items():
            stem_counts[stem] += counts[key]
        stems = _sort_by_count({stem: total for stem, total in stem_counts.items() if total >= min_count})[
            :max_terms
        ]
        term_by_stem = dict(zip(stems, count()))
        keys = _sort_by_count({key: counts[key] for key, stem in stem_by_key.items() if stem in term_by_stem})
        return cls(
            [spellings.get(key, key) for key in keys],
            np.array([counts[key] for key in keys], np.int64),
            np.array([term_by_stem[stem_by_key[key]] for key in keys], np.int32),
            stems,
            token_kind,
            language,
        )

    def __len__(self) -> int:
        return len(self.stems)

    @cached_property
    def term_counts(self) -> Ints:
        return np.bincount(self.word_terms, self.word_counts, len(self)).astype(np.int64)

    @cached_property
    def top_word_indices(self) -> Ints:
        """Per term, the index in `words` of its most frequent form."""
        return np.unique(self.word_terms, return_index=True)[1]

    @cached_property
    def is_content_term(self) -> Mask:
        """Per term, whether a feature may list it: it is not punctuation, a single letter or a stop word."""
        if self.token_kind == "whitespace":
            return np.ones(len(self), bool)
        stop_words = get_rules(self.language).stop_words
        return np.array(
            [len(stem) > 1 and stem[0].isalpha() and stem not in stop_words for stem in self.stems], bool
        )

    def select_terms(self, sorted_terms: Ints) -> Self:
        word_indices = np.flatnonzero(np.isin(self.word_terms, sorted_terms))
        return replace(
            self,
            words=[self.words[index] for index in word_indices.tolist()],
            word_counts=self.word_counts[word_indices],
            word_terms=np.searchsorted(sorted_terms, self.word_terms[word_indices]).astype(np.int32),
            stems=[self.stems[term] for term in sorted_terms.tolist()],
        )

    def find_terms(self, words: list[str]) -> Ints:
        """Return each word's term, or −1. A form that the corpus lacked is found by its stem."""
        return np.fromiter(map(self._term_lookup.__getitem__, words), np.int32, len(words))

    def encode_batch(self, batch: Batch) -> Documents:
        tokens = batch.tokens(get_tokenizer_name(self.token_kind))
        words, ids = tokens.words, tokens.ids
        if len(ids) < len(words):  # a few clauses that share the vocabulary of their whole batch
            words, ids = [words[index] for index in ids.tolist()], np.arange(len(ids))
        return Documents(ids, tokens.offsets).map_ids(self.find_terms(words))

    @cached_property
    def _term_lookup(self) -> "_TermLookup":
        return _TermLookup(self)


class _TermLookup(dict[str, int]):
    """Caches folded and stemmed lookups, as consecutive batches share most of their words."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__(zip(vocabulary.words, vocabulary.word_terms.tolist(), strict=True))
        self._is_exact = vocabulary.token_kind == "whitespace"
        self._language, self._stemmer_version = vocabulary.language, vocabulary.stemmer_version
        if not self._is_exact:
            self.update({fold(word): term for word, term in self.items() if not word.isascii()})
        self._term_by_stem = dict(zip(vocabulary.stems, count())) if vocabulary.token_kind == "stems" else {}
        self._max_size = len(self) + _MAX_CACHED_WORDS

    def __missing__(self, word: str) -> int:
        key = word if self._is_exact or word.isascii() else fold(word)
        term = self.get(key, -1)
        if term < 0 and self._term_by_stem:
            stems = (*find_stem_candidates(key, self._language, self._stemmer_version), key)
            term = next((self._term_by_stem[stem] for stem in stems if stem in self._term_by_stem), -1)
        if len(self) < self._max_size:
            self[word] = term
        return term


def _sort_by_count(counts: dict[str, int]) -> list[str]:
    """Sort by descending count. Ties are alphabetical, so that the order of the documents does not matter."""
    return sorted(sorted(counts), key=counts.__getitem__, reverse=True)


def _fold_counts(token_counts: dict[str, int]) -> tuple[dict[str, int], dict[str, str]]:
    """Return the count of each folded word, and the spelling to display where it has diacritics."""
    counts = {word: total for word, total in token_counts.items() if word.isascii()}
    spellings: dict[str, str] = {}
    for word in _sort_by_count({word: total for word, total in token_counts.items() if not word.isascii()}):
        key = fold(word)
        counts[key] = counts.get(key, 0) + token_counts[word]
        spellings.setdefault(key, word)
    # Many people omit diacritics. A spelling that is much rarer than that explains is another word:
    # `brža` is no spelling of `brza`, nor `thé` of `the`.
    fractions = {key: token_counts[word] / counts[key] for key, word in spellings.items()}
    median_fraction = np.median([fraction for key, fraction in fractions.items() if counts[key] >= 5] or [0])
    min_fraction = max(median_fraction / 3, 0.03)
    return counts, {key: word for key, word in spellings.items() if fractions[key] >= min_fraction}
