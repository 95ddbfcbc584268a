"""A feature run's member of a bundle: JSON lines for the run, each feature, its documents and its tags."""

import json
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

import msgspec
import numpy as np

from mvtui.arrays import Floats
from mvtui.data.labels import Labels
from mvtui.errors import MvtuiError
from mvtui.store import documents, features, matches
from mvtui.store.database import Store
from mvtui.store.documents import Corpus, DocumentBlock
from mvtui.store.matches import LabelStatistics
from mvtui.text.tokenizers import get_tokenizer
from mvtui.workflows.features.listing import get_feature_run
from mvtui.workflows.tags.serialization import apply_tag_document, build_tag_document

Record = dict[str, Any]
_Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
_NullableFloats = list[float | None]


# The field names of these structs are the keys of features.jsonl.
class _LabelsRecord(msgspec.Struct):
    names: tuple[str, ...]
    values: tuple[float, ...]


class _CorpusRecord(msgspec.Struct):
    fingerprint: str
    rows: _Count
    columns: list[str]
    text_column: str
    label_column: str | None
    labels: _LabelsRecord | None


class _RunRecord(msgspec.Struct, tag_field="kind", tag="run"):
    size: _Count
    cutoff: float
    mean_label: float | None
    sample_labels: _NullableFloats
    corpus: _CorpusRecord | None
    """None if no documents follow."""


class _FeatureRecord(msgspec.Struct, tag_field="kind", tag="feature"):
    words: list[tuple[str, float]]
    documents: _Count
    mean_label: float | None
    positive: float | None
    negative: float | None
    sample: _NullableFloats
    rows: list[_Count]
    cosines: _NullableFloats


class _DocumentsRecord(msgspec.Struct, tag_field="kind", tag="documents"):
    texts: list[str]
    cells: list[str]
    lines: list[int]
    classes: list[int]
    values: _NullableFloats


def dump_run(store: Store, run_id: int, with_text: bool) -> Iterator[Record]:
    """Yield the records of a finished run. Without `with_text`, they hold no documents and no matches."""
    yield from map(msgspec.to_builtins, _iter_structs(store, run_id, with_text))
    yield {"kind": "tags", **build_tag_document(store, run_id, with_text=with_text)}


def _iter_structs(store: Store, run_id: int, with_text: bool) -> Iterator[msgspec.Struct]:
    run = get_feature_run(store, run_id)
    corpus = documents.get_corpus(store, run.corpus_id) if with_text and run.corpus_id is not None else None
    sample_labels = _encode_floats(features.get_sample(store, run_id, 0)[1])
    corpus_record = msgspec.convert(corpus, _CorpusRecord, from_attributes=True) if corpus else None
    yield _RunRecord(run.feature_count, run.cutoff, run.mean_label, sample_labels, corpus_record)
    for feature in features.get_feature_rows(store, run_id):
        sample = _encode_floats(features.get_sample(store, run_id, feature.id)[0])
        rows, cosines = (
            matches.get_matches(store, run_id, feature.id) if corpus else (np.empty(0, int), np.empty(0))
        )
        yield _FeatureRecord(
            feature.words, *feature.statistics, sample, rows.tolist(), _encode_floats(cosines)
        )
    if corpus is not None:
        label_values = documents.get_label_values(store, corpus.id)
        for block in documents.iter_document_blocks(store, corpus):
            texts, cells, lines, classes, row_indices = (
                [document[column] for document in block]
                for column in ("text", "cells", "line", "class", "row")
            )
            yield _DocumentsRecord(texts, cells, lines, classes, _encode_floats(label_values[row_indices]))


def _encode_floats(values: Floats) -> _NullableFloats:
    """Replace NaN, which JSON lacks, with None."""
    return [None if value != value else value for value in values.tolist()]


def restore_run(store: Store, run_id: int, records: Iterable[Record]) -> None:
    """Insert `records` for an incomplete run, in short transactions. After an error, erase the run."""
    try:
        _insert_records(store, run_id, iter(records))
    except StopIteration:
        raise MvtuiError("The bundle's features are damaged: records are missing.") from None
    except (msgspec.ValidationError, ValueError, OverflowError) as error:
        raise MvtuiError(f"The bundle's features are damaged: {error}.") from error


def _insert_records(store: Store, run_id: int, records: Iterator[Record]) -> None:
    run = msgspec.convert(next(records), _RunRecord)
    corpus = _decode_corpus(run.corpus) if run.corpus else None
    with store.transaction():
        corpus_id = documents.register_corpus(store, corpus) if corpus else None
        features.create_feature_run(store, run_id, corpus_id, run.size, run.cutoff)
        features.set_run_labels(store, run_id, run.mean_label, np.array(run.sample_labels, float))
    feature_words = {}
    for feature_id in range(run.size):
        feature = msgspec.convert(next(records), _FeatureRecord)
        _require(len(feature.rows) == len(feature.cosines), "`rows` and `cosines` differ in length")
        _require(len(feature.sample) == len(run.sample_labels), "`sample` has the wrong length")
        _require(max(feature.rows, default=-1) < (corpus.rows if corpus else 0), "a match is out of range")
        _insert_feature(store, run_id, feature_id, feature)
        feature_words[feature_id] = [word for word, _ in feature.words]
    if corpus and corpus_id:
        writer = documents.CorpusWriter(store, corpus_id)
        while writer.row_count < corpus.rows:
            writer.add_block(_decode_documents(msgspec.convert(next(records), _DocumentsRecord), corpus))
        _require(writer.row_count == corpus.rows, "there are more documents than `rows`")
        writer.finish()
    apply_tag_document(store, run_id, next(records), feature_words, "the bundle")


def _insert_feature(store: Store, run_id: int, feature_id: int, record: _FeatureRecord) -> None:
    statistics = LabelStatistics(record.documents, record.mean_label, record.positive, record.negative)
    row = features.FeatureRow(feature_id, statistics, record.words)
    with store.transaction():
        features.add_features(store, run_id, [(row, np.array(record.sample, float))])
        matches.add_matches(store, run_id, feature_id, np.array(record.rows), np.array(record.cosines, float))


def _decode_corpus(record: _CorpusRecord) -> Corpus:
    columns, text_column, label_column = record.columns, record.text_column, record.label_column
    _require(text_column in columns and label_column in (*columns, None), "a column is not in `columns`")
    labels = Labels(record.labels.names, record.labels.values) if record.labels else None
    # The prefix keeps a local training from reusing these documents as the content of a local file.
    fingerprint = "imported:" + record.fingerprint.removeprefix("imported:")
    return Corpus(0, fingerprint, record.rows, columns, text_column, label_column, labels)


def _decode_documents(record: _DocumentsRecord, corpus: Corpus) -> DocumentBlock:
    lengths = {len(column) for column in msgspec.structs.astuple(record)}
    _require(len(lengths) == 1 and record.texts, "the document columns are empty or differ in length")
    _require(max(record.classes) < len(corpus.labels or ()), "a class is out of range")
    _require(all(isinstance(json.loads(cells), dict) for cells in set(record.cells)), "`cells` is no object")
    lines, classes = np.array(record.lines, np.int64), np.array(record.classes, np.int64)
    values = np.array(record.values, float)
    return DocumentBlock(record.texts, record.cells, lines, classes, values, get_tokenizer()(record.texts))


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)
