"""Building a review's text from its cells: machine translations are removed, and several columns joined."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from mvtui.arrays import Ints
from mvtui.io.names import normalize_name
from mvtui.io.raw_table import cast_to_string
from mvtui.io.schema.cell_types import is_placeholder
from mvtui.io.schema.column_names import get_column_side
from mvtui.lang.keywords import get_keyword_pattern

_TRANSLATION_MARKER = rf"(?i:\({get_keyword_pattern('translation_marker')}\))"
_ORIGINAL_MARKER = rf"(?i:\({get_keyword_pattern('original_marker')}\))"
# The translation either precedes the marked original, or follows an unmarked one.
_TRANSLATION = rf"(?s)^\s*{_TRANSLATION_MARKER}.*?{_ORIGINAL_MARKER}\s*"
_TRAILING_TRANSLATION = rf"(?s)(\S)\s*{_TRANSLATION_MARKER}.*$"
_MAX_PLACEHOLDER_BYTES = 60
_SENTENCE_ENDS = ".!?…"


class SideSpans(NamedTuple):
    """Character ranges of texts that come from a column of pros (sign 1) or of cons (sign -1)."""

    rows: Ints
    starts: Ints
    ends: Ints
    signs: Ints


def has_translation(cells: pl.Series) -> pl.Series:
    return cells.str.contains(_TRANSLATION_MARKER)


def _remove_translations(cells: pl.Series) -> pl.Series:
    if not has_translation(cells).any():
        return cells
    originals = cells.str.replace(_TRANSLATION, "").str.replace(_TRAILING_TRANSLATION, "${1}")
    return originals.str.replace(rf"^\s*{_TRANSLATION_MARKER}\s*", "")


def _clean_part(column: pl.Series) -> pl.Series:
    """Return the cells of one of several text columns, with an answer such as `No Negative` made empty."""
    cells = _remove_translations(cast_to_string(column).fill_null("")).str.strip_chars()
    short_cells = cells.filter(cells.str.len_bytes() <= _MAX_PLACEHOLDER_BYTES).unique()
    placeholders = [cell for cell in short_cells if is_placeholder(cell)]
    return cells.set(cells.is_in(placeholders), "") if placeholders else cells


def build_texts(frame: pl.DataFrame, text_columns: Sequence[str]) -> pl.Series:
    """Return each row's review. Each of `text_columns` ends a sentence, and pros and cons come last."""
    if len(text_columns) == 1:
        column = frame.get_column(text_columns[0])
        if get_column_side(column.name):
            return _clean_part(column)
        return _remove_translations(cast_to_string(column).fill_null(""))
    sides = _list_side_columns(frame)
    names = [name for name in text_columns if name not in sides] + [
        name for name in sides if name in text_columns
    ]
    texts = _clean_part(frame.get_column(names[0]))
    text, part = pl.col("text"), pl.col("part")
    for name in names[1:]:
        # Some sites fill an empty title with the beginning of the review.
        is_excerpt = part.str.starts_with(text.str.strip_chars_end(". …")) & (name not in sides)
        separator = (
            pl.when(text.str.contains(f"[{_SENTENCE_ENDS}]$")).then(pl.lit("\n")).otherwise(pl.lit(".\n"))
        )
        joined = pl.when(part == "").then(text).when((text == "") | is_excerpt).then(part)
        parts = pl.DataFrame({"text": texts, "part": _clean_part(frame.get_column(name))})
        texts = parts.select(joined.otherwise(text + separator + part)).to_series()
    return texts


def _list_side_columns(frame: pl.DataFrame) -> list[str]:
    """Return the columns of pros, then those of cons, whatever their order in `frame`."""
    names = filter(get_column_side, frame.columns)
    return sorted(names, key=lambda name: (-get_column_side(name), normalize_name(name)))


def find_side_spans(frame: pl.DataFrame, texts: Sequence[str]) -> SideSpans | None:
    """Locate the pros and cons of `frame` in its `texts`, which `build_texts` made.

    The spans follow from the column names and cells alone, so a stored corpus needs no record of them.
    """
    names = _list_side_columns(frame)
    if not names:
        return None
    spans, ends = [], [len(text) for text in texts]
    for name in reversed(names):
        sign = get_column_side(name)
        for row, part in enumerate(_clean_part(frame.get_column(name)).to_list()):
            end = ends[row]
            # A period was added if another part follows.
            if end < len(texts[row]) and not part.endswith(tuple(_SENTENCE_ENDS)):
                end -= 1
            start = end - len(part)
            if part and texts[row].endswith(part, 0, end) and (start == 0 or texts[row][start - 1] == "\n"):
                spans.append((row, start, end, sign))
                ends[row] = max(0, start - 1)
    return SideSpans(*np.array(sorted(spans), np.int64).reshape(-1, 4).T)
