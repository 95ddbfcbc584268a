"""Escaping CSV cells that a spreadsheet would evaluate, in a way that reading reverses."""

from itertools import compress

import polars as pl

from mvtui.io.raw_table import cast_to_string

_FORMULA = r"\s*[=+\-@]"
# A cell that already looks escaped gets an apostrophe too, so that removing one is always right.
_ESCAPABLE = f"^'*{_FORMULA}"
_NUMBER = r"^\s*[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?\s*$"


def escape_frame(frame: pl.DataFrame) -> pl.DataFrame:
    """Return `frame` with each column that is not numeric as escaped strings, and positions as its names."""
    columns = frame.rechunk().get_columns()
    indices = [index for index, dtype in enumerate(frame.dtypes) if not dtype.is_numeric()]
    for index in indices:
        columns[index] = cast_to_string(columns[index])
    if indices and len(frame):
        # One search over all columns, since each call has a fixed cost.
        matches = pl.concat([columns[index] for index in indices]).str.contains(_ESCAPABLE).fill_null(False)
        for index in compress(indices, matches.to_numpy().reshape(len(indices), -1).any(axis=1)):
            columns[index] = _escape_formulas(columns[index])
    if indices and frame.width == 1:
        columns = [columns[0].fill_null("")]  # Written as "", since an empty line would be no row.
    return pl.DataFrame({str(index): column for index, column in enumerate(columns)})


def _escape_formulas(cells: pl.Series) -> pl.Series:
    indices = cells.str.contains(_ESCAPABLE).arg_true()
    indices = indices.filter(~cells.gather(indices).str.contains(_NUMBER))
    return cells.clone().scatter(indices, "'" + cells.gather(indices))


def unescape_formulas(cells: pl.Expr) -> pl.Expr:
    return pl.when(cells.str.contains(f"^'+{_FORMULA}")).then(cells.str.slice(1)).otherwise(cells)
