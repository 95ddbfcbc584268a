"""Corpora: a row per document, and blocks of packed labels, hashes and tokens for whole-corpus work."""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, repeat
from typing import Any

import numpy as np

from mvtui.arrays import Floats, Ints, offsets_of
from mvtui.data.labels import Labels
from mvtui.store.blobs import FLOAT32, INT32, INT64, decode_array, encode_array
from mvtui.store.database import Store
from mvtui.text.tokens import Tokens, WordCounter


@dataclass(frozen=True)
class Corpus:
    """`columns` includes `text_column`. `id` is 0 until the corpus is registered."""

    id: int
    fingerprint: str
    rows: int
    columns: list[str]
    text_column: str
    label_column: str | None
    labels: Labels | None


@dataclass(frozen=True)
class DocumentBlock:
    """Documents to store. `cells` holds each one's other columns as a JSON object.

    An unlabelled document has the class −1 and the value NaN.
    """

    texts: list[str]
    cells: list[str]
    lines: Ints
    classes: Ints
    values: Floats
    tokens: Tokens


def register_corpus(store: Store, corpus: Corpus) -> int:
    """Return the fingerprint's id. Refer to it in the same transaction, or it may be deleted as unused."""
    labels = corpus.labels and {"names": corpus.labels.names, "values": corpus.labels.values}
    layout = (json.dumps(corpus.columns), corpus.text_column, corpus.label_column)
    sql = "INSERT OR IGNORE INTO corpora VALUES (NULL, ?, ?, ?, ?, ?, ?)"
    store.execute(sql, [corpus.fingerprint, corpus.rows, *layout, json.dumps(labels)])
    return int(store.query("SELECT id FROM corpora WHERE fingerprint = ?", [corpus.fingerprint])[0][0])


def get_corpus(store: Store, corpus_id: int) -> Corpus:
    row = _query(store, corpus_id, "SELECT * FROM corpora WHERE id = ?")[0]
    labels = json.loads(row["labels"])
    return Corpus(
        row["id"],
        row["fingerprint"],
        row["rows"],
        json.loads(row["columns"]),
        row["text_column"],
        row["label_column"],
        labels and Labels(tuple(labels["names"]), tuple(labels["values"])),
    )


def hash_texts(texts: Sequence[str]) -> Ints:
    """Return each text's length and CRC-32 as one integer."""
    return np.array([len(text) << 32 | zlib.crc32(text.encode()) for text in texts], np.int64)


class CorpusWriter:
    """Stores a corpus block by block, each in a short transaction.

    A fingerprint determines the blocks, so a concurrent writer or a resumed run skips those that exist.
    """

    def __init__(self, store: Store, corpus_id: int) -> None:
        self._store, self._corpus_id = store, corpus_id
        self._is_complete = bool(store.query("SELECT 1 FROM vocabularies WHERE corpus = ?", [corpus_id]))
        self._vocabulary = WordCounter()
        self.row_count = 0

    def copy_corpus(self, source: Corpus) -> None:
        """Begin with the documents of `source`. Call this before `add_block`."""
        self.row_count = source.rows
        if self._is_complete:
            return
        words, counts = get_vocabulary(self._store, source.id)
        self._vocabulary.add_tokens(Tokens(words, np.zeros(0, np.int32), np.zeros(1, np.int64)))
        self._vocabulary.counts += counts
        columns = {
            "documents": "row, line, class, cells, text",
            "blocks": "start, label_values, hashes, lengths, words, tokens",
        }
        with self._store.transaction():
            get_corpus(self._store, source.id)  # raises if it was deleted meanwhile
            for table, names in columns.items():
                sql = f"INSERT OR IGNORE INTO {table} SELECT ?, {names} FROM {table} WHERE corpus = ?"
                self._store.execute(sql, [self._corpus_id, source.id])

    def add_block(self, block: DocumentBlock) -> None:
        start, tokens = self.row_count, block.tokens
        self.row_count += len(block.texts)
        if self._is_complete:
            return
        word_indices = self._vocabulary.add_tokens(tokens)
        arrays = (
            encode_array(block.values, FLOAT32),
            encode_array(hash_texts(block.texts), INT64),
            encode_array(tokens.lengths, INT32),
            encode_array(word_indices, INT32),
            encode_array(tokens.ids, _get_token_dtype(len(word_indices))),
        )
        columns = (block.lines.tolist(), block.classes.tolist(), block.cells, block.texts)
        with self._store.transaction():
            sql = "INSERT OR IGNORE INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?)"
            if self._store.execute(sql, [self._corpus_id, start, *arrays]).rowcount:
                rows = zip(repeat(self._corpus_id), count(start), *columns)
                self._store.execute_many("INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?)", rows)

    def finish(self) -> None:
        values = [
            self._corpus_id,
            encode_array(self._vocabulary.counts, INT64),
            json.dumps(self._vocabulary.words),
        ]
        self._store.execute("INSERT OR IGNORE INTO vocabularies VALUES (?, ?, ?)", values)


def _get_token_dtype(word_count: int) -> str:
    return "<u2" if word_count <= 1 << 16 else INT32


def delete_unused_corpora(store: Store) -> None:
    store.execute("DELETE FROM corpora WHERE NOT EXISTS (SELECT 1 FROM feature_runs WHERE corpus = id)")


def _query(store: Store, corpus_id: int, sql: str, *values: Any) -> list[sqlite3.Row]:
    """Run `sql`, whose first parameter is `corpus_id`. Raise an error if that corpus was deleted."""
    return store.query(sql, [corpus_id, *values], parent=("corpora", corpus_id))


def get_vocabulary(store: Store, corpus_id: int) -> tuple[list[str], Ints]:
    """Return the corpus's distinct tokens and their counts."""
    words, counts = _query(store, corpus_id, "SELECT words, counts FROM vocabularies WHERE corpus = ?")[0]
    return json.loads(words), decode_array(counts, INT64)


def get_block_starts(store: Store, corpus_id: int) -> list[int]:
    sql = "SELECT start FROM blocks WHERE corpus = ? ORDER BY start"
    return [row["start"] for row in _query(store, corpus_id, sql)]


def iter_token_blocks(store: Store, corpus_id: int) -> Iterator[tuple[int, Ints, Ints, Ints]]:
    """Yield each block's first row, its words' vocabulary indices, its token ids and its row offsets."""
    sql = "SELECT words, tokens, lengths FROM blocks WHERE corpus = ? AND start = ?"
    for start in get_block_starts(store, corpus_id):
        words, tokens, lengths = _query(store, corpus_id, sql, start)[0]
        word_indices = decode_array(words, INT32)
        token_ids = decode_array(tokens, _get_token_dtype(len(word_indices)))
        yield start, word_indices, token_ids, offsets_of(decode_array(lengths, INT32))


def get_label_values(store: Store, corpus_id: int) -> Floats:
    """Return each document's label from −1 to 1, or NaN."""
    sql = "SELECT label_values FROM blocks WHERE corpus = ? ORDER BY start"
    return decode_array((row[0] for row in _query(store, corpus_id, sql)), FLOAT32)


def get_text_hashes(store: Store, corpus_id: int) -> Ints:
    """Return `hash_texts` of every document."""
    sql = "SELECT hashes FROM blocks WHERE corpus = ? ORDER BY start"
    return decode_array((row[0] for row in _query(store, corpus_id, sql)), INT64)


def get_documents(store: Store, corpus_id: int, rows: Sequence[int]) -> list[sqlite3.Row]:
    """Return the documents at `rows`, in that order."""
    sql = """SELECT documents.* FROM json_each(?2) AS requested
        CROSS JOIN documents ON corpus = ?1 AND row = requested.value ORDER BY requested.key"""
    return _query(store, corpus_id, sql, json.dumps(list(rows)))


def iter_document_blocks(store: Store, corpus: Corpus, first_row: int = 0) -> Iterator[list[sqlite3.Row]]:
    """Yield the documents of each block that starts at or after `first_row`. No cursor stays open."""
    starts = get_block_starts(store, corpus.id)
    sql = "SELECT * FROM documents WHERE corpus = ? AND row >= ? AND row < ? ORDER BY row"
    for start, end in zip(starts, [*starts[1:], corpus.rows], strict=True):
        if start >= first_row:
            yield _query(store, corpus.id, sql, start, end)
