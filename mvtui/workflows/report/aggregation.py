"""Per-theme statistics for all reviews, or for each group of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mvtui.arrays import Floats, Ints
from mvtui.workflows.report.comparison import MIN_GROUP_SIZE, Comparison
from mvtui.workflows.report.mention_index import MentionIndex
from mvtui.workflows.report.mentions import NEGATIVE, NEUTRAL, POSITIVE, UNREAD
from mvtui.workflows.report.ratings import Ratings
from mvtui.workflows.report.statistics import Estimate, Proportion, ProportionChange
from mvtui.workflows.tags.model import Theme


@dataclass(frozen=True)
class ThemeStatistics:
    """A theme's reviews are positive, negative, neutral, or unread where the sentiment model abstained.

    `net_sentiment` is praise minus complaints, as a proportion of all the section's reviews. `repeats` names
    the tag that this untagged feature duplicates. `mean_stars` and `hidden_complaint_count`, the complaints
    in positively rated reviews, need labels; `star_cost` needs stars. The changes refer to the section's
    baseline.
    """

    theme: str
    category: str | None
    source: str
    tagged: bool
    watch: bool
    repeats: str | None
    review_count: int
    positive: Proportion
    negative: Proportion
    neutral_count: int
    unread_count: int
    net_sentiment: float
    mean_stars: float | None
    hidden_complaint_count: int | None
    star_cost: Estimate | None
    complaint_change: ProportionChange | None
    praise_change: ProportionChange | None

    def get_proportion(self, side: str) -> Proportion:
        return self.negative if side == "negative" else self.positive


@dataclass(frozen=True)
class Category:
    """Counts are of distinct reviews. A theme without a category forms one whose `name` is None."""

    name: str | None
    review_count: int
    negative_count: int
    positive_count: int
    themes: list[ThemeStatistics]


@dataclass(frozen=True)
class Section:
    """`themes` are sorted by complaint count, descending; `categories` by the rank of their first theme."""

    group: str | None
    review_count: int
    unmatched_count: int
    mean_stars: float | None
    themes: list[ThemeStatistics]
    categories: list[Category]
    baseline_name: str | None

    @cached_property
    def _themes_by_name(self) -> dict[str, ThemeStatistics]:
        return {statistics.theme: statistics for statistics in self.themes}

    def get_theme(self, name: str) -> ThemeStatistics:
        return self._themes_by_name[name]

    @property
    def compared_review_count(self) -> int:
        """The reviews that are compared with the baseline: in an extended run, only the added ones."""
        change = self.themes[0].complaint_change
        return change.current.total if change else self.review_count

    @property
    def has_too_few_reviews(self) -> bool:
        return self.compared_review_count < MIN_GROUP_SIZE


def build_sections(
    themes: Sequence[Theme],
    index: MentionIndex,
    ratings: Ratings,
    group_names: Sequence[str | None],
    codes: Ints,
    comparisons: Sequence[Comparison | None],
    star_costs: Mapping[int, Estimate],
) -> list[Section]:
    """Return one section per group. `codes` holds each row's index in `group_names`."""
    mentions, group_count = index.mentions, len(group_names)
    cell_count = group_count * len(themes)
    cells = codes[mentions.rows] * len(themes) + mentions.themes
    side_counts = np.bincount(cells * 4 + mentions.sides, minlength=cell_count * 4).reshape(-1, 4).tolist()
    is_hidden = (mentions.sides == NEGATIVE) & ratings.is_positive[mentions.rows]
    hidden_counts = np.bincount(cells[is_hidden], minlength=cell_count).tolist()
    theme_stars = _compute_means(cells, ratings.values[mentions.rows], cell_count)
    group_stars = _compute_means(codes[index.has_text], ratings.values[index.has_text], group_count)
    review_counts = np.bincount(codes[index.has_text], minlength=group_count).tolist()
    unmatched_counts = np.bincount(codes[index.is_unmatched], minlength=group_count).tolist()
    category_counts = _count_categories(themes, index, codes, group_count)
    duplicates = index.find_duplicate_features(themes)

    def build_statistics(group: int, theme_index: int) -> ThemeStatistics:
        theme, cell, comparison = themes[theme_index], group * len(themes) + theme_index, comparisons[group]
        counts = side_counts[cell]
        complaint_change, praise_change = comparison.changes[theme_index] if comparison else (None, None)
        return ThemeStatistics(
            theme=theme.name,
            category=theme.category,
            source=theme.source,
            tagged=theme.tagged,
            watch=theme.watch,
            repeats=duplicates.get(theme_index),
            review_count=sum(counts),
            positive=Proportion(counts[POSITIVE], sum(counts)),
            negative=Proportion(counts[NEGATIVE], sum(counts)),
            neutral_count=counts[NEUTRAL],
            unread_count=counts[UNREAD],
            net_sentiment=(counts[POSITIVE] - counts[NEGATIVE]) / max(review_counts[group], 1),
            mean_stars=theme_stars[cell],
            hidden_complaint_count=hidden_counts[cell] if ratings.labels else None,
            star_cost=star_costs.get(theme_index),
            complaint_change=complaint_change,
            praise_change=praise_change,
        )

    sections = []
    for group, (name, comparison) in enumerate(zip(group_names, comparisons, strict=True)):
        ranking = sorted(
            (build_statistics(group, theme_index) for theme_index in range(len(themes))),
            key=lambda theme: (not theme.review_count, -theme.negative.count, theme.positive.count),
        )
        sections.append(
            Section(
                group=name,
                review_count=review_counts[group],
                unmatched_count=unmatched_counts[group],
                mean_stars=group_stars[group],
                themes=ranking,
                categories=_group_by_category(ranking, category_counts, group),
                baseline_name=comparison.baseline_name if comparison else None,
            )
        )
    return sections


def _compute_means(groups: Ints, values: Floats, group_count: int) -> list[float | None]:
    """Return each group's mean of the `values` that are not NaN, or None if it has none."""
    is_known = ~np.isnan(values)
    sums = np.bincount(groups[is_known], values[is_known], group_count).tolist()
    counts = np.bincount(groups[is_known], minlength=group_count).tolist()
    return [total / count if count else None for total, count in zip(sums, counts, strict=True)]


def _count_categories(
    themes: Sequence[Theme], index: MentionIndex, codes: Ints, group_count: int
) -> dict[str, Ints]:
    """Return, by category, each group's reviews that mention it, complain of it and praise it."""
    mentions, counts = index.mentions, dict[str, Ints]()
    for category in {theme.category for theme in themes if theme.category}:
        is_member = np.array([theme.category == category for theme in themes])[mentions.themes]
        rows, sides = mentions.rows[is_member], mentions.sides[is_member]
        row_sets = (rows, rows[sides == NEGATIVE], rows[sides == POSITIVE])
        counts[category] = np.column_stack(
            [
                np.bincount(codes[row_set[np.diff(row_set, prepend=-1) > 0]], minlength=group_count)
                for row_set in row_sets
            ]
        )
    return counts


def _group_by_category(
    ranking: Sequence[ThemeStatistics], category_counts: Mapping[str, Ints], group: int
) -> list[Category]:
    categories, by_name = [], dict[str, Category]()
    for theme in ranking:
        if not theme.category:
            categories.append(
                Category(None, theme.review_count, theme.negative.count, theme.positive.count, [theme])
            )
        elif theme.category in by_name:
            by_name[theme.category].themes.append(theme)
        else:
            review_count, negative_count, positive_count = category_counts[theme.category][group].tolist()
            by_name[theme.category] = Category(
                theme.category, review_count, negative_count, positive_count, [theme]
            )
            categories.append(by_name[theme.category])
    return categories
