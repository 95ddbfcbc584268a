"""Matching of a theme's seeds in the tokens of a batch or of a stored corpus."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from mvtui.arrays import Ints, Mask, offsets_of, ranges
from mvtui.lang import LANGUAGES, UNDETERMINED, Language, detect_languages
from mvtui.lang.hbs.inflection import decline_stem, has_conflicting_diacritics, has_extra_diacritic
from mvtui.lang.inflection import generate_forms
from mvtui.lang.normalization import fold, fold_cached
from mvtui.text.seeds import (
    Definition,
    Phrase,
    Term,
    parse_seed,
    split_seed_language,
    tokenize_seed,
    unite_terms,
)
from mvtui.text.segmentation import Break, breaks
from mvtui.text.tokens import Tokens
from mvtui.word_cache import StableIds

# The maximum distance in tokens between an exclusion and a hit in a clause without punctuation.
_MAX_EXCLUSION_DISTANCE = 12

_decline_cached = lru_cache(maxsize=1 << 12)(lambda stem: frozenset(decline_stem(stem)))


class Lexicon:
    """A vocabulary, indexed for term lookups."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.folded = [word if word.isascii() and word.islower() else fold_cached(word) for word in words]
        self._matches: dict[Term, Ints] = {}

    @cached_property
    def _index_by_form(self) -> dict[str, int]:
        """The last word of each folded form."""
        return dict(zip(self.folded, range(len(self.folded)), strict=True))

    @cached_property
    def _earlier_indices(self) -> dict[str, list[int]]:
        """The other words of the few forms that have several spellings."""
        indices: dict[str, list[int]] = {}
        if len(self._index_by_form) < len(self.folded):
            last_indices = np.fromiter(map(self._index_by_form.__getitem__, self.folded), np.int64)
            for index in np.flatnonzero(last_indices != np.arange(len(last_indices))).tolist():
                indices.setdefault(self.folded[index], []).append(index)
        return indices

    @cached_property
    def _sorted_forms(self) -> list[str]:
        return sorted(self._index_by_form)

    def _find_prefixed_forms(self, prefix: str) -> list[str]:
        forms = self._sorted_forms
        return forms[bisect_left(forms, prefix) : bisect_left(forms, prefix + "\U0010ffff")]

    def _find_forms(self, forms: Iterable[str]) -> list[int]:
        last, earlier = self._index_by_form, self._earlier_indices
        return [index for form in forms if form in last for index in (*earlier.get(form, ()), last[form])]

    def _find_stem(self, stem: str) -> list[int]:
        folded_stem = fold_cached(stem)
        # All forms share this prefix, so a stem that is absent from the vocabulary is rarely declined.
        candidates = self._find_prefixed_forms(folded_stem[: max(len(folded_stem) - 2, 2)])
        indices = (
            self._find_forms(_decline_cached(folded_stem).intersection(candidates)) if candidates else []
        )
        return [index for index in indices if not has_extra_diacritic(stem, self.words[index])]

    def _find_lemma(self, lemma: str, language: Language) -> list[int]:
        indices = self._find_forms(generate_forms(fold_cached(lemma), language))
        return [index for index in indices if not has_conflicting_diacritics(lemma, self.words[index])]

    def find_term(self, term: Term) -> Ints:
        """Return the sorted indices of the words that `term` matches."""
        if term not in self._matches:
            indices = self._find_forms(term.forms)
            for prefix in term.prefixes:
                indices += self._find_forms(self._find_prefixed_forms(prefix))
            for stem in term.stems:
                indices += self._find_stem(stem)
            for lemma, language in term.lemmas:
                indices += self._find_lemma(lemma, language)
            self._matches[term] = np.array(sorted(set(indices)), np.int64)
        return self._matches[term]

    def match_term(self, term: Term) -> Mask:
        mask = np.zeros(len(self.words), bool)
        mask[self.find_term(term)] = True
        return mask

    def match_prefixes(self, prefixes: Iterable[str]) -> Mask:
        return self.match_term(Term(prefixes=frozenset(prefixes)))


@dataclass(frozen=True)
class TokenBlock:
    """Rows of tokens, with indexes that all themes share. Token `t` is `lexicon.words[word_indices[ids[t]]]`.

    `stable_ids` are those of the words in `word_indices`, if they have any.
    """

    lexicon: Lexicon
    word_indices: Ints
    ids: Ints
    offsets: Ints
    stable_ids: StableIds | None = None
    _positions: dict[Term, Ints] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def from_tokens(cls, tokens: Tokens) -> Self:
        return cls(
            Lexicon(tokens.words), np.arange(len(tokens.words)), tokens.ids, tokens.offsets, tokens.stable_ids
        )

    @cached_property
    def tokens(self) -> Tokens:
        words = self.lexicon.words
        return Tokens(
            [words[index] for index in self.word_indices.tolist()], self.ids, self.offsets, self.stable_ids
        )

    @cached_property
    def languages(self) -> Ints:
        return detect_languages(self.tokens)

    @cached_property
    def clause_indices(self) -> Ints:
        """The clause of each token. No clause spans two rows."""
        return np.cumsum(breaks(self.tokens) != Break.NONE, dtype=np.int32)

    @cached_property
    def _ids_by_word_index(self) -> Ints:
        ids = np.full(len(self.lexicon.words), -1, np.int32)
        ids[self.word_indices] = np.arange(len(self.word_indices))
        return ids

    @cached_property
    def _inverted_index(self) -> tuple[Ints, Ints]:
        """The token positions ordered by id, and the offset of each id among them."""
        # NumPy's stable sort is a radix sort for 16-bit integers.
        ids = self.ids.astype(np.min_scalar_type(len(self.word_indices)))
        return np.argsort(ids, kind="stable"), offsets_of(np.bincount(ids, minlength=len(self.word_indices)))

    def find_ids(self, term: Term) -> Ints:
        ids = self._ids_by_word_index[self.lexicon.find_term(term)]
        return ids[ids >= 0]

    def find_positions(self, term: Term) -> Ints:
        """Return the sorted positions of the tokens that `term` matches."""
        if term not in self._positions:
            ids, (positions, offsets) = self.find_ids(term), self._inverted_index
            self._positions[term] = np.sort(positions[ranges(offsets[ids], offsets[ids + 1])[0]])
        return self._positions[term]

    def get_rows(self, positions: Ints) -> Ints:
        return np.searchsorted(self.offsets, positions, side="right") - 1


class _LanguagePattern:
    """The seeds and exclusions of a definition that apply to the rows of `row_languages`."""

    def __init__(self, definition: Definition, language: Language, row_languages: list[int]) -> None:
        self._definition, self._language, self.row_languages = definition, language, row_languages

    def _select_seeds(self, seeds: Iterable[str]) -> list[str]:
        pairs = map(split_seed_language, seeds)
        return [text for language, text in pairs if (language or self._definition.language) == self._language]

    @cached_property
    def phrases(self) -> list[Phrase]:
        return _unite_single_terms(
            phrase
            for seed in self._select_seeds(self._definition.words)
            for phrase in parse_seed(seed, self._language)
        )

    @cached_property
    def exclusions(self) -> list[Phrase]:
        lemmas = {lemma for phrase in self.phrases for term in phrase for lemma in term.lemmas}
        phrases = []
        for seed in self._select_seeds(self._definition.exclusions):
            # `kasnije` is a form of `kasni`: excluding all its forms would leave no hit.
            words = tokenize_seed(seed)
            is_own_form = (
                len(words) == 1
                and not seed.endswith(("*", "-"))
                and any(words[0] in generate_forms(fold(lemma), language) for lemma, language in lemmas)
            )
            phrases += parse_seed(f"={seed}" if is_own_form else seed, self._language)
        return _unite_single_terms(phrases)

    def find_hits(self, block: TokenBlock) -> list[Ints]:
        row_mask = np.isin(block.languages, self.row_languages) if self.row_languages else None
        if row_mask is not None and not row_mask.any():
            return []
        phrase_hits = _find_phrases(block, self.phrases)
        if row_mask is not None:
            phrase_hits = [hits[row_mask[block.get_rows(hits[:, 0])]] for hits in phrase_hits]
        if phrase_hits and len(positions := self.find_exclusions(block)):
            phrase_hits = [hits[~_is_excluded(block, hits[:, 0], positions)] for hits in phrase_hits]
        return phrase_hits

    def find_exclusions(self, block: TokenBlock) -> Ints:
        """Return the sorted positions of the words of every matching exclusion."""
        parts = [hits.ravel() for hits in _find_phrases(block, self.exclusions)]
        positions = np.unique(np.concatenate([np.zeros(0, np.int64), *parts]))
        if self.row_languages:
            return positions[np.isin(block.languages[block.get_rows(positions)], self.row_languages)]
        return positions


class Pattern:
    """A compiled `Definition`. The seeds of a language are parsed when a row of it first occurs."""

    def __init__(self, definition: Definition) -> None:
        seed_languages = {split_seed_language(seed)[0] or definition.language for seed in definition.words}
        is_monolingual = seed_languages == {definition.language}
        self._patterns = [
            _LanguagePattern(definition, language, [] if is_monolingual else [index, UNDETERMINED])
            for index, language in enumerate(LANGUAGES)
            if language in seed_languages
        ]

    @property
    def phrases(self) -> list[Phrase]:
        return [phrase for pattern in self._patterns for phrase in pattern.phrases]

    def match_words(self, lexicon: Lexicon) -> Mask:
        """Return a mask of the words that are part of a seed or an exclusion."""
        phrases = self.phrases + [phrase for pattern in self._patterns for phrase in pattern.exclusions]
        mask = np.zeros(len(lexicon.words), bool)
        mask[np.concatenate([lexicon.find_term(term) for phrase in phrases for term in phrase])] = True
        return mask

    def find_hits(self, block: TokenBlock) -> list[Ints]:
        """Return at least one array, with a row per hit and the position of each word of its phrase."""
        phrase_hits = [hits for pattern in self._patterns for hits in pattern.find_hits(block)]
        return phrase_hits or [np.zeros((0, 1), np.int64)]

    def match_exclusions(self, block: TokenBlock, positions: Ints) -> Mask:
        """Return whether an exclusion rules out a hit at each of `positions`."""
        is_excluded = np.zeros(len(positions), bool)
        for pattern in self._patterns:
            if len(exclusion_positions := pattern.find_exclusions(block)):
                is_excluded |= _is_excluded(block, positions, exclusion_positions)
        return is_excluded

    def find_starts(self, block: TokenBlock) -> Ints:
        """Return the sorted, distinct positions at which a hit starts."""
        return np.unique(np.concatenate([hits[:, 0] for hits in self.find_hits(block)]))

    def find_rows(self, block: TokenBlock) -> Ints:
        """Return the row of each of `find_starts`."""
        return block.get_rows(self.find_starts(block))


@lru_cache(maxsize=256)
def compile_pattern(definition: Definition) -> Pattern:
    return Pattern(definition)


def _unite_single_terms(phrases: Iterable[Phrase]) -> list[Phrase]:
    """Replace the one-word phrases with one that matches them all, so that they cost a single lookup."""
    single_terms, other_phrases = [], []
    for phrase in phrases:
        if len(phrase) == 1:
            single_terms.append(phrase[0])
        else:
            other_phrases.append(phrase)
    return [(unite_terms(single_terms),), *other_phrases] if single_terms else other_phrases


def _find_phrases(block: TokenBlock, phrases: list[Phrase]) -> list[Ints]:
    """Return the hits of each phrase that has any."""
    candidates = (phrase for phrase in phrases if all(len(block.find_ids(term)) for term in phrase))
    return [hits for phrase in candidates if len(hits := _find_phrase(block, phrase))]


def _find_phrase(block: TokenBlock, phrase: Phrase) -> Ints:
    hits = block.find_positions(phrase[0])[:, None]
    for term in phrase[1:]:
        positions = block.find_positions(term)
        # Of the partial hits that a token could extend, the nearest one represents all.
        previous = np.searchsorted(hits[:, -1], positions) - 1
        hits = np.column_stack([hits[previous[previous >= 0]], positions[previous >= 0]])
        hits = hits[hits[:, -1] - hits[:, -2] <= term.max_gap + 1]
        if not len(hits):
            break
        first, last = hits[:, -2], hits[:, -1]
        is_adjacent = (last - first == 1) & (block.get_rows(first) == block.get_rows(last))
        hits = hits[is_adjacent | (block.clause_indices[first] == block.clause_indices[last])]
    return hits


def _is_excluded(block: TokenBlock, starts: Ints, exclusion_positions: Ints) -> Mask:
    """Return whether each of `starts` shares its clause with the previous or the next exclusion."""
    clauses, following = block.clause_indices, np.searchsorted(exclusion_positions, starts)
    nearest = exclusion_positions.take([following - 1, following], mode="clip")
    is_near = abs(nearest - starts) <= _MAX_EXCLUSION_DISTANCE
    return np.asarray((is_near & (clauses[nearest] == clauses[starts])).any(axis=0))
