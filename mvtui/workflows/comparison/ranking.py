"""The result of a comparison: the ranking, bootstrap intervals, and the texts on which models disagree."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from mvtui.arrays import Floats, Ints
from mvtui.data import metrics
from mvtui.data.dataset import Dataset
from mvtui.data.labels import Labels
from mvtui.store.runs import Progress

Interval = tuple[float, float]

_RESAMPLE_COUNT = 1000
_MAX_EXAMPLES = 12
_MAX_EXAMPLE_CHARACTERS = 400


@dataclass(frozen=True)
class Entry:
    """One model. `reason` says why it failed or was skipped.

    `interval` is the 95% interval of its macro-F1, and `gap_interval` that of its gap to the best.
    """

    model: str
    status: Literal["waiting", "running", "done", "failed", "skipped"] = "waiting"
    run: int | None = None
    reason: str | None = None
    metrics: dict[str, float] = field(default_factory=dict)
    train_seconds: float | None = None
    predict_seconds: float | None = None
    interval: Interval | None = None
    gap: float | None = None
    gap_interval: Interval | None = None

    @property
    def clearly_behind(self) -> bool | None:
        """Whether the gap to the best is statistically significant."""
        return None if self.gap_interval is None else self.gap_interval[0] > 0


@dataclass(frozen=True)
class Disagreement:
    """`answers` has each model's label, best model first; None is an abstention."""

    text: str
    label: str
    answers: dict[str, str | None]


@dataclass(frozen=True)
class Comparison:
    """While it runs, `progress` is the current model's. At the end the entries are ranked, best first."""

    entries: list[Entry]
    rows: int
    measured_on: str
    progress: Progress | None = None
    disagreements: list[Disagreement] = field(default_factory=list)


def rank_models(
    comparison: Comparison, answers: dict[str, Ints], test_data: Dataset, seed: int
) -> Comparison:
    """Return `comparison` ranked. `answers` has each finished model's classes for the `test_data` rows."""
    assert test_data.labels is not None
    finished = [entry for entry in comparison.entries if entry.status == "done"]
    finished.sort(key=lambda entry: -entry.metrics["macro_f1"])
    if not finished:
        return replace(comparison, progress=None)
    truth = np.concatenate([batch.classes for batch in test_data.batches()])
    ranked_answers = {entry.model: answers[entry.model] for entry in finished}
    f1_samples = _bootstrap_f1(truth, list(ranked_answers.values()), len(test_data.labels), seed)
    ranked = [
        replace(
            entry,
            interval=_compute_interval(model_samples),
            gap=finished[0].metrics["macro_f1"] - entry.metrics["macro_f1"],
            gap_interval=_compute_interval(f1_samples[0] - model_samples),
        )
        for entry, model_samples in zip(finished, f1_samples, strict=True)
    ]
    return replace(
        comparison,
        entries=ranked + [entry for entry in comparison.entries if entry.status != "done"],
        progress=None,
        disagreements=_find_disagreements(truth, ranked_answers, test_data, test_data.labels),
    )


def _bootstrap_f1(truth: Ints, answers: list[Ints], class_count: int, seed: int) -> Floats:
    """Return macro-F1 by model and resample. All models get the same resamples, so gaps are paired."""
    rng = np.random.default_rng(seed)
    f1_samples = np.empty((len(answers), _RESAMPLE_COUNT))
    for sample in range(_RESAMPLE_COUNT):
        rows = rng.integers(len(truth), size=len(truth))
        resampled_truth = truth[rows]
        for model, predicted in enumerate(answers):
            f1_samples[model, sample] = metrics.compute_f1_scores(
                metrics.compute_confusion_matrix(resampled_truth, predicted[rows], class_count)
            )[0]
    return f1_samples


def _compute_interval(f1_samples: Floats) -> Interval:
    low, high = np.quantile(f1_samples, (0.025, 0.975)).tolist()
    return low, high


def _find_disagreements(
    truth: Ints, answers: dict[str, Ints], test_data: Dataset, labels: Labels
) -> list[Disagreement]:
    # A constant model disagrees with all others, which is uninformative.
    answers = {model: predicted for model, predicted in answers.items() if len(np.unique(predicted)) > 1}
    if len(answers) < 2:
        return []
    all_classes = np.array(list(answers.values()))
    values = np.array([*labels.values, 0.0])[all_classes]
    # Ordered by the difference between the two best models, then by the spread of all.
    order = np.lexsort((-values.std(axis=0), -abs(values[0] - values[1])))
    rows = order[(all_classes != all_classes[0]).any(axis=0)[order]][:_MAX_EXAMPLES].tolist()
    texts = {
        row: text[:_MAX_EXAMPLE_CHARACTERS]
        for row, text in enumerate(text for batch in test_data.batches() for text in batch.texts)
        if row in rows
    }
    names = [*labels.names, None]
    return [
        Disagreement(
            texts[row],
            labels.names[truth[row]],
            {model: names[predicted[row]] for model, predicted in answers.items()},
        )
        for row in rows
    ]
