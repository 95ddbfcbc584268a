"""Reporting how a file is read, and which of its rows can be used."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from mvtui import limits
from mvtui.arrays import Ints
from mvtui.data.dataset import Kind, hash_texts
from mvtui.data.labels import Labels
from mvtui.errors import MvtuiError
from mvtui.io.file_dataset import FileDataset, SkippedRows, scan_tables
from mvtui.io.line_counter import LineCounter
from mvtui.io.loading import check_has_text, find_scale
from mvtui.io.options import DEFAULT_READ_OPTIONS, ReadOptions
from mvtui.io.raw_table import cast_to_string
from mvtui.io.schema.column_names import get_column_side, is_reply_column_name
from mvtui.io.schema.dates import find_date_column, parse_dates
from mvtui.io.schema.errors import AmbiguousColumn, UnknownDateOrder, format_names
from mvtui.io.schema.rating_scales import Range
from mvtui.io.table import Source, Table, open_table
from mvtui.io.table_set import TableSet
from mvtui.io.text_parts import has_translation
from mvtui.workflows.datasets.label_order import check_label_order, estimate_sentiment

_EXAMPLE_COUNT = 3


@dataclass(frozen=True)
class DateSummary:
    """The date column, its `first` and `last` dates in ISO format, and what keeps it from being read."""

    column: str | None = None
    first: str | None = None
    last: str | None = None
    unreadable_count: int = 0
    problem: str | None = None


@dataclass(frozen=True)
class ValidationResult:
    """A usable row has a text and, if the file has `labels`, one of them.

    `duplicates` repeat an earlier text, and `conflicts` are those of them with another label. `findings`
    describe the recognized structure. `problem` would stop the training of a sentiment model.
    """

    name: str
    format: str
    encoding: str | None
    sheet: str | None
    header_line: int | None
    kind: Kind
    columns: list[str]
    text_column: str
    text_columns: list[str]
    label_column: str | None
    dates: DateSummary
    findings: list[str]
    row_count: int
    usable_row_count: int
    skipped: list[SkippedRows]
    ignored_rows: dict[str, LineCounter]
    repaired_rows: LineCounter
    duplicates: LineCounter
    conflicts: LineCounter
    labels: Labels | None
    label_counts: dict[str, int]
    labels_assumed: bool
    rating_range: Range | None
    problem: str | None
    examples: list[str]
    fingerprint: str

    def to_record(self) -> dict[str, Any]:
        def serialize_rows(reason: str, rows: LineCounter) -> dict[str, Any]:
            return {"reason": reason, "rows": rows.count, "lines": rows.line_numbers}

        return {
            "file": self.name,
            "format": self.format,
            "encoding": self.encoding,
            "sheet": self.sheet,
            "header_line": self.header_line,
            "kind": self.kind,
            "columns": self.columns,
            "text_column": self.text_column,
            "text_columns": self.text_columns,
            "label_column": self.label_column,
            "date_column": self.dates.column,
            "first_date": self.dates.first,
            "last_date": self.dates.last,
            "date_problem": self.dates.problem,
            "recognised": self.findings,
            "rows": self.row_count,
            "usable": self.usable_row_count,
            "labels": self.label_counts,
            "label_values": dict(zip(self.labels.names, self.labels.values, strict=True))
            if self.labels
            else {},
            "labels_assumed": self.labels_assumed,
            "scale": self.rating_range and list(self.rating_range),
            "skipped": [serialize_rows(skipped.reason, skipped.rows) for skipped in self.skipped],
            "ignored": [serialize_rows(reason, rows) for reason, rows in self.ignored_rows.items()],
            "mended": self.repaired_rows.count,
            "duplicates": self.duplicates.count,
            "duplicate_lines": self.duplicates.line_numbers,
            "conflicts": self.conflicts.count,
            "problem": self.problem,
            "fingerprint": self.fingerprint,
        }


def validate_table(source: Source, options: ReadOptions = DEFAULT_READ_OPTIONS) -> ValidationResult:
    table, problem = open_table(source, options, labels="ignore"), None
    try:
        table.detect_label_column(is_required=False)
    except AmbiguousColumn as error:
        problem = str(error)
    data = scan_tables(TableSet([table], options), labelled=False)
    try:
        check_has_text(data)
        data.apply_scale(find_scale(data, options, None, estimate_sentiment))
        if data.labels_assumed:
            check_label_order(data)
    except MvtuiError as error:
        problem = str(error)
    duplicates, conflicts, examples = _find_repeated_texts(data)
    observed = data.count_labels()
    unordered_counts = {
        observed.names[key]: count for key, count in observed.counts.most_common(limits.MAX_CLASSES)
    }
    overlap = (
        {"a copy of a row in an earlier file": data.duplicate_rows[0]} if data.duplicate_row_count else {}
    )
    return ValidationResult(
        name=table.name,
        format=table.raw_table.format,
        encoding=table.raw_table.encoding,
        sheet=table.raw_table.sheet,
        header_line=table.raw_table.header_line,
        kind=table.kind,
        columns=table.columns,
        text_column=table.text_column,
        text_columns=table.text_columns,
        label_column=table.label_column,
        dates=_summarize_dates(data, options),
        findings=_list_findings(table, data),
        row_count=data.total_row_count,
        usable_row_count=data.usable_row_count,
        skipped=data.skipped,
        ignored_rows=table.ignored_rows | overlap,
        repaired_rows=table.repaired_rows,
        duplicates=duplicates,
        conflicts=conflicts,
        labels=data.labels,
        label_counts=data.label_counts or unordered_counts,
        labels_assumed=data.labels_assumed,
        rating_range=data.scale.rating_range if data.scale else None,
        problem=problem,
        examples=examples,
        fingerprint=data.fingerprint,
    )


def _list_findings(table: Table, data: FileDataset) -> list[str]:
    findings = [*filter(None, [table.raw_table.page_summary]), *table.raw_table.findings]
    if len(table.text_columns) > 1:
        findings.append("several text columns, joined; an answer such as 'Nothing' or 'N/A' is blank")
    for name in table.text_columns:
        if side := get_column_side(name):
            findings.append(f"'{name}' lists {'pros' if side > 0 else 'cons'}")
    translated_count = sum(
        int(has_translation(cast_to_string(chunk.frame[name])).sum())
        for chunk in data.iter_chunks()
        for name in table.text_columns
    )
    if translated_count:
        findings.append(
            f"Google's translation in {translated_count:,} of the texts; only the original is read"
        )
    if replies := [
        name for name in table.columns if is_reply_column_name(name) and name not in table.text_columns
    ]:
        findings.append(f"the owner's reply, which is not read: {format_names(replies)}")
    return findings


def _summarize_dates(data: FileDataset, options: ReadOptions) -> DateSummary:
    name = None
    try:
        name = find_date_column(data.tables[0].raw_table.sample, options)
        if name is None or not data.total_row_count:
            return DateSummary()
        column = pl.concat(chunk.frame[name] for chunk in data.iter_chunks())
        dates = parse_dates(column, options)
    except (AmbiguousColumn, UnknownDateOrder) as error:
        return DateSummary(name, problem=str(error))
    filled_count = int((cast_to_string(column).str.strip_chars() != "").sum())
    first, last = (str(dates.min()), str(dates.max())) if dates.count() else (None, None)
    return DateSummary(name, first, last, filled_count - dates.count())


def _find_repeated_texts(data: FileDataset) -> tuple[LineCounter, LineCounter, list[str]]:
    """Return the rows that repeat a text, those of them with another label, and the first texts."""
    parts: list[tuple[Ints, ...]] = [(np.zeros(0, np.int64),) * 3]
    examples: list[str] = []
    for chunk in data.iter_chunks():
        rows = np.flatnonzero(~chunk.batch.is_empty)
        texts = [chunk.batch.texts[row] for row in rows.tolist()]
        examples += texts[: _EXAMPLE_COUNT - len(examples)]
        parts.append((hash_texts(texts), chunk.batch.classes[rows], chunk.line_numbers[rows]))
    hashes, classes, line_numbers = (np.concatenate(column) for column in zip(*parts, strict=True))
    _, group_first_rows, groups = np.unique(hashes, return_index=True, return_inverse=True)
    first_rows = group_first_rows[groups]
    duplicates, conflicts = LineCounter(), LineCounter()
    duplicates.add(line_numbers[first_rows != np.arange(len(first_rows))])
    conflicts.add(
        line_numbers[(classes != classes[first_rows]) & (classes >= 0) & (classes[first_rows] >= 0)]
    )
    return duplicates, conflicts, examples
