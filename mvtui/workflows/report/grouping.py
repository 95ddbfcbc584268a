"""Groups of reviews by a column: its values, periods of its dates, or bands of its numbers."""

import math
import re
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Literal

import numpy as np
import polars as pl

from mvtui.arrays import Ints
from mvtui.errors import MvtuiError, create_unknown_name_error
from mvtui.hints import format_option
from mvtui.io.names import find_name
from mvtui.io.options import ReadOptions
from mvtui.io.raw_table import cast_to_string
from mvtui.io.schema.dates import find_date_column, is_date_column, parse_dates, parse_period_name
from mvtui.lang.normalization import fold
from mvtui.workflows.report.source import ReviewSource

Unit = Literal["month", "week", "quarter", "band", "value"]

MAX_GROUP_COUNT, MAX_PERIOD_COUNT = 200, 1500
BLANK, UNREADABLE_DATE, UNREADABLE_NUMBER = "(blank)", "(unreadable date)", "(not a number)"

_BASELINE_LENGTHS = {"week": 12, "month": 6, "quarter": 4}
_MAX_UNBANDED_VALUE_COUNT, _TARGET_BAND_COUNT, _MIN_NUMERIC_FRACTION = 12, 6, 0.9
# Numbers in a column with such a name identify something, and have no order.
_IDENTIFIER_NAME = re.compile(
    r"(\b|_)(id|no|nr|br|broj|oib|pbr)(\b|_)|id$|code|kod|sifra|zip|post|number|ver[sz]i"
    r"|build|model|sku|room|soba|store|shop|branch"
    r"|poslovnic|prodavaonic|trgovin|location|lokacij|agent|product|proizvod"
)


@dataclass(frozen=True)
class Grouping:
    """`codes` holds each row's index in `names`. The first `period_count` names are periods, in order."""

    column: str
    unit: Unit
    names: list[str]
    codes: Ints
    period_count: int = 0

    @property
    def is_chronological(self) -> bool:
        return self.period_count > 0

    def get_baseline_periods(self, period: int) -> range:
        return range(max(period - _BASELINE_LENGTHS[self.unit], 0), period)

    def describe_periods(self, periods: range) -> str:
        return " – ".join(dict.fromkeys((self.names[periods[0]], self.names[periods[-1]])))


def resolve_grouping(
    sample: pl.DataFrame, text_column: str, by: str, options: ReadOptions
) -> tuple[str, Unit | None]:
    """Return the column and the unit that `by` names: `COLUMN`, a period such as `week`, or `COLUMN:UNIT`."""
    columns = [name for name in sample.columns if name != text_column]
    if column := find_name(by, columns):
        return column, parse_period_name(by)
    name, _, unit_name = by.rpartition(":")
    other_units: dict[str, Unit] = {"band": "band", "value": "value"}
    unit = parse_period_name(unit_name) or other_units.get(unit_name.rstrip("s"))
    if name and unit and (column := find_name(name, columns)):
        return column, unit
    if name or unit not in _BASELINE_LENGTHS:
        raise create_unknown_name_error(
            f"{format_option('by')} column", name if unit and name else by, columns
        )
    if column := find_date_column(sample.drop(text_column), options):
        return column, unit
    raise MvtuiError(
        f"The reviews have no date column to group by {unit}. "
        f"Their other columns: {', '.join(columns) or 'none'}."
    )


def group_rows(source: ReviewSource, by: str, options: ReadOptions) -> Grouping:
    column, unit = resolve_grouping(next(source.iter_frames()), source.text_column, by, options)
    cells = pl.concat([cast_to_string(frame[column]) for frame in source.iter_frames()])
    cells = cells.str.strip_chars().fill_null("").alias(column)
    if unit not in ("band", "value") and is_date_column(cells):
        return _group_by_period(cells, unit or "month", options)
    if unit in _BASELINE_LENGTHS and not find_name(by, [column]):
        raise MvtuiError(f"The column '{column}' holds no dates, so it cannot be grouped by {unit}.")
    numbers = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    numbers = numbers.set(~numbers.is_finite().fill_null(False), None)
    if unit == "band" and not numbers.count():
        raise MvtuiError(f"The column '{column}' holds no numbers, so it cannot be grouped into bands.")
    if unit == "band" or (unit is None and _is_quantity(cells, numbers)):
        return _group_by_band(cells, numbers)
    return _group_by_value(cells)


def _group_by_period(cells: pl.Series, unit: Unit, options: ReadOptions) -> Grouping:
    dates = parse_dates(cells, options)
    if unit == "quarter":
        keys = dates.dt.strftime("%Y-Q") + dates.dt.quarter().cast(pl.String)
    else:
        keys = dates.dt.strftime("%G-W%V" if unit == "week" else "%Y-%m")
    names = keys.drop_nulls().unique().sort().to_list()
    if len(names) > MAX_PERIOD_COUNT:
        raise MvtuiError(
            f"The column '{cells.name}' spans more than {MAX_PERIOD_COUNT:,} {unit}s. "
            f"Choose a longer period with {format_option('by', 'quarter')}."
        )
    return _encode_groups(cells, unit, keys.fill_null(UNREADABLE_DATE), names, len(names))


def _is_quantity(cells: pl.Series, numbers: pl.Series) -> bool:
    return (
        numbers.drop_nulls().n_unique() > _MAX_UNBANDED_VALUE_COUNT
        and numbers.count() >= _MIN_NUMERIC_FRACTION * int((cells != "").sum())
        and not _IDENTIFIER_NAME.search(fold(cells.name))
        and not cells.str.contains(r"^0\d").any()
    )


def _group_by_band(cells: pl.Series, numbers: pl.Series) -> Grouping:
    """Use bands of one round width. The first and the last also hold the outliers."""
    values = numbers.drop_nulls().to_numpy()
    are_integers = bool((values % 1 == 0).all())
    low, high = np.quantile(values, [0.02, 0.98])
    min_width = max((high - low or np.ptp(values) or 1) / _TARGET_BAND_COUNT, float(are_integers))
    magnitude = 10.0 ** math.floor(math.log10(min_width))
    width = min(
        (factor * magnitude for factor in (1, 2, 5, 10)), key=lambda size: abs(math.log(size / min_width))
    )
    edges = (np.arange(math.floor(low / width) + 1, math.floor(high / width) + 1) * width).round(12)
    bounds = [values.min(), *edges, values.max() + are_integers]
    names = [
        "–".join(dict.fromkeys(f"{bound:.12g}" for bound in (start, end - are_integers)))
        for start, end in pairwise(bounds)
    ]
    indices = np.searchsorted(edges, numbers.fill_null(0).to_numpy(), side="right")
    keys = pl.Series(names).gather(indices).set(numbers.is_null(), UNREADABLE_NUMBER)
    return _encode_groups(cells, "band", keys, [name for name in names if (keys == name).any()])


def _group_by_value(cells: pl.Series) -> Grouping:
    """Values that differ only in case or spacing are one group, under their most frequent spelling."""
    counts = (
        cells.filter(cells != "").alias("cell").value_counts().sort("count", "cell", descending=[True, False])
    )
    spellings: dict[str, str] = {}
    names_by_cell = {}
    for cell in counts["cell"]:
        names_by_cell[cell] = spellings.setdefault(" ".join(cell.casefold().split()), cell)
        if len(spellings) > MAX_GROUP_COUNT:
            raise MvtuiError(
                f"The column '{cells.name}' has more than {MAX_GROUP_COUNT} distinct values, "
                f"and they are not dates. Choose another with {format_option('by')}."
            )
    names = sorted(spellings.values(), key=_get_natural_sort_key)
    return _encode_groups(cells, "value", cells.replace(names_by_cell), names)


def _encode_groups(
    cells: pl.Series, unit: Unit, keys: pl.Series, names: list[str], period_count: int = 0
) -> Grouping:
    keys = keys.set(cells == "", BLANK)
    extra_names = (name for name in (UNREADABLE_DATE, UNREADABLE_NUMBER, BLANK) if (keys == name).any())
    names = list(dict.fromkeys(chain(names, extra_names)))
    codes = keys.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int32)
    return Grouping(cells.name, unit, names, codes, period_count)


def _get_natural_sort_key(name: str) -> list[str]:
    """Sort 2 before 10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", fold(name))]
