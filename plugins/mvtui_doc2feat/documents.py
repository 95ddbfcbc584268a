"""Documents as flat arrays of ids."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from mvtui.plugin import Ints, offsets_of, ranges

if TYPE_CHECKING:
    from scipy.sparse import csc_array


@dataclass(frozen=True)
class Documents:
    """Document `d` is `ids[offsets[d]:offsets[d + 1]]`. The ids are those of words or of terms."""

    ids: Ints
    offsets: Ints

    @classmethod
    def concatenate(cls, parts: list["Documents"]) -> "Documents":
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(np.concatenate([part.ids for part in parts]), offsets_of(lengths))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def row_indices(self) -> Ints:
        """The document of each entry of `ids`."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def slice_rows(self, start: int, end: int) -> "Documents":
        offsets = self.offsets[start : end + 1]
        return Documents(self.ids[offsets[0] : offsets[-1]], offsets - offsets[0])

    def take_rows(self, rows: Ints) -> "Documents":
        positions, offsets = ranges(self.offsets[rows], self.offsets[rows + 1])
        return Documents(self.ids[positions], offsets)

    def split_blocks(self, token_count: int) -> Iterator["Documents"]:
        """Yield blocks of whole documents, with about `token_count` tokens in each."""
        block_count = max(1, round(len(self.ids) / token_count))
        starts = np.searchsorted(self.offsets, np.arange(block_count) * len(self.ids) // block_count)
        for start, end in pairwise(np.unique([*starts, len(self)]).tolist()):
            yield self.slice_rows(start, end)

    def split_passages(self, max_length: int) -> "Documents":
        """Cut each document into equal passages of at most `max_length` tokens. An empty one has none."""
        lengths = self.lengths
        passage_counts = -(-lengths // max_length)
        passage_indices, _ = ranges(np.zeros_like(passage_counts), passage_counts)
        rows = np.repeat(np.arange(len(self)), passage_counts)
        starts = self.offsets[rows] + passage_indices * lengths[rows] // passage_counts[rows]
        return Documents(self.ids, np.append(starts, self.offsets[-1]))

    def map_ids(self, id_map: Ints) -> "Documents":
        """Replace each id with `id_map[id]`, and drop the tokens for which that is −1."""
        ids = id_map.take(self.ids)
        is_dropped = ids < 0
        return Documents(
            ids[~is_dropped], self.offsets - np.searchsorted(np.flatnonzero(is_dropped), self.offsets)
        )

    def to_lists(self) -> list[list[int]]:
        ids = self.ids.tolist()
        return [ids[start:end] for start, end in pairwise(self.offsets.tolist())]

    def to_count_matrix(self, column_count: int) -> "csc_array":
        """Return the counts, with a row per document and a column per id."""
        from scipy.sparse import csr_array

        ones, offsets = np.ones(len(self.ids), np.float32), self.offsets.astype(np.int32)
        # Conversion to CSC makes duplicates adjacent in linear time, which sorting the rows would not.
        counts = csr_array((ones, self.ids, offsets), (len(self), column_count)).tocsc()
        counts.sum_duplicates()
        return counts
