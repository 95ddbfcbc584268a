"""Detecting a text table's delimiter, header and width from its first lines."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import accumulate, islice

from mvtui import limits
from mvtui.io.options import ReadOptions
from mvtui.io.readers.csv_parser import Dialect
from mvtui.io.schema.cell_types import is_label, normalize_label
from mvtui.io.schema.column_names import is_text_column_name
from mvtui.io.schema.header import (
    MAX_TITLE_ROWS,
    Row,
    count_filled,
    create_column_names,
    find_header,
    has_known_names,
    is_label_or_date,
)
from mvtui.io.schema.non_data_rows import MARKDOWN_FENCE
from mvtui.lang.keywords import is_keyword
from mvtui.lang.normalization import fold

# The comma has the lowest priority: a file with semicolons has commas in its prose and its numbers.
_DELIMITERS = "\t;|,"
_SAMPLE_ROWS = 200
_EXCEL_HINT = re.compile(r'"?sep=([\t;|,])"?')
_TABLE_SUFFIXES = (".csv", ".tsv")


class _Evidence(IntEnum):
    """The evidence that a character is the delimiter and not punctuation."""

    NONE = 0
    EQUAL_WIDTHS = 1
    VALUES = 2
    HEADER = 3
    HEADER_AND_ROWS = 4


@dataclass(frozen=True)
class Layout:
    """`header_index` and `body_index` index the lines. Surplus cells belong to column `text_index`."""

    dialect: Dialect
    columns: list[str]
    header_index: int | None
    body_index: int
    text_index: int

    def fit_cells(self, cells: list[str]) -> tuple[list[str], bool]:
        """Return one cell per column, and whether surplus cells were joined."""
        width = len(self.columns)
        if len(cells) <= width:
            return cells + [""] * (width - len(cells)), False
        continues_prose = self.dialect.delimiter != "|" and cells[width - 1].startswith(" ")
        if not count_filled(cells[width:]) and not continues_prose:
            return cells[:width], False
        end = self.text_index + len(cells) - width + 1
        joined = (self.dialect.delimiter or "").join(cells[self.text_index : end])
        return [*cells[: self.text_index], joined, *cells[end:]], True


def detect_layout(lines: list[str], suffix: str, options: ReadOptions) -> Layout:
    hint = _EXCEL_HINT.fullmatch(lines[0])
    preamble_length = int(bool(hint or MARKDOWN_FENCE.fullmatch(lines[0])))
    lines = [""] * preamble_length + lines[preamble_length:]
    dialect = Dialect(hint[1] if hint else _detect_delimiter(lines[preamble_length:], suffix, options))
    starts, rows = zip(*islice(dialect.iter_records(lines), _SAMPLE_ROWS), strict=True)
    header = find_header(rows, options)
    if header is None:
        if dialect.delimiter is None:
            return Layout(Dialect(None, suffix in _TABLE_SUFFIXES), ["text"], None, preamble_length, 0)
        names, body_index, body = [], preamble_length, list(rows)
    else:
        names, body = rows[header], list(rows[header + 1 :])
        body_index = dialect.parse_record(lines, starts[header])[1]
        if len(names) > 1 and _is_spaced_like_prose(names):
            dialect = replace(dialect, has_space_after_delimiter=True)
            names = dialect.parse_record(lines, starts[header])[0]
    body = [row for row in body if count_filled(row)]
    width = _detect_width(names, body, dialect)
    limits.check_column_count(width, "The table")
    columns = create_column_names(names, width)
    header_index = None if header is None else starts[header]
    return Layout(dialect, columns, header_index, body_index, _find_text_index(columns, body[:50], options))


def _detect_delimiter(lines: list[str], suffix: str, options: ReadOptions) -> str | None:
    evidence = {
        delimiter: _weigh_evidence(lines, delimiter, options)
        for delimiter in _DELIMITERS
        if any(delimiter in line for line in lines[:_SAMPLE_ROWS])
    }
    best = max(evidence, key=evidence.__getitem__, default=None)
    if best is None:
        return None
    required = _Evidence.EQUAL_WIDTHS if suffix in _TABLE_SUFFIXES else _Evidence.VALUES
    if best not in lines[0] and "".join(lines[1:2]).strip() and has_known_names(lines[:1], options):
        required = _Evidence.HEADER  # The first line names the only column.
    return best if evidence[best] >= required else None


def _weigh_evidence(lines: list[str], delimiter: str, options: ReadOptions) -> _Evidence:
    records = islice(Dialect(delimiter).iter_records(lines), _SAMPLE_ROWS)
    rows = [cells for _, cells in records if count_filled(cells)]
    title_count = next((index for index, row in enumerate(rows[:MAX_TITLE_ROWS]) if len(row) > 1), None)
    if title_count is None:
        return _Evidence.NONE
    header_evidence = _weigh_header(rows, options)
    if header_evidence > _Evidence.NONE:
        return header_evidence
    return _weigh_rows(rows[title_count:] if len(rows) > 3 * title_count else rows, lines, delimiter)


def _weigh_header(rows: list[list[str]], options: ReadOptions) -> _Evidence:
    min_width = 2
    for index, row in enumerate(rows[:MAX_TITLE_ROWS]):
        if count_filled(row) >= min_width and has_known_names(row, options):
            body = rows[index + 1 :]
            if sum(len(other) >= len(row) for other in body) > 0.8 * len(body):
                return _Evidence.HEADER_AND_ROWS
            # A delimiter that no other row has is part of a column's name.
            is_used = not body or any(len(other) > 1 for other in body)
            if index == 0 and not _is_spaced_like_prose(row):
                return _Evidence.HEADER if is_used else _Evidence.EQUAL_WIDTHS
        min_width = max(min_width, count_filled(row))
    return _Evidence.NONE


def _weigh_rows(rows: list[list[str]], lines: list[str], delimiter: str) -> _Evidence:
    split_rows = [row for row in rows if len(row) > 1]
    row_count = len(split_rows)
    if row_count < (0.5 if delimiter == "\t" else 0.8) * len(rows):
        return _Evidence.NONE
    if delimiter == "," and row_count < 3 and all(map(_ends_in_decimal, split_rows)):
        return _Evidence.NONE
    # "Super, sve pohvale" starts with a label, but continues as prose.
    edges = (-1,) if sum(row[1].startswith(" ") for row in split_rows) > row_count / 2 else (0, -1)
    if any(_are_values([row[edge] for row in split_rows], delimiter) for edge in edges):
        return _Evidence.VALUES
    if row_count < 0.8 * len(rows):
        return _Evidence.NONE
    if delimiter == "\t":
        return _Evidence.VALUES
    width, count = Counter(map(len, split_rows)).most_common(1)[0]
    if count < max(3, 0.9 * row_count) or sum(map(_is_spaced_like_prose, split_rows)) > 0.5 * row_count:
        return _Evidence.NONE
    columns = zip(*(row for row in split_rows if len(row) == width), strict=True)
    if any(_are_values(column, delimiter) or _are_categories(column) for column in columns):
        return _Evidence.VALUES
    # Reviews typed without a space after the comma also have equal widths.
    has_names = not any(" " in cell for cell in split_rows[0])
    has_quotes = any(f'{delimiter}"' in line or f'"{delimiter}' in line for line in lines[:_SAMPLE_ROWS])
    return _Evidence.EQUAL_WIDTHS if delimiter != "," or has_names or has_quotes else _Evidence.NONE


def _is_spaced_like_prose(row: Row) -> bool:
    return all(cell.startswith(" ") for cell in row[1:])


def _ends_in_decimal(row: Row) -> bool:
    return re.search(r" \d+,\d+$", ",".join(row[-2:])[-40:]) is not None


def _are_categories(cells: Row) -> bool:
    return len(set(cells)) <= len(cells) / 3 and not any(" " in cell for cell in cells)


def _are_values(cells: Row, delimiter: str) -> bool:
    """Return whether `cells` are numbers, dates or labels, unlike the ends of "Brzo, odlično"."""
    cells = [cell for cell in cells if normalize_label(cell[:99])]
    if delimiter == "," and len(cells) < 3 and any(cell.startswith(" ") for cell in cells):
        return False

    def is_sentence_ending(cell: str) -> bool:
        return delimiter == "," and cell.startswith(" ") and is_keyword(fold(cell[1:]), "sentence_ending")

    # The first cell may be a header with an unknown name.
    cells = cells[1:] or cells
    value_count = sum(is_label_or_date(cell) and not is_sentence_ending(cell) for cell in cells)
    return value_count >= max(1, 0.8 * len(cells))


def _detect_width(names: Row, body: list[list[str]], dialect: Dialect) -> int:
    """Return the header's width, or more if the rows consistently have further cells."""
    if dialect.delimiter is None:
        return 1
    count_cells = len if dialect.delimiter == "\t" else _count_cells_outside_prose
    widths = [count_cells(_strip_empty_cells(row)) for row in body]
    # Under a header's trailing empty cells, any filled cell makes a column.
    header_width = max([len(_strip_empty_cells(names)), *(width for width in widths if width <= len(names))])
    modal_width, count = max(Counter(widths).items(), key=lambda item: (item[1], -item[0]), default=(0, 0))
    if names and count < max(3, 0.9 * len(body)):
        return header_width
    return max(header_width, modal_width, 1 if names else 2)


def _strip_empty_cells(row: Row) -> Row:
    return row[: next((index for index in range(len(row), 0, -1) if row[index - 1].strip()), 0)]


def _count_cells_outside_prose(row: Row) -> int:
    has_last_cell = len(row) > 1 and (not row[-1].startswith(" ") or is_label(row[-1]))
    return 1 + sum(not cell.startswith(" ") for cell in row[1:-1]) + has_last_cell


def _find_text_index(columns: list[str], body: list[list[str]], options: ReadOptions) -> int:
    """Return the column that is named as the text, or else the one with most words given each surplus."""
    requested = set(options.text_columns)
    for index, name in enumerate(columns):
        if requested & {name, str(index + 1)} or (not requested and is_text_column_name(name)):
            return index
    word_counts = [0] * len(columns)
    for row in body:
        surplus = max(0, len(row) - len(columns))
        offsets = [0, *accumulate(0 if is_label_or_date(cell) else len(cell.split()) for cell in row)]
        for index in range(min(len(columns), len(row))):
            word_counts[index] += offsets[index + surplus + 1] - offsets[index]
    return word_counts.index(max(word_counts))
