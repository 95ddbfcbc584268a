"""Tokenized rows as flat arrays."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain, count, pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mvtui.arrays import Floats, Ints, Mask, offsets_of, ranges, row_sums
from mvtui.lang.normalization import fold_cached
from mvtui.word_cache import StableIds, WordCache

_INITIALS = WordCache(lambda words: np.fromiter(words, "U1", len(words)))


@dataclass(frozen=True)
class Tokens:
    """Row `r` is `words[i] for i in ids[offsets[r]:offsets[r + 1]]`.

    `words` is this batch's own vocabulary: look each word up once, then index the result with `ids`.
    It may contain words that no row uses.
    """

    words: list[str]
    ids: Ints
    offsets: Ints
    stable_ids: StableIds | None = field(default=None, compare=False, repr=False)
    """Set by the tokenizer, for `WordCache`. It stays valid if words are appended to `words`."""

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[str]]) -> Self:
        rows = list(rows)
        return cls(*factorize_strings(chain.from_iterable(rows)), offsets_of([len(row) for row in rows]))

    @classmethod
    def join(cls, parts: Sequence["Tokens"]) -> Self:
        word_ids: dict[str, int] = defaultdict(count().__next__)
        ids = [np.fromiter(map(word_ids.__getitem__, part.words), np.int32)[part.ids] for part in parts]
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(list(word_ids), np.concatenate(ids), offsets_of(lengths))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def initials(self) -> NDArray[np.str_]:
        return _INITIALS.look_up(self)

    @cached_property
    def is_word(self) -> Mask:
        """Per entry of `words`: whether it starts with a letter, unlike punctuation, numbers and emoji."""
        return np.strings.isalpha(self.initials)

    def match_words(self, selected_words: frozenset[str], *, folded: bool = False) -> Mask:
        """Per entry of `words`: whether it, or with `folded` its folded form, is in `selected_words`."""
        return _get_membership_cache(selected_words, folded).look_up(self)

    def select_words(self, indices: Ints) -> "Tokens":
        """Return a vocabulary of the entries `indices` of `words`, which must ascend, with no rows."""
        stable_ids = self.stable_ids
        if stable_ids is not None:
            stable_ids = StableIds(
                stable_ids.ids[indices[indices < len(stable_ids.ids)]], stable_ids.generation
            )
        return Tokens(
            [self.words[index] for index in indices.tolist()], self.ids[:0], self.offsets[:1], stable_ids
        )

    def rows(self) -> list[list[str]]:
        flat_words = [self.words[i] for i in self.ids.tolist()]
        return [flat_words[start:end] for start, end in pairwise(self.offsets.tolist())]

    def spans(self, starts: Ints, ends: Ints) -> "Tokens":
        """Return one row per range `starts:ends` of `ids`, such as a clause or a tree node."""
        positions, offsets = ranges(starts, ends)
        return Tokens(self.words, self.ids[positions], offsets, self.stable_ids)

    def take(self, rows: Ints) -> "Tokens":
        return self.spans(self.offsets[rows], self.offsets[rows + 1])

    def coverage(self, known: Mask) -> Floats:
        """Return each row's fraction of known words. `known` has a flag for each entry of `words`.

        Punctuation and numbers do not count. A row with no words is covered if it has a known emoji.
        """
        word_counts = row_sums(self.is_word[self.ids], self.offsets)
        fractions = row_sums((known & self.is_word)[self.ids], self.offsets) / np.maximum(word_counts, 1)
        if not word_counts.all():
            is_known_emoji = known & ~self.is_word
            is_known_emoji[is_known_emoji] = [
                is_emoji_or_emoticon(self.words[word]) for word in np.flatnonzero(is_known_emoji)
            ]
            fractions[(word_counts == 0) & (row_sums(is_known_emoji[self.ids], self.offsets) > 0)] = 1
        return fractions


@lru_cache(maxsize=32)
def _get_membership_cache(selected_words: frozenset[str], folded: bool) -> WordCache:
    def match_words(words: list[str]) -> Mask:
        return np.fromiter(
            map(selected_words.__contains__, map(fold_cached, words) if folded else words), bool
        )

    return WordCache(match_words)


class WordCounter:
    """The vocabulary of a sequence of batches, in order of appearance, with a count for each word."""

    def __init__(self) -> None:
        self._word_ids: dict[str, int] = defaultdict(count().__next__)
        self.counts = np.zeros(0, np.int64)

    @property
    def words(self) -> list[str]:
        return list(self._word_ids)

    def add_tokens(self, tokens: Tokens) -> Ints:
        """Count `tokens`, and return the index in `words` of each entry of `tokens.words`."""
        word_ids = np.fromiter(map(self._word_ids.__getitem__, tokens.words), np.int32, len(tokens.words))
        if len(self.counts) < len(self._word_ids):
            self.counts = np.pad(self.counts, (0, len(self._word_ids) - len(self.counts)))
        self.counts[word_ids] += np.bincount(tokens.ids, minlength=len(word_ids))
        return word_ids


def factorize_strings(strings: Iterable[str]) -> tuple[list[str], Ints]:
    """Return the distinct `strings` in order of appearance, and each occurrence's index among them."""
    string_ids: dict[str, int] = defaultdict(count().__next__)
    ids = np.fromiter(map(string_ids.__getitem__, strings), np.int32)
    return list(string_ids), ids


def is_emoji_or_emoticon(word: str) -> bool:
    return (word[:1] >= "\u2600" and not word[0].isalnum()) or (len(word) > 1 and word[0] in ":;=<")
