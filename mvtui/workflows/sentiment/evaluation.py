"""Evaluation of a sentiment model on labelled rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from mvtui.arrays import Floats
from mvtui.data import metrics
from mvtui.data.batch import Batch
from mvtui.data.dataset import Dataset
from mvtui.io.options import ReadOptions
from mvtui.workflows.sentiment.predictors import Predictor
from mvtui.workflows.sentiment.scoring import ScoredBatch

if TYPE_CHECKING:
    from mvtui.io.table import Source

_MAX_ERROR_EXAMPLES = 20
_TYPICAL_EXAMPLE_COUNT = 6
_MAX_EXAMPLE_CHARACTERS = 400
_EXAMPLE_KEYS = ("text", "label", "predicted", "target", "probabilities", "divergence")
"""The printed and stored keys of an `Example`, in field order."""


@dataclass(frozen=True)
class Example:
    """`predicted` and `probabilities` are None where the model abstained."""

    text: str
    label: str
    predicted: str | None
    target: list[float]
    probabilities: list[float] | None
    divergence: float

    def to_json(self) -> dict[str, Any]:
        values = (self.text, self.label, self.predicted, self.target, self.probabilities, self.divergence)
        return dict(zip(_EXAMPLE_KEYS, values, strict=True))

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        return cls(*(values[key] for key in _EXAMPLE_KEYS))


@dataclass(frozen=True)
class Evaluation:
    """`confusion` has a row per true label. `typical` is sorted by increasing divergence."""

    rows: int
    labels: list[str]
    metrics: dict[str, float]
    confusion: list[list[int]]
    worst: list[Example]
    typical: list[Example]

    def to_json(self) -> dict[str, Any]:
        return {
            "rows": self.rows,
            "labels": self.labels,
            "metrics": self.metrics,
            "confusion": self.confusion,
            "worst": [example.to_json() for example in self.worst],
            "typical": [example.to_json() for example in self.typical],
        }

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        worst, typical = (list(map(Example.from_json, values[key])) for key in ("worst", "typical"))
        return cls(values["rows"], values["labels"], values["metrics"], values["confusion"], worst, typical)


def evaluate_source(predictor: Predictor, sources: Sequence["Source"], options: ReadOptions) -> Evaluation:
    from mvtui.workflows.datasets.loading import load_dataset

    data = load_dataset(sources, options, labelled=True, labels=predictor.labels)
    return evaluate_dataset(predictor.score, data)


def evaluate_dataset(score: Callable[[Batch], ScoredBatch], data: Dataset) -> Evaluation:
    """Compare the results of `score` on each batch of `data` with the batch's targets."""
    texts: list[str] = []
    target_parts, parts, node_matches = [], [], []
    for batch in data.batches():
        parts.append(part := score(batch))
        target_parts.append(np.asarray(batch.targets, np.float64))
        texts += (text[:_MAX_EXAMPLE_CHARACTERS] for text in batch.texts)
        if batch.trees is not None and part.node_probabilities is not None:
            answered = np.repeat(part.answered, np.diff(batch.trees.offsets))
            matches = (part.node_probabilities.argmax(axis=1) == batch.trees.classes) & answered
            node_matches.append(matches[batch.trees.classes >= 0])
    labels, targets = parts[0].labels, np.concatenate(target_parts)
    scored = ScoredBatch(
        labels,
        np.concatenate([part.probabilities for part in parts]),
        np.concatenate([part.coverage for part in parts]),
    )

    true_classes = targets.argmax(axis=1)
    # An abstention counts as the uniform distribution.
    distributions = np.where(scored.answered[:, None], scored.probabilities, 1 / len(labels))
    divergences = metrics.compute_kl_divergence(targets, distributions)
    metric_values = _compute_metrics(scored, targets)
    if data.kind == "phrases":
        metric_values["kl"] = float(divergences.mean())
    if node_matches:
        metric_values["node_accuracy"] = float(np.concatenate(node_matches).mean())

    def create_example(row: int) -> Example:
        answered = scored.answered[row]
        return Example(
            texts[row],
            labels.names[true_classes[row]],
            labels.names[scored.classes[row]] if answered else None,
            targets[row].round(4).tolist(),
            scored.probabilities[row].round(4).tolist() if answered else None,
            float(divergences[row]),
        )

    sorted_rows = np.argsort(divergences, kind="stable")
    error_rows = sorted_rows[(scored.classes != true_classes)[sorted_rows]][::-1]
    quantile_rows = sorted_rows[
        np.linspace(0, len(texts) - 1, min(len(texts), _TYPICAL_EXAMPLE_COUNT), dtype=int)
    ]
    return Evaluation(
        len(texts),
        list(labels.names),
        metric_values,
        metrics.compute_confusion_matrix(true_classes, scored.classes, len(labels)).tolist(),
        [create_example(row) for row in error_rows[:_MAX_ERROR_EXAMPLES]],
        [create_example(row) for row in quantile_rows] if data.kind == "phrases" else [],
    )


def _compute_metrics(scored: ScoredBatch, targets: Floats) -> dict[str, float]:
    labels, true_classes = scored.labels, targets.argmax(axis=1)
    is_correct = scored.classes == true_classes
    values = {"accuracy": float(is_correct.mean())}
    values["macro_f1"], values["weighted_f1"] = metrics.compute_f1_scores(
        metrics.compute_confusion_matrix(true_classes, scored.classes, len(labels))
    )
    polarities = labels.sum_by_polarity(targets).argmax(axis=1)
    if len(labels) > 3:
        values["polarity_macro_f1"], values["polarity_weighted_f1"] = metrics.compute_f1_scores(
            metrics.compute_confusion_matrix(polarities, scored.polarities, 3)
        )
    is_polar, is_positive = polarities != 1, polarities == 2
    if 0 < is_positive.sum() < is_polar.sum():
        values["auc"] = metrics.compute_auc(scored.scores[is_polar], is_positive[is_polar])
        if len(labels) > 2:
            sums = labels.sum_by_polarity(scored.probabilities)
            has_correct_sign = ((sums[:, 2] > sums[:, 0]) == is_positive) & scored.answered
            values["binary_accuracy"] = float(has_correct_sign[is_polar].mean())
    confidence = np.where(scored.answered, scored.probabilities.max(axis=1), 0)
    values["calibration_error"] = metrics.compute_calibration_error(confidence, is_correct)
    values["abstained"] = float((~scored.answered).mean())
    return values
