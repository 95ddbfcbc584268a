"""A report as one self-contained web page, without scripts, fonts or images."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from mvtui.views.features import render_highlighted_text
from mvtui.views.report import messages
from mvtui.views.report.heatmap import build_heatmap, get_trend_values
from mvtui.views.report.localization import load_locale
from mvtui.views.text import escape_control_characters, truncate_line
from mvtui.workflows.report import Quote, Report, Selection
from mvtui.workflows.report.grouping import MAX_GROUP_COUNT

_TREND_WIDTH, _TREND_HEIGHT, _MAX_TREND_POINTS = 90, 20, 60


def render_page(report: Report) -> str:
    """Render the page in the language of the reviews."""
    locale = load_locale(report.language)
    environment = Environment(
        loader=PackageLoader("mvtui.views.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_sanitize_value,
    )
    environment.globals.update(
        report=report,
        locale=locale,
        _=locale.translate,
        messages=messages,
        Selection=Selection,
        theme_indices={name: index for index, name in enumerate(report.theme_names)},
        build_heatmap=lambda side: build_heatmap(report, side, MAX_GROUP_COUNT),
        format_trend_points=lambda theme, side: _format_trend_points(
            get_trend_values(report, theme, side, _MAX_TREND_POINTS)
        ),
        split_quote=_split_quote,
    )
    environment.filters.update(
        number=locale.format_number,
        count=locale.format_count,
        percent=messages.format_percent,
        shorten=truncate_line,
    )
    return environment.get_template("report.html.jinja").render()


def _sanitize_value(value: Any) -> Any:
    return (
        escape_control_characters(value)
        if isinstance(value, str) and not isinstance(value, Markup)
        else value
    )


def _split_quote(quote: Quote, max_length: int) -> tuple[str, str, str]:
    """Return the excerpt's text before, inside and after the counted clause."""
    excerpt = render_highlighted_text(quote.text, quote.highlights, max_length)
    start, end = excerpt.spans[0][:2] if excerpt.spans else (0, 0)
    return excerpt.plain[:start], excerpt.plain[start:end], excerpt.plain[end:]


def _format_trend_points(values: list[float]) -> str:
    """Return the `points` of an SVG polyline for `values` from 0 to 1."""
    step = _TREND_WIDTH / max(len(values) - 1, 1)
    return " ".join(
        f"{index * step:.1f},{_TREND_HEIGHT * (1 - value):.1f}" for index, value in enumerate(values)
    )
