"""The reviews that a report covers: a run's stored corpus, or input files."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import numpy as np
import polars as pl

from mvtui.arrays import Ints
from mvtui.data.batch import Batch
from mvtui.data.labels import Labels
from mvtui.io.options import ReadOptions
from mvtui.io.table import Chunk, Source
from mvtui.store import documents
from mvtui.store.database import Store
from mvtui.text.tokens import Tokens
from mvtui.word_cache import StableIds
from mvtui.workflows.datasets.loading import load_dataset
from mvtui.workflows.features.corpus import open_stored_corpus
from mvtui.workflows.features.listing import FeatureRun
from mvtui.workflows.report.row_store import Row, SpooledRowStore
from mvtui.workflows.report.side_hints import create_review_batch

# A `WordCache` holds a value per stable id, so a larger vocabulary gets none.
_MAX_CACHED_WORD_COUNT = 400_000


class ReviewSource(Protocol):
    """`get_rows` and `iter_token_blocks` work once every chunk has been passed to `retain_rows`."""

    name: str
    row_count: int
    columns: list[str]
    text_column: str
    labels: Labels | None
    paths: list[Path]

    def iter_frames(self) -> Iterator[pl.DataFrame]: ...

    def iter_chunks(self, first_row: int) -> Iterator[Chunk]:
        """Yield chunks for mention extraction. `first_row` must be the first row of a chunk."""

    def retain_rows(self, string_frame: pl.DataFrame, line_numbers: Ints, tokens: Tokens) -> None: ...

    def get_rows(self, rows: Sequence[int]) -> list[Row]: ...

    def iter_token_blocks(self, first_row: int = 0) -> Iterator[tuple[int, Tokens]]:
        """Yield each block's start row and tokens, omitting blocks that end before `first_row`."""


class StoredReviews:
    """Rows and tokens are read from the store on demand."""

    def __init__(self, store: Store, run: FeatureRun) -> None:
        self._store, self._corpus = store, open_stored_corpus(store, run.id)
        metadata = self._corpus.metadata
        self.name, self.row_count, self.paths = run.name, metadata.rows, list[Path]()
        self.columns, self.text_column, self.labels = metadata.columns, metadata.text_column, metadata.labels
        self._generation = int.from_bytes(os.urandom(7))  # unique across processes, for Dask workers

    def iter_frames(self) -> Iterator[pl.DataFrame]:
        return (chunk.frame for chunk in self._corpus.iter_chunks())

    def iter_chunks(self, first_row: int) -> Iterator[Chunk]:
        blocks = zip(self._corpus.iter_chunks(first_row), self.iter_token_blocks(first_row), strict=True)
        for chunk, (_, tokens) in blocks:
            batch = Batch(chunk.batch.texts, chunk.batch.targets, tokens=tokens)
            yield replace(chunk, batch=create_review_batch(batch, chunk.frame))

    def retain_rows(self, string_frame: pl.DataFrame, line_numbers: Ints, tokens: Tokens) -> None:
        """Do nothing, as the store has them."""

    def get_rows(self, rows: Sequence[int]) -> list[Row]:
        records = documents.get_documents(self._store, self._corpus.metadata.id, rows)
        return [Row(record["line"], record["text"], json.loads(record["cells"])) for record in records]

    def iter_token_blocks(self, first_row: int = 0) -> Iterator[tuple[int, Tokens]]:
        words = np.array(self._corpus.vocabulary[0].words, object)
        for start_row, indices, ids, offsets in documents.iter_token_blocks(
            self._store, self._corpus.metadata.id
        ):
            if start_row + len(offsets) - 1 > first_row:
                is_cacheable = len(words) <= _MAX_CACHED_WORD_COUNT
                stable_ids = StableIds(indices, self._generation) if is_cacheable else None
                yield start_row, Tokens(words[indices].tolist(), ids.astype(np.int32), offsets, stable_ids)


class FileReviews:
    """Rows and tokens are spooled during extraction, as a file offers no random access."""

    def __init__(self, sources: Sequence[Source], options: ReadOptions) -> None:
        self._dataset = dataset = load_dataset(sources, options, labelled=False)
        self.name, self.row_count, self.labels = dataset.name, dataset.rows, dataset.labels
        self.columns, self.text_column = dataset.columns, dataset.text_column
        self.paths = [table.path for table in dataset.tables if table.path]
        self._row_store = SpooledRowStore(self.text_column)

    def iter_frames(self) -> Iterator[pl.DataFrame]:
        return (chunk.frame for chunk in self._dataset.iter_chunks())

    def iter_chunks(self, first_row: int) -> Iterator[Chunk]:
        start_row = 0
        for chunk in self._dataset.iter_chunks():
            if start_row >= first_row:
                yield replace(chunk, batch=create_review_batch(chunk.batch, chunk.frame))
            start_row += len(chunk.batch)

    def retain_rows(self, string_frame: pl.DataFrame, line_numbers: Ints, tokens: Tokens) -> None:
        self._row_store.add_rows(string_frame, line_numbers, tokens)

    def get_rows(self, rows: Sequence[int]) -> list[Row]:
        return [self._row_store.get_row(row) for row in rows]

    def iter_token_blocks(self, first_row: int = 0) -> Iterator[tuple[int, Tokens]]:
        start_row = 0
        for tokens in self._row_store.iter_tokens():
            if start_row + len(tokens) > first_row:
                yield start_row, tokens
            start_row += len(tokens)
