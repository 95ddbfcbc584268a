"""Inferring the range of numeric ratings, which their smallest and largest values do not give."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from mvtui.hints import format_option
from mvtui.io.schema.cell_types import format_number
from mvtui.io.schema.column_names import contains_keyword
from mvtui.io.schema.errors import UnknownScale

Range = tuple[float, float]
Counts = Mapping[float, int]

FIVE_STARS: Range = (1, 5)
TEN_POINTS: Range = (1, 10)

# Narrowest first. Scales of class codes are listed only so that a value far outside one is an outlier.
_STANDARD_RANGES: tuple[Range, ...] = (
    (0, 1), (-1, 1), (0, 2), FIVE_STARS, (0, 4), (-2, 2), (0, 5), TEN_POINTS, (0, 10), (-5, 5), (0, 100),
)  # fmt: skip
_RANGE_IN_NAME = re.compile(r"(?<![\w.])([01]) ?(?:-|–|to|do) ?(\d{1,2}|100)(?![\w.])")
_MIN_ROWS_FOR_OUTLIERS = 10
_MIN_ROWS_FOR_TWO_OUTLIERS = 40
_MAX_OUTLIER_SHARE = 0.02
_LARGE_SAMPLE_ROWS = 100
# The mean sentiment of the top rating's texts: praise on a scale of its own, mixed as three stars of five.
_MIN_PRAISE_SENTIMENT = 0.3
_MAX_MIXED_SENTIMENT = 0.15


@dataclass(frozen=True)
class ScaleEvidence:
    """What is known about ratings besides their values.

    `stated_maximum` is the 10 of `7/10`. `get_mean_sentiment` scores the texts with a rating from -1 to 1,
    and returns None if it cannot. `are_class_codes` is true for trees and phrase tables.
    """

    source_name: str
    column_name: str = ""
    stated_maximum: int | None = None
    get_mean_sentiment: Callable[[float], float | None] = lambda rating: None
    are_class_codes: bool = False


def remove_outliers(counts: Counts) -> list[float]:
    """Return the sorted ratings, without the few that are outside the standard scale of all others."""
    values, total = sorted(counts), sum(counts.values())
    if total < _MIN_ROWS_FOR_OUTLIERS:
        return values
    # First the scales whose top rating occurs, then those that a file of complaints leaves unfinished.
    candidates = [
        (low, high) for low, high in _STANDARD_RANGES if any(high - 1 < value <= high for value in values)
    ]
    candidates += [FIVE_STARS, TEN_POINTS] if values[0] > 0 else []
    for low, high in sorted(candidates, key=lambda candidate: candidate[1]):
        outliers = [value for value in values if not low <= value <= high]
        outlier_count = sum(counts[value] for value in outliers)
        if outlier_count > max(1 if total < _MIN_ROWS_FOR_TWO_OUTLIERS else 2, _MAX_OUTLIER_SHARE * total):
            continue
        if low <= 0 and outliers and not any(low <= value < max(low + 1, 1) for value in values):
            continue
        # Next to any scale but five stars, a value is more likely a rare class, such as the 0 of 0-10.
        is_adjacent = any(low - 1 <= value <= high + 1 for value in outliers)
        if is_adjacent and (low, high) != FIVE_STARS and (total < _LARGE_SAMPLE_ROWS or outlier_count > 1):
            continue
        return [value for value in values if low <= value <= high]
    return values


def get_standard_range(values: list[float]) -> Range:
    """Return the scale that the sorted `values` are on, taking 1 to 4 for stars of five."""
    low, high = values[0], values[-1]
    if low < 0:
        return -max(-low, high), max(-low, high)
    if high <= 1:
        return 0, 1
    if high > 100:
        return low, high
    if high > 10:
        return 0, 100
    if low < 1:
        return 0, 10 if high > 5 else math.ceil(high)
    return TEN_POINTS if high > 5 else FIVE_STARS


def infer_range(counts: Counts, evidence: ScaleEvidence) -> Range:
    """Return the lowest and the highest possible rating. Raises `UnknownScale` if several scales fit."""
    name = evidence.column_name
    if stated := _RANGE_IN_NAME.search(name):
        low, high = float(stated[1]), float(stated[2])
        if low < high and 2 * sum(counts[value] for value in counts if low <= value <= high) > sum(
            counts.values()
        ):
            return low, high
    if evidence.are_class_codes:
        low, high = min(counts), max(counts)
        return (low, high) if 0 <= low <= 1 < high else get_standard_range([low, high])
    values = remove_outliers(counts)
    low, high = values[0], values[-1]
    if values[:2] == [0, 1] and high == 5:
        # Some sites export a missing rating as 0. Its texts are then no worse than others.
        sentiment = evidence.get_mean_sentiment(0)
        if sentiment is not None and sentiment > -_MAX_MIXED_SENTIMENT:
            return FIVE_STARS
    if evidence.stated_maximum:
        return 0 if low < 1 or evidence.stated_maximum == 100 else 1, evidence.stated_maximum
    if low >= 0 and high <= 5 and contains_keyword(name, "stars"):
        return 0 if low < 1 else 1, 5
    standard_range = get_standard_range(values)
    are_classes = contains_keyword(name, "class")
    if values == [1] and contains_keyword(name, "rating"):
        return FIVE_STARS
    if low == 1 and high in (2, 3):
        sentiment = evidence.get_mean_sentiment(high)
        if sentiment is not None and sentiment < (0 if are_classes else _MAX_MIXED_SENTIMENT):
            return FIVE_STARS
        if are_classes or (sentiment is not None and sentiment > _MIN_PRAISE_SENTIMENT):
            return low, high
    elif not (
        low <= 1 and (10 < high <= 20 or (high in (6, 7) and sum(counts.values()) >= _LARGE_SAMPLE_ROWS))
    ):
        return standard_range
    elif are_classes:
        return low, high
    observed, standard = format_range((low, high)), format_range(standard_range)
    raise UnknownScale(
        f"The ratings in {evidence.source_name} are from {format_number(low)} to {format_number(high)}, "
        f"which fits more than one scale. Give {format_option('scale', standard)} or "
        f"{format_option('scale', observed)}."
    )


def format_range(rating_range: Range) -> str:
    return "-".join(map(format_number, rating_range))
