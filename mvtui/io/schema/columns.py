"""Finding the columns that hold the text and the label."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import polars as pl

from mvtui.errors import MvtuiError
from mvtui.io.names import find_name
from mvtui.io.raw_table import SOURCE_COLUMN, cast_to_string
from mvtui.io.schema.cell_types import get_level, is_placeholder, normalize_label, parse_number
from mvtui.io.schema.column_names import (
    LABEL_KEYWORDS,
    contains_keyword,
    get_column_side,
    is_author_column_name,
    is_label_column_name,
    is_metadata_column_name,
    is_question,
    is_reply_column_name,
    is_text_column_name,
    is_title_column_name,
)
from mvtui.io.schema.dates import is_date
from mvtui.io.schema.errors import AmbiguousColumn
from mvtui.lang.keywords import get_keyword_pattern
from mvtui.lang.normalization import fold

_SAMPLE_ROWS = 200
_SALUTATION = re.compile(rf"{get_keyword_pattern('salutation')}\b")


@dataclass
class ColumnProfile:
    """Statistics of the first filled cells of `column`."""

    column: pl.Series

    @cached_property
    def name(self) -> str:
        return self.column.name

    @cached_property
    def cells(self) -> list[str]:
        cells = cast_to_string(self.column).drop_nulls().head(_SAMPLE_ROWS).to_list()
        return [stripped[:500] for cell in cells if (stripped := cell.strip())]

    @cached_property
    def label_keys(self) -> list[str]:
        return [key for cell in self.cells if (key := normalize_label(cell))]

    @cached_property
    def mean_word_count(self) -> float:
        return sum(len(cell.split()) for cell in self.cells) / max(1, len(self.cells))

    @cached_property
    def numbers(self) -> list[float]:
        return [value for key in self.label_keys if (value := parse_number(key)) is not None]

    @cached_property
    def is_numeric(self) -> bool:
        return len(self.numbers) > 0.8 * len(self.label_keys)

    @cached_property
    def is_prose(self) -> bool:
        if self.is_numeric or self.column.dtype.is_temporal():
            return False
        return sum(is_date(cell) or _is_code(cell) for cell in self.cells) < 0.8 * len(self.cells)

    @cached_property
    def sentiment_share(self) -> float:
        return sum(get_level(key) is not None for key in self.label_keys) / max(1, len(self.label_keys))

    @property
    def is_sentiment(self) -> bool:
        return self.sentiment_share > 0.6

    @cached_property
    def is_rating(self) -> bool:
        in_range_count = sum(-5 <= value <= 10 for value in self.numbers)
        return self.is_numeric and in_range_count >= 0.98 * len(self.numbers)

    @property
    def has_fractions(self) -> bool:
        return any(value % 1 for value in self.numbers)

    @cached_property
    def is_row_number(self) -> bool:
        is_consecutive = all(second - first == 1 for first, second in pairwise(self.numbers))
        return len(self.numbers) > 1 and is_consecutive and self.numbers[0] <= 1

    @cached_property
    def is_category(self) -> bool:
        has_few_values = len(set(self.label_keys)) <= min(12, len(self.label_keys) / 2)
        return self.is_prose and self.mean_word_count <= 3 and has_few_values

    @property
    def is_reply(self) -> bool:
        """Whether most cells start as a business addresses its customer."""
        cells = self.cells[:20]
        return sum(_SALUTATION.match(fold(cell[:60])) is not None for cell in cells) > len(cells) / 2

    @property
    def is_repetitive(self) -> bool:
        """Whether the values repeat as the name of a product or a choice from a list does."""
        cells = [cell for cell in self.cells if not is_placeholder(cell)]
        run_count = sum(first == second for first, second in pairwise(cells))
        return len(set(cells)) <= len(cells) / 2 or run_count > len(cells) / 4


def _is_code(cell: str) -> bool:
    """Return whether `cell` is an address, an id or nested JSON."""
    is_token = " " not in cell and ("://" in cell or "@" in cell or any(map(str.isdigit, cell)))
    return is_token or cell.startswith(('{"', '[{"'))


def _filter_if_any(
    profiles: list[ColumnProfile], predicate: Callable[[ColumnProfile], object]
) -> list[ColumnProfile]:
    """Return the `profiles` that satisfy `predicate`, or all if none does."""
    return (list(filter(predicate, profiles)) if len(profiles) > 1 else []) or profiles


def _create_profiles(sample: pl.DataFrame, excluded: Sequence[str | None]) -> list[ColumnProfile]:
    excluded_names = {*excluded, SOURCE_COLUMN}
    return [
        ColumnProfile(column)
        for column in sample
        if column.name not in excluded_names and not is_reply_column_name(column.name)
    ]


def resolve_column(requested: str, option: str, columns: list[str], source_name: str) -> str:
    """Return the column with the name or the 1-based position `requested`."""
    if (name := find_name(requested, columns)) is not None:
        return name
    if requested in map(str, range(1, len(columns) + 1)):
        return columns[int(requested) - 1]
    raise AmbiguousColumn(f"{source_name} has no column '{requested}'.", option, [], columns)


def find_text_columns(sample: pl.DataFrame, source_name: str, excluded: Sequence[str | None]) -> list[str]:
    """Return the columns that together are a review, in the table's order."""
    profiles = _create_profiles(sample, excluded)
    if len(profiles) == 1 and (sample.width == 1 or not is_label_column_name(profiles[0].name)):
        return [profiles[0].name]
    profiles = _filter_if_any(profiles, lambda profile: not profile.is_reply)
    sides = [profile for profile in profiles if get_column_side(profile.name) and _is_open_text(profile)]
    answers = [
        profile
        for profile in profiles
        if is_question(profile.name) and profile.mean_word_count > 2.5 and _is_open_text(profile)
        and not profile.is_repetitive and not profile.is_sentiment
    ]  # fmt: skip
    titles = [
        profile
        for profile in profiles
        if is_title_column_name(profile.name) and _is_open_text(profile)
        and (contains_keyword(profile.name, "text") or not (profile.cells and profile.is_repetitive))
    ]  # fmt: skip
    named = [profile for profile in profiles if is_text_column_name(profile.name)]
    # "review" or "document" may also name a column of ids.
    bodies = [
        profile for profile in named if _is_open_text(profile) or profile.name.lower() in ("text", "tekst")
    ]
    bodies = _filter_if_any(bodies, lambda profile: profile.cells)
    bodies = _filter_if_any(bodies, lambda profile: contains_keyword(profile.name, "text"))
    bodies = _filter_if_any(bodies, lambda profile: contains_keyword(profile.name, "original"))
    if not bodies and not answers and not any(profile.cells for profile in sides):
        title_names = {profile.name for profile in titles}
        others = [profile for profile in profiles if profile.name not in title_names]
        bodies = _select_prose(others) or titles or named
    if len(bodies) > 1 or not (bodies or answers or sides):
        problem = "has several columns of text." if bodies else "has no column of text."
        candidates = [profile.name for profile in bodies]
        raise AmbiguousColumn(f"{source_name} {problem}", "text", candidates, sample.columns)
    selected = {profile.name for profile in (*titles, *bodies, *answers, *sides)}
    return [name for name in sample.columns if name in selected]


def _is_open_text(profile: ColumnProfile) -> bool:
    """An empty sample passes, since later rows may be filled."""
    is_flag = profile.is_sentiment and profile.is_category
    return not profile.cells or (profile.is_prose and not (is_flag and get_column_side(profile.name)))


def _select_prose(profiles: list[ColumnProfile]) -> list[ColumnProfile]:
    profiles = [
        profile for profile in profiles if profile.is_prose and not is_label_column_name(profile.name)
    ]
    profiles = _filter_if_any(profiles, lambda profile: not is_author_column_name(profile.name))
    if profiles and all(profile.is_sentiment for profile in profiles):
        return [min(profiles, key=lambda profile: profile.sentiment_share)]  # Reviews such as "dobro".
    profiles = [profile for profile in profiles if not profile.is_sentiment]
    profiles = _filter_if_any(profiles, lambda profile: not profile.is_category)
    # Names and places are short, whereas a second column of sentences is a real alternative.
    max_word_count = max((profile.mean_word_count for profile in profiles), default=0)
    return [profile for profile in profiles if profile.mean_word_count > min(3, max_word_count / 2)]


def find_label_column(
    sample: pl.DataFrame, source_name: str, text_columns: list[str], is_required: bool
) -> str | None:
    columns = sample.columns
    profiles = [
        profile
        for profile in _create_profiles(sample, text_columns)
        if not is_metadata_column_name(profile.name) and not profile.column.dtype.is_nested()
    ]
    candidates = [profile for profile in profiles if is_label_column_name(profile.name)]
    candidates = _filter_if_any(candidates, lambda profile: profile.label_keys)
    candidates = _filter_if_any(
        candidates, lambda profile: len(set(profile.label_keys)) > 1 or profile.is_rating
    )
    if not candidates:
        # Row numbers precede the text.
        leading_names = set(columns[: columns.index(text_columns[0])])
        candidates = [
            profile
            for profile in profiles
            if (profile.is_rating or profile.is_sentiment)
            and not (profile.name in leading_names and profile.is_row_number)
        ]
        candidates = _filter_if_any(candidates, lambda profile: not is_author_column_name(profile.name))
        candidates = _filter_if_any(
            candidates, lambda profile: contains_keyword(profile.name, *LABEL_KEYWORDS)
        )
        candidates = _filter_if_any(candidates, lambda profile: len(set(profile.label_keys)) > 1)
    candidates = _filter_if_any(candidates, lambda profile: not _is_group_mean(profile, sample))
    if not candidates and is_required and sample.width == 2:
        candidates = [profile for profile in profiles if profile.is_category]
    names = [profile.name for profile in candidates]
    if len(names) > 1:
        raise AmbiguousColumn(
            f"{source_name} has several columns that may be the label.", "label", names, columns
        )
    if names and not is_author_column_name(names[0]):
        return names[0]
    if not is_required:
        return None
    others = [name for name in columns if name not in text_columns]
    if not others:
        raise MvtuiError(f"{source_name} has only texts. Add a column of labels or ratings, named 'label'.")
    raise AmbiguousColumn(f"{source_name} has no column that looks like a label.", "label", others, columns)


def _is_group_mean(profile: ColumnProfile, sample: pl.DataFrame) -> bool:
    """Return whether the column is a place's mean rating: fractions that another, repeating column fixes."""
    if not profile.has_fractions:
        return False
    values = cast_to_string(profile.column)
    groups = (cast_to_string(column) for column in sample[:, :50] if column.name != profile.name)
    return values.n_unique() == 1 or any(
        pl.DataFrame({"group": group, "value": values}).n_unique() == group.n_unique() <= len(group) / 2
        for group in groups
    )
