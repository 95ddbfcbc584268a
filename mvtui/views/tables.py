"""The table styles that every view uses."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from mvtui.views.text import escape_control_characters


def _render_cell(value: RenderableType) -> RenderableType:
    return Text(escape_control_characters(value)) if isinstance(value, str) else value


def render_table(
    header: Sequence[str],
    rows: Iterable[Sequence[RenderableType]],
    *,
    right_aligned: Sequence[str] = (),
    wrap: Sequence[str] = (),
) -> Table:
    """Render strings as text, never as markup. If `wrap` names columns, only those wrap."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in header:
        table.add_column(
            _render_cell(name),
            justify="right" if name in right_aligned else "left",
            no_wrap=bool(wrap) and name not in wrap,
            overflow="fold",
        )
    for row in rows:
        table.add_row(*map(_render_cell, row))
    return table


def render_key_values(rows: Iterable[tuple[str, RenderableType]]) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for key, value in rows:
        grid.add_row(_render_cell(key), _render_cell(value))
    return grid
