"""Tables as a dataset: one scan finds the labels, the usable rows and the fingerprint."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from mvtui import limits
from mvtui.arrays import Floats, Ints, Mask
from mvtui.data.batch import Batch
from mvtui.data.dataset import Dataset
from mvtui.errors import MvtuiError
from mvtui.hints import format_option
from mvtui.io.duplicates import DuplicateDetector
from mvtui.io.line_counter import MAX_RECORDED_LINES, LineCounter
from mvtui.io.raw_table import cast_to_string
from mvtui.io.schema.cell_types import normalize_label, parse_number
from mvtui.io.schema.label_scales import LabelCounts, Scale
from mvtui.io.table import Chunk
from mvtui.io.table_set import TableSet
from mvtui.notifications import note

MAX_CACHED_BYTES = 64_000_000
"""Tables up to this size stay in memory, so they are read and tokenized once. Larger ones are streamed."""

_NO_TEXT = "no text"
_NO_LABEL = "no label"
_NO_RATINGS = "the ratings are not counts, or are all zero"


@dataclass(frozen=True)
class SkippedRows:
    """Rows that cannot be trained on."""

    source_name: str
    reason: str
    rows: LineCounter


class FileDataset(Dataset):
    """Rows whose frames all have `columns`, with the text that a model reads in `text_column`.

    `rows` counts what `batches` yields, `total_row_count` the rows of the tables, and `usable_row_count`
    those with a text and, given `labels`, a label. All exclude the `duplicate_rows`, which each table repeats
    from an earlier file. The dataset has no labels until `apply_scale` is called.
    """

    def __init__(self, table_set: TableSet, labelled: bool) -> None:
        self._table_set, self._labelled = table_set, labelled
        self.name, self.tables, self.kind = table_set.name, table_set.tables, table_set.tables[0].kind
        self.columns, self.text_column = table_set.columns, table_set.text_column
        self.label_column = table_set.label_column
        self.total_row_count = 0
        self.duplicate_rows = [LineCounter() for _ in self.tables]
        # For each table: how often each spelling of a label occurs, and the rows that have it. The key None
        # stands for the rows without a text.
        self.spelling_counts: list[Counter[str]] = [Counter() for _ in self.tables]
        self._rows_by_spelling: list[dict[str | None, LineCounter]] = [
            defaultdict(LineCounter) for _ in self.tables
        ]
        self._source_chunks: list[Chunk] | None = None
        self._labelled_chunks: list[Chunk] | None = None
        self._is_duplicate: Mask | None = None
        # The rows of a phrase table or a treebank are not reviews from an export.
        if self.kind == "sentences" and (len(self.tables) > 1 or self.tables[0].raw_table.page_summary):
            self._find_duplicates()
        self._scan()
        self.apply_scale(None)

    @property
    def duplicate_row_count(self) -> int:
        return sum(rows.count for rows in self.duplicate_rows)

    def _iter_source_chunks(self) -> Iterator[Chunk]:
        """Yield every row of the tables, and cache the chunks if they are small enough."""
        if self._source_chunks is not None:
            yield from self._source_chunks
            return
        chunks, size = [], 0
        for chunk in self._table_set.iter_chunks():
            size += int(chunk.frame.estimated_size()) + 60 * len(chunk.line_numbers)
            chunks.append(chunk)
            if size > MAX_CACHED_BYTES:
                chunks.clear()
            yield chunk
        if size <= MAX_CACHED_BYTES:
            self._source_chunks = chunks

    def _find_duplicates(self) -> None:
        detector, locations = None, []
        file_indices: dict[tuple[int, int], int] = {}
        for chunk in self._iter_source_chunks():
            if detector is None:
                sample = pl.DataFrame([chunk.frame[name] for name in self._table_set.shared_columns])
                detector = DuplicateDetector(sample, self.text_column, self.label_column)
            file_index = file_indices.setdefault((chunk.source_index, chunk.page_index), len(file_indices))
            detector.add(chunk.frame, file_index)
            locations.append((chunk.source_index, chunk.line_numbers))
        if detector is None:
            return
        self._is_duplicate, start = detector.find_duplicates(), 0
        for source_index, line_numbers in locations:
            self.duplicate_rows[source_index].add(
                line_numbers[self._is_duplicate[start : start + len(line_numbers)]]
            )
            start += len(line_numbers)

    def _iter_unique_chunks(self) -> Iterator[Chunk]:
        start = 0
        for chunk in self._iter_source_chunks():
            end = start + len(chunk.line_numbers)
            if self._is_duplicate is not None and self._is_duplicate[start:end].any():
                chunk = chunk.take(np.flatnonzero(~self._is_duplicate[start:end]))
            if len(chunk.line_numbers):
                yield chunk
            start = end

    def _scan(self) -> None:
        text_digest, label_digest = hashlib.sha256(), hashlib.sha256()
        for chunk in self._iter_unique_chunks():
            self.total_row_count += len(chunk.line_numbers)
            text_digest.update(("\0".join(chunk.batch.texts) + "\0").encode())
            label_digest.update(self._count_labels(chunk))
        self.fingerprint = hashlib.sha256(text_digest.digest() + label_digest.digest()).hexdigest()[:32]

    def _count_labels(self, chunk: Chunk) -> bytes:
        """Count the labels of `chunk`, and return them in a form that is independent of the file format."""
        rating_columns = self.tables[chunk.source_index].rating_columns
        spelling_counts = self.spelling_counts[chunk.source_index]
        rows_by_spelling = self._rows_by_spelling[chunk.source_index]
        has_text = ~chunk.batch.is_empty
        rows_by_spelling[None].add(chunk.line_numbers[~has_text])
        if rating_columns:
            counts = _parse_rating_counts(chunk, rating_columns)
            cells = pl.Series([*rating_columns, ""]).gather(
                np.where(counts.any(axis=1), counts.argmax(axis=1), -1)
            )
            spelling_counts.update(dict.fromkeys(rating_columns, len(cells)))
        else:
            cells = self._get_label_cells(chunk)
            self._check_label_variety(chunk, cells)
        rows = pl.DataFrame({"cell": cells, "line": chunk.line_numbers}).filter(has_text)
        groups = rows.group_by("cell").agg(pl.len(), pl.col("line").head(MAX_RECORDED_LINES))
        for cell, count, line_numbers in groups.iter_rows():
            rows_by_spelling[cell].add(line_numbers, count)
        if rating_columns:
            return counts.tobytes()
        counted_cells = cells.filter(has_text) if chunk.node_labels is None else chunk.node_labels
        spelling_counts.update(dict(counted_cells.alias("cell").value_counts().iter_rows()))
        cells = cells if chunk.node_labels is None else chunk.node_labels
        keys = cells.replace({cell: normalize_label(cell) for cell in cells.unique()})
        if chunk.batch.trees is not None:
            keys = keys + ":" + pl.Series(chunk.batch.trees.left).cast(pl.String)
        return f"{keys.str.join(chr(0)).item()}\0".encode()

    def _get_label_cells(self, chunk: Chunk) -> pl.Series:
        if self.label_column is None or self.tables[chunk.source_index].label_column is None:
            return pl.repeat("", len(chunk.line_numbers), eager=True)
        cells = cast_to_string(chunk.frame[self.label_column]).fill_null("")
        is_long = cells.str.len_bytes() > 6
        if not is_long.any():
            return cells
        # Rounding keeps a continuous score from having as many distinct values as rows.
        numbers = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        return numbers.round_sig_figs(4).cast(pl.String).zip_with(is_long & numbers.is_not_null(), cells)

    def _check_label_variety(self, chunk: Chunk, cells: pl.Series) -> None:
        """Stop at the first chunk that shows the label column to hold free text."""
        max_count = 10 * limits.MAX_CLASSES
        distinct = cells.unique(maintain_order=True).head(max_count)
        if (
            len(distinct) == max_count
            and sum(parse_number(cell) is None for cell in distinct) > max_count / 2
        ):
            raise _TooManyLabels(self._table_set, chunk.source_index)

    def count_labels(self) -> LabelCounts:
        return LabelCounts(sum(self.spelling_counts, Counter()))

    def sample_texts(self, label_key: str, count: int) -> list[str]:
        """Return the first `count` texts whose normalized label is `label_key`."""
        texts: list[str] = []
        for chunk in self._iter_unique_chunks():
            cells = self._get_label_cells(chunk)
            spellings = [cell for cell in cells.unique() if normalize_label(cell) == label_key]
            rows = np.flatnonzero(cells.is_in(spellings).to_numpy() & ~chunk.batch.is_empty)
            texts += [chunk.batch.texts[row] for row in rows[: count - len(texts)]]
            if len(texts) == count:
                break
        return texts

    def apply_scale(self, scale: Scale | None) -> None:
        self.scale, self._labelled_chunks = scale, None
        self.labels = scale.labels if scale else None
        self.labels_assumed = bool(scale and scale.is_order_assumed and self.kind == "sentences")
        self.label_counts = dict.fromkeys(scale.labels.names if scale else (), 0)
        self.skipped: list[SkippedRows] = []
        for table, rows_by_spelling in zip(self.tables, self._rows_by_spelling, strict=True):
            rows_by_reason: dict[str, LineCounter] = defaultdict(LineCounter)
            for cell, rows in rows_by_spelling.items():
                if cell is None:
                    rows_by_reason[_NO_TEXT] = rows
                elif scale and (key := normalize_label(cell)) in scale.classes:
                    self.label_counts[scale.labels.names[scale.classes[key]]] += rows.count
                elif scale:
                    reason = scale.rejected.get(key, _NO_RATINGS if table.rating_columns else _NO_LABEL)
                    rows_by_reason[reason].add(rows.line_numbers, rows.count)
            skipped = [
                SkippedRows(table.name, reason, rows) for reason, rows in rows_by_reason.items() if rows.count
            ]
            self.skipped += sorted(skipped, key=lambda item: item.rows.line_numbers[0])
        self.usable_row_count = self.total_row_count - sum(item.rows.count for item in self.skipped)
        self.rows = self.usable_row_count if self._labelled else self.total_row_count

    def batches(self) -> Iterator[Batch]:
        return (chunk.batch for chunk in self.iter_chunks())

    def iter_chunks(self) -> Iterator[Chunk]:
        """Yield the rows of `batches`, with their columns and line numbers."""
        chunks = (
            chunk for chunk in map(self._add_targets, self._iter_unique_chunks()) if len(chunk.line_numbers)
        )
        if self._source_chunks is None:
            return chunks
        if self._labelled_chunks is None:
            self._labelled_chunks = list(chunks)
        return iter(self._labelled_chunks)

    def _add_targets(self, chunk: Chunk) -> Chunk:
        scale, batch = self.scale, chunk.batch
        if scale is None:
            return chunk
        counts, trees = None, batch.trees
        if rating_columns := self.tables[chunk.source_index].rating_columns:
            one_hot = scale.labels.encode_one_hot(_encode_classes(pl.Series(rating_columns), scale))
            class_counts = _parse_rating_counts(chunk, rating_columns) @ one_hot
            counts = class_counts.sum(axis=1)
            targets = (class_counts / np.where(counts > 0, counts, 1)[:, None]).astype(np.float32)
        else:
            targets = scale.labels.encode_one_hot(_encode_classes(self._get_label_cells(chunk), scale))
        if trees is not None and chunk.node_labels is not None:
            trees = replace(trees, classes=_encode_classes(chunk.node_labels, scale))
        is_usable = ~batch.is_empty & targets.any(axis=1)
        batch = Batch(
            batch.texts, targets, counts=counts, trees=trees, tokens=batch.tokens() if trees else None
        )
        chunk = replace(chunk, batch=batch, node_labels=None)
        return chunk if not self._labelled or is_usable.all() else chunk.take(np.flatnonzero(is_usable))


class _TooManyLabels(MvtuiError):
    def __init__(self, table_set: TableSet, source_index: int) -> None:
        self.table = table = table_set.tables[source_index]
        super().__init__(
            f"The column '{table.label_column}' of {table.name} has more than the limit of "
            f"{limits.MAX_CLASSES} different labels. Choose another with {format_option('label')}."
        )


def _encode_classes(cells: pl.Series, scale: Scale) -> Ints:
    classes = {cell: scale.classes.get(normalize_label(cell), -1) for cell in cells.unique()}
    return cells.replace_strict(classes, return_dtype=pl.Int32).to_numpy(writable=True)


def _parse_rating_counts(chunk: Chunk, rating_columns: list[str]) -> Floats:
    """Return a phrase table's counts. A row with anything but counts in it is all zeros."""
    columns = (cast_to_string(chunk.frame[name]).fill_null("").str.strip_chars() for name in rating_columns)
    numbers = (
        cells.replace("", "0").str.replace(",", ".").cast(pl.Float64, strict=False) for cells in columns
    )
    counts = np.column_stack([column.to_numpy() for column in numbers])
    counts[~((counts >= 0) & (counts < 1e15)).all(axis=1)] = 0
    return counts


def scan_tables(table_set: TableSet, labelled: bool) -> FileDataset:
    """Return the dataset without a scale. Unless `labelled`, a label column of free text is ignored."""
    try:
        return FileDataset(table_set, labelled)
    except _TooManyLabels as error:
        if labelled:
            raise
        note(f"{error} Continuing without labels.")
        error.table.label_column = None
        if not any(table.label_column for table in table_set.tables):
            table_set.label_column = None
        return scan_tables(table_set, labelled)
