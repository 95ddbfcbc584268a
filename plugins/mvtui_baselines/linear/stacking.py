"""Stacking: a final regression that combines and calibrates the out-of-fold outputs of base models."""

from collections.abc import Callable

import numpy as np

from mvtui.plugin import Floats, Ints, Mask, MemoryDataset
from mvtui_baselines.linear.design import Design
from mvtui_baselines.linear.logistic import fit_logistic
from mvtui_baselines.linear.objective import Objective

_FOLD_COUNT = 3
# Fewer rows cannot support the final regression, and more out-of-fold rows do not improve it.
_MIN_ROWS, _SUFFICIENT_ROWS = 200, 10_000


def train_stacked[Models](
    objective: Objective,
    fit_models: Callable[[Ints], Models],
    compute_outputs: Callable[[Models, Ints], Floats],
    holdout_mask: Mask | None,
    model_count: int = 1,
    extra_column_count: int = 0,
) -> tuple[tuple[Models, Floats], tuple[Models, Floats]]:
    """Return the base models and stacking weights of all rows, and those of the rows outside `holdout_mask`.

    `compute_outputs` returns the logits of `model_count` models side by side, then `extra_column_count`
    columns.
    """
    row_count, class_count = objective.targets.shape
    is_training = np.ones(row_count, bool) if holdout_mask is None else ~holdout_mask
    is_calibrated = objective.settings.calibrate and row_count >= _MIN_ROWS
    row_parts: list[Ints] = []
    output_parts: list[Floats] = []

    def fit_stacking_weights() -> Floats:
        if not is_calibrated:
            averages = [np.eye(class_count) / model_count] * model_count
            return np.vstack([*averages, np.zeros((extra_column_count + 1, class_count))])
        targets = objective.targets[np.concatenate(row_parts)]
        # Full class balance predicts the rare classes too often; half gives the best macro-F1.
        targets = targets * objective.compute_row_weights(targets, exponent=0.5)
        return fit_logistic(Design([[np.vstack(output_parts, dtype=np.float64)]]), targets, objective.context)

    if is_calibrated:
        folds = np.full(row_count, -1)
        training_data = MemoryDataset(objective.batch).subset(is_training)
        folds[is_training] = training_data.folds(_FOLD_COUNT, objective.context.seed)
        for fold in range(_FOLD_COUNT):
            if sum(map(len, row_parts)) < _SUFFICIENT_ROWS:
                row_parts.append(rows := np.flatnonzero(folds == fold))
                output_parts.append(
                    compute_outputs(fit_models(np.flatnonzero(is_training & (folds != fold))), rows)
                )
    trial = fit_models(np.flatnonzero(is_training)), fit_stacking_weights()
    if holdout_mask is None:
        return trial, trial
    row_parts.append(rows := np.flatnonzero(holdout_mask))
    output_parts.append(compute_outputs(trial[0], rows))
    return (fit_models(np.arange(row_count)), fit_stacking_weights()), trial
