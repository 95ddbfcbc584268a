"""The renderables around the theme table: the summary, one theme's details, and the notes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.geometry import Size

from mvtui.formatting import format_count
from mvtui.io.writers.tables import write_table
from mvtui.tui.base import WIDE_LAYOUT_COLUMNS
from mvtui.tui.screens.reviews import Review, ReviewListScreen, ReviewSource
from mvtui.tui.widgets.pane import stack_renderables
from mvtui.tui.wording import format_heading, format_hint, format_warning
from mvtui.views.report import messages, terminal, trends
from mvtui.views.tables import render_table
from mvtui.views.text import truncate_line
from mvtui.workflows.report import Quote, Report, Section, Selection, Side
from mvtui.workflows.report.records import build_review_frame

_MAX_WATCHED_HIT_COUNT = 50
_MAX_QUOTE_LENGTH = 2000
_QUOTE_COUNT = 16
_MIN_HEIGHT_FOR_QUOTES, _MIN_HEIGHT_FOR_WRAPPING = 36, 30
_MAX_GROUP_COUNT = 24
_HIGHLIGHT_TITLES: dict[Side, str] = {"negative": "Main complaints", "positive": "Main praises"}


def render_summary(report: Report, section: Section, screen_size: Size) -> RenderableType:
    """Render the watched hits, the significant changes, and the main complaints and praises."""
    lines = [*_render_watched_hits(report, section), *_render_change_line(report, section)]
    if screen_size.width >= WIDE_LAYOUT_COLUMNS and screen_size.height >= _MIN_HEIGHT_FOR_QUOTES:
        grid = Table.grid(padding=(0, 3), expand=True)
        for _ in _HIGHLIGHT_TITLES:
            grid.add_column(ratio=1)
        grid.add_row(*(_render_compact_highlights(report, section, side) for side in _HIGHLIGHT_TITLES))
        return Group(*lines, terminal.render_priority(report, section), grid)
    for side, title in (("negative", "Complaints"), ("positive", "Praise")):
        themes = (
            Text.assemble(truncate_line(name, 30), (f" {count:,}", terminal.SIDE_STYLES[side]))
            for name, count in messages.get_top_themes(section, side, 5)
        )
        line = Text.assemble((f"{title:11}", "dim"), Text(" · ").join(themes) or "none")
        lines.append(line if screen_size.height >= _MIN_HEIGHT_FOR_WRAPPING else _disable_wrap(line))
    return Group(*lines)


def _render_compact_highlights(report: Report, section: Section, side: Side) -> RenderableType:
    """Two lines per theme, so that all five leave room for the table. `render_overview` omits nothing."""
    lines = [format_heading(_HIGHLIGHT_TITLES[side])]
    for highlight in report.get_highlights(side, section.group):
        line = Text.assemble((f"{highlight.count:>5,} ", f"bold {terminal.SIDE_STYLES[side]}"))
        line.append(truncate_line(highlight.theme.theme, 40), "bold")
        if side == "negative" and (cost := highlight.theme.star_cost):
            line.append(f" {messages.format_star_cost(cost)}", "red" if cost.low > 0 else "dim")
        quote = f"      “{truncate_line(messages.format_quote(highlight.quote))}”" if highlight.quote else ""
        lines += [line + "  " + terminal.render_phrases(highlight.phrases), Text(quote, "italic dim")]
    return Group(*map(_disable_wrap, lines))


def render_overview(report: Report, section: Section) -> RenderableType:
    highlights = (
        Group(format_heading(title), terminal.render_highlights(report, section, side))
        for side, title in _HIGHLIGHT_TITLES.items()
    )
    return stack_renderables(terminal.render_priority(report, section), *highlights)


def _render_watched_hits(report: Report, section: Section) -> list[Text]:
    lines = []
    for theme in report.watched_themes:
        selection = Selection(theme, group=section.group)
        count = report.count_reviews(selection)
        title = f"! Watched: {truncate_line(theme, 40)}, {format_count(count, 'review')}"
        lines.append(Text(title, "bold red" if count else "dim"))
        hits = report.get_reviews(selection, limit=_MAX_WATCHED_HIT_COUNT)
        lines += (_disable_wrap(terminal.render_review(hit, 120)) for hit in hits)
        if count > len(hits):
            lines.append(Text(f"And {count - len(hits):,} more: enter on the theme opens them all.", "dim"))
    return lines


def _render_change_line(report: Report, section: Section) -> list[Text]:
    compared = section if section.group is not None else report.latest_comparison
    changes = [
        Text(
            f"{truncate_line(item.theme, 30)} {terminal.SIDE_SYMBOLS[item.side]} "
            + messages.format_change(item.change),
            "green" if item.verdict == "better" else "red",
        )
        for item in (messages.list_changes(compared) if compared else [])
    ]
    return (
        [_disable_wrap(Text.assemble((f"{'Changed':11}", "dim"), Text(" · ").join(changes)))]
        if changes
        else []
    )


def _disable_wrap(line: Text) -> Text:
    line.no_wrap, line.overflow = True, "ellipsis"
    return line


def describe_selection(report: Report, selection: Selection) -> str:
    """Return the phrase that follows "reviews" in a title."""
    if selection.theme is None:
        return "with no theme"
    return {
        "negative": "that complain",
        "positive": "that praise",
        "hidden": f"that complain, though {messages.describe_good_reviews(report)}",
    }.get(selection.side, "that mention it")


def render_detail(report: Report, selection: Selection, is_wide: bool) -> RenderableType:
    """Render the selected number's quotes and the theme's figures. Unless `is_wide`, quotes come first."""
    section, theme = report.get_section(selection.group), selection.theme
    if theme is None:
        return Group(*map(terminal.render_review, report.get_reviews(selection, limit=20)))
    sides: tuple[Side, ...] = ("negative", "positive") if selection.side == "all" else (selection.side,)
    quote_grid = Table.grid()
    for side in sides:
        for quote in report.get_quotes(Selection(theme, side, selection.group), _QUOTE_COUNT // len(sides)):
            text = quote.text if side == "hidden" else messages.format_quote(quote)
            quote_grid.add_row(
                terminal.render_side(quote.side),
                Text(truncate_line(text, _MAX_QUOTE_LENGTH), overflow="fold"),
            )
    quotes = quote_grid if quote_grid.row_count else Text("Nothing to quote.", "dim")
    phrase_lines = terminal.render_selection_phrases(report, selection)
    phrases = Group(*phrase_lines) if phrase_lines else None
    figures = terminal.render_theme_statistics(report, section, section.get_theme(theme))
    groups = _render_groups(report, theme) if report.groups else None
    if is_wide:
        return stack_renderables(figures, phrases, Group(format_heading("In their words"), quotes), groups)
    return stack_renderables(quotes, phrases, figures, groups)


def _render_groups(report: Report, theme: str) -> RenderableType:
    def build_row(section: Section) -> list[str | Text]:
        statistics = section.get_theme(theme)
        counts = (
            Text(f"{statistics.negative.count:,}", "red"),
            Text(f"{statistics.positive.count:,}", "green"),
        )
        return [truncate_line(section.group or "", 20), f"{statistics.review_count:,}", *counts]

    header = ["reviews", "▼", "▲"]
    is_truncated = len(report.groups) > _MAX_GROUP_COUNT
    heading = format_heading(f"By {report.by}", f"the last {_MAX_GROUP_COUNT}" * is_truncated)
    table = render_table(
        ["", *header], map(build_row, report.groups[-_MAX_GROUP_COUNT:]), right_aligned=header
    )
    return Group(heading + trends.render_trend(report, theme), table)


def render_notes(report: Report, warnings: list[str]) -> RenderableType:
    """Render what the numbers mean and omit, after the `warnings` of the analysis."""
    return stack_renderables(
        *map(format_warning, warnings),
        *(
            Text(truncate_line(note, 2000))
            for note in (messages.build_legend(report, report.overall), *messages.build_footnotes(report))
        ),
        format_hint("A theme that you have hidden is listed under `g`, where `x` shows it again."),
    )


def create_review_list(report: Report, selection: Selection, run_id: int) -> ReviewListScreen:
    names = [name for name in (selection.theme, selection.group) if name is not None]
    title = ": ".join([*names, f"reviews {describe_selection(report, selection)}"])
    source = create_review_source(
        report, title, partial(report.count_reviews, selection), partial(report.get_reviews, selection)
    )
    return ReviewListScreen(source, run_id, selection.theme)


def create_review_source(
    report: Report,
    title: str,
    count_reviews: Callable[[], int],
    get_quotes: Callable[[int, int | None], list[Quote]],
) -> ReviewSource:
    """`get_quotes` takes an offset and a limit."""

    def load_page(offset: int, limit: int) -> list[Review]:
        return [
            Review(
                quote.line,
                quote.text,
                quote.highlights,
                Text(f"[{truncate_line(quote.label, 5)}]" if quote.label else "", "dim"),
                quote.columns,
                quote.side,
            )
            for quote in get_quotes(offset, limit)
        ]

    def write_reviews(output_path: Path, overwrite: bool) -> None:
        frame = build_review_frame(report, get_quotes(0, None))
        write_table(output_path, [frame], inputs=report.input_paths, overwrite=overwrite)

    return ReviewSource(title, count_reviews, load_page, write_reviews)
