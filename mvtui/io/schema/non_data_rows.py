"""Removing the rows of a spreadsheet that are not records: extra headers, units, totals and fences."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from mvtui.io.names import normalize_name
from mvtui.io.raw_table import SAMPLE_ROWS, RawTable, RowBlock, cast_to_string
from mvtui.io.schema.cell_types import normalize_label, parse_number
from mvtui.io.schema.header import Row, count_filled, create_column_names, is_import_id_row, is_label_or_date
from mvtui.lang.keywords import get_keyword_pattern, is_keyword

MARKDOWN_FENCE = re.compile(r"\s*(```|~~~)\w*\s*")

_MAX_EXTRA_HEADERS = 3
_MAX_FOOTERS = 5
_BODY_ROWS = 30
_MAX_COLUMNS = 200
_RULE = re.compile(r":?[-=]{3,}:?")
_UNIT = re.compile(r"\(.{0,30}\)|\[.{0,30}\]|\d+ ?(-|–|to|do) ?\d+|[dmyg]{2,4}([-./][dmyg]{2,4}){2}\.?", re.I)
_SUMMARY = re.compile(
    rf"(?:(?P<total>{get_keyword_pattern('total')})|{get_keyword_pattern('mean')})"
    rf"( {get_keyword_pattern('text', 'rating', 'qualifier')}){{0,2}}[\s:=(]*([\d.,]+\)?( \w+)?)?"
)
_EXPORT_STAMP = re.compile(rf"{get_keyword_pattern('export_stamp')}\b\D{{0,10}}\d+[-./]")


def _get_rows(frame: pl.DataFrame) -> list[list[str]]:
    columns = [cast_to_string(column).to_list() for column in frame[:, :_MAX_COLUMNS]]
    return [[(cell or "").strip() for cell in row] for row in zip(*columns, strict=True)]


def _describe_extra_header(row: Row, body: list[list[str]]) -> str | None:
    cells = [cell for cell in row if cell]
    if not cells:
        return None
    if all(map(_RULE.fullmatch, cells)) and len(cells) >= min(2, len(row)):
        return "a rule"
    if any(map(is_import_id_row, [row, *body[:1]])):
        return "an extra header row"
    if len(row) == 1 or any(is_label_or_date(cell) for cell in cells if cell != "-"):
        return None
    # The cells that are words, in columns that otherwise hold numbers, dates or labels.
    mismatches, typed_count = [], 0
    for cell, column in zip(row, zip(*body, strict=True), strict=False):
        values = [value for value in column if value]
        if values and sum(map(is_label_or_date, values)) >= 0.8 * len(values):
            typed_count += 1
            mismatches += [cell] if normalize_label(cell) not in ("", "-") else []
    if any(map(_UNIT.fullmatch, mismatches)) or (
        typed_count and all(cell == "-" or _UNIT.fullmatch(cell) for cell in cells)
    ):
        return "a row of units"
    has_subheader = any(is_keyword(normalize_name(cell), "subheader") for cell in cells)
    is_header = len(mismatches) >= max(2, typed_count) or (has_subheader and (mismatches or not row[0]))
    return "an extra header row" if is_header else None


def _describe_footer(row: Row, body: list[list[str]]) -> str | None:
    cells = [cell for cell in row if cell]
    if len(cells) == 1 and MARKDOWN_FENCE.fullmatch(cells[0]):
        return "a Markdown fence"
    words = [cell for cell in cells if parse_number(cell.removesuffix("%")) is None]
    keys = [normalize_name(word[:100]) for word in words]
    if len(cells) == len(keys) == 1 and _EXPORT_STAMP.match(keys[0]):
        return "an export's timestamp"
    matches = [match for key in keys if (match := _SUMMARY.fullmatch(key))]
    if not words or len(matches) < len(words):
        return None
    if any(match["total"] for match in matches):
        return "a totals row"
    # "Average" with a whole rating and all its other cells is a review.
    has_fraction = any((parse_number(cell) or 0) % 1 for cell in cells)
    is_sparse = len(cells) < min(map(count_filled, body), default=0)
    is_category = any(word in other for word in words for other in body)
    return "a totals row" if (has_fraction or is_sparse) and not is_category else None


def _find_footers(block: RowBlock, body: list[list[str]]) -> dict[int, str]:
    """Return the trailing non-data rows of `block` by line number, with the empty rows above them."""
    footers: dict[int, str] = {}
    rows = _get_rows(block.frame.tail(_MAX_FOOTERS))
    for line_number, row in zip(block.line_numbers[::-1], reversed(rows), strict=False):
        description = "an empty row" if footers and not any(row) else _describe_footer(row, body)
        if description is None:
            break
        footers[int(line_number)] = description
    return footers


def _find_repeated_headers(block: RowBlock) -> dict[int, str]:
    """Find the headers that concatenating files leaves among the rows."""
    frame = block.frame
    if frame.width < 2:
        return {}
    indices = (cast_to_string(frame[:, 1]) == frame.columns[1]).arg_true()
    rows = _get_rows(frame[indices]) if len(indices) else []
    return {
        int(block.line_numbers[index]): "a repeated header"
        for index, row in zip(indices, rows, strict=True)
        if [cell.lstrip("\ufeff") for cell in row] == frame.columns[:_MAX_COLUMNS]
    }


def _drop_lines(block: RowBlock, descriptions: dict[int, str]) -> RowBlock:
    if not descriptions:
        return block
    is_dropped = np.isin(block.line_numbers, list(descriptions))
    ignored = {line: descriptions[line] for line in block.line_numbers[is_dropped].tolist()}
    return replace(
        block,
        frame=block.frame.filter(~is_dropped),
        line_numbers=block.line_numbers[~is_dropped],
        repaired_lines=[line for line in block.repaired_lines if line not in ignored],
        ignored_lines=ignored,
    )


def _complete_names(names: list[str], subheader: Row) -> list[str]:
    """Name the unnamed columns of a question that spans several, as `question: subheader`."""
    completed, question = list(names), ""
    for index, (name, cell) in enumerate(zip(names, subheader, strict=False)):
        if name != f"column_{index + 1}":
            question = name
        elif cell:
            completed[index] = f"{question}: {cell}" if question else cell
    return create_column_names(completed, len(names))


def remove_non_data_rows(table: RawTable, head: RowBlock) -> RawTable:
    """Return `table` without its non-data rows. `head` holds its first rows, or all if there are few."""
    rows = _get_rows(head.frame.head(_MAX_EXTRA_HEADERS + _BODY_ROWS))
    names, headers = head.frame.columns, {}
    for index, row in enumerate(rows[:_MAX_EXTRA_HEADERS] if table.has_header else ()):
        description = _describe_extra_header(row, rows[index + 1 :])
        if description is None:
            break
        headers[int(head.line_numbers[index])] = description
        if index == 0 and description == "an extra header row":
            names = _complete_names(names, row)
    body = [row for row in rows[len(headers) : -_MAX_FOOTERS] or rows[:1] if any(row)]

    def clean_block(block: RowBlock, footers: dict[int, str]) -> RowBlock:
        repeated = _find_repeated_headers(block) if table.has_header else {}
        block = _drop_lines(block, headers | repeated | footers)
        if names != block.frame.columns:
            block = replace(
                block, frame=block.frame.rename(dict(zip(block.frame.columns, names, strict=True)))
            )
        return block

    def iter_blocks() -> Iterator[RowBlock]:
        blocks: Iterator[RowBlock] = (block for block in table.iter_blocks() if len(block.line_numbers))
        while (block := next(blocks, None)) is not None:
            footers = _find_footers(block, body)
            if footers and (following := next(blocks, None)) is not None:
                blocks, footers = chain([following], blocks), {}
            yield clean_block(block, footers)

    sample = clean_block(head, _find_footers(head, body)).frame.head(SAMPLE_ROWS)
    return replace(table, sample=sample, iter_blocks=iter_blocks)
