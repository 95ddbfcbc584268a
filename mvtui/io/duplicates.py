"""Finding rows that are in more than one file, as those of overlapping exports are."""

from contextlib import suppress

import polars as pl

from mvtui.arrays import Mask
from mvtui.io.raw_table import SAMPLE_ROWS, SOURCE_COLUMN, cast_to_string
from mvtui.io.schema.cell_types import normalize_label
from mvtui.io.schema.column_names import contains_keyword, is_question, is_reply_column_name
from mvtui.io.schema.columns import ColumnProfile
from mvtui.io.schema.dates import is_date_column, parse_dates
from mvtui.io.schema.errors import UnknownDateOrder

# Two customers may write the same few words on the same day, but not the same sentence.
_DISTINCTIVE_TEXT = r"^\s*(?:\S+\s+){4}\S"
_TIME_OF_DAY = r"\b(\d{1,2}:\d\d)|T(\d\d:\d\d)|^(\d{9,})$"
_MIN_DISTINCT_SHARE = 0.3


class DuplicateDetector:
    """Compares rows by their text, label and every other column that stays the same between exports.

    A row is distinctive if it has a long text, an id, an author or a time of day, and is then a copy
    whenever an earlier file has an equal row. Any other row is taken to be in as many files as the
    distinctive rows around it, so two customers who both write "Odlično" stay two.

    `sample` has the first rows of the columns that all files share.
    """

    def __init__(self, sample: pl.DataFrame, text_column: str, label_column: str | None) -> None:
        self._text_column = text_column
        columns = [column for column in sample.head(SAMPLE_ROWS) if column.name != text_column]
        self._label_columns = [column.name for column in columns if column.name == label_column]
        columns = [column for column in columns if column.name != label_column and not _is_volatile(column)]
        self._date_columns = [column.name for column in columns if is_date_column(column)]
        self._other_columns = [column.name for column in columns if column.name not in self._date_columns]
        self._id_columns = [
            column.name
            for column in columns
            if contains_keyword(column.name, "identifier", "author") and _is_varied(cast_to_string(column))
        ]
        self._time_columns = [name for name in self._date_columns if _is_varied(_extract_times(sample[name]))]
        self._parts: list[pl.DataFrame] = []

    def add(self, frame: pl.DataFrame, file_index: int) -> None:
        """Add the next rows, which are from the file with the number `file_index`."""
        texts = cast_to_string(frame[self._text_column]).fill_null("")
        identifiers = [cast_to_string(frame[name]) for name in self._id_columns]
        identifiers += [_extract_times(frame[name]) for name in self._time_columns]
        keys = [texts.str.strip_chars().str.normalize("NFC"), *identifiers]
        keys += [_normalize_labels(frame[name]) for name in self._label_columns]
        keys += [_normalize_dates(frame[name]) for name in self._date_columns]
        keys += [
            cast_to_string(frame[name]).str.strip_chars().str.normalize("NFC").fill_null("")
            for name in self._other_columns
        ]
        is_distinctive = texts.str.contains(_DISTINCTIVE_TEXT)
        for column in identifiers:
            is_distinctive |= column.fill_null("") != ""
        hashes = pl.DataFrame({str(index): key for index, key in enumerate(keys)}).hash_rows()
        part = pl.DataFrame({"key": hashes, "is_distinctive": is_distinctive})
        self._parts.append(part.with_columns(file=pl.lit(file_index, pl.Int32)))

    def find_duplicates(self) -> Mask:
        """Return a mask of the added rows that are copies of a row in an earlier file."""
        file, is_distinctive = pl.col("file"), pl.col("is_distinctive")
        rows = pl.concat(self._parts).with_columns(
            weight=pl.when(is_distinctive).then(1 / file.n_unique().over("key"))
        )
        neighbour_weights = (pl.col("weight").forward_fill(), pl.col("weight").backward_fill())
        rows = rows.with_columns(weight=pl.mean_horizontal(*neighbour_weights).over("file").fill_null(1))
        # The weights of equal rows add up to the number of reviews that they stand for, rounded half down.
        is_surplus = (pl.int_range(pl.len()) >= pl.col("weight").sum() - 0.501).over("key")
        is_duplicate = (is_distinctive | is_surplus) & (file > file.min().over("key"))
        return rows.select(is_duplicate).to_series().to_numpy()


def _is_volatile(column: pl.Series) -> bool:
    """Return whether one review may have different values of `column` in two exports."""
    if column.name == SOURCE_COLUMN or is_reply_column_name(column.name):
        return True
    if is_question(column.name):
        return False
    if contains_keyword(column.name, "counter", "secondary_date"):
        return True
    profile = ColumnProfile(column)
    # A place's mean rating and number of reviews change, and row numbers start again.
    is_summary = contains_keyword(column.name, "rating", "text") and profile.is_numeric
    return is_summary or profile.is_row_number


def _is_varied(cells: pl.Series) -> bool:
    return cells.drop_nulls().n_unique() > max(1, _MIN_DISTINCT_SHARE * cells.count())


def _extract_times(column: pl.Series) -> pl.Series:
    groups = cast_to_string(column).str.extract_groups(_TIME_OF_DAY).struct.unnest()
    return groups.select(pl.coalesce(pl.all()).str.zfill(5)).to_series()


def _normalize_labels(column: pl.Series) -> pl.Series:
    cells = cast_to_string(column).fill_null("")
    return cells.replace({cell: normalize_label(cell) for cell in cells.unique()})


def _normalize_dates(column: pl.Series) -> pl.Series:
    """Return the dates in one format, so that a CSV file and a workbook agree.

    Cells with slashes or dashes stay as they are, since their reading depends on the other cells.
    """
    cells = cast_to_string(column).fill_null("")
    is_order_dependent = cells.str.contains(r"^\s*\d{1,2}[-/] ?\d{1,2}[-/]")
    with suppress(UnknownDateOrder):
        dates = parse_dates(cells.set(is_order_dependent, None).alias(column.name))
        return dates.cast(pl.String).fill_null(cells)
    return cells
