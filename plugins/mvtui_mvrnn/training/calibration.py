"""Calibration of the output layer on out-of-fold logits: matrix scaling, class bias and temperature."""

from dataclasses import dataclass

import numpy as np

from mvtui.plugin import Floats, Labels
from mvtui_mvrnn.kernels.algebra import softmax
from mvtui_mvrnn.kernels.forward import Weights
from mvtui_mvrnn.training.initialization import compute_polynomial_contrasts

_MAX_CONTRAST_GROUPS = 3
_MAX_NEWTON_STEPS = 8


@dataclass(frozen=True)
class Calibration:
    """The calibrated logits are `logits @ matrix + bias`."""

    matrix: Floats
    bias: Floats

    def transform(self, logits: Floats) -> Floats:
        calibrated: Floats = (self.matrix.T @ logits.T).T + self.bias  # column-major, for `softmax`
        return calibrated

    def fold_into(self, weights: Weights) -> Weights:
        classes = np.ascontiguousarray(self.matrix.T @ weights.classes, np.float32)
        return weights._replace(
            classes=classes, class_bias=self.transform(weights.class_bias).astype(np.float32)
        )


def compute_cross_entropy(logits: Floats, targets: Floats) -> float:
    return float(-(targets * np.log(softmax(logits) + 1e-9)).sum() / targets.sum())


def fit_matrix_scaling(logits: Floats, targets: Floats, labels: Labels) -> Calibration:
    """Fit a scale per polynomial contrast and a bias per class by Newton's method.

    A weak Gaussian prior holds the scales near 1 and the biases near 0, for scarce or separable data.
    """
    class_count, targets = len(labels), np.asfortranarray(targets)
    group_starts = range(1, min(_MAX_CONTRAST_GROUPS, class_count - 1))
    groups = np.split(compute_polynomial_contrasts(labels), group_starts, axis=1)
    projections = np.array([group @ group.T / class_count for group in groups])
    components, scale_count = projections @ logits.T, len(projections)  # scales × classes × rows
    prior_mean = np.concatenate([np.ones(scale_count), np.zeros(class_count)])
    row_weights = targets.sum(axis=1)

    def create_calibration(parameters: Floats) -> Calibration:
        return Calibration(np.tensordot(parameters[:scale_count], projections, 1), parameters[scale_count:])

    def evaluate_parameters(parameters: Floats) -> tuple[float, Floats]:
        predicted = softmax(create_calibration(parameters).transform(logits))
        penalty = ((parameters - prior_mean) ** 2).sum() / 2
        return float(penalty - (targets * np.log(predicted + 1e-9)).sum()), predicted.T

    parameters = prior_mean
    loss, predicted = evaluate_parameters(parameters)
    for _ in range(_MAX_NEWTON_STEPS):
        expected = row_weights * predicted
        errors, weighted = expected - targets.T, components * expected
        gradient = np.concatenate([np.einsum("skr,kr->s", components, errors), errors.sum(axis=1)])
        means = np.vstack([np.einsum("skr,kr->sr", components, predicted), predicted])
        scale_block, cross_block = np.einsum("skr,tkr->st", weighted, components), weighted.sum(axis=2)
        hessian = np.block([[scale_block, cross_block], [cross_block.T, np.diag(expected.sum(axis=1))]])
        hessian += np.eye(len(parameters)) - np.einsum("pr,qr->pq", row_weights * means, means)
        step = np.linalg.solve(hessian, gradient + parameters - prior_mean)
        while (candidate := evaluate_parameters(parameters - step))[0] > loss + 1e-6:
            step /= 2
        parameters, (loss, predicted) = parameters - step, candidate
        if np.abs(step).max() < 0.02:
            break
    return create_calibration(parameters)


def fit_calibration(logits: Floats, distributions: Floats, labels: Labels) -> Calibration:
    """Fit the likelihood, then the class bias for macro-F1, then the temperature for the top label."""
    scaling = fit_matrix_scaling(logits, distributions, labels)
    bias = _fit_class_bias(scaling.transform(logits))
    factor = _fit_inverse_temperature(scaling.transform(logits) + bias, distributions)
    return Calibration(scaling.matrix * factor, (scaling.bias + bias) * factor)


def _fit_class_bias(logits: Floats) -> Floats:
    """Maximize the expected macro-F1 under the model's own probabilities, which vary less than the labels."""
    probabilities, sharpened = softmax(logits).T, softmax(logits * 10).T
    class_sizes, joint = probabilities.sum(axis=1), sharpened * probabilities

    def compute_macro_f1(bias: Floats) -> float:
        # A softmax with this bias is `sharpened`, reweighted by class and normalized by row.
        factors = np.exp(10 * bias)
        row_scales = 1 / (factors @ sharpened)
        predicted_sizes = factors * (sharpened @ row_scales)
        return float((factors * (joint @ row_scales) / (predicted_sizes + class_sizes + 1e-9)).mean())

    bias: Floats = -0.5 * np.log(class_sizes + 1e-9)
    bias -= bias.mean()
    for step_size in (0.4, 0.2, 0.1, 0.1, 0.05):
        for step in step_size * np.eye(len(bias)):
            bias = max((bias, bias + step, bias - step), key=compute_macro_f1)
    return bias


def _fit_inverse_temperature(logits: Floats, distributions: Floats) -> float:
    """Return the factor on `logits` at which the top label's probability best predicts its correctness."""
    correctness = distributions[np.arange(len(logits)), logits.argmax(axis=1)]

    def compute_loss(log_factor: float) -> float:
        confidence = softmax(logits * np.exp(log_factor)).max(axis=1).clip(1e-6, 1 - 1e-6)
        likelihood = correctness * np.log(confidence) + (1 - correctness) * np.log(1 - confidence)
        return float(log_factor**2 - likelihood.sum())

    log_factor = 0.0
    for step in 0.7 / 2 ** np.arange(6):
        log_factor = min((log_factor, log_factor + step, log_factor - step), key=compute_loss)
    return float(np.exp(log_factor))
