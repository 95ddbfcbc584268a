"""Terms for phrase counting: stems of content words, and pairs of consecutive ones."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import repeat

import numpy as np

from mvtui.arrays import Ints, Mask
from mvtui.lang import (
    LANGUAGES,
    Language,
    get_rules,
    is_generic_sentiment_word,
    stem_vocabulary,
)
from mvtui.lang.normalization import fold
from mvtui.text.tokens import Tokens

# Word codes below zero. All other codes are stem indices.
_SKIPPED, _NEGATOR, _BOUNDARY = -1, -2, -3
_MAX_PAIR_DISTANCE, _MAX_NEGATION_DISTANCE = 4, 3
_KEY_SHIFT = 32
_NUMBER = re.compile(r"(?<= )\d\S*(?= )")


@dataclass(frozen=True)
class TermOccurrences:
    """Term `keys[i]` occurs in row `rows[i]`, at batch tokens `starts[i]:ends[i]`."""

    keys: Ints
    rows: Ints
    starts: Ints
    ends: Ints

    def take(self, selector: Ints | Mask) -> "TermOccurrences":
        return TermOccurrences(
            self.keys[selector], self.rows[selector], self.starts[selector], self.ends[selector]
        )


class TermVocabulary:
    """Maps the words of `blocks` to stems.

    A word's key is twice its stem index, plus 1 if it is negated. A pair's key packs both, in either word
    order, so "hladna pizza" and "pizza je bila hladna" are one term.
    """

    def __init__(self, blocks: Iterable[Tokens], language: Language) -> None:
        word_counts = defaultdict[str, int](int)
        for tokens in blocks:
            counts = np.zeros(len(tokens.words), np.int64)
            np.add.at(counts, tokens.ids, 1)  # bincount would copy the ids as 64-bit integers
            used_ids = np.flatnonzero(counts)
            for word_id, count in zip(used_ids.tolist(), counts[used_ids].tolist(), strict=True):
                word_counts[tokens.words[word_id]] += count
        special_codes = _get_special_codes(language)
        self._codes: dict[str, int] = {}
        folded_words, folded_counts = {}, defaultdict[str, int](int)
        for word, count in word_counts.items():
            folded = word if word.isascii() else fold(word)
            if folded in special_codes or not word[0].isalnum():
                self._codes[word] = special_codes.get(folded, _BOUNDARY)
            elif word[0].isalpha() and len(word) > 1:
                folded_words[word] = folded
                folded_counts[folded] += count
        stems = dict(zip(folded_counts, stem_vocabulary(folded_counts, language), strict=True))
        stem_indices: dict[str, int] = {}
        self._most_frequent_words: dict[int, str] = {}
        for word in sorted(folded_words, key=word_counts.__getitem__, reverse=True):
            self._codes[word] = stem_indices.setdefault(stems[folded_words[word]], len(stem_indices))
            self._most_frequent_words.setdefault(self._codes[word], word)
        self._last_encoding: tuple[list[str], Ints] = [], np.zeros(0, np.int64)

    def encode_words(self, tokens: Tokens) -> Ints:
        """Return the stem index of each of `tokens.words`, or a negative code if it has none."""
        words, codes = self._last_encoding
        if words is not tokens.words:  # the selections from one block share its list
            codes = np.fromiter(map(self._codes.get, tokens.words, repeat(_SKIPPED)), np.int64)
            self._last_encoding = tokens.words, codes
        return codes

    def count_generic_stems(self, key: int) -> int:
        """Return how many words of the term are sentiment words without a subject, such as "great"."""
        return sum(is_generic_sentiment_word(self._most_frequent_words[stem]) for stem in get_stems(key))

    def find_rows(
        self, tokens: Tokens, keys: Sequence[int], *, add_plain_words: bool = False
    ) -> dict[int, Ints]:
        """Return the rows that contain each of `keys`. Only windows around a key's stems are analysed."""
        anchors = self._find_anchors(tokens, keys)
        rows = np.searchsorted(tokens.offsets, anchors, side="right") - 1
        starts = np.maximum(anchors - _MAX_PAIR_DISTANCE - _MAX_NEGATION_DISTANCE, tokens.offsets[rows])
        windows = tokens.spans(starts, anchors + 1)
        terms = self.extract_terms(windows, add_plain_words=add_plain_words)
        # A term that ends before the anchor may have its negator outside the window.
        terms = terms.take(terms.ends == windows.offsets[terms.rows + 1])
        return {key: np.unique(rows[terms.rows[terms.keys == key]]) for key in keys}

    def _find_anchors(self, tokens: Tokens, keys: Sequence[int]) -> Ints:
        """Return a superset of the token indices at which a term in `keys` ends."""
        codes, key_stems = self.encode_words(tokens), list(map(get_stems, keys))
        has_stem = np.isin(codes, [stem for stems in key_stems for stem in stems])
        positions = np.flatnonzero(has_stem.take(tokens.ids))
        stems = codes[tokens.ids[positions]]
        is_word = np.isin(stems, [word[0] for word in key_stems if len(word) == 1])
        pairs = _pack_pairs(stems, np.roll(stems, 1))
        is_pair = np.isin(pairs, [(pair[1] << _KEY_SHIFT) + pair[0] for pair in key_stems if len(pair) == 2])
        return np.compress(is_word | is_pair, positions)

    def extract_terms(self, tokens: Tokens, *, add_plain_words: bool = False) -> TermOccurrences:
        """With `add_plain_words`, a negated word also counts as an occurrence of the word itself."""
        all_codes = self.encode_words(tokens)[tokens.ids]
        positions = np.flatnonzero(all_codes != _SKIPPED)
        codes, rows = all_codes[positions], np.repeat(np.arange(len(tokens)), tokens.lengths)[positions]
        previous_positions, is_stem = np.roll(positions, 1), codes >= 0
        is_continuation = np.diff(rows, prepend=-1) == 0
        is_negated = is_stem & is_continuation & (np.roll(codes, 1) == _NEGATOR)
        is_negated &= positions - previous_positions <= _MAX_NEGATION_DISTANCE
        segments = np.cumsum(~is_continuation | (codes == _BOUNDARY))[is_stem]
        keys, starts = (
            (2 * codes + is_negated)[is_stem],
            np.where(is_negated, previous_positions, positions)[is_stem],
        )
        rows, ends, is_negated = rows[is_stem], positions[is_stem] + 1, is_negated[is_stem]

        is_pair = (np.diff(segments) == 0) & (np.diff(ends) <= _MAX_PAIR_DISTANCE) & (np.diff(keys // 2) != 0)
        first = np.flatnonzero(is_pair)
        plain = np.flatnonzero(is_negated & add_plain_words)
        return TermOccurrences(
            np.concatenate([keys, _pack_pairs(keys[first], keys[first + 1]), keys[plain] - 1]),
            np.concatenate([rows, rows[first], rows[plain]]),
            np.concatenate([starts, starts[first], ends[plain] - 1]),
            np.concatenate([ends, ends[first + 1], ends[plain]]),
        )


def _pack_pairs(first: Ints, second: Ints) -> Ints:
    return np.asarray((np.maximum(first, second) << _KEY_SHIFT) + np.minimum(first, second))


@cache
def _get_special_codes(language: Language) -> dict[str, int]:
    """Return the codes of function words. Where the languages disagree, as on "no", `language` decides."""
    codes: dict[str, int] = {}
    for rules in map(get_rules, sorted(LANGUAGES, key=language.__eq__)):
        codes |= dict.fromkeys(rules.stop_words | rules.degree_words, _SKIPPED)
        codes |= dict.fromkeys(rules.conjunctions | rules.contrast_words, _BOUNDARY)
        codes |= dict.fromkeys(rules.negators, _NEGATOR)
    return codes


def get_stems(key: int) -> list[int]:
    """Return the one or two stem indices of a term, the rarer stem last."""
    higher, lower = divmod(key, 1 << _KEY_SHIFT)
    return [lower // 2, higher // 2] if higher else [lower // 2]


def list_surface_forms(tokens: Tokens, occurrences: TermOccurrences) -> list[str]:
    forms = map(" ".join, tokens.spans(occurrences.starts, occurrences.ends).rows())
    # The tokenizer splits "didn't" in two, and a term can start at the second part.
    return [
        form.replace(" n't", "n't").replace(" 's", "'s") if form[:3] != "n't" else f"not{form[3:]}"
        for form in forms
    ]


def choose_surface_form(forms: Iterable[str]) -> str:
    """Return the most frequent of `forms`, and the shortest among equally frequent ones.

    A number that varies between the forms is elided, as in "kasnila … minuta".
    """
    counts = Counter(forms)
    form = min(counts, key=lambda form: (-counts[form], len(form), form))
    return form if 2 * counts[form] > counts.total() else _NUMBER.sub("…", form)
