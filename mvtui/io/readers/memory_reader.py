"""Data frames and lists of texts."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from mvtui.errors import MvtuiError
from mvtui.io.raw_table import RawTable, create_raw_table, create_string_column
from mvtui.io.schema.header import create_column_names


def read_memory_source(source: Any) -> RawTable:
    """Read a Polars or pandas data frame, or an iterable of texts."""
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    if isinstance(source, pl.DataFrame):
        return create_raw_table("data frame", source)
    if hasattr(source, "columns") and hasattr(source, "iloc"):
        names = create_column_names([str(name) for name in source.columns], len(source.columns))
        columns = [_convert_pandas_column(name, source.iloc[:, index]) for index, name in enumerate(names)]
        return create_raw_table("data frame", pl.DataFrame(columns))
    if isinstance(source, bytes | dict) or not hasattr(source, "__iter__"):
        raise MvtuiError(f"Give a file, a list of texts or a data frame, not {type(source).__name__}.")
    cells = _list_pandas_cells(source) if hasattr(source, "iloc") else list(source)
    for cell in cells:
        if not isinstance(cell, str | None) and cell == cell:  # NaN is a missing text.
            raise MvtuiError(f"A list of texts must hold strings, not {type(cell).__name__}.")
    texts = create_string_column("text", (cell if isinstance(cell, str) else None for cell in cells))
    return replace(create_raw_table("list of texts", texts.to_frame()), has_header=False)


def _list_pandas_cells(column: Any) -> list[Any]:
    pairs = zip(column.tolist(), column.isna().tolist(), strict=True)
    return [None if is_missing else cell for cell, is_missing in pairs]


def _convert_pandas_column(name: str, column: Any) -> pl.Series:
    """`pl.from_pandas` would need pyarrow."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return pl.Series(name, column.to_numpy(), nan_to_null=True)
    cells = _list_pandas_cells(column)
    if column.dtype.kind in "biufM":
        return pl.Series(name, cells)
    return create_string_column(name, (None if cell is None else str(cell) for cell in cells))
