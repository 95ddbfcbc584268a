"""The majority baseline: every text gets the label distribution of the training rows."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mvtui.plugin import Batch, Context, Dataset, Floats, NoSettings, Predictions, load_state, save_state

_FILE_NAME = "majority.npz"


@dataclass(frozen=True)
class Majority:
    probabilities: Floats

    def predict(self, batch: Batch) -> Predictions:
        return Predictions(np.tile(self.probabilities, (len(batch), 1)), np.ones(len(batch)))

    def save(self, directory: Path) -> None:
        save_state(directory / _FILE_NAME, shares=self.probabilities)


def load_model(directory: Path) -> Majority:
    return Majority(load_state(directory / _FILE_NAME)["shares"])


def train_model(data: Dataset, settings: NoSettings, context: Context) -> Majority:
    context.progress("counting", 0, 0)
    totals = np.sum([np.asarray(batch.targets, float).sum(axis=0) for batch in data.batches()], axis=0)
    return Majority(totals / totals.sum())
