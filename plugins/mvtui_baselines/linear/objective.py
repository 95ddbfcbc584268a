"""The training objective of the regressions: class weights and ordinal label smoothing."""

from dataclasses import dataclass

import numpy as np

from mvtui.plugin import Batch, Context, Floats, Ints
from mvtui_baselines import TfidfSettings
from mvtui_baselines.linear.design import Design
from mvtui_baselines.linear.logistic import fit_logistic

_ORDINAL_SMOOTHING = 0.2
_TOLERANCE = 0.02


@dataclass(frozen=True)
class Objective:
    batch: Batch
    dataset_kind: str
    settings: TfidfSettings
    context: Context

    @property
    def targets(self) -> Floats:
        assert self.batch.targets is not None
        return self.batch.targets

    def fit_weights(self, design: Design, rows: Ints) -> Floats:
        """Return the weights for `design`, which holds `rows` of the batch."""
        targets, classes = self.targets[rows], np.arange(self.targets.shape[1])
        row_weights = self.settings.c * self.compute_row_weights(targets, exponent=1)
        if len(classes) > 3 and self.dataset_kind != "phrases":
            # Ratings are ordinal: a text with four stars is evidence about three and five.
            kernel = _ORDINAL_SMOOTHING ** abs(classes[:, None] - classes)
            targets = targets @ (kernel / kernel.sum(axis=1, keepdims=True))
        return fit_logistic(design, row_weights * targets, self.context, _TOLERANCE)

    def compute_row_weights(self, targets: Floats, exponent: float) -> Floats:
        """Return a column with mean 1 that is proportional to class frequency to the power `-exponent`."""
        if not self.settings.balanced or self.dataset_kind == "phrases":
            return np.ones((len(targets), 1))
        weights: Floats = targets @ targets.sum(axis=0).clip(min=1)[:, None] ** -exponent
        return weights / (weights.mean() if weights.any() else 1)
