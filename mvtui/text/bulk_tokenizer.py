"""Tokenization by chunks: texts are split at spaces, and each distinct chunk is tokenized once."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, count, islice
from threading import Lock

import numpy as np

from mvtui.arrays import Ints, offsets_of, ranges
from mvtui.native.kernel import NativeKernel
from mvtui.text import chunk_table
from mvtui.text.tokens import Tokens
from mvtui.word_cache import StableIds

MIN_CHARACTERS_TO_COMPILE = 300_000
"""For fewer characters, the kernel would not repay its loading time."""
_MAX_CHUNKS_PER_CALL = 1 << 19
_MAX_CACHE_SIZE = 400_000
_SLOT_COUNT = 1 << chunk_table.ID_BITS

_intern_chunks = NativeKernel(chunk_table.intern_chunks)


class BulkTokenizer:
    """Small and large inputs give the same arrays: words are numbered in order of first occurrence."""

    def __init__(self, tokenize_chunk: Callable[[str], Sequence[str]]) -> None:
        self._tokenize_chunk, self._lock = tokenize_chunk, Lock()
        self._cache: _ChunkCache | None = None

    def __call__(self, texts: list[str]) -> Tokens:
        data = None
        if texts and sum(map(len, texts)) >= MIN_CHARACTERS_TO_COMPILE:
            encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
            data = np.frombuffer(bytes([chunk_table.ROW_SEPARATOR]).join([*encoded, b""]), np.uint8)
        with self._lock:
            # The cache is detached while it changes, so that an interruption cannot leave it inconsistent.
            cache, self._cache = self._cache, None
            if cache is None or cache.size > _MAX_CACHE_SIZE:
                cache = _ChunkCache(self._tokenize_chunk)
            ids, offsets = cache.tokenize_texts(texts) if data is None else cache.tokenize_bytes(data)
            words, self._cache = cache.words, cache

        # `first_positions` is read only where it was written.
        first_positions, positions = np.empty(len(words), np.int32), np.arange(len(ids), dtype=np.int32)
        first_positions[ids] = len(ids)
        np.minimum.at(first_positions, ids, positions)
        used_ids = ids[first_positions.take(ids) == positions]
        first_positions[used_ids] = np.arange(len(used_ids))
        stable_ids = StableIds(used_ids, cache.generation)
        return Tokens(words[used_ids].tolist(), first_positions.take(ids), offsets, stable_ids)


class _ChunkCache:
    """The tokens of the chunks seen so far, as indices into `words`."""

    def __init__(self, tokenize_chunk: Callable[[str], Sequence[str]]) -> None:
        self._tokenize_chunk = tokenize_chunk
        self.generation = int.from_bytes(os.urandom(7))  # unique across processes; also the hash seed
        self.words = self._word_buffer = np.empty(0, object)
        self._word_ids: dict[str, int] = defaultdict(count().__next__)
        self._ids_by_chunk: dict[str, tuple[int, ...]] = {}  # for `tokenize_texts`
        self._clear_table()

    @property
    def size(self) -> int:
        return len(self._word_ids) + len(self._ids_by_chunk)

    def tokenize_texts(self, texts: list[str]) -> tuple[Ints, Ints]:
        """Return the word ids of `texts`, and the row offsets."""
        rows, ids_by_chunk = [text.split(" ") for text in texts], self._ids_by_chunk
        for chunk in set(chain.from_iterable(rows)).difference(ids_by_chunk):
            ids_by_chunk[chunk] = tuple(map(self._word_ids.__getitem__, self._tokenize_chunk(chunk)))
        self._append_new_words()
        id_rows = [list(chain.from_iterable(map(ids_by_chunk.__getitem__, row))) for row in rows]
        return np.fromiter(chain.from_iterable(id_rows), np.int32), offsets_of(list(map(len, id_rows)))

    def tokenize_bytes(self, data: Ints) -> tuple[Ints, Ints]:
        """The same for UTF-8 `data`, whose rows end in `ROW_SEPARATOR`."""
        id_parts, row_ends, token_count = [], [np.zeros(1, np.int64)], 0
        chunk_ids, new_chunks = np.empty(_MAX_CHUNKS_PER_CALL, np.int32), np.empty_like(data)
        while len(data):
            if 2 * len(self._token_offsets) > _SLOT_COUNT:
                self._clear_table()
            next_id, totals = len(self._token_offsets) - 1, np.zeros(3, np.int64)
            _intern_chunks(data, self._slots, next_id, self.generation, chunk_ids, new_chunks, totals)
            byte_count, id_count, new_size = totals
            self._add_chunks(new_chunks[:new_size].tobytes().decode("utf-8", "surrogatepass").split(" ")[:-1])
            used_ids = chunk_ids[:id_count]
            positions, offsets = ranges(
                self._token_offsets.take(used_ids), self._token_offsets[1:].take(used_ids)
            )
            id_parts.append(self._token_ids.take(positions))
            row_ends.append(token_count + offsets[:-1][used_ids == chunk_table.END_OF_ROW])
            data, token_count = data[byte_count:], token_count + len(positions)
        self._append_new_words()
        return np.concatenate(id_parts), np.concatenate(row_ends)

    def _clear_table(self) -> None:
        self._slots = np.zeros(_SLOT_COUNT, np.int64)
        self._token_ids: Ints = np.empty(0, np.int32)
        self._token_offsets: Ints = np.zeros(2, np.int32)  # `END_OF_ROW` has no tokens

    def _add_chunks(self, chunks: list[str]) -> None:
        rows = list(map(self._tokenize_chunk, chunks))
        ends = len(self._token_ids) + np.fromiter(map(len, rows), np.int32, len(rows)).cumsum(dtype=np.int32)
        ids = np.fromiter(map(self._word_ids.__getitem__, chain.from_iterable(rows)), np.int32)
        self._token_ids = np.append(self._token_ids, ids)
        self._token_offsets = np.append(self._token_offsets, ends)

    def _append_new_words(self) -> None:
        start, end = len(self.words), len(self._word_ids)
        if end > len(self._word_buffer):
            self._word_buffer = np.append(self.words, np.empty(2 * end - start, object))
        self._word_buffer[start:end][::-1] = np.fromiter(
            islice(reversed(self._word_ids), end - start), object
        )
        self.words = self._word_buffer[:end]
