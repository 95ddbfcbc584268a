"""A density plot of a feature's cosine against the label. Single points would overlap."""

import numpy as np
from rich.text import Text

from mvtui.arrays import Floats
from mvtui.views.text import get_score_style

_SHADES = np.array(list(" ·░▒▓█"))
_MARGIN = 6
_MIN_COLUMN_COUNT = 16


def render_cosine_plot(cosines: Floats, labels: Floats, cutoff: float, width: int, height: int = 7) -> Text:
    """Render a line per label, or per bin if there are more than `height` labels, and two axis lines."""
    if not len(cosines):
        return Text("No labels to plot against.", "dim")
    column_count = max(width - _MARGIN - 1, _MIN_COLUMN_COUNT)
    levels = np.unique(labels.round(3))
    if len(levels) > height:
        levels = np.linspace(levels[0], levels[-1], height)
    low, high = min(float(cosines.min()), 0.0), max(float(cosines.max()), cutoff)
    scale = (column_count - 1) / (high - low or 1)
    rows, columns = (
        np.abs(labels[:, None] - levels).argmin(axis=1),
        ((cosines - low) * scale).round().astype(int),
    )
    counts = np.bincount(rows * column_count + columns, minlength=len(levels) * column_count)
    # On a linear scale, the many documents near zero would hide the few that match.
    shades = np.ceil(np.log(np.maximum(counts, 1)) / np.log(max(int(counts.max()), 16)) * (len(_SHADES) - 2))
    grid = _SHADES[np.where(counts > 0, shades + 1, 0).astype(int)].reshape(len(levels), column_count)
    cutoff_column = round((cutoff - low) * scale)

    plot = Text(no_wrap=True)
    for level, cells in zip(levels[::-1].tolist(), grid[::-1], strict=True):
        plot.append(f"{level:+.2f} ".rjust(_MARGIN) + "".join(cells[:cutoff_column]), "dim").append("│")
        plot.append("".join(cells[cutoff_column:]) + "\n", get_score_style(level))
    plot.append("label " + "─" * cutoff_column + "┴" + "─" * (column_count - cutoff_column) + "\n", "dim")
    ticks = _format_ticks(low, cutoff, high, cutoff_column, column_count + 1)
    return plot.append("cos".ljust(_MARGIN) + ticks, "dim")


def _format_ticks(low: float, cutoff: float, high: float, cutoff_column: int, width: int) -> str:
    """Return the axis labels: `cutoff` at `cutoff_column`, and `low` and `high` if they fit."""
    left, middle, right = f"{low:.2f}", f"{cutoff:.2f}", f"{high:.2f}"
    start = min(max(cutoff_column - 2, 0), width - len(middle))
    right_width = width - start - len(middle)
    left, right = left * (start > len(left)), right * (right_width > len(right))
    return left.ljust(start) + middle + right.rjust(right_width)
