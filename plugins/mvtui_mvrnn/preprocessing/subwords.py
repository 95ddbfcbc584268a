"""32-bit hashes of words, their prefixes and their character n-grams."""

from collections.abc import Sequence

import numpy as np

from mvtui.plugin import Ints, Mask, fold, offsets_of

MAX_KEY_LENGTH = 30
STEM_LENGTHS = (4, 5, 6)
_HASH_BASE = 0x9E3779B97F4A7C15


def normalize_key(word: str) -> str:
    """Return the spelling of `word` without diacritics; đ is typed both as dj and as d."""
    return fold(word).replace("dj", "d")[:MAX_KEY_LENGTH]


class SubstringHasher:
    """Concatenates `keys` as `<key>`, so that numpy can hash substrings of all of them at once."""

    def __init__(self, keys: Sequence[str]) -> None:
        text = "".join([f"<{key}>" for key in keys]).encode("utf-32-le", "surrogatepass")
        code_points = np.frombuffer(text, np.uint32)
        self.lengths = np.fromiter(map(len, keys), np.int64, len(keys))
        offsets = offsets_of(self.lengths + 2)
        self._starts, self._ends = offsets[:-1], offsets[1:]
        # A polynomial hash modulo 2⁶⁴: a substring's hash is a difference of prefix sums, shifted to index 0.
        powers = np.cumprod(np.full(len(code_points), _HASH_BASE, np.uint64))
        terms = code_points * powers * np.uint64(_HASH_BASE)
        self._prefix_sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(terms)])
        self._inverse_powers = np.cumprod(np.full(len(terms), pow(_HASH_BASE, -1, 1 << 64), np.uint64))

    def _hash_spans(self, starts: Ints, ends: Ints) -> Ints:
        hashes: Ints = (self._prefix_sums[ends] - self._prefix_sums[starts]) * self._inverse_powers[starts]
        return np.asarray(hashes >> np.uint64(32), np.uint32)

    def hash_words(self) -> Ints:
        return self._hash_spans(self._starts, self._ends)

    def hash_prefixes(self, length: Ints | int) -> Ints:
        """Hash the first `length` characters of each key. A shorter key gives its word hash."""
        return self._hash_spans(self._starts, np.minimum(self._starts + 1 + length, self._ends))

    def hash_features(self, gram_sizes: Sequence[int]) -> tuple[Ints, Ints]:
        """Return each key's word hash followed by its n-gram hashes, and the key index of each hash."""
        key_indices = np.repeat(np.arange(len(self.lengths)), self.lengths + 2)
        starts = np.arange(len(key_indices))
        remaining, is_first = self._ends[key_indices] - starts, starts == self._starts[key_indices]
        gram_lengths = (size * (size <= remaining - is_first) for size in gram_sizes)
        lengths = np.column_stack([remaining * is_first, *gram_lengths])
        starts, columns = np.nonzero(lengths)
        return self._hash_spans(starts, starts + lengths[starts, columns]), key_indices[starts]

    def hash_stems(self) -> Ints:
        """Return the word and prefix hashes by which these keys make a word count as known."""
        return merge_sorted_unique(self.hash_words(), *map(self.hash_prefixes, STEM_LENGTHS))


def merge_sorted_unique(*arrays: Ints) -> Ints:
    """Return the sorted union of `arrays`. `np.union1d` uses a hash table, which is many times slower."""
    values = np.sort(np.concatenate(arrays))
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])


def search_sorted(sorted_values: Ints, queries: Ints) -> tuple[Ints, Mask]:
    """Return the index of each of `queries` in `sorted_values`, and a mask of those that are present."""
    if not len(sorted_values):
        return np.zeros(len(queries), np.int64), np.zeros(len(queries), bool)
    # Sorted queries hit the CPU cache, which outweighs the cost of the sort.
    order, indices = np.argsort(queries), np.empty(len(queries), np.int64)
    indices[order] = np.minimum(np.searchsorted(sorted_values, queries[order]), len(sorted_values) - 1)
    return indices, sorted_values[indices] == queries
