"""The preview of how a table is read: row and label counts, warnings, and the first rows."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.text import Text

from mvtui.formatting import format_count
from mvtui.io.options import ReadOptions
from mvtui.tui.widgets.pane import stack_renderables
from mvtui.tui.wording import format_heading, format_warning
from mvtui.views.tables import render_table
from mvtui.views.text import format_bar, get_score_style, truncate_line

if TYPE_CHECKING:
    from mvtui.io.table import Preview
    from mvtui.workflows.datasets.validation import ValidationResult

_MAX_ROW_COUNT = 40
_MAX_LABEL_COUNT = 20
_MAX_CELL_WIDTH = 14


@dataclass(frozen=True)
class TablePreview:
    """`validation` is None while the text column is ambiguous."""

    path: str
    sample: "Preview"
    validation: "ValidationResult | None"


def load_table_preview(path: str, options: ReadOptions) -> TablePreview:
    # Imported in the job, since Polars takes as long to import as the page does to open.
    from mvtui.io.table import preview_table
    from mvtui.workflows.datasets.validation import validate_table

    sample = preview_table(path, options, row_count=_MAX_ROW_COUNT)
    return TablePreview(path, sample, validate_table(path, options) if sample.text_column else None)


def render_table_preview(preview: TablePreview, warnings: list[str], width: int) -> RenderableType:
    validation, heading = preview.validation, None
    error = validation.problem if validation else str(preview.sample.ambiguous)
    messages = [text.replace(preview.path, Path(preview.path).name) for text in (*warnings, error) if text]
    if validation:
        subtitle = f"{validation.usable_row_count:,} usable · {validation.format}"
        heading = format_heading(format_count(validation.row_count, "row"), subtitle)
        messages += validation.findings
        messages += [f"{skipped.rows}: {skipped.reason}." for skipped in validation.skipped]
        if validation.duplicates.count:
            messages.append(f"{validation.duplicates}: an earlier text again.")
    return stack_renderables(
        heading,
        Text("\n").join(map(format_warning, dict.fromkeys(messages))) if messages else None,
        _render_label_counts(validation, width) if validation and validation.label_counts else None,
        _render_sample(preview.sample, width),
    )


def _render_label_counts(validation: "ValidationResult", width: int) -> Text:
    counts = list(validation.label_counts.items())[:_MAX_LABEL_COUNT]
    max_count = max(1, *(count for _, count in counts))
    name_width = min(max(len(name) for name, _ in counts), _MAX_CELL_WIDTH)
    bar_width = min(max(width - name_width - 12, 4), 40)
    values = validation.labels.values if validation.labels else [0] * len(counts)
    lines = [
        Text.assemble(
            f"{truncate_line(name, _MAX_CELL_WIDTH):>{name_width}} ",
            (format_bar(count / max_count, bar_width), get_score_style(value)),
            f" {count:,}",
        )
        for (name, count), value in zip(counts, values, strict=False)
    ]
    return Text("\n").join([Text("Labels, worst first" if validation.labels else "Labels", "dim"), *lines])


def _render_sample(sample: "Preview", width: int) -> RenderableType:
    """Render the text and label columns, and as many others as fit in `width`."""
    main_names = [name for name in (*reversed(sample.text_columns), sample.label_column) if name]
    names = [name for name in dict.fromkeys([*main_names, *sample.columns]) if name][: max(2, width // 24)]
    columns = [[name, *(row[sample.columns.index(name)] for row in sample.rows)] for name in names]
    widths = [min(max(map(len, column)), _MAX_CELL_WIDTH) + 1 for column in columns[1:]]
    widths.insert(0, max(width - sum(widths) - 2 * len(widths) - 1, 8))
    truncated_columns = (
        [truncate_line(cell, cell_width) for cell in column]
        for column, cell_width in zip(columns, widths, strict=True)
    )
    header, *rows = zip(*truncated_columns, strict=True)
    return render_table(header, rows)
