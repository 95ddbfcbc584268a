"""Finding the date column of a table, and parsing its cells."""

import re
from typing import Literal

import polars as pl

from mvtui.hints import format_option
from mvtui.io.names import find_name, normalize_name
from mvtui.io.options import DEFAULT_READ_OPTIONS, ReadOptions
from mvtui.io.raw_table import SAMPLE_ROWS, cast_to_string
from mvtui.io.schema.column_names import contains_keyword, is_reply_column_name
from mvtui.io.schema.errors import AmbiguousColumn, UnknownDateOrder
from mvtui.lang.keywords import is_keyword, parse_month_name
from mvtui.lang.normalization import fold

Period = Literal["month", "week", "quarter"]

# Both `re` and Polars compile these patterns.
_TIME = r"\.?(?:(?:[ T]|, ).*)?$"
_WORD = r"[^\W\d_]{3,10}"
_YEAR_FIRST = r"(?P<year>[0-9]{4})[-./] ?(?P<month>[0-9]{1,2})[-./] ?(?P<day>[0-9]{1,2})" + _TIME
_YEAR_LAST = (
    r"(?P<first>[0-9]{1,2})(?P<separator>[-./]) ?(?P<second>[0-9]{1,2})[-./] ?(?P<year>[0-9]{4}|[0-9]{2})"
    + _TIME
)
_MONTH_NAMED = (
    rf"(?P<day>[0-9]{{1,2}})(?:st|nd|rd|th)?[-./ ]? ?(?P<month>{_WORD})[-./, ]{{0,2}}"
    r"(?P<year>[0-9]{4}|[0-9]{2})" + _TIME,
    rf"(?P<month>{_WORD})\.?[- ](?P<day>[0-9]{{1,2}})(?:st|nd|rd|th)?,?[- ](?:[0-9:]{{8}} \S+ )?"
    r"(?P<year>[0-9]{4})" + _TIME,
    rf"(?P<month>{_WORD})[-./ ] ?(?P<year>[0-9]{{4}})\.?$",
)
_MONTH_ONLY = (
    r"(?P<year>[0-9]{4})[-/](?P<month>[0-9]{1,2})$",
    r"(?P<month>[0-9]{1,2})[-/](?P<year>[0-9]{4})\.?$",
)
_COMPACT = r"(?P<year>[0-9]{4})(?P<month>[0-9]{2})(?P<day>[0-9]{2})$"
# A weekday, or a phrase such as "Reviewed in Germany on".
_PREFIX = r"(?:[^0-9]{0,60}\s)?"
_VERSION = r"^([0-9]\.[0-9]+|[0-9]+\.[0-9])\.[0-9]{1,2}$|^[0-9]{4}\.([0-9]\.[0-9]+|[0-9]+\.[0-9])$"

_MAX_CELL_LENGTH = 100
_UNIX_EPOCH_SERIAL = 25_569  # Spreadsheets count days from 1899-12-30.
_MAX_SERIAL = 73_050  # 2099-12-31
_MIN_UNIX_TIME, _MAX_UNIX_TIME = 5e8, 4.1e9  # 1985 to 2099
_MAX_TYPO_SHARE = 0.05
_MIN_AGREEMENT = 0.9

_CELL_PATTERNS = [re.compile(pattern) for pattern in (_YEAR_FIRST, _YEAR_LAST, *_MONTH_NAMED)]


def is_date(cell: str) -> bool:
    """Return whether `cell` has the form of a date."""
    if len(cell) > _MAX_CELL_LENGTH:
        return False
    matches = (pattern.match(cell.strip()) for pattern in _CELL_PATTERNS)
    months = (match.groupdict().get("month", "1") for match in matches if match)
    return any(month.isdigit() or parse_month_name(fold(month)) for month in months)


def parse_period_name(name: str) -> Period | None:
    """Return the period that a word such as `mjesec` or `weekly` names."""
    periods: tuple[Period, ...] = ("month", "week", "quarter")
    return next((period for period in periods if is_keyword(normalize_name(name), period)), None)


def parse_dates(column: pl.Series, options: ReadOptions = DEFAULT_READ_OPTIONS) -> pl.Series:
    """Return `column` as dates, with null for a blank or invalid cell. Time zones are ignored.

    Pass the whole column under its own name: the order of day and month is inferred from all cells, and
    plain numbers are dates only if the name or the other cells say so. Raises `UnknownDateOrder`.
    """
    if column.dtype in (pl.Date, pl.Datetime):
        return column.dt.date()
    cells = cast_to_string(column).str.strip_chars()
    is_named = (
        contains_keyword(column.name, "date") or find_name(options.date or "", [column.name]) is not None
    )
    unique_cells = cells.drop_nulls().unique(maintain_order=True)
    unique_cells = unique_cells.filter(unique_cells.str.len_chars().is_between(1, _MAX_CELL_LENGTH))
    dates = _parse_cells(unique_cells.str.replace_all(r"\s+", " "), column.name, is_named, options.date_order)
    return cells.replace_strict(unique_cells, dates, default=None, return_dtype=pl.Date).alias(column.name)


def _parse_cells(cells: pl.Series, name: str, is_named: bool, order: str | None) -> pl.Series:
    dates = _build_dates(_extract_fields(cells, _YEAR_FIRST))
    if dates.has_nulls():
        dates = dates.fill_null(_build_dates(_order_fields(cells, name, order)))
    for pattern in (*(_PREFIX + pattern for pattern in _MONTH_NAMED), *_MONTH_ONLY):
        if dates.has_nulls():
            dates = dates.fill_null(
                _build_dates(_extract_fields(cells.set(dates.is_not_null(), None), pattern))
            )
    if is_named:
        dates = dates.fill_null(_build_dates(_extract_fields(cells, _COMPACT)))
    else:
        is_version = cells.str.contains(_VERSION)
        if 2 * dates.filter(~is_version).count() <= dates.count():
            return pl.repeat(None, len(cells), dtype=pl.Date, eager=True)
    # Without other evidence, a plain number may be a postal code or an id.
    if dates.has_nulls() and (is_named or dates.count()):
        dates = dates.fill_null(_parse_day_counts(cells))
    return dates


def _extract_fields(cells: pl.Series, pattern: str) -> pl.DataFrame:
    return cells.str.extract_groups(f"^{pattern}").struct.unnest()


def _build_dates(fields: pl.DataFrame) -> pl.Series:
    """Combine the string columns `year`, `month` (a number or a name) and, if present, `day`."""
    months = {
        month: int(month) if month.isascii() and month.isdigit() else parse_month_name(fold(month))
        for month in fields["month"].drop_nulls().unique()
    }
    month = pl.col("month").replace_strict(months, default=None, return_dtype=pl.Int32)
    year = pl.col("year").cast(pl.Int32)
    year = pl.when(year < 70).then(year + 2000).when(year < 100).then(year + 1900).otherwise(year)
    day = pl.col("day") if "day" in fields.columns else pl.lit(1)
    date = pl.format("{}-{}-{}", year, month, day).str.to_date("%Y-%m-%d", strict=False)
    return fields.select(pl.when(year.is_between(1900, 2099)).then(date)).to_series()


def _order_fields(cells: pl.Series, name: str, order: str | None) -> pl.DataFrame:
    """Return the `year`, `month` and `day` of cells such as `03/04/2026`."""
    fields = _extract_fields(cells, _YEAR_LAST).with_columns(cell=cells)
    order = order or _infer_order(fields.drop_nulls(), name)
    first, second, last = pl.col("first"), pl.col("second"), pl.col("year")
    if order == "ymd":
        return fields.select(year=first, month=second, day=last)
    month, day = (first, second) if order == "mdy" else (second, first)
    return fields.select(year=last, month=month, day=day)


def _infer_order(fields: pl.DataFrame, name: str) -> str:
    first, second, year = (fields[key].cast(pl.Int32) for key in ("first", "second", "year"))
    is_dotted = fields["separator"] == "."
    day_first = fields["cell"].filter((first > 12) & (second <= 12))
    month_first = fields["cell"].filter((second > 12) & (first <= 12))
    if (~is_dotted & (year < 32)).all() and first.n_unique() <= 2 and year.n_unique() > 3:
        problem, orders = f"'{fields['cell'][0]}' may start with the year", ("ymd", "dmy")
    elif is_dotted.all():
        # No locale writes the month first with dots, so a single such cell is a typo.
        return "mdy" if len(month_first) > max(1, len(day_first)) else "dmy"
    elif len(month_first) and len(day_first) <= _MAX_TYPO_SHARE * len(month_first) and not is_dotted.any():
        return "mdy"
    elif len(month_first) > _MAX_TYPO_SHARE * len(day_first):
        other = day_first[0] if len(day_first) else fields["cell"].filter(is_dotted)[0]
        problem = f"'{other}' starts with the day but '{month_first[0]}' with the month"
        orders = ("dmy", "mdy")
    elif len(day_first) or is_dotted.any() or (first == second).all():
        return "dmy"
    else:
        example = fields["cell"].filter(first != second)[0]
        problem, orders = f"'{example}' may start with the day or with the month", ("dmy", "mdy")
    choices = " or ".join(format_option("date_order", order) for order in orders)
    raise UnknownDateOrder(f"The dates in '{name}' are ambiguous: {problem}. Give {choices}.")


def _parse_day_counts(cells: pl.Series) -> pl.Series:
    """Parse spreadsheet serial numbers, and Unix times in seconds, milliseconds or microseconds."""
    number = pl.first().str.replace(",", ".").cast(pl.Float64, strict=False)
    days = pl.coalesce(
        pl.when(number.is_between(_UNIX_EPOCH_SERIAL, _MAX_SERIAL)).then(number - _UNIX_EPOCH_SERIAL),
        *(
            pl.when((number / unit).is_between(_MIN_UNIX_TIME, _MAX_UNIX_TIME)).then(number / unit / 86_400)
            for unit in (1, 1e3, 1e6)
        ),
    )
    return cells.to_frame("cell").select(days.floor().cast(pl.Int32).cast(pl.Date)).to_series()


def convert_to_year_first(column: pl.Series, sample: pl.Series) -> pl.Series:
    """Rewrite cells such as `03/25/2026` year first, if `sample` settles the order of day and month."""
    try:
        order = _infer_order(_extract_fields(sample, _YEAR_LAST).with_columns(cell=sample).drop_nulls(), "")
    except UnknownDateOrder:
        return column
    pattern = r"^([0-9]{1,2})[-./] ?([0-9]{1,2})[-./] ?([0-9]{4})\.?"
    return column.str.replace(pattern, "${3}-${1}-${2}" if order == "mdy" else "${3}-${2}-${1}")


def _parse_sample(column: pl.Series) -> list[pl.Series]:
    """Return the first cells of `column` as dates, once per possible order; nothing if they are not dates."""
    if column.dtype.is_nested() or contains_keyword(column.name, "version"):
        return []
    sample = column.head(SAMPLE_ROWS)
    cells = cast_to_string(sample).str.strip_chars()
    filled_count = (cells != "").sum()
    if 2 * cells.str.contains("[0-9]{2}").sum() <= filled_count:
        return []
    try:
        readings = [parse_dates(sample)]
    except UnknownDateOrder:
        readings = [parse_dates(sample, ReadOptions(date_order=order)) for order in ("dmy", "mdy", "ymd")]
    return readings if any(2 * dates.count() > filled_count for dates in readings) else []


def is_date_column(column: pl.Series) -> bool:
    """Return whether most filled cells of `column` are dates. A version number is never a date."""
    return bool(_parse_sample(column.filter(cast_to_string(column).str.strip_chars() != "")))


def find_date_column(sample: pl.DataFrame, options: ReadOptions = DEFAULT_READ_OPTIONS) -> str | None:
    """Return the column of `sample` with each review's date. Raises `AmbiguousColumn` if several differ."""
    if options.date:
        if (name := find_name(options.date, sample.columns)) is None:
            raise AmbiguousColumn(f"There is no column '{options.date}'.", "date", [], sample.columns)
        return name
    readings = {
        column.name: column_readings
        for column in sample
        if not is_reply_column_name(column.name) and (column_readings := _parse_sample(column))
    }
    names = [name for name in readings if not contains_keyword(name, "secondary_date")] or list(readings)
    if not names:
        return None
    # Exports often hold one date in two formats. The unambiguous one is used.
    best = min(names, key=lambda name: (len(readings[name]), readings[name][0].null_count()))
    if not all(name == best or _are_same_dates(readings[best], readings[name]) for name in names):
        raise AmbiguousColumn("There are several date columns.", "date", names, sample.columns)
    return best


def _are_same_dates(readings: list[pl.Series], other_readings: list[pl.Series]) -> bool:
    """Also true where one column holds only the month of the other."""
    for dates in readings:
        for others in other_readings:
            is_equal = (dates == others) | (dates.dt.month_start() == others)
            if is_equal.sum() >= _MIN_AGREEMENT * max(1, is_equal.count()):
                return True
    return False
