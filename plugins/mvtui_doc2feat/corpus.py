"""A corpus that is tokenized once and spooled to disk, so that memory does not grow with its size."""

import tempfile
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import IO

import numpy as np

from mvtui.plugin import Context, Dataset, Tokens, WordCounter
from mvtui_doc2feat.documents import Documents

_BLOCK_TOKENS = 1_000_000


class Corpus:
    """Its documents hold indices into `words`."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._counter = WordCounter()
        self._block_positions: list[int] = []
        self._buffer: list[Documents] = []
        self.document_count = 0
        self.token_count = 0

    @property
    def words(self) -> list[str]:
        return self._counter.words

    def get_word_counts(self) -> dict[str, int]:
        return {
            word: count
            for word, count in zip(self.words, self._counter.counts.tolist(), strict=True)
            if count
        }

    def add_tokens(self, tokens: Tokens) -> None:
        self.document_count += len(tokens)
        self.token_count += len(tokens.ids)
        self._buffer.append(Documents(self._counter.add_tokens(tokens).take(tokens.ids), tokens.offsets))
        if sum(len(part.ids) + len(part) for part in self._buffer) >= _BLOCK_TOKENS:
            self.flush()

    def flush(self) -> None:
        if not self._buffer:
            return
        for block in Documents.concatenate(self._buffer).split_blocks(_BLOCK_TOKENS):
            self._block_positions.append(self._file.tell())
            np.save(self._file, block.ids)
            np.save(self._file, block.offsets)
        self._buffer = []

    def read_blocks(self) -> Iterator[Documents]:
        for position in self._block_positions:
            self._file.seek(position)
            yield Documents(np.load(self._file), np.load(self._file))

    def sample_documents(self, max_documents: int, max_tokens: int, context: Context) -> Documents:
        """Return a uniform sample that keeps to `max_documents` and, on average, to `max_tokens`."""
        size = min(
            max_documents, self.document_count, -(-self.document_count * max_tokens // self.token_count)
        )
        # Random, since files are often periodic, but with a fixed seed, so that the run's seed changes
        # nothing.
        rows = np.sort(np.random.default_rng(0).choice(self.document_count, size, replace=False))
        parts, start = [], 0
        for block in self.read_blocks():
            parts.append(block.take_rows(rows[(rows >= start) & (rows < start + len(block))] - start))
            start += len(block)
            context.progress("Sampling documents", start, self.document_count)
        return Documents.concatenate(parts)


@contextmanager
def spool_corpus(data: Dataset, tokenizer_name: str, context: Context) -> Iterator[Corpus]:
    with tempfile.TemporaryFile() as file:
        corpus = Corpus(file)
        context.progress("Reading words", 0, data.rows)
        for tokens in _tokenize_batches(data, tokenizer_name, context.threads):
            corpus.add_tokens(tokens)
            context.progress("Reading words", corpus.document_count, data.rows)
        corpus.flush()
        yield corpus


def _tokenize_batches(data: Dataset, tokenizer_name: str, thread_count: int) -> Iterator[Tokens]:
    """Tokenize ahead in threads: this is the longest stage, and most of it releases the GIL."""
    with ThreadPoolExecutor(thread_count) as pool:
        pending: deque[Future[Tokens]] = deque()
        for batch in data.batches():
            pending.append(pool.submit(batch.tokens, tokenizer_name))
            if len(pending) > thread_count:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
