"""Finding the row, if any, that holds the column names."""

from collections.abc import Sequence
from difflib import get_close_matches

from mvtui.io.names import normalize_name
from mvtui.io.options import ReadOptions
from mvtui.io.schema.cell_types import is_label, normalize_label, parse_number
from mvtui.io.schema.column_names import (
    get_column_side,
    is_heading,
    is_label_column_name,
    is_prompt,
    is_text_column_name,
)
from mvtui.io.schema.dates import is_date

Row = Sequence[str]

MAX_TITLE_ROWS = 20
_SAMPLE_ROWS = 60
_SAMPLE_COLUMNS = 200


def count_filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def is_number_or_date(cell: str) -> bool:
    return parse_number(cell) is not None or is_date(cell)


def is_label_or_date(cell: str) -> bool:
    return is_label(cell) or is_date(cell)


def is_import_id_row(row: Row) -> bool:
    """Return whether `row` is the last header row of a Qualtrics export."""
    return bool(row) and row[0].startswith('{"ImportId"')


def has_known_names(row: Row, options: ReadOptions) -> bool:
    """Return whether `row` has a usual name of a text or label column, or a name from `options`."""
    cells = [cell.strip() for cell in row[:_SAMPLE_COLUMNS]]
    requested = {
        normalize_name(name) for name in (*options.text_columns, options.label) if name and not name.isdigit()
    }
    if requested and any(normalize_name(cell[:500]) in requested for cell in cells):
        return True
    if count_filled(cells) == 1:
        return any(is_text_column_name(cell) and not any(map(str.isdigit, cell)) for cell in cells)
    name_count = sum(is_text_column_name(cell) or is_label_column_name(cell) for cell in cells)
    has_both_sides = {-1, 1} <= set(map(get_column_side, cells)) and all(len(cell) < 30 for cell in cells)
    if name_count > 1 or has_both_sides:
        return True
    if name_count == 0:
        return any(map(is_prompt, cells)) and not any(map(is_label_or_date, cells))
    # A review may be the one word "komentar", but then a label is next to it.
    has_values = any(parse_number(cell) is not None if len(cells) > 2 else is_label(cell) for cell in cells)
    return not has_values or bool(find_rating_columns(cells))


def find_rating_columns(names: Row) -> list[str]:
    """Return the columns `1`…`K` of a phrase table."""
    numbered = [name for name in names if name.isascii() and name.isdigit()]
    expected = [str(rating) for rating in range(1, len(numbered) + 1)]
    return expected if len(numbered) > 1 and set(numbered) == set(expected) else []


def find_header(rows: Sequence[Row], options: ReadOptions) -> int | None:
    """Return the header's index in `rows`. Only titles and empty rows may precede it."""
    counts = [count_filled(row) for row in rows[: MAX_TITLE_ROWS + _SAMPLE_ROWS]]
    if not any(counts):
        return None
    min_count = min(2, max(counts))

    def follows_titles(index: int) -> bool:
        above = counts[:index]
        is_separated = above[-1:] == [0] and sum(count >= counts[index] for count in above) <= 2
        return is_separated or max(above, default=0) < counts[index]

    indices = [index for index, count in enumerate(counts[:MAX_TITLE_ROWS]) if count >= min_count]
    for index in indices:
        has_import_ids = any(map(is_import_id_row, rows[index + 1 : index + 3]))
        if follows_titles(index) and (has_import_ids or has_known_names(rows[index], options)):
            return index
    if min_count == 1:
        first, *others = ["".join(rows[index]).strip() for index in indices] or [""]
        # A survey's only question, unless the rows are questions themselves; or a heading above sentences.
        is_question = is_prompt(first) and sum(cell.endswith("?") for cell in others) < len(others) / 4
        is_title = is_heading(first) and sum(len(cell.split()) > 4 for cell in others) > len(others) / 2
        return indices[0] if len(others) > 1 and (is_question or is_title) else None
    for index in indices:
        body = [row for row in rows[index + 1 : index + _SAMPLE_ROWS] if count_filled(row)]
        if follows_titles(index) and _differs_from_body(rows[index], body):
            return index
        if any(is_label(cell) for cell in rows[index][:_SAMPLE_COLUMNS]):
            break
    return None


def _differs_from_body(row: Row, body: Sequence[Row]) -> bool:
    if len(find_rating_columns([cell.strip() for cell in row])) > 2 and not is_number_or_date(row[0]):
        return True
    differs, has_short_cells = False, all(len(cell.split()) <= 2 for cell in row)
    for index, cell in enumerate(row[:_SAMPLE_COLUMNS]):
        values = [other[index].strip() for other in body if index < len(other) and other[index].strip()]
        if not cell.strip() or not values:
            continue
        if not normalize_label(cell):  # "N/A" is no name.
            return False
        if sum(map(is_number_or_date, values)) >= 0.8 * len(values):
            if is_number_or_date(cell):
                return False
            differs = True
        elif sum(map(is_label, values)) >= 0.8 * len(values):
            if is_label(cell) or get_close_matches(
                cell.strip().lower()[:99], set(filter(is_label, values)), 1, 0.65
            ):
                return False
            differs = True
        elif len(set(values)) <= len(values) / 2:
            if cell.strip() in values:
                return False
            differs |= has_short_cells
        elif len(values) > 2 and " " not in cell.strip() and all(len(value.split()) > 2 for value in values):
            differs |= has_short_cells and not is_label(cell)
    return differs


def create_column_names(header: Row, width: int) -> list[str]:
    """Return `width` distinct names. A column without a name is named by its position."""
    names: dict[str, None] = {}
    for index in range(width):
        name = (header[index].strip() if index < len(header) else "") or f"column_{index + 1}"
        while name in names:
            name = f"{name}_{index + 1}"
        names[name] = None
    return list(names)
