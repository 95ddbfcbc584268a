"""Opening any source as a table with text columns, to be read in chunks."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, Protocol

import numpy as np
import polars as pl

from mvtui import limits
from mvtui.arrays import Ints
from mvtui.data.batch import Batch
from mvtui.data.dataset import Kind
from mvtui.errors import MvtuiError
from mvtui.hints import format_option
from mvtui.io.input_file import STDIN
from mvtui.io.line_counter import LineCounter
from mvtui.io.options import DEFAULT_READ_OPTIONS, ReadOptions
from mvtui.io.raw_table import CHUNK_CHARACTERS, CHUNK_ROWS, SAMPLE_ROWS, RawTable, RowBlock, cast_to_string
from mvtui.io.readers import treebank
from mvtui.io.readers.containers import read_directory, read_path
from mvtui.io.readers.memory_reader import read_memory_source
from mvtui.io.schema.column_names import get_column_side, is_label_column_name, is_text_column_name
from mvtui.io.schema.columns import find_label_column, find_text_columns, resolve_column
from mvtui.io.schema.errors import AmbiguousColumn, format_names
from mvtui.io.schema.header import find_rating_columns, has_known_names
from mvtui.io.text_parts import build_texts
from mvtui.notifications import note

__all__ = [
    "AmbiguousColumn",
    "Chunk",
    "Preview",
    "Source",
    "Table",
    "open_table",
    "preview_table",
    "wrap_frame",
]


class Frame(Protocol):
    """A Polars or pandas data frame, or a `Table`."""

    @property
    def columns(self) -> Any: ...


type Source = str | Path | Sequence[str] | Frame
"""A file, a directory, "-" for stdin, the texts themselves, or a data frame."""

LabelUse = Literal["ignore", "optional", "required"]


@dataclass(frozen=True)
class Chunk:
    """Rows with all their columns, the line on which each starts, and the `batch` that a model sees.

    `source_index` counts the sources that are read together, and `page_index` the files within one.
    """

    frame: pl.DataFrame
    line_numbers: Ints
    batch: Batch
    node_labels: pl.Series | None = None
    source_index: int = 0
    page_index: int = 0

    def take(self, rows: Ints) -> "Chunk":
        frame, line_numbers, batch = self.frame[rows], self.line_numbers[rows], self.batch.take(rows)
        return replace(self, frame=frame, line_numbers=line_numbers, batch=batch, node_labels=None)


@dataclass
class Table:
    """`text_columns` together are the review, and `rating_columns` are the counts of a phrase table.

    `repaired_rows` and `ignored_rows` (by description) are complete once the table has been read through.
    """

    name: str
    path: Path | None
    raw_table: RawTable
    text_columns: list[str]
    label_column: str | None
    rating_columns: list[str] = field(default_factory=list)
    repaired_rows: LineCounter = field(default_factory=LineCounter)
    ignored_rows: dict[str, LineCounter] = field(default_factory=dict)
    is_file: bool = False

    @property
    def columns(self) -> list[str]:
        return self.raw_table.sample.columns

    @property
    def text_column(self) -> str:
        """The main one of `text_columns`."""
        return next(filter(is_text_column_name, self.text_columns), self.text_columns[-1])

    @property
    def kind(self) -> Kind:
        if self.raw_table.format == treebank.FORMAT_NAME:
            return "trees"
        return "phrases" if self.rating_columns else "sentences"

    def detect_label_column(self, is_required: bool) -> None:
        """Set `label_column`, unless the user named it. May raise `AmbiguousColumn`."""
        if self.label_column is not None or self.rating_columns:
            return
        name = find_label_column(self.raw_table.sample, self.name, self.text_columns, is_required)
        self.label_column = name
        if name is not None and self.raw_table.has_header and not is_label_column_name(name):
            note(
                f"{self.name}: taking '{name}' as the label. "
                f"Choose another column with {format_option('label')}."
            )

    def iter_chunks(self) -> Iterator[Chunk]:
        repaired_rows, row_count = LineCounter(), 0
        ignored_rows: dict[str, LineCounter] = defaultdict(LineCounter)
        for block in self.raw_table.iter_blocks():
            repaired_rows.add(block.repaired_lines)
            for line_number, description in block.ignored_lines.items():
                ignored_rows[description].add([line_number])
            row_count += len(block.line_numbers)
            if len(block.line_numbers):
                yield from self._split_block(block)
        if not row_count and self.is_file:
            raise MvtuiError(f"{self.name} has a header but no rows.")
        if repaired_rows.count and not self.repaired_rows.count:
            note(
                f"{self.name}: more cells than columns in {repaired_rows}; the surplus was kept in the text."
            )
        for description, rows in ignored_rows.items():
            if description not in self.ignored_rows:
                note(f"{self.name}: ignored {rows}: {description}.")
        self.repaired_rows, self.ignored_rows = repaired_rows, dict(ignored_rows)

    def _split_block(self, block: RowBlock) -> Iterator[Chunk]:
        texts = build_texts(block.frame, self.text_columns)
        sizes = texts.str.len_bytes().to_numpy()
        for row in np.flatnonzero(sizes > limits.MAX_DOCUMENT_CHARACTERS).tolist():
            location = f"The text on line {block.line_numbers[row]:,} of {self.name}"
            limits.check_document_length(texts[row], location)
        if block.trees is not None:
            batch = Batch(texts.to_list(), trees=block.trees, tokens=block.tokens)
            yield Chunk(
                block.frame, block.line_numbers, batch, block.node_labels, page_index=block.page_index
            )
            return
        # A short row costs its share of a full chunk, so one cumulative sum bounds both rows and size.
        costs = np.maximum(sizes, CHUNK_CHARACTERS // CHUNK_ROWS).cumsum(dtype=np.int64)
        # Equal chunks: a small remainder would need nearly as many word lookups as a full chunk.
        chunk_count = -(-costs[-1] // CHUNK_CHARACTERS)
        boundaries = np.flatnonzero(np.diff((costs - 1) * chunk_count // costs[-1])) + 1
        for start, end in pairwise([0, *boundaries.tolist(), len(texts)]):
            batch = Batch(texts[start:end].to_list())
            yield Chunk(
                block.frame[start:end], block.line_numbers[start:end], batch, page_index=block.page_index
            )


def wrap_frame(
    frame: pl.DataFrame,
    name: str,
    text_column: str,
    label_column: str | None,
    line_numbers: Ints | None = None,
) -> Table:
    """Return a source whose columns already have their roles, such as a stored corpus."""
    block = RowBlock(frame, np.arange(1, len(frame) + 1) if line_numbers is None else line_numbers)
    raw_table = RawTable("data frame", frame.head(SAMPLE_ROWS), lambda: iter([block]))
    return Table(name, None, raw_table, [text_column], label_column)


def open_table(
    source: Source, options: ReadOptions = DEFAULT_READ_OPTIONS, labels: LabelUse = "optional"
) -> Table:
    if isinstance(source, Table):
        return source
    name, path, raw_table = _read_source(source, options)
    text_columns, label_column, rating_columns = _assign_columns(raw_table.sample, name, options)
    is_file = isinstance(source, str | Path)
    table = Table(name, path, raw_table, text_columns, label_column, rating_columns, is_file=is_file)
    _note_assumptions(table, options)
    try:
        if labels != "ignore":
            table.detect_label_column(is_required=labels == "required")
    except AmbiguousColumn as error:
        if labels == "required":
            raise
        note(f"{error} Continuing without labels.")
    return table


def _note_assumptions(table: Table, options: ReadOptions) -> None:
    name, raw_table = table.name, table.raw_table
    if raw_table.encoding and not options.encoding and not raw_table.encoding.startswith("utf"):
        hint = f"If letters look wrong, name the encoding with {format_option('encoding')}."
        note(f"{name}: read as {raw_table.encoding}. {hint}")
    if raw_table.header_line and raw_table.header_line > 1:
        note(
            f"{name}: the header is on line {raw_table.header_line}; the lines above it are taken as a title."
        )
    elif raw_table.header_line and not has_known_names(table.columns, options):
        note(f"{name}: taking line 1 as the header: {', '.join(table.columns)[:100]}")
    if raw_table.page_summary:
        note(f"{name}: reading {raw_table.page_summary}.")
    if options.text or table.rating_columns or not raw_table.has_header or len(table.columns) == 1:
        return
    hint = f"Choose another column with {format_option('text')}."
    if len(table.text_columns) > 1:
        note(f"{name}: joining {format_names(table.text_columns)} as the text. {hint}")
    elif not is_text_column_name(table.text_column) and not get_column_side(table.text_column):
        note(f"{name}: taking '{table.text_column}' as the text. {hint}")


@dataclass(frozen=True)
class Preview:
    """The first rows as strings. A role is unassigned if the table lacks it or the user must choose."""

    columns: list[str]
    rows: list[list[str]]
    text_columns: list[str]
    label_column: str | None
    ambiguous: AmbiguousColumn | None

    @property
    def text_column(self) -> str | None:
        return self.text_columns[-1] if self.text_columns else None


def preview_table(
    source: Source, options: ReadOptions = DEFAULT_READ_OPTIONS, row_count: int = 20
) -> Preview:
    name, _, raw_table = _read_source(source, options)
    sample = raw_table.sample
    text_columns: list[str] = []
    label_column = ambiguous = None
    try:
        text_columns, label_column, rating_columns = _assign_columns(sample, name, options)
        if label_column is None and not rating_columns:
            label_column = find_label_column(sample, name, text_columns, is_required=False)
    except AmbiguousColumn as error:
        ambiguous = error
    cells = (cast_to_string(column).fill_null("").to_list() for column in sample.head(row_count))
    rows = [list(row) for row in zip(*cells, strict=True)]
    return Preview(sample.columns, rows, text_columns, label_column, ambiguous)


def _assign_columns(
    sample: pl.DataFrame, name: str, options: ReadOptions
) -> tuple[list[str], str | None, list[str]]:
    """Return the text columns, the label column if `options` names one, and a phrase table's ratings."""
    columns = sample.columns
    label_column = resolve_column(options.label, "label", columns, name) if options.label else None
    rating_columns = [] if label_column else find_rating_columns(columns)
    requested = (resolve_column(text, "text", columns, name) for text in options.text_columns)
    text_columns = list(dict.fromkeys(requested))
    if label_column in text_columns:
        raise MvtuiError(f"The column '{label_column}' cannot be both the text and the label.")
    text_columns = text_columns or find_text_columns(sample, name, [label_column, *rating_columns])
    return text_columns, label_column, rating_columns


def _read_source(source: Source, options: ReadOptions) -> tuple[str, Path | None, RawTable]:
    if not isinstance(source, str | Path):
        raw_table = read_memory_source(source)
        if not raw_table.sample.width:
            raise MvtuiError("The data frame has no columns.")
        return f"the {raw_table.format}", None, raw_table
    if source == "":
        raise MvtuiError("The file's name is empty. Name a file, or - for stdin.")
    name, path = ("stdin", None) if str(source) == STDIN else (str(source), Path(source).expanduser())
    if path is not None and os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a long name)
        raw_table = read_directory(path, options)
    else:
        raw_table = read_path(source, options)
    if not raw_table.sample.width:
        raise MvtuiError(f"There are no rows in {name}.")
    return name, path, raw_table
