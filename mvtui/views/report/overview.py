"""A whole report for the command line."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from mvtui.formatting import format_count
from mvtui.hints import format_option
from mvtui.views.report import messages, terminal, trends
from mvtui.views.text import escape_control_characters, truncate_line
from mvtui.workflows.report import Quote, Report, Section, Selection

_MAX_SUBJECT_COUNT, _MAX_GROUP_DIFFERENCE_COUNT = 5, 15


def _render_title(text: str, style: str = "bold") -> Text:
    return Text(f"\n{truncate_line(text)}", style)


def _render_note(text: str) -> Text:
    return Text(escape_control_characters(text), "dim")


def render_overview(report: Report, section: Section, width: int) -> Iterator[RenderableType]:
    is_overall = section is report.overall
    yield terminal.render_heading(report, section)
    yield terminal.render_priority(report, section)
    for theme in report.watched_themes:
        hits = report.get_reviews(Selection(theme, group=section.group))
        yield _render_title(
            f"Watched: {theme}, {format_count(len(hits), 'review')}", "bold red" if hits else "bold"
        )
        yield from map(terminal.render_review, hits)

    compared_section = report.latest_comparison if is_overall else section
    if compared_section and compared_section.baseline_name:
        yield _render_title("What changed, as shares of all reviews")
        yield _render_note(messages.describe_comparison(report, compared_section))
        yield trends.render_changes(compared_section)
    if compared_section and compared_section is report.latest_comparison:
        yield _render_title("New and rising")
        yield trends.render_emerging(report, _MAX_SUBJECT_COUNT)
        if (hidden_count := len(report.emerging_subjects) - _MAX_SUBJECT_COUNT) > 0:
            yield _render_note(f"…and {hidden_count} more; see {format_option('emerging')}.")

    yield _render_title("Main complaints")
    yield terminal.render_highlights(report, section, "negative")
    yield _render_title("Main praises")
    yield terminal.render_highlights(report, section, "positive")

    themes = messages.get_listed_themes(section)
    if themes:
        yield _render_title("All themes, most complaints first")
        yield terminal.render_ranking(report, section, width, themes)
        yield _render_note(messages.build_legend(report, section))
    if omitted_count := len(messages.get_mentioned_themes(section)) - len(themes):
        yield _render_note(f"Not shown: {format_count(omitted_count, 'minor or duplicate theme')}.")

    if is_overall and report.grouping:
        unit = report.grouping.unit if report.grouping.is_chronological else report.grouping.column
        yield _render_title(f"Complaints by {unit}")
        yield trends.render_heatmap(report, width)
        if differences := trends.render_group_differences(report, _MAX_GROUP_DIFFERENCE_COUNT):
            is_chronological = report.grouping.is_chronological
            yield _render_title(
                "Changes in other periods" if is_chronological else "Differences: the rest → the group"
            )
            yield differences
    if is_overall:
        yield _render_note("\n".join(["", *messages.build_footnotes(report)]))


def render_review_list(report: Report, selection: Selection, quotes: list[Quote]) -> Iterator[RenderableType]:
    """Render the reviews behind a number, under their theme's statistics."""
    section = report.get_section(selection.group)
    yield terminal.render_heading(report, section)
    yield _render_title("No theme" if selection.theme is None else selection.theme)
    if selection.theme is not None:
        yield terminal.render_theme_statistics(report, section, section.get_theme(selection.theme))
        yield from terminal.render_selection_phrases(report, selection)
        yield Text()
    yield from map(terminal.render_review, quotes)
