"""Rows and tokens spooled to an anonymous temporary file, so that memory does not grow with the text."""

import io
import json
import tempfile
import threading
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from mvtui.arrays import Ints, offsets_of
from mvtui.text.tokens import Tokens

_MAX_IN_MEMORY_BYTES = 4_000_000


@dataclass(frozen=True)
class Row:
    """A review with the cells of its other columns. `line` is its line number in its file."""

    line: int
    text: str
    cells: dict[str, str | None]


class _Spool:
    """Append-only bytes that any thread can read once writing has ended."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_MAX_IN_MEMORY_BYTES, prefix="mvtui-")  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()

    def append(self, data: bytes) -> tuple[int, int]:
        """Return the start and end offsets of `data`."""
        start = self._file.tell()
        return start, start + self._file.write(data)

    def read(self, start: int, end: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(end - start)


class SpooledRowStore:
    """Call `add_rows` for every chunk before the first read."""

    def __init__(self, text_column: str) -> None:
        self._text_column = text_column
        self._rows, self._tokens = _Spool(), _Spool()
        self._row_sizes: list[Ints] = []
        self._line_numbers: list[Ints] = []
        self._token_extents: list[list[tuple[int, int]]] = []

    def add_rows(self, string_frame: pl.DataFrame, line_numbers: Ints, tokens: Tokens) -> None:
        buffer = io.BytesIO()
        string_frame.write_ndjson(buffer)
        data = buffer.getvalue()
        self._rows.append(data)
        self._row_sizes.append(np.diff(np.flatnonzero(np.frombuffer(data, np.uint8) == 10) + 1, prepend=0))
        self._line_numbers.append(line_numbers)
        arrays = (array.astype(np.int32).tobytes() for array in (tokens.ids, tokens.lengths))
        self._token_extents.append(
            list(map(self._tokens.append, (json.dumps(tokens.words).encode(), *arrays)))
        )

    @cached_property
    def _row_index(self) -> tuple[Ints, Ints]:
        return offsets_of(np.concatenate(self._row_sizes)), np.concatenate(self._line_numbers)

    def get_row(self, row: int) -> Row:
        offsets, line_numbers = self._row_index
        cells = json.loads(self._rows.read(int(offsets[row]), int(offsets[row + 1])))
        return Row(int(line_numbers[row]), cells.pop(self._text_column) or "", cells)

    def iter_tokens(self) -> Iterator[Tokens]:
        for extents in self._token_extents:
            words, ids, lengths = (self._tokens.read(*extent) for extent in extents)
            offsets = offsets_of(np.frombuffer(lengths, np.int32))
            yield Tokens(json.loads(words), np.frombuffer(ids, np.int32), offsets)
