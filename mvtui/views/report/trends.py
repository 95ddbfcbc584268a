"""Rich renderables for changes, emerging terms, the heatmap and trend lines."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from mvtui.formatting import format_count
from mvtui.views.report import messages
from mvtui.views.report.heatmap import HeatmapCell, build_heatmap, get_trend_values
from mvtui.views.report.terminal import SIDE_STYLES, render_side
from mvtui.views.tables import render_table
from mvtui.views.text import truncate_line
from mvtui.workflows.report import Report, Section

_SPARKLINE_LEVELS = "▁▂▃▄▅▆▇█"
_MAX_TREND_WIDTH, _MAX_NAME_WIDTH, _MAX_GROUP_WIDTH = 12, 26, 10
_VERDICT_STYLES = {"better": "green", "worse": "red", messages.NOT_SIGNIFICANT: "dim"}
_HEAT_STYLES = {
    "negative": (
        "dim",
        "",
        "#000000 on #fbe3dc",
        "#000000 on #f5b5a5",
        "#000000 on #e9806a",
        "#ffffff on #b5321e",
    ),
    "positive": (
        "dim",
        "",
        "#000000 on #dcf1ec",
        "#000000 on #a5d9cf",
        "#000000 on #5fb8aa",
        "#ffffff on #0f6f65",
    ),
}


def render_changes(section: Section, max_insignificant_count: int = 3) -> RenderableType:
    """Render every significant change, or if there is none, the largest few of the others."""
    changes = messages.list_changes(section) or messages.list_changes(section, max_insignificant_count)
    grid = Table.grid(padding=(0, 2))
    for item in changes:
        side_name = messages.SIDE_TITLES[item.side].lower()
        cells = (truncate_line(item.theme, 32), side_name, messages.format_change(item.change), item.verdict)
        grid.add_row(*(Text(cell, _VERDICT_STYLES[item.verdict]) for cell in cells))
    if any(item.change.is_significant for item in changes):
        return grid
    summary = Text("No theme changed significantly.", "dim")
    return Group(summary, grid) if changes else summary


def render_group_differences(report: Report, max_count: int) -> RenderableType | None:
    """Render the significant changes of all groups but the latest period, or None if there are none."""
    rows, grid = messages.list_group_changes(report), Table.grid(padding=(0, 2))
    for group, item in rows[:max_count]:
        names = (truncate_line(group, 20), truncate_line(item.theme, 26))
        cells = (
            *names,
            messages.SIDE_TITLES[item.side].lower(),
            messages.format_change(item.change),
            item.verdict,
        )
        grid.add_row(*(Text(cell, _VERDICT_STYLES[item.verdict]) for cell in cells))
    if len(rows) > max_count:
        return Group(grid, Text(f"…and {len(rows) - max_count:,} more.", "dim"))
    return grid if rows else None


def render_emerging(report: Report, max_count: int | None = None) -> RenderableType:
    """Render each subject with its terms and a quote."""
    if not report.emerging_subjects:
        return Text(messages.NO_EMERGING_TERMS, "dim")
    grid = Table.grid(padding=(0, 2))
    grid.add_column(justify="right", no_wrap=True, min_width=5)
    grid.add_column(overflow="fold")
    for subject in report.emerging_subjects[:max_count]:
        quote = subject.terms[0].quote
        terms = Text(" · ").join(
            Text.assemble(
                (truncate_line(term.text, 40), "bold" if term is subject.terms[0] else ""),
                (f" {term.review_count:,} ({messages.describe_rise(report, term)})", "dim"),
            )
            for term in subject.terms
        )
        clause = (f"“{truncate_line(messages.format_quote(quote))}”", "italic dim")
        count = Text(f"{subject.review_count:,}", f"bold {SIDE_STYLES[quote.side or 'neutral']}")
        grid.add_row(count, Group(terms, Text.assemble(render_side(quote.side), clause)))
    return grid


def render_trend(report: Report, theme: str, side: str = "negative", width: int = _MAX_TREND_WIDTH) -> Text:
    """Render the last `width` periods on a scale from zero; empty unless the groups are periods."""
    values = get_trend_values(report, theme, side, width)
    return Text("".join(_SPARKLINE_LEVELS[round(7 * value)] for value in values), SIDE_STYLES[side])


def render_heatmap(report: Report, width: int, side: str = "negative") -> RenderableType:
    """Render each theme's share of each group's reviews, for as many groups as fit in `width`."""
    period_count = report.grouping.period_count if report.grouping else 0
    trend_width = max(min(period_count, _MAX_TREND_WIDTH), len("Trend")) + 2 if period_count > 1 else 0
    name_width = min(max(len(name) for name in (*report.theme_names, "Reviews")), _MAX_NAME_WIDTH)
    titles = {
        section.group: _format_group_title(section.group or "", period_count > 0) for section in report.groups
    }
    shown_groups = report.groups[: period_count or None]
    cell_width = max(
        4,
        *(len(line) for section in shown_groups for line in titles[section.group].split("\n")),
        *(len(f"{section.review_count:,}") for section in shown_groups),
    )
    heatmap = build_heatmap(report, side, max((width - name_width - trend_width - 1) // (cell_width + 2), 1))
    header = [titles[section.group] for section in heatmap.sections]
    trend_columns = ["Trend"] * bool(trend_width)
    rows: list[list[RenderableType]] = [
        [
            truncate_line(theme, name_width),
            *(_render_cell(cell, side, cell_width) for cell in cells),
            *(render_trend(report, theme, side) for _ in trend_columns),
        ]
        for theme, cells in heatmap.rows.items()
    ]
    counts = (Text(f"{section.review_count:,}", "dim") for section in heatmap.sections)
    rows.append([Text("Reviews", "dim"), *counts, *("" for _ in trend_columns)])
    legend = f"{messages.SIDE_TITLES['negative' if side == 'negative' else 'positive']} per 100 reviews; "
    legend += f"↑ ↓ differ significantly from {'earlier periods' if period_count else 'the other groups'}."
    if heatmap.omitted_group_count:
        omitted_kind = "earlier period" if period_count else "smaller group"
        legend += f" Not shown: {format_count(heatmap.omitted_group_count, omitted_kind)}."
    return Group(
        render_table(["Theme", *header, *trend_columns], rows, right_aligned=header), Text(legend, "dim")
    )


def _format_group_title(name: str, is_period: bool) -> str:
    return name.replace("-", "\n", 1) if is_period else truncate_line(name, _MAX_GROUP_WIDTH)


def _render_cell(cell: HeatmapCell, side: str, width: int) -> Text:
    number = messages.format_percent(cell.proportion.value).rstrip("%") if cell.level else "·"
    arrow = {1: "↑", -1: "↓", 0: ""}[cell.direction]
    style = "dim" if cell.is_muted else _HEAT_STYLES[side][cell.level]
    return Text.assemble((f"{arrow}{number}".rjust(width), f"{style} bold" if arrow else style))
