"""Conversion of any model's probabilities to labels, scores and abstentions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mvtui.arrays import Floats, Ints, Mask
from mvtui.data.batch import Batch
from mvtui.data.labels import POLARITIES, Labels
from mvtui.errors import MvtuiError, format_error
from mvtui.plugin.models import Sentiment

MIN_COVERAGE = 0.5
"""A model abstains if it knows a smaller fraction of a text's words."""

LanguageCodes = NDArray[np.str_]


@dataclass(frozen=True)
class ScoredBatch:
    """Results for a batch. Where the model abstains, `classes` and `polarities` are −1 and `scores` is 0."""

    labels: Labels
    probabilities: Floats
    coverage: Floats
    node_probabilities: Floats | None = None
    languages: LanguageCodes | None = None
    """Per row; set by a `Predictor`."""

    @cached_property
    def answered(self) -> Mask:
        return self.coverage >= MIN_COVERAGE

    @cached_property
    def classes(self) -> Ints:
        return np.where(self.answered, self.probabilities.argmax(axis=1), -1)

    @cached_property
    def polarities(self) -> Ints:
        return np.where(self.answered, self.labels.sum_by_polarity(self.probabilities).argmax(axis=1), -1)

    @cached_property
    def scores(self) -> Floats:
        scores = self.labels.compute_scores(self.probabilities).clip(-1, 1)
        # Rounding error would show a text without evidence as -0.00.
        return np.where(self.answered & (abs(scores) > 1e-6), scores, 0.0)

    def to_records(self, texts: list[str]) -> list[dict[str, Any]]:
        """Return one dictionary per row, with the keys of the JSON output."""
        names = self.labels.names
        columns = (self.classes, self.polarities, self.scores, self.probabilities, self.coverage)
        rounded = (column.round(6).tolist() for column in columns)
        languages = [None] * len(texts) if self.languages is None else self.languages.tolist()
        return [
            {
                "text": text,
                "label": names[label] if label >= 0 else None,
                "polarity": POLARITIES[polarity] if label >= 0 else None,
                "score": score if label >= 0 else None,
                "probabilities": dict(zip(names, probabilities, strict=True)) if label >= 0 else None,
                "coverage": coverage,
                "language": language,
            }
            for text, language, label, polarity, score, probabilities, coverage in zip(
                texts, languages, *rounded, strict=True
            )
        ]


def score_batch(name: str, model: Sentiment, labels: Labels, batch: Batch) -> ScoredBatch:
    """Call `model.predict` and validate its output. `name` identifies the model in error messages."""
    try:
        predictions = model.predict(batch)
        probabilities = np.asarray(predictions.probabilities, np.float64)
        coverage = np.asarray(predictions.coverage, np.float64)
    except MvtuiError:
        raise
    except Exception as error:
        raise MvtuiError(f"The model '{name}' failed while predicting. {format_error(error)}") from error
    expected_shape = (len(batch), len(labels))
    if probabilities.shape != expected_shape or coverage.shape != expected_shape[:1]:
        raise MvtuiError(
            f"The model '{name}' gave probabilities of shape {probabilities.shape} and coverage of shape "
            f"{coverage.shape} for {len(batch)} rows and {len(labels)} labels."
        )
    if not np.isfinite(probabilities).all():
        raise MvtuiError(f"The model '{name}' gave probabilities that are not numbers. Train it again.")
    # An empty text is an abstention, whatever coverage the model reports.
    return ScoredBatch(labels, probabilities, np.where(batch.is_empty, 0.0, coverage), predictions.nodes)
