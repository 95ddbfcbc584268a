"""Rendering features, themes and their documents for the CLI and the app."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.console import Group
from rich.table import Table
from rich.text import Text

from mvtui.formatting import format_count
from mvtui.views.tables import render_key_values, render_table
from mvtui.views.text import escape_control_characters, format_bar, get_score_style, truncate_line

if TYPE_CHECKING:
    from mvtui.store.matches import LabelStatistics
    from mvtui.workflows.features.listing import Feature
    from mvtui.workflows.tags.model import Theme
    from mvtui.workflows.themes.search import Document
    from mvtui.workflows.themes.suggestions import ThemePreview

HIGHLIGHT_STYLE = "bold underline"

_MAX_TABLE_SEEDS = 6
_MAX_SUMMARY_SEEDS = 30


def render_word_bars(words: Sequence[tuple[str, float]], width: int) -> Text:
    """Render a line per word, with a bar for its cosine."""
    max_word_length = max((len(word) for word, _ in words), default=0)
    word_width = max(min(max_word_length, width - 12, 24), 4)
    bar_width = max(min(width - word_width - 7, 24), 1)
    lines = (
        Text.assemble(
            f"{truncate_line(word, word_width):{word_width}} ",
            (format_bar(cosine, bar_width), "cyan"),
            (f" {cosine:.2f}", "dim"),
        )
        for word, cosine in words
    )
    return Text("\n", no_wrap=True).join(lines)


def render_label_statistics(
    statistics: "LabelStatistics | Feature", corpus_mean: float | None = None
) -> Text:
    """Render the document count and the ratings of whole documents, which are not clause sentiment."""
    line = Text(format_count(statistics.documents, "document"))
    if statistics.mean_label is None:
        return line
    line.append("  rated").append(f" ▲ {statistics.positive:.0%} good", "green")
    line.append(f" ▼ {statistics.negative:.0%} bad", "red").append("  mean rating ")
    line.append(f"{statistics.mean_label:+.2f}", get_score_style(statistics.mean_label - (corpus_mean or 0)))
    return line if corpus_mean is None else line.append(f" (all: {corpus_mean:+.2f})", "dim")


def render_highlighted_text(text: str, spans: Sequence[tuple[int, int]], max_length: int = 300) -> Text:
    """Render `text` on one line. Of a longer one, show the `max_length` characters with the most `spans`."""
    start = 0
    if len(text) > max_length and spans:
        span_starts, window = [span[0] for span in spans[:200]], max_length * 3 // 4
        densest = max(
            span_starts, key=lambda first: sum(0 <= other - first < window for other in span_starts)
        )
        start = max(min(densest - max_length // 4, len(text) - max_length), 0)
        start = start and (text.find(" ", start, densest) + 1 or start)
    end = min(start + max_length, len(text))
    line, position = Text("…" * bool(start)), start
    for span_start, span_end in spans:
        if position <= span_start and span_end <= end:
            line.append(_flatten_text(text[position:span_start]))
            line.append(_flatten_text(text[span_start:span_end]), HIGHLIGHT_STYLE)
            position = span_end
    return line.append(_flatten_text(text[position:end]) + "…" * (end < len(text)))


def _flatten_text(text: str) -> str:
    return escape_control_characters(text.replace("\r\n", " ").replace("\n", " ").replace("\t", " "))


def render_document(document: "Document", max_length: int = 300) -> Text:
    """Render the document's cosine and label, then its text."""
    line = Text()
    if document.cosine is not None:
        line.append(f"{document.cosine:.2f} ", "dim")
    if document.label is not None:
        line.append(f"[{truncate_line(document.label, 20)}] ", get_score_style(document.label_value or 0))
    return line.append(render_highlighted_text(document.text, document.marks, max_length))


def render_word_counts(words: Sequence[tuple[str, int]], limit: int = 20) -> Text:
    parts = [Text.assemble(truncate_line(word, 40), (f" {count:,}", "dim")) for word, count in words[:limit]]
    if len(words) > limit:
        parts.append(Text(f"and {len(words) - limit:,} more", "dim"))
    return Text(", ").join(parts)


def _join_seeds(seeds: Sequence[str], limit: int) -> str:
    remainder = [f"and {len(seeds) - limit:,} more"] * (len(seeds) > limit)
    return escape_control_characters(", ".join([*seeds[:limit], *remainder]))


def _format_theme_name(theme: "Theme") -> str:
    path = theme.name if theme.category in (None, theme.name) else f"{theme.category} › {theme.name}"
    return path + " (watched)" * theme.watch + " (hidden)" * theme.hidden


def render_theme_title(theme: "Theme") -> Text:
    return Text(escape_control_characters(_format_theme_name(theme)), "bold")


def render_theme_summary(preview: "ThemePreview", corpus_mean: float | None = None) -> Group:
    definition = preview.definition
    rows = {
        "Seeds": Text(_join_seeds(definition.words, _MAX_SUMMARY_SEEDS)),
        "Not": Text(_join_seeds(definition.exclusions, _MAX_SUMMARY_SEEDS)),
        "Matches": render_word_counts(preview.forms),
        "Matches nothing": Text(_join_seeds(preview.unseen, _MAX_TABLE_SEEDS)),
        "Other forms": render_word_counts(preview.relatives),
        "Near words": render_word_counts(preview.near),
    }
    statistics = render_label_statistics(preview.label_statistics, corpus_mean)
    return Group(statistics, render_key_values((name, row) for name, row in rows.items() if row))


def format_theme_contents(theme: "Theme") -> str:
    """Return a one-line summary of the features and seeds of `theme`."""
    parts = [f"feature {', '.join(map(str, theme.features))}"] * bool(theme.features)
    if definition := theme.definition:
        seeds = [*definition.words, *(f"not {word}" for word in definition.exclusions)]
        parts.append(_join_seeds(seeds, _MAX_TABLE_SEEDS))
    return "; ".join(parts) or "only features marked as noise"


def render_tag_table(themes: Sequence["Theme"], statistics: Sequence["LabelStatistics | None"]) -> Table:
    rows = (
        (
            _format_theme_name(theme),
            theme.source,
            f"{counts.documents:,}" if counts else "",
            "" if counts is None or counts.mean_label is None else f"{counts.mean_label:+.2f}",
            format_theme_contents(theme),
        )
        for theme, counts in sorted(
            zip(themes, statistics, strict=True), key=lambda pair: pair[0].category or ""
        )
    )
    header = ("Theme", "Source", "Docs", "Label", "Made of")
    return render_table(header, rows, right_aligned=("Docs", "Label"), wrap=("Theme", "Made of"))
