"""The data of the themes × groups heatmap, shared by the terminal and the HTML page."""

from dataclasses import dataclass

from mvtui.views.report import messages
from mvtui.workflows.report import Proportion, Report, Section

LEVEL_COUNT = 5

# On a scale of its own, the noise of a rare theme would look like a trend.
_MIN_TREND_SCALE = 0.05


@dataclass(frozen=True)
class HeatmapCell:
    """`level` runs from 0 for no reviews to `LEVEL_COUNT`.

    `direction` is ±1 for a significant change, else 0.
    """

    proportion: Proportion
    level: int
    direction: int
    is_muted: bool


@dataclass(frozen=True)
class Heatmap:
    sections: list[Section]
    rows: dict[str, list[HeatmapCell]]
    omitted_group_count: int


def build_heatmap(report: Report, side: str, max_group_count: int) -> Heatmap:
    """Cover the latest periods or the largest groups, and the listed themes that have reviews on `side`."""
    grouping = report.grouping
    if grouping and grouping.is_chronological:
        sections = report.groups[: grouping.period_count][-max_group_count:]
        omitted_count = grouping.period_count - len(sections)
    else:
        largest = sorted(report.groups, key=lambda section: -section.review_count)[:max_group_count]
        names = {section.group for section in largest}
        sections = [section for section in report.groups if section.group in names]
        omitted_count = len(report.groups) - len(sections)
    themes = [
        theme for theme in messages.get_listed_themes(report.overall) if theme.get_proportion(side).count
    ]
    themes.sort(key=lambda theme: -theme.get_proportion(side).count)

    def get_proportion(section: Section, theme: str) -> Proportion:
        return Proportion(section.get_theme(theme).get_proportion(side).count, section.review_count)

    muted_groups = _find_muted_groups(sections)
    reliable_sections = [section for section in sections if section.group not in muted_groups]
    values = (get_proportion(section, theme.theme).value for section in reliable_sections for theme in themes)
    max_value = max(values, default=0) or 1

    def build_cell(section: Section, theme: str) -> HeatmapCell:
        statistics, proportion = section.get_theme(theme), get_proportion(section, theme)
        change = statistics.complaint_change if side == "negative" else statistics.praise_change
        direction = (1 if change.difference > 0 else -1) if change and change.is_significant else 0
        level = (
            min(1 + int(LEVEL_COUNT * proportion.value / max_value), LEVEL_COUNT) if proportion.count else 0
        )
        return HeatmapCell(proportion, level, direction, section.group in muted_groups and not direction)

    rows = {theme.theme: [build_cell(section, theme.theme) for section in sections] for theme in themes}
    return Heatmap(sections, rows, omitted_count)


def get_trend_values(report: Report, theme: str, side: str, max_count: int) -> list[float]:
    """Return the theme's proportion in the last `max_count` periods, scaled to the range from 0 to 1."""
    period_count = report.grouping.period_count if report.grouping else 0
    muted_groups = _find_muted_groups(report.groups[:period_count])
    pairs = zip(report.groups[:period_count], report.get_trend(theme, side), strict=False)
    values = [proportion.value for section, proportion in pairs if section.group not in muted_groups][
        -max_count:
    ]
    scale = max([*values, _MIN_TREND_SCALE])
    return [value / scale for value in values]


def _find_muted_groups(sections: list[Section]) -> set[str | None]:
    """Return the groups with too few reviews, whose noise would set the scale, unless most are."""
    groups = {section.group for section in sections if section.has_too_few_reviews}
    return groups if 2 * len(groups) < len(sections) else set()
