"""Rendering of one model's prediction for one text."""

from rich.console import RenderableType
from rich.text import Text

from mvtui.tui.widgets.pane import stack_renderables
from mvtui.tui.wording import format_hint
from mvtui.views import sentiment
from mvtui.views.text import POLARITY_STYLES, truncate_line
from mvtui.workflows.sentiment.prediction import Explanation, Predictor
from mvtui.workflows.sentiment.scoring import ScoredBatch

_MAX_TREE_LINE_COUNT = 120
_MAX_BAR_COUNT = 5
_HISTOGRAM_HEIGHT = 3


def render_explanation(predictor: Predictor, explanation: Explanation, width: int) -> RenderableType:
    scored = explanation.scored
    verdict = sentiment.render_verdict(scored)
    if not scored.answered[0]:
        return stack_renderables(
            verdict, format_hint("It answers once it knows half of them. `^r` picks another model.")
        )
    if _MAX_BAR_COUNT < len(scored.labels) <= width // 3:
        distribution = _render_histogram(scored, min(width // len(scored.labels), 6))
    else:
        distribution = sentiment.render_distribution(scored, width=min(max(width - 20, 8), 40))
    if predictor.can_explain:
        tree = sentiment.render_tree(explanation, width, _MAX_TREE_LINE_COUNT)
        tree.no_wrap, tree.overflow = True, "ellipsis"  # a wrapped line would break the branches
    else:
        tree = Text(f"A {predictor.model_name} model has no tree to show.", "dim")
    return stack_renderables(verdict, distribution, tree)


def _render_histogram(scored: ScoredBatch, column_width: int) -> Text:
    """Render many labels as vertical bars, worst on the left, which leaves more lines for the tree."""
    probabilities, labels, bar_width = scored.probabilities[0], scored.labels, column_width - 1
    heights = (probabilities / probabilities.max() * _HISTOGRAM_HEIGHT * 8).round().astype(int).tolist()
    histogram = Text()
    for level in reversed(range(_HISTOGRAM_HEIGHT)):
        for height, polarity in zip(heights, labels.polarities, strict=True):
            block = " ▁▂▃▄▅▆▇█"[min(max(height - 8 * level, level == 0), 8)]
            histogram.append(block * bar_width + " ", POLARITY_STYLES[polarity])
        histogram.append("\n")
    histogram.append("".join(f"{truncate_line(name, bar_width):^{bar_width}} " for name in labels.names))
    if bar_width > 2:
        histogram.append("\n" + "".join(f"{value:^{bar_width}.0%} " for value in probabilities), "dim")
    return histogram
