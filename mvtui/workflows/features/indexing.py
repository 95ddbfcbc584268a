"""Storing a feature run's documents, word lists and matches, so that it can be browsed."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from mvtui.arrays import Floats, Ints
from mvtui.data.batch import Batch
from mvtui.errors import MvtuiError
from mvtui.formatting import format_count
from mvtui.plugin.models import Context, Features
from mvtui.store import documents, features, matches, runs
from mvtui.store.annotations import get_annotations
from mvtui.store.database import Store
from mvtui.store.documents import Corpus, CorpusWriter, DocumentBlock
from mvtui.store.matches import LabelStatistics
from mvtui.store.runs import Run
from mvtui.workflows.features.listing import STORED_WORD_COUNT, FeatureRun
from mvtui.workflows.features.model import get_feature_words, get_match_threshold, transform_batch
from mvtui.workflows.feedback.answers import collect_feedback
from mvtui.workflows.parallel import map_chunks

if TYPE_CHECKING:
    from mvtui.io.file_dataset import FileDataset
    from mvtui.io.table import Chunk

ProgressReporter = Callable[[str, int, int], object]

_SAMPLE_ROW_COUNT = 2000
_MAX_BUFFERED_MATCHES = 2_000_000
_MIN_SHARED_TEXT_SHARE = 0.5
_STAGE = "Storing documents"


def index_run(
    store: Store, run_id: int, model: Features, data: "FileDataset", context: Context
) -> dict[str, float]:
    """Store `data` and its matches, and return the run's metrics. A repeated call starts afresh."""
    corpus = Corpus(
        0, data.fingerprint, data.rows, data.columns, data.text_column, data.label_column, data.labels
    )
    return index_corpus(store, run_id, model, corpus, data.iter_chunks, context.progress)


def index_corpus(
    store: Store,
    run_id: int,
    model: Features,
    corpus: Corpus,
    iter_chunks: Callable[[], Iterable["Chunk"]],
    on_progress: ProgressReporter,
    base_run: FeatureRun | None = None,
) -> dict[str, float]:
    """Store the documents of `iter_chunks` as `corpus`, whose fingerprint covers just its texts and labels.

    With `base_run`, which must have the same `model`, its documents and matches are copied and come first.
    """
    corpus = replace(corpus, fingerprint=_compute_fingerprint(corpus, iter_chunks(), on_progress))
    with store.transaction():
        corpus_id = documents.register_corpus(store, corpus)
        features.create_feature_run(store, run_id, corpus_id, int(model.size), float(model.cutoff))
        documents.delete_unused_corpora(store)
    corpus_writer = CorpusWriter(store, corpus_id)
    match_writer = _MatchWriter(store, run_id, model, corpus.rows)
    if base_run is not None:
        corpus_writer.copy_corpus(documents.get_corpus(store, base_run.require_corpus_id()))
        match_writer.copy_matches(base_run)
    for chunk, values in map_chunks(partial(_tokenize_and_transform, model), iter_chunks()):
        on_progress(_STAGE, corpus_writer.row_count, corpus.rows)
        match_writer.add_values(corpus_writer.row_count, values)
        corpus_writer.add_block(_build_block(corpus, chunk))
    if corpus_writer.row_count != corpus.rows:
        raise MvtuiError("The file changed while it was being read. Train again.")
    corpus_writer.finish()
    matched_share = match_writer.finish(documents.get_label_values(store, corpus_id), on_progress)
    return {
        "features": model.size,
        "documents": corpus.rows,
        "cutoff": float(model.cutoff),
        "matched": matched_share,
    }


def _tokenize_and_transform(model: Features, batch: Batch) -> Floats:
    batch.tokens()  # memoised on the batch, so the worker thread does this for `_build_block`
    return transform_batch(model, batch)


def _compute_fingerprint(corpus: Corpus, chunks: Iterable["Chunk"], on_progress: ProgressReporter) -> str:
    """Extend `corpus.fingerprint` to the other columns, the line numbers and the block boundaries."""
    labels = corpus.labels and [corpus.labels.names, corpus.labels.values]
    digest = hashlib.sha256(
        json.dumps([corpus.fingerprint, labels, corpus.columns, corpus.text_column]).encode()
    )
    for chunk in chunks:
        on_progress(_STAGE, 0, corpus.rows)
        content = [chunk.batch.trees is None, chunk.line_numbers.tolist(), _encode_cells(corpus, chunk)]
        digest.update(json.dumps(content).encode())
    return digest.hexdigest()


def _encode_cells(corpus: Corpus, chunk: "Chunk") -> list[str]:
    """Return each row's columns other than the text as a JSON object of strings."""
    import polars as pl

    from mvtui.io.raw_table import cast_to_string

    names = set(corpus.columns) - {corpus.text_column}
    columns = {column.name: cast_to_string(column) for column in chunk.frame if column.name in names}
    if not columns:
        return ["{}"] * len(chunk.batch)
    return pl.DataFrame(columns).to_struct().struct.json_encode().to_list()


def _build_block(corpus: Corpus, chunk: "Chunk") -> DocumentBlock:
    batch = chunk.batch
    classes = batch.classes if corpus.labels else np.full(len(batch), -1)
    values: Floats = np.full(len(batch), np.nan)
    if corpus.labels is not None and batch.targets is not None:
        values = np.where(classes >= 0, corpus.labels.compute_scores(batch.targets), np.nan)
    cells = _encode_cells(corpus, chunk)
    return DocumentBlock(batch.texts, cells, chunk.line_numbers, classes, values, batch.tokens())


class _MatchWriter:
    """Buffers the matches of consecutive chunks, and writes them grouped by feature."""

    def __init__(self, store: Store, run_id: int, model: Features, row_count: int) -> None:
        self._store, self._run_id, self._model, self._row_count = store, run_id, model, row_count
        # Random, not every n-th row: files often alternate their labels.
        self._is_sampled = np.random.default_rng(0).permutation(row_count) < _SAMPLE_ROW_COUNT
        self._sample_values: list[Floats] = []
        self._known_words: dict[int, list[tuple[str, float]]] = {}
        self._buffer: list[tuple[Ints, Ints, Floats]] = []

    def copy_matches(self, base_run: FeatureRun) -> None:
        matches.copy_matches(self._store, base_run.id, self._run_id)
        rows = np.flatnonzero(self._is_sampled[: base_run.row_count]).tolist()
        sample = documents.get_documents(self._store, base_run.require_corpus_id(), rows)
        self._sample_values.append(transform_batch(self._model, Batch([row["text"] for row in sample])))
        self._known_words = {row.id: row.words for row in features.get_feature_rows(self._store, base_run.id)}

    def add_values(self, first_row: int, values: Floats) -> None:
        is_match = values >= get_match_threshold(self._model)
        rows, feature_ids = np.nonzero(is_match)
        self._buffer.append(
            (feature_ids.astype(np.int32), (rows + first_row).astype(np.int32), values[is_match])
        )
        self._sample_values.append(values[np.flatnonzero(self._is_sampled[first_row:][: len(values)])])
        if sum(len(part[0]) for part in self._buffer) > _MAX_BUFFERED_MATCHES:
            self._flush()

    def _flush(self) -> None:
        if not self._buffer:
            return
        feature_ids, rows, cosines = (np.concatenate(column) for column in zip(*self._buffer, strict=True))
        ends = np.bincount(feature_ids, minlength=self._model.size).cumsum()
        with self._store.transaction():
            for feature, indices in enumerate(np.split(np.argsort(feature_ids, kind="stable"), ends[:-1])):
                matches.add_matches(self._store, self._run_id, feature, rows[indices], cosines[indices])
        self._buffer = []

    def finish(self, label_values: Floats, on_progress: ProgressReporter) -> float:
        """Write each feature's row, and return the share of documents that match any feature."""
        self._flush()
        sample, is_matched = np.concatenate(self._sample_values), np.zeros(self._row_count, bool)
        feature_rows = []
        for feature in range(self._model.size):
            on_progress(_STAGE, self._row_count, self._row_count)
            rows = matches.get_matches(self._store, self._run_id, feature)[0]
            is_matched[rows] = True
            statistics = LabelStatistics.from_values(label_values[rows])
            words = self._known_words.get(feature) or get_feature_words(
                self._model, feature, STORED_WORD_COUNT
            )
            feature_rows.append((features.FeatureRow(feature, statistics, words), sample[:, feature]))
        mean_label = LabelStatistics.from_values(label_values).mean_label
        with self._store.transaction():
            features.add_features(self._store, self._run_id, feature_rows)
            features.set_run_labels(self._store, self._run_id, mean_label, label_values[self._is_sampled])
        return float(is_matched.mean())


def find_earlier_tagged_run(store: Store, run_id: int) -> Run | None:
    """Return the last annotated earlier run that shares most of the smaller corpus with the run `run_id`."""
    run_row = features.get_feature_run_row(store, run_id)
    candidates = features.list_earlier_annotated_runs(store, run_id)
    if run_row is None or run_row.corpus_id is None or not candidates:
        return None
    hashes = np.unique(documents.get_text_hashes(store, run_row.corpus_id))
    for candidate_id, corpus_id in candidates:
        other_hashes = np.unique(documents.get_text_hashes(store, corpus_id))
        shared_count = np.isin(other_hashes, hashes, assume_unique=True).sum()
        if shared_count >= _MIN_SHARED_TEXT_SHARE * min(len(hashes), len(other_hashes)):
            return runs.get_run(store, candidate_id)
    return None


def describe_annotations(store: Store, run_id: int) -> list[str]:
    """Return a sentence for each kind of the user's work that deleting the run would lose."""
    annotations = get_annotations(store, run_id)
    generated_names = {item.tag for item in annotations if item.kind == "source"}
    counts = Counter(
        item.kind for item in annotations if item.kind != "theme" or item.tag not in generated_names
    )
    nouns = {
        "tag": "tag",
        "theme": "defined theme",
        "edited": "edited theme",
        "hidden": "hidden theme",
        "noise": "noise mark",
        "review": "queued tag",
        "answer": "answer",
    }
    counts["answer"] = sum(len(feedback.answers) for feedback in collect_feedback(annotations).values())
    return [
        f"It has {format_count(count, nouns[kind])}."
        for kind, count in sorted(counts.items())
        if count and kind in nouns
    ]
