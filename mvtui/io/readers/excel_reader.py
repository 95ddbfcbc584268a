"""A sheet of an Excel or OpenDocument workbook."""

import datetime
import re
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import polars as pl
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from mvtui import limits
from mvtui.errors import MvtuiError, create_unknown_name_error
from mvtui.hints import format_option
from mvtui.io.input_file import InputFile, is_zipped_workbook
from mvtui.io.names import find_name
from mvtui.io.options import ReadOptions
from mvtui.io.raw_table import SAMPLE_ROWS, RawTable, create_raw_table
from mvtui.io.schema.header import create_column_names, find_header
from mvtui.io.schema.non_data_rows import remove_non_data_rows
from mvtui.notifications import note

_DIMENSION = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')


def read_sheet(file: InputFile, options: ReadOptions) -> RawTable:
    try:
        if is_zipped_workbook(file):
            _check_size(file)
        with file.open() as stream:
            workbook = CalamineWorkbook.from_filelike(stream)
        sheet_name, rows = _select_sheet(workbook, file.name, options.sheet)
    except (CalamineError, BadZipFile, zlib.error) as error:
        raise MvtuiError(
            f"The workbook {file.name} is damaged or has a password ({error}). Save it again."
        ) from None
    while rows and not any(cell != "" for cell in rows[-1]):
        rows.pop()
    header = find_header([list(map(_format_cell, row)) for row in rows[:SAMPLE_ROWS]], options)
    start = 0 if header is None else header + 1
    width = len(rows[0]) if rows else 0
    titles = [""] * width if header is None else list(map(_format_cell, rows[header]))
    cells = list(zip(*rows[start:], strict=True)) or [()] * width
    indices = [index for index in range(width) if titles[index] or any(cell != "" for cell in cells[index])]
    names = create_column_names([titles[index] for index in indices], len(indices))
    frame = pl.DataFrame(
        {name: _create_column(cells[index]) for name, index in zip(names, indices, strict=True)}
    )
    table = create_raw_table("workbook", frame, start + 1)
    table = replace(table, has_header=header is not None, header_line=start or None, sheet=sheet_name)
    return remove_non_data_rows(table, next(table.iter_blocks()))


def _check_size(file: InputFile) -> None:
    with file.open() as stream, ZipFile(stream) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.MAX_IN_MEMORY_FILE_BYTES:
            raise MvtuiError(
                f"The workbook {file.name} decompresses to more than the limit of "
                f"{limits.MAX_IN_MEMORY_FILE_BYTES // 10**6:,} MB. Save the sheet as CSV."
            )
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as sheet:
                    _check_extent(sheet, file.name)


def _check_extent(sheet: IO[bytes], file_name: str) -> None:
    """Calamine allocates every cell up to the farthest, so one stray cell can exhaust memory."""
    block = sheet.read(1 << 20)
    dimension = _DIMENSION.search(block)
    if dimension and _count_spanned_cells([dimension.groups()]) <= limits.MAX_SHEET_CELLS:
        return
    # The stated dimension also counts cells that are only formatted.
    corners = []
    while block:
        cells = _FILLED_CELL.findall(block)
        corners += [*cells[-1:], *sorted(cells, key=lambda cell: (len(cell[0]), cell[0]))[-1:]]
        block = sheet.read(1 << 20)
    if _count_spanned_cells(corners) > limits.MAX_SHEET_CELLS:
        raise MvtuiError(
            f"A sheet of {file_name} spans more than the limit of {limits.MAX_SHEET_CELLS:,} cells. "
            "Delete any stray cell far from the table, or save the sheet as CSV."
        )


def _count_spanned_cells(cells: Sequence[Sequence[bytes]]) -> int:
    """Count the cells from A1 to the farthest of `cells`, each a pair of column letters and row digits."""
    columns = (sum((letter - 64) * 26**power for power, letter in enumerate(cell[0][::-1])) for cell in cells)
    return int(max(columns, default=0)) * max((int(cell[1]) for cell in cells), default=0)


def _select_sheet(
    workbook: CalamineWorkbook, file_name: str, requested: str | None
) -> tuple[str, list[list[Any]]]:
    """Return the name and the rows of the `requested` sheet, or else of the longest visible one."""
    metadata = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if requested is None:
        names = [sheet.name for sheet in metadata if sheet.visible == SheetVisibleEnum.Visible]
    else:
        names_by_position = {str(position): sheet.name for position, sheet in enumerate(metadata, 1)}
        name = find_name(requested, names_by_position.values()) or names_by_position.get(requested)
        if name is None:
            raise create_unknown_name_error("sheet", requested, names_by_position.values())
        names = [name]
    sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    sheets = [sheet for sheet in sheets if sheet.start is not None]
    if not sheets:
        raise MvtuiError(
            f"{file_name} is empty." if requested is None else f"The sheet '{names[0]}' is empty."
        )
    longest = max(sheets, key=lambda sheet: sheet.height)
    if len(sheets) > 1:
        others = ", ".join(sheet.name for sheet in sheets if sheet is not longest)
        note(
            f"{file_name}: reading the longest sheet, '{longest.name}'. "
            f"Choose another with {format_option('sheet')}: {others}."
        )
    return longest.name, longest.to_python(skip_empty_area=False)


def _format_cell(cell: object) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _create_column(cells: Sequence[Any]) -> pl.Series:
    """Numbers and dates keep their type if the whole column has it."""
    values = [None if cell == "" else cell for cell in cells]
    types = {type(value) for value in values if value is not None}
    if types and types <= {int, float}:
        numbers = pl.Series(values, dtype=pl.Float64, strict=False)
        return numbers.cast(pl.Int64) if ((numbers % 1 == 0) & (numbers.abs() < 1e15)).all() else numbers
    if types in ({bool}, {datetime.date}, {datetime.datetime}):
        return pl.Series(values)
    return pl.Series([None if value is None else _format_cell(value) for value in values], dtype=pl.String)
