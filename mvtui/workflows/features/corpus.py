"""A run's stored documents, as table chunks and as searchable tokens."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from mvtui.arrays import Floats, Ints, Mask, offsets_of, ranges
from mvtui.data.batch import Batch
from mvtui.store import documents
from mvtui.store.database import Store
from mvtui.store.documents import Corpus
from mvtui.store.runs import RunRef
from mvtui.text.phrase_matcher import Lexicon, TokenBlock, compile_pattern
from mvtui.text.seeds import Definition
from mvtui.text.tokens import Tokens
from mvtui.workflows.features.listing import get_feature_run

if TYPE_CHECKING:
    from mvtui.io.table import Chunk

_BlockHits = tuple[Ints, Floats, Ints]
"""The matching rows, their hits per token, and the vocabulary index of each matched token."""

_MAX_MEMOISED_DEFINITIONS = 256
_SAMPLE_TOKEN_COUNT = 600_000
# Added to a document's length, so that one-word reviews do not have the highest density.
_LENGTH_SMOOTHING = 20


@dataclass(frozen=True)
class DefinitionHits:
    """The ascending `rows` that match a definition, the hits per token in each, and the matched `forms`."""

    rows: Ints
    density: Floats
    forms: list[tuple[str, int]]


@dataclass(frozen=True)
class CorpusSample:
    """The `tokens` of the ascending `rows`."""

    rows: Ints
    tokens: Tokens

    @cached_property
    def block(self) -> TokenBlock:
        return TokenBlock.from_tokens(self.tokens)


class StoredCorpus:
    """A corpus is immutable, so reads and search results are memoised."""

    def __init__(self, store: Store, corpus_id: int) -> None:
        self._store = store
        self.metadata: Corpus = documents.get_corpus(store, corpus_id)
        self._hits: dict[Definition, DefinitionHits] = {}
        self.match_sample = lru_cache(maxsize=_MAX_MEMOISED_DEFINITIONS)(self._match_sample)

    @cached_property
    def label_values(self) -> Floats:
        return documents.get_label_values(self._store, self.metadata.id)

    @cached_property
    def vocabulary(self) -> tuple[Lexicon, Ints]:
        words, counts = documents.get_vocabulary(self._store, self.metadata.id)
        return Lexicon(words), counts

    @cached_property
    def sample(self) -> CorpusSample:
        """A seeded random sample of about `_SAMPLE_TOKEN_COUNT` tokens, or all of a smaller corpus."""
        words, counts = documents.get_vocabulary(self._store, self.metadata.id)
        share, rng = _SAMPLE_TOKEN_COUNT / max(int(counts.sum()), 1), np.random.default_rng(0)
        rows, token_words, lengths = [], [], []
        for start, word_indices, ids, offsets in documents.iter_token_blocks(self._store, self.metadata.id):
            selected = np.flatnonzero(rng.random(len(offsets) - 1) < share)
            positions, sample_offsets = ranges(offsets[selected], offsets[selected + 1])
            rows.append(selected + start)
            token_words.append(word_indices[ids[positions]])
            lengths.append(np.diff(sample_offsets))
        indices = np.concatenate(token_words)
        is_used = np.bincount(indices, minlength=len(words)) > 0
        used_words = [words[index] for index in np.flatnonzero(is_used).tolist()]
        sample_ids = (np.cumsum(is_used, dtype=np.int32) - 1)[indices]
        tokens = Tokens(used_words, sample_ids, offsets_of(np.concatenate(lengths)))
        return CorpusSample(np.concatenate(rows), tokens)

    def iter_chunks(self, first_row: int = 0) -> Iterator["Chunk"]:
        """Yield the blocks from `first_row` on, with every column as text.

        In a labelled corpus, `batch.targets` is one-hot, and all zeros for a row without a label.
        """
        return map(self._build_chunk, documents.iter_document_blocks(self._store, self.metadata, first_row))

    def read_rows(self, rows: Sequence[int]) -> "Chunk":
        return self._build_chunk(documents.get_documents(self._store, self.metadata.id, rows))

    def _build_chunk(self, records: list[sqlite3.Row]) -> "Chunk":
        import polars as pl

        from mvtui.io.table import Chunk

        corpus, (_, _, lines, classes, cells, texts) = self.metadata, zip(*records, strict=True)
        cell_schema = pl.Struct({name: pl.String for name in corpus.columns if name != corpus.text_column})
        columns = {corpus.text_column: pl.Series(texts, dtype=pl.String)}
        if cell_schema.fields:
            columns |= pl.Series(cells).str.json_decode(cell_schema).struct.unnest().to_dict()
        targets = corpus.labels.encode_one_hot(np.array(classes)) if corpus.labels else None
        frame = pl.DataFrame({name: columns[name] for name in corpus.columns})
        return Chunk(frame, np.array(lines), Batch(texts, targets))

    def _match_sample(self, definition: Definition) -> Mask:
        mask = np.zeros(len(self.sample.rows), bool)
        mask[compile_pattern(definition).find_rows(self.sample.block)] = True
        return mask

    def iter_token_blocks(self) -> Iterator[tuple[int, TokenBlock]]:
        """Yield each block's first row and tokens."""
        for start, word_indices, ids, offsets in documents.iter_token_blocks(self._store, self.metadata.id):
            yield start, TokenBlock(self.vocabulary[0], word_indices, ids, offsets)

    def find_hits(self, definition: Definition) -> DefinitionHits:
        return self.find_all_hits([definition])[0]

    def find_all_hits(self, definitions: Sequence[Definition]) -> list[DefinitionHits]:
        """Search for all `definitions` in one pass, which indexes each block once."""
        hits = dict(self._hits)
        parts: dict[Definition, list[_BlockHits]] = {item: [] for item in definitions if item not in hits}
        for start, block in self.iter_token_blocks() if parts else ():
            for definition, block_hits in parts.items():
                block_hits.append(_search_block(definition, block, start))
        for definition, block_hits in parts.items():
            rows, densities, word_indices = map(np.concatenate, zip(*block_hits, strict=True))
            indices, counts = np.unique(word_indices, return_counts=True)
            order = np.argsort(-counts, kind="stable").tolist()
            forms = [(self.vocabulary[0].words[indices[rank]], int(counts[rank])) for rank in order]
            hits[definition] = DefinitionHits(rows, densities, forms)
        self._hits = dict(list(hits.items())[-_MAX_MEMOISED_DEFINITIONS:])
        return [hits[definition] for definition in definitions]


def _search_block(definition: Definition, block: TokenBlock, start: int) -> _BlockHits:
    phrase_hits = compile_pattern(definition).find_hits(block)
    hit_starts = np.unique(np.concatenate([hits[:, 0] for hits in phrase_hits]))
    rows, hit_counts = np.unique(block.get_rows(hit_starts), return_counts=True)
    densities = hit_counts / (np.diff(block.offsets)[rows] + _LENGTH_SMOOTHING)
    positions = np.unique(np.concatenate([hits.ravel() for hits in phrase_hits]))
    return rows + start, densities, block.word_indices[block.ids[positions]]


_open_corpus = lru_cache(maxsize=2)(StoredCorpus)


def open_stored_corpus(store: Store, reference: RunRef) -> StoredCorpus:
    """Return the run's corpus. Raise `MvtuiError` if the run was imported without its text."""
    return _open_corpus(store, get_feature_run(store, reference).require_corpus_id())
