"""Rendering how a file is read, and the bigrams mined from one."""

from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.text import Text

from mvtui.formatting import format_count
from mvtui.hints import format_option
from mvtui.views.tables import render_key_values, render_table
from mvtui.views.text import escape_control_characters, format_bar, get_score_style, truncate_line

if TYPE_CHECKING:
    from mvtui.workflows.datasets.bigram_mining import MinedBigrams
    from mvtui.workflows.datasets.validation import DateSummary, ValidationResult

_MAX_COLUMNS = 20
_MAX_PHRASES = 10


def render_validation(result: "ValidationResult") -> RenderableType:
    header = result.header_line and f"header on line {result.header_line}"
    format_parts = (result.format, result.encoding, result.sheet and f"sheet '{result.sheet}'", header)
    hidden_count = len(result.columns) - _MAX_COLUMNS
    rows: list[tuple[str, RenderableType]] = [
        ("file", result.name),
        ("format", ", ".join(part for part in format_parts if part)),
        *_label_first_row("recognised", result.findings),
        (
            "columns",
            ", ".join(result.columns[:_MAX_COLUMNS]) + f" and {hidden_count:,} more" * (hidden_count > 0),
        ),
        ("text", " + ".join(result.text_columns)),
        ("label", _describe_label(result)),
        ("date", _describe_dates(result.dates)),
        ("rows", f"{result.row_count:,}"),
        ("usable", f"{result.usable_row_count:,}"),
        *(("skipped", f"{skipped.rows}: {skipped.reason}") for skipped in result.skipped),
        *(("ignored", f"{counter}: {reason}") for reason, counter in result.ignored_rows.items()),
    ]
    if result.repaired_rows.count:
        rows.append(
            ("repaired", f"{result.repaired_rows}: more cells than columns; the surplus is kept in the text")
        )
    rows.append(
        ("duplicates", f"{result.duplicates}: an earlier text again" if result.duplicates.count else "0")
    )
    if result.conflicts.count:
        rows.append(("conflicts", f"{result.conflicts}: an earlier text with another label"))
    rows += _label_first_row("first texts", [truncate_line(text, 100) for text in result.examples])
    parts: list[RenderableType] = [render_key_values(rows)]
    if result.label_counts:
        parts += ["", _render_label_counts(result)]
    for problem in filter(None, (result.problem, result.dates.problem)):
        parts += ["", Text("\n".join(map(escape_control_characters, problem.split("\n"))), "yellow")]
    if result.labels_assumed and not result.problem:
        hint = (
            f"If that or the scale is wrong, give {format_option('label_order')} or {format_option('scale')}."
        )
        parts += ["", Text(f"A higher number is taken to be better. {hint}", "dim")]
    return Group(*parts)


def _label_first_row(key: str, values: list[str]) -> list[tuple[str, RenderableType]]:
    return [("" if index else key, value) for index, value in enumerate(values)]


def _describe_label(result: "ValidationResult") -> str:
    if result.kind == "phrases":
        return f"ratings 1 to {len(result.label_counts)}"
    if result.label_column is None:
        return "not chosen" if result.problem else "none"
    scale = ", on a scale from {:g} to {:g}".format(*result.rating_range) if result.rating_range else ""
    return result.label_column + scale


def _describe_dates(dates: "DateSummary") -> str:
    if dates.column is None:
        return "not chosen" if dates.problem else "none"
    period = f", {dates.first} to {dates.last}" if dates.first else ""
    return (
        dates.column + period + (f"; {dates.unreadable_count:,} unreadable" if dates.unreadable_count else "")
    )


def _render_label_counts(result: "ValidationResult") -> RenderableType:
    max_count = max(1, *result.label_counts.values())
    values = result.labels.values if result.labels else [None] * len(result.label_counts)
    rows = [
        (
            truncate_line(name, 40),
            "?" if value is None else f"{value:+.2f}",
            f"{count:,}",
            Text(format_bar(count / max_count, 24), get_score_style(value or 0)),
        )
        for (name, count), value in zip(result.label_counts.items(), values, strict=True)
    ]
    return render_table(["label", "value", "rows", ""], rows, right_aligned=["value", "rows"])


def render_mined_bigrams(result: "MinedBigrams", output_name: str) -> RenderableType:
    table, labels = result.table, result.labels_by_column
    rows = [[str(cell) for cell in row] for row in table.head(_MAX_PHRASES).rows()]
    counts = f"{format_count(len(table), 'phrase')} from {format_count(result.review_count, 'review')}"
    lines = [f"Wrote {counts} to {output_name}."]
    if any(column != label for column, label in labels.items()):
        lines.append("Columns: " + ", ".join(f"{column} is {label}" for column, label in labels.items()))
    summary = Text(escape_control_characters("\n".join(lines)))
    return Group(render_table(table.columns, rows, right_aligned=table.columns[1:]), "", summary)
