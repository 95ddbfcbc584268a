"""Ordered sentiment labels, and the scores that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from mvtui.arrays import Floats, Ints

POLARITIES = ("negative", "neutral", "positive")
# On ten ratings this makes 4–7 neutral, as in the 2014 paper; on five stars, 3.
NEUTRAL_THRESHOLD = 0.4


@dataclass(frozen=True)
class Labels:
    """Class names, worst first, each with a value from −1 to 1."""

    names: tuple[str, ...]
    values: tuple[float, ...]

    @classmethod
    def evenly_spaced(cls, names: Sequence[str]) -> Self:
        values = np.linspace(-1, 1, len(names)) if len(names) > 1 else np.zeros(len(names))
        return cls(tuple(names), tuple(values.round(6).tolist()))

    def __len__(self) -> int:
        return len(self.names)

    @property
    def polarities(self) -> Ints:
        """Each label's index in `POLARITIES`."""
        values = np.array(self.values)
        return 1 + (values > NEUTRAL_THRESHOLD).astype(np.int64) - (values < -NEUTRAL_THRESHOLD)

    def compute_scores(self, probabilities: Floats) -> Floats:
        scores: Floats = probabilities @ np.array(self.values)
        return scores

    def sum_by_polarity(self, probabilities: Floats) -> Floats:
        summed: Floats = probabilities @ np.eye(3)[self.polarities]
        return summed

    def encode_one_hot(self, classes: Ints) -> Floats:
        """A class of −1, for no label, gives a row of zeros."""
        return np.asarray(classes[:, None] == np.arange(len(self)), np.float32)
