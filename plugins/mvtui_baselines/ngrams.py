"""64-bit hashes of words, bigrams and character n-grams. Saved models store them, so they are frozen."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from mvtui.plugin import Ints, Mask, fold, offsets_of

_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)
_BIGRAM_MULTIPLIER = np.uint64(0xC2B2AE3D27D4EB4F)
_NGRAM_LENGTHS = range(2, 6)
_MAX_WORD_LENGTH = 40
_PREFIX_LENGTH = 4


@dataclass(frozen=True)
class WordHasher:
    """The concatenated code points of folded words, each padded with a space on both sides."""

    code_points: Ints
    offsets: Ints

    @classmethod
    def from_words(cls, words: list[str]) -> Self:
        padded_words = [f" {fold(word)[:_MAX_WORD_LENGTH]} " for word in words]
        code_points = np.frombuffer("".join(padded_words).encode("utf-32-le", "replace"), np.uint32)
        return cls(code_points.astype(np.uint64), offsets_of([len(word) for word in padded_words]))

    @cached_property
    def word_keys(self) -> Ints:
        return self._hash_prefixes(_MAX_WORD_LENGTH)

    @property
    def prefix_keys(self) -> Ints:
        return self._hash_prefixes(_PREFIX_LENGTH)

    def hash_character_ngrams(self) -> tuple[Ints, Ints]:
        """Return the word index and the key of every character n-gram."""
        word_indices = get_row_indices(self.offsets)
        keys: Any = self.code_points * _HASH_BASE
        index_parts, key_parts = [], []
        for length in _NGRAM_LENGTHS:
            keys = (keys[:-1] + self.code_points[length - 1 :]) * _HASH_BASE
            start_words = word_indices[: len(keys)]
            is_in_one_word = start_words == word_indices[length - 1 :]
            index_parts.append(start_words[is_in_one_word])
            key_parts.append(keys[is_in_one_word])
        return np.concatenate(index_parts), np.concatenate(key_parts)

    def _hash_prefixes(self, length: int) -> Ints:
        starts, ends = self.offsets[:-1] + 1, self.offsets[1:] - 1
        keys = np.zeros(len(starts), np.uint64)
        for position in range(min(length, int((ends - starts).max(initial=0)))):
            words = np.flatnonzero(starts + position < ends)
            keys[words] = (keys[words] + self.code_points[starts[words] + position]) * _HASH_BASE
        return keys


def hash_bigrams(first_keys: Ints, second_keys: Ints) -> Ints:
    keys: Ints = first_keys * _BIGRAM_MULTIPLIER + second_keys
    return keys


def get_row_indices(offsets: Ints) -> Ints:
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def find_keys(sorted_keys: Ints, keys: Ints) -> tuple[Ints, Mask]:
    """Return the index of each of `keys` in `sorted_keys`, and a mask of those that are present."""
    if not len(sorted_keys):
        return np.zeros(len(keys), np.int64), np.zeros(len(keys), bool)
    indices = np.searchsorted(sorted_keys, keys).clip(max=len(sorted_keys) - 1)
    return indices, sorted_keys[indices] == keys
