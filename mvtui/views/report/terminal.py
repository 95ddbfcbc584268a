"""Rich renderables for a report's themes and quotes, shared by the CLI and the app."""

from collections.abc import Iterator

import polars as pl
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from mvtui.data.labels import POLARITIES
from mvtui.formatting import format_count
from mvtui.views.features import render_highlighted_text
from mvtui.views.report import messages
from mvtui.views.tables import render_key_values, render_table
from mvtui.views.text import POLARITY_STYLES, POLARITY_SYMBOLS, format_bar, truncate_line
from mvtui.workflows.report import (
    Phrase,
    Proportion,
    Quote,
    Report,
    Section,
    Selection,
    Side,
    ThemeStatistics,
)

SIDE_STYLES = dict(zip(POLARITIES, POLARITY_STYLES, strict=True)) | {"unread": "dim"}
SIDE_SYMBOLS = dict(zip(POLARITIES, POLARITY_SYMBOLS, strict=True)) | {"unread": "?"}

_MIN_BAR_WIDTH, _MAX_BAR_WIDTH = 9, 41
_MIN_WIDTH_FOR_INTERVALS = 115


def render_side(side: str | None) -> Text:
    return Text(f"{SIDE_SYMBOLS[side]} ", SIDE_STYLES[side]) if side else Text()


def render_heading(report: Report, section: Section) -> Text:
    name = report.source if section.group is None else f"{report.by} {section.group}"
    return Text.assemble((truncate_line(name, 80), "bold"), f": {messages.describe_section(report, section)}")


def render_priority(report: Report, section: Section) -> Text:
    theme = messages.find_priority(section)
    if theme is None:
        return Text("No theme has a complaint.")
    name = (truncate_line(theme.theme, 60), "bold red")
    return Text.assemble("Fix first: ", name, f". {messages.describe_priority(report, section, theme)}")


def render_phrases(phrases: list[Phrase]) -> Text:
    parts = (
        Text.assemble(truncate_line(phrase.text, 40), (f" {phrase.count:,}", "dim")) for phrase in phrases
    )
    return Text(" · ").join(parts)


def render_highlights(report: Report, section: Section, side: Side) -> RenderableType:
    """Render the five main complaints or praises, each with its count, cost, phrases and quote."""
    grid = Table.grid(padding=(0, 2))
    grid.add_column(justify="right", no_wrap=True, min_width=5)
    grid.add_column(overflow="fold")
    for highlight in report.get_highlights(side, section.group):
        theme, cost = highlight.theme, highlight.theme.star_cost
        title = Text.assemble((truncate_line(theme.theme, 60), "bold"))
        title.append(f"  {messages.format_percent(highlight.count / section.review_count)} of reviews", "dim")
        if cost and side == "negative":
            title.append(f"  {messages.format_star_cost(cost)}", "red" if cost.low > 0 else "dim")
            title.append(f" each ({messages.format_cost_interval(cost)})", "dim")
        lines = [title, *([render_phrases(highlight.phrases)] if highlight.phrases else [])]
        if highlight.quote:
            lines.append(Text(f"“{truncate_line(messages.format_quote(highlight.quote))}”", "italic dim"))
        grid.add_row(Text(f"{highlight.count:,}", f"bold {SIDE_STYLES[side]}"), Group(*lines))
    return grid if grid.row_count else Text("None.", "dim")


def render_balance_bar(theme: ThemeStatistics, section: Section, width: int) -> Text:
    """Render complaints to the left and praise to the right, on one scale for the whole `section`."""
    half_width = (width - 1) // 2
    max_count = max(max(other.negative.count, other.positive.count, 1) for other in section.themes)
    left, right = (
        format_bar(count and max(count / max_count, 0.5 / max(half_width, 1)), half_width)
        for count in (theme.negative.count, theme.positive.count)
    )
    return Text.assemble((left[::-1].replace("╸", "╺"), "red"), ("│", "dim"), (right, "green"))


def _render_proportion(proportion: Proportion, side: str, count_width: int, has_interval: bool) -> Text:
    text = Text(f"{proportion.count:>{count_width},}", SIDE_STYLES[side] if proportion.count else "dim")
    text.append(f" {messages.format_percent(proportion.value):>4}", "default")
    return text.append(f" {messages.format_interval(proportion)}" * has_interval, "dim")


def render_ranking(report: Report, section: Section, width: int, themes: list[ThemeStatistics]) -> Table:
    """Render `themes` under their categories. The bars take the width that the names and numbers leave."""
    count_width = len(f"{max((category.review_count for category in section.categories), default=0):,}")
    has_costs, has_intervals = any(theme.star_cost for theme in themes), width >= _MIN_WIDTH_FOR_INTERVALS
    header = ["Reviews", "▼ Complaints", "▲ Praise", *["Cost"] * has_costs]
    if report.ratings.labels:
        header.append(f"▼ in\n{truncate_line(messages.describe_good_reviews(report), 8)}")
    rows: list[tuple[Text, ThemeStatistics | None, list[Text]]] = []
    categories = messages.filter_categories(section, themes)
    for category in categories:
        if category.name:
            counts = (category.review_count, category.negative_count, category.positive_count)
            cells = [Text(f"{count:>{count_width},}", "bold") for count in counts]
            rows.append(
                (Text(truncate_line(category.name, 40), "bold"), None, cells + [Text()] * (len(header) - 3))
            )
        for theme in category.themes:
            cells = [Text(f"{theme.review_count:,}")]
            cells += (
                _render_proportion(theme.get_proportion(side), side, count_width, has_intervals)
                for side in messages.SIDE_TITLES
            )
            if has_costs:
                is_clear = theme.star_cost and theme.star_cost.low > 0
                cells.append(Text(messages.format_star_cost(theme.star_cost), "red" if is_clear else "dim"))
            if report.ratings.labels:
                cells.append(Text(f"{theme.hidden_complaint_count:,}"))
            label = "  " * bool(category.name) + truncate_line(theme.theme, 40)
            rows.append((Text(label, "" if category.name or not theme.tagged else "bold"), theme, cells))
    numbers_width = sum(
        max(*map(len, title.split("\n")), *(len(cells[column]) for _, _, cells in rows), 0) + 2
        for column, title in enumerate(header)
    )
    name_width = max((len(name) for name, _, _ in rows), default=0)
    bar_width = min(width - numbers_width - name_width - 2, _MAX_BAR_WIDTH)
    bar_header = ["▼ │ ▲".center(bar_width - 1 + bar_width % 2)] if bar_width >= _MIN_BAR_WIDTH else []
    for name, _, _ in rows:
        name.truncate(max(width - numbers_width, 8), overflow="ellipsis")
    return render_table(
        ["Theme", *bar_header, *header],
        (
            [
                name,
                *(render_balance_bar(theme, section, bar_width) if theme else "" for _ in bar_header),
                *cells,
            ]
            for name, theme, cells in rows
        ),
        right_aligned=[header[0], *header[3:]],
    )


def render_review(quote: Quote, max_length: int = 300) -> Text:
    """Render the side, the text with its clause highlighted, and the review's position and short cells."""
    context = (f"  row {quote.row} · {truncate_line(messages.describe_context(quote))}", "dim")
    return Text.assemble(
        render_side(quote.side), render_highlighted_text(quote.text, quote.highlights, max_length), context
    )


def render_theme_statistics(report: Report, section: Section, theme: ThemeStatistics) -> Table:
    rows: list[tuple[str, RenderableType]] = [
        ("Mentioned in", f"{theme.review_count:,} of {format_count(section.review_count, 'review')}")
    ]
    for side, title in messages.SIDE_TITLES.items():
        proportion = theme.get_proportion(side)
        share = (
            f" ({messages.format_percent(proportion.value)}, likely {messages.format_interval(proportion)}%)"
        )
        rows.append(
            (
                title,
                Text.assemble((f"{proportion.count:,}", SIDE_STYLES[side]), share * bool(proportion.total)),
            )
        )
    unread = f", {theme.unread_count:,} unread" * bool(theme.unread_count)
    rows.append(("Neither", f"{theme.neutral_count:,} neutral{unread}"))
    if theme.mean_stars is not None:
        mean, overall_mean = (
            messages.format_stars(report, value) for value in (theme.mean_stars, section.mean_stars)
        )
        rows.append((messages.get_rating_label(report), f"{mean} (all reviews: {overall_mean})"))
        complaints = format_count(theme.hidden_complaint_count or 0, "complaint")
        rows.append((f"▼ in {truncate_line(messages.describe_good_reviews(report), 10)}", complaints))
    if cost := theme.star_cost:
        rows.append(
            (
                "Cost",
                f"{messages.format_star_cost(cost)} per complaint ({messages.format_cost_interval(cost)})",
            )
        )
    for symbol, change in (("▼", theme.complaint_change), ("▲", theme.praise_change)):
        if change:
            verdict = (
                "" if change.is_significant or not change.difference else f"; {messages.NOT_SIGNIFICANT}"
            )
            description = (
                f"{messages.format_change(change)} of reviews, against {section.baseline_name}{verdict}"
            )
            rows.append((f"Change in {symbol}", description))
    return render_key_values(rows)


def render_mentions(frame: pl.DataFrame) -> Table:
    rows: Iterator[list[RenderableType]] = (
        [
            str(row),
            truncate_line(theme, 30),
            render_side(side).append(side),
            "" if score is None else f"{score:+.2f}",
            truncate_line(clause),
        ]
        for row, theme, side, score, clause in frame.select(
            "row", "theme", "side", "score", "clause"
        ).iter_rows()
    )
    return render_table(
        ["Row", "Theme", "Side", "Score", "Clause"], rows, right_aligned=["Row", "Score"], wrap=["Clause"]
    )


def render_selection_phrases(report: Report, selection: Selection) -> list[Text]:
    """Render a line of phrases for each polar side that `selection` covers."""
    sides = list(messages.SIDE_TITLES) if selection.side == "all" else [selection.side]
    phrases = {
        side: report.get_phrases(Selection(selection.theme, side, selection.group), 5) for side in sides
    }
    return [
        Text.assemble(render_side("negative" if side == "hidden" else side), render_phrases(phrases[side]))
        for side in sides
        if phrases[side]
    ]
