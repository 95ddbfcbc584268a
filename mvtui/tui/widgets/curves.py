"""Training curves: one plot per metric, with one line per run."""

from collections.abc import Sequence
from functools import partial
from itertools import count

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from mvtui.tui.widgets.pane import Pane
from mvtui.views.runs import format_curve_label

Points = list[tuple[int, float]]

MARKERS = (("●", "blue"), ("x", "yellow"), ("+", "green"), ("o", "red"), ("*", "magenta"), ("#", "cyan"))
"""The symbol and colour of each overlaid run."""

_ANSI_COLOURS = ("black", "red", "green", "yellow", "blue", "magenta", "cyan")
_MAX_POINT_COUNT = 200
_MAX_PLOT_COUNT = 2


class Curves(Container):
    def compose(self) -> ComposeResult:
        for _ in range(_MAX_PLOT_COUNT):
            yield Pane(scrollable=False)

    def show(self, curves_by_run: Sequence[dict[str, Points]]) -> None:
        names = dict.fromkeys(name for curves in curves_by_run for name in curves)
        metrics = sorted(names, key=lambda name: (name != "loss", name != "held_out"))[:_MAX_PLOT_COUNT]
        steps = [step for curves in curves_by_run for name in metrics for step, _ in curves.get(name, [])]
        self.display = bool(metrics)
        for index, pane in enumerate(self.query(Pane)):
            pane.display = index < len(metrics)
            if pane.display:
                series = [curves.get(metrics[index], []) for curves in curves_by_run]
                latest_value = f" {series[0][-1][1]:.3f}" if len(series) == 1 else ""
                pane.set_title(format_curve_label(metrics[index]) + latest_value)
                # All plots get the same step range, so that their x axes line up.
                pane.show(partial(_render_plot, pane, series, min(steps), max(*steps, min(steps) + 1)))


def _render_plot(pane: Pane, series: Sequence[Points], first_step: int, last_step: int, width: int) -> Text:
    import plotext

    figure = plotext.figure
    figure.clear()
    plotext.terminal.limit(False, False)
    figure.theme("colorless")
    figure.plot_size(width, max(pane.size.height, 3))
    figure.axes(False)
    for points, (symbol, colour) in zip(series, MARKERS, strict=False):
        if points:
            steps, values = zip(*points[:: -(-len(points) // _MAX_POINT_COUNT)], points[-1], strict=True)
            pixel = plotext.pixel(_ANSI_COLOURS.index(colour))
            marker = plotext.marker(symbol if len(series) > 1 else "braille", pixel)
            signal = figure.signal(list(steps), list(values), marker=marker)
            signal.lines()
            figure.draw(signal)
    ticks = _compute_ticks(first_step, last_step)
    figure.ruler("x").ticks(ticks, [f"{tick:,}" for tick in ticks])
    figure.ruler("x").lim(first_step, last_step)
    figure.ruler("y").frequency(3)
    return Text.from_ansi(figure.build().string(), no_wrap=True)


def _compute_ticks(first_step: int, last_step: int) -> list[int]:
    """Return at most five ticks, at multiples of 1, 2 or 5 times a power of ten."""
    intervals = (digit * 10**exponent for exponent in count() for digit in (1, 2, 5))
    interval = next(interval for interval in intervals if last_step - first_step < 5 * interval)
    return list(range(-(-first_step // interval) * interval, last_step + 1, interval))
