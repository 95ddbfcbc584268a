"""Writing an Excel workbook a row at a time."""

import datetime
import math
import re
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl
import xlsxwriter

from mvtui import limits
from mvtui.errors import MvtuiError
from mvtui.io.raw_table import cast_to_string

# Only numbers that Excel displays exactly as they were written: 007 and 4.50 stay text.
_EXACT_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,9}|-?(0|[1-9][0-9]{0,7})\.[0-9]{0,3}[1-9]")
_FORMAT_HINT = "Write a .csv, .jsonl or .parquet file instead."


def write_workbook(path: Path, sheets: Mapping[str, Iterable[pl.DataFrame]]) -> None:
    """Write a sheet for each name in `sheets`, from frames that have the same columns."""
    with tempfile.TemporaryDirectory(prefix="mvtui-") as directory:
        # Filling a sheet is slow, so every frame is checked before the first is written.
        spooled = [
            _spool_frames(frames, Path(directory, str(index))) for index, frames in enumerate(sheets.values())
        ]
        options = {"constant_memory": True, "tmpdir": directory, "remove_timezone": True, "use_zip64": True}
        try:
            with xlsxwriter.Workbook(path, options) as workbook:
                for name, part_paths in zip(sheets, spooled, strict=True):
                    _fill_sheet(workbook, name, (pl.read_ipc(part.read_bytes()) for part in part_paths))
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None


def _spool_frames(frames: Iterable[pl.DataFrame], path_prefix: Path) -> list[Path]:
    part_paths, row_count = [], 1
    for index, frame in enumerate(frames):
        frame = pl.DataFrame(
            {column.name: column if _is_native(column) else cast_to_string(column) for column in frame}
        )
        _check_limits(frame, row_count)
        row_count += len(frame)
        part_paths.append(path_prefix.with_suffix(f".{index}"))
        frame.write_ipc(part_paths[-1])
    return part_paths


def _is_native(column: pl.Series) -> bool:
    return column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Date, pl.Datetime)


def _check_limits(frame: pl.DataFrame, first_row: int) -> None:
    if first_row + len(frame) > limits.MAX_XLSX_ROWS:
        raise MvtuiError(f"An XLSX sheet holds only {limits.MAX_XLSX_ROWS - 1:,} rows. {_FORMAT_HINT}")
    if frame.width > limits.MAX_XLSX_COLUMNS:
        raise MvtuiError(f"An XLSX sheet holds only {limits.MAX_XLSX_COLUMNS:,} columns. {_FORMAT_HINT}")
    for column in (column for column in frame if column.dtype == pl.String):
        for row in (cast_to_string(column).str.len_bytes() > limits.MAX_XLSX_CELL_CHARACTERS).arg_true():
            length = len(column[row].encode("utf-16-le")) // 2  # Excel counts an emoji as two characters.
            if length > limits.MAX_XLSX_CELL_CHARACTERS:
                raise MvtuiError(
                    f"Row {first_row + row:,} has {length:,} characters in '{column.name}', and an XLSX "
                    f"cell holds only {limits.MAX_XLSX_CELL_CHARACTERS:,}. {_FORMAT_HINT}"
                )


def _fill_sheet(workbook: Any, name: str, frames: Iterable[pl.DataFrame]) -> None:
    sheet = workbook.add_worksheet(name)
    date_format = workbook.add_format({"num_format": "yyyy-mm-dd"})
    datetime_format = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
    row = 0

    def write_text(column: int, cell: str, cell_format: Any = None) -> None:
        # XlsxWriter takes a string in <r> tags for raw XML, so such a string is written as two runs.
        if cell.startswith("<r>") and cell.endswith("</r>"):
            sheet.write_rich_string(row, column, cell[:1], workbook.add_format(), cell[1:])
        else:
            sheet.write_string(row, column, cell, cell_format)

    def write_row(cells: Sequence[Any]) -> None:
        for column, cell in enumerate(cells):
            if isinstance(cell, str) and _EXACT_NUMBER.fullmatch(cell):
                sheet.write_number(row, column, float(cell))
            elif isinstance(cell, bool):
                sheet.write_boolean(row, column, cell)
            elif isinstance(cell, datetime.date):
                has_time = isinstance(cell, datetime.datetime)
                sheet.write_datetime(row, column, cell, datetime_format if has_time else date_format)
            elif isinstance(cell, str) or (isinstance(cell, int) and abs(cell) >= 10**15):
                write_text(column, str(cell))
            elif cell is not None and math.isfinite(cell):
                sheet.write_number(row, column, cell)

    for frame in frames:
        if row == 0:
            header_format = workbook.add_format({"bold": True})
            for index, column in enumerate(frame):
                texts = [column.name, *cast_to_string(column.head(100)).drop_nulls()]
                sheet.set_column(index, index, min(80, max(map(len, texts)) + 2))
                write_text(index, column.name, header_format)
            sheet.freeze_panes(1, 0)
            row = 1
        for cells in frame.iter_rows():
            write_row(cells)
            row += 1
