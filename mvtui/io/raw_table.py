"""The output of every reader: rows and columns to which no role is assigned yet."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from mvtui.arrays import Ints
from mvtui.data.batch import Trees
from mvtui.text.tokens import Tokens

SAMPLE_ROWS = 500
CHUNK_ROWS = 40_000
CHUNK_CHARACTERS = 6_000_000
SOURCE_COLUMN = "source_file"
"""The column that names each row's file when several files are read as one table."""

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class RowBlock:
    """Consecutive rows, and the line on which each starts.

    `repaired_lines` had surplus cells, which were joined. `ignored_lines` maps each line that holds no data
    to its description. `page_index` counts the files of an archive or a directory. Only a treebank sets
    `tokens`, `trees` and `node_labels`.
    """

    frame: pl.DataFrame
    line_numbers: Ints
    repaired_lines: list[int] = field(default_factory=list)
    ignored_lines: dict[int, str] = field(default_factory=dict)
    page_index: int = 0
    tokens: Tokens | None = None
    trees: Trees | None = None
    node_labels: pl.Series | None = None


@dataclass(frozen=True)
class RawTable:
    """`sample` holds the first rows, and `iter_blocks` can be called repeatedly.

    `has_header` is false if the column names are generated. `findings` describe the structure that the
    reader recognized, and `page_summary` says which files of an archive or a directory are read.
    """

    format: str
    sample: pl.DataFrame
    iter_blocks: Callable[[], Iterator[RowBlock]]
    has_header: bool = True
    header_line: int | None = None
    encoding: str | None = None
    sheet: str | None = None
    findings: tuple[str, ...] = ()
    page_summary: str | None = None


def create_raw_table(format_name: str, frame: pl.DataFrame, first_line: int = 1) -> RawTable:
    block = RowBlock(frame, np.arange(first_line, first_line + len(frame)))
    return RawTable(format_name, frame.head(SAMPLE_ROWS), lambda: iter([block]))


def replace_surrogates(text: str) -> str:
    """Replace half an emoji, in which a truncated JSON string can end, with U+FFFD."""
    return _SURROGATE.sub("\ufffd", text)


def create_string_column(name: str, cells: Iterable[str | None]) -> pl.Series:
    cells = list(cells)
    try:
        return pl.Series(name, cells, pl.String)
    except UnicodeEncodeError:
        return pl.Series(name, [cell and replace_surrogates(cell) for cell in cells], pl.String)


def cast_to_string(column: pl.Series) -> pl.Series:
    """Convert a column of any type to strings, keeping nulls.

    The result has no name, since Polars would take a name such as `^a$` for a pattern.
    """
    column, dtype = column.alias(""), column.dtype
    if dtype == pl.String:
        return column
    if not dtype.is_nested() and dtype not in (pl.Object, pl.Binary, pl.Duration):
        return (column.fill_nan(None) if dtype.is_float() else column).cast(pl.String)

    def format_cell(cell: object) -> str:
        if isinstance(cell, bytes):
            return cell.decode(errors="replace")
        return json.dumps(cell, ensure_ascii=False, default=str) if dtype.is_nested() else str(cell)

    return create_string_column(
        "", (None if cell is None else format_cell(cell) for cell in column.to_list())
    )


def merge_dtypes(schemas: Iterable[Mapping[str, pl.DataType]]) -> dict[str, pl.DataType]:
    """Return the union of `schemas`. A column with different types in them becomes a string column."""
    dtypes: dict[str, pl.DataType] = {}
    for schema in schemas:
        for name, dtype in schema.items():
            dtypes[name] = dtype if dtypes.get(name, dtype) == dtype else pl.String()
    return dtypes


def conform_columns(
    columns: dict[str, pl.Series], dtypes: dict[str, pl.DataType], row_count: int
) -> dict[str, pl.Series]:
    """Return a column for each of `dtypes`: null if missing, and as strings if its type differs."""

    def conform_column(name: str, dtype: pl.DataType) -> pl.Series:
        if name not in columns:
            return pl.Series(dtype=dtype).extend_constant(None, row_count)
        return columns[name] if columns[name].dtype == dtype else cast_to_string(columns[name])

    return {name: conform_column(name, dtype) for name, dtype in dtypes.items()}
