"""Logistic regression on TF-IDF features."""

from dataclasses import dataclass
from pathlib import Path

from mvtui.plugin import Batch, Context, Dataset, Floats, Mask, Predictions, load_state, save_state
from mvtui_baselines import TfidfSettings
from mvtui_baselines.linear.design import apply_affine
from mvtui_baselines.linear.features import NgramCounts
from mvtui_baselines.linear.logistic import softmax
from mvtui_baselines.linear.objective import Objective
from mvtui_baselines.linear.regression import NgramRegression
from mvtui_baselines.linear.stacking import train_stacked
from mvtui_baselines.negation import DEFAULT_NEGATORS

_FILE_NAME = "tfidf.npz"


@dataclass(frozen=True)
class Tfidf:
    regression: NgramRegression
    calibration_weights: Floats

    def predict(self, batch: Batch) -> Predictions:
        tokens = batch.tokens()
        counts = NgramCounts.from_tokens(tokens, self.regression.negators)
        logits = apply_affine(self.regression.compute_logits(counts), self.calibration_weights)
        return Predictions(
            softmax(logits), tokens.coverage(self.regression.vocabulary.find_known_words(counts))
        )

    def save(self, directory: Path) -> None:
        save_state(directory / _FILE_NAME, blend=self.calibration_weights, **self.regression.to_state())


def load_model(directory: Path) -> Tfidf:
    state = load_state(directory / _FILE_NAME)
    return Tfidf(NgramRegression.from_state(state), state["blend"])


def train_model(data: Dataset, settings: TfidfSettings, context: Context) -> Tfidf:
    return train_with_holdout(data, None, settings, context)[0]


def train_with_holdout(
    data: Dataset, holdout_mask: Mask | None, settings: TfidfSettings, context: Context
) -> tuple[Tfidf, Tfidf]:
    """Return the model of all rows, and the model of the rows outside `holdout_mask`."""
    context.progress("counting", 0, 0)
    batch = data.whole()
    counts, objective = (
        NgramCounts.from_tokens(batch.tokens(), DEFAULT_NEGATORS),
        Objective(batch, data.kind, settings, context),
    )
    final, trial = train_stacked(
        objective,
        lambda rows: NgramRegression.fit(counts, rows, objective),
        lambda regression, rows: regression.compute_logits(counts.take_rows(rows)),
        holdout_mask,
    )
    return Tfidf(*final), Tfidf(*trial)
