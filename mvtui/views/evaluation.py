"""Rendering of an evaluation: its metrics, confusion matrix, distributions and worst errors."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.text import Text

from mvtui.views.tables import render_key_values, render_table
from mvtui.views.text import truncate_line

if TYPE_CHECKING:
    from mvtui.workflows.sentiment.evaluation import Evaluation, Example

_PERCENTAGE_METRICS = {
    "accuracy": "accuracy",
    "macro_f1": "macro-F1",
    "weighted_f1": "weighted F1",
    "polarity_macro_f1": "macro-F1, 3 polarities",
    "polarity_weighted_f1": "weighted F1, 3 polarities",
    "binary_accuracy": "accuracy, good or bad",
    "node_accuracy": "accuracy, all nodes",
    "abstained": "abstained",
}
_DECIMAL_METRICS = {"kl": "KL, nats", "auc": "AUC", "calibration_error": "calibration error"}
_PLOT_HEIGHT = 6


def format_metric(name: str, value: float) -> tuple[str, str]:
    if name in _PERCENTAGE_METRICS:
        return _PERCENTAGE_METRICS[name], f"{value:.1%}"
    if name in _DECIMAL_METRICS:
        return _DECIMAL_METRICS[name], f"{value:.3f}"
    return name.replace("_", " "), f"{value:,.0f}" if value >= 10 else f"{value:.3g}"


def render_metrics(metrics: Mapping[str, float]) -> RenderableType:
    return render_key_values(format_metric(name, value) for name, value in metrics.items())


def _render_confusion_matrix(evaluation: "Evaluation") -> RenderableType:
    names = [truncate_line(name, 12) for name in evaluation.labels]
    columns = [*names, "no answer"] if evaluation.metrics["abstained"] else names
    rows = [
        [name]
        + [
            Text(f"{count:,}", "bold" if column == row else "" if count else "dim")
            for column, count in enumerate(counts[: len(columns)])
        ]
        for row, (name, counts) in enumerate(zip(names, evaluation.confusion, strict=True))
    ]
    return render_table(["true ↓  predicted →", *columns], rows, right_aligned=columns)


def _render_worst_errors(evaluation: "Evaluation", count: int = 10) -> RenderableType:
    rows = [
        (example.label, example.predicted or "no answer", truncate_line(example.text))
        for example in evaluation.worst[:count]
    ]
    return render_table(["true", "predicted", "worst errors"], rows, wrap=["worst errors"])


def _render_distributions(evaluation: "Evaluation") -> RenderableType:
    legend = Text.assemble(
        "From the best fit to the worst:  ", ("█ reference", "blue"), "  ", ("● predicted", "yellow")
    )
    plots = [_render_example(example, evaluation.labels) for example in evaluation.typical]
    return Group(legend, "", Columns(plots, padding=(1, 4)))


def _render_example(example: "Example", labels: list[str]) -> Text:
    """The reference as bars, with the prediction as dot_levels over them."""
    predicted = example.probabilities or []
    max_probability = max(example.target + predicted)
    dot_levels = [
        min(int(probability / max_probability * _PLOT_HEIGHT), _PLOT_HEIGHT - 1) for probability in predicted
    ]
    plot = Text(f"{truncate_line(example.text, 22)}  KL {example.divergence:.2f}\n")
    for level in reversed(range(_PLOT_HEIGHT)):
        for column, probability in enumerate(example.target):
            block = " ▁▂▃▄▅▆▇█"[
                min(max(round(8 * (probability / max_probability * _PLOT_HEIGHT - level)), 0), 8)
            ]
            plot.append(block, "blue")
            plot.append(*(("●", "yellow") if dot_levels and dot_levels[column] == level else (block, "blue")))
            plot.append(" ")
        plot.append("\n")
    return plot.append("".join(f"{name[:2]:>2} " for name in labels), "dim")


def render_evaluation(evaluation: "Evaluation") -> RenderableType:
    parts = [render_metrics(evaluation.metrics), "", _render_confusion_matrix(evaluation)]
    if evaluation.typical:
        parts += ["", _render_distributions(evaluation)]
    if evaluation.worst:
        parts += ["", _render_worst_errors(evaluation)]
    return Group(*parts)
