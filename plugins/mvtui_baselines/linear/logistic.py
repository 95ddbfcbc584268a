"""Softmax regression on target distributions, by Newton's method with conjugate gradients.

The weights are `X.T @ coefficients`, so the solver's vectors have a row per text and not per feature. Each is
stacked with its product with the Gram matrix `X @ X.T`, which the inner product of two weight vectors needs.
"""

from collections.abc import Callable

import numpy as np

from mvtui.plugin import Context, Floats
from mvtui_baselines.linear.design import Design

_MAX_NEWTON_ITERATIONS = 30
_MAX_CG_ITERATIONS = 50
_CG_RELATIVE_TOLERANCE = 0.2
_STEP_SIZES = (1, 0.5, 0.2, 0.05)


def softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities: Floats = powers / powers.sum(axis=1, keepdims=True)
    return probabilities


def fit_logistic(design: Design, targets: Floats, context: Context, tolerance: float = 1e-3) -> Floats:
    """Return the W that minimizes `|W|² / 2 − Σ targets · log softmax(design @ W)`.

    A row of `targets` sums to its weight. `tolerance` is relative to the initial gradient norm.
    """
    row_weights = targets.sum(axis=1, keepdims=True)
    # Only differences between classes matter, so solve in an orthonormal basis of the zero-sum vectors.
    basis = np.linalg.svd(np.ones((1, targets.shape[1]))).Vh[1:]
    weights = np.zeros((2, len(targets), len(basis)))

    def stack_with_gram(coefficients: Floats) -> Floats:
        return np.stack([coefficients, design.multiply_gram(coefficients)])

    def compute_loss(weights: Floats) -> float:
        log_probabilities = np.log(softmax(weights[1] @ basis) + 1e-300)
        return _compute_dot(weights, weights) / 2 - float((targets * log_probabilities).sum())

    def multiply_hessian(direction: Floats) -> Floats:
        logit_changes = direction[1] @ basis
        logit_changes -= (probabilities * logit_changes).sum(axis=1, keepdims=True)
        return direction + stack_with_gram((row_weights * probabilities * logit_changes) @ basis.T)

    for iteration in range(_MAX_NEWTON_ITERATIONS):
        context.progress("fitting", 0, 0)
        probabilities = softmax(weights[1] @ basis)
        gradient = weights + stack_with_gram((row_weights * probabilities - targets) @ basis.T)
        squared_norm = _compute_dot(gradient, gradient)
        if iteration == 0:
            threshold = max(tolerance**2 * squared_norm, 1e-12)
        if squared_norm <= threshold:
            break
        step, loss = _solve_conjugate_gradient(multiply_hessian, -gradient), compute_loss(weights)
        if not (
            step_size := next((size for size in _STEP_SIZES if compute_loss(weights + size * step) < loss), 0)
        ):
            break
        weights += step_size * step
    coefficients = (weights[0] @ basis).astype(design.blocks[0][0].dtype)
    return design.multiply_transposed(coefficients).astype(np.float32, copy=False)


def _compute_dot(first: Floats, second: Floats) -> float:
    """Return the inner product of the weight vectors that two stacked vectors represent."""
    return float((first[0] * second[1]).sum())


def _solve_conjugate_gradient(multiply: Callable[[Floats], Floats], rhs: Floats) -> Floats:
    """Solve `multiply(x) = rhs` approximately, for stacked vectors."""
    solution, residual, direction = np.zeros_like(rhs), rhs.copy(), rhs.copy()
    squared_norm = _compute_dot(residual, residual)
    threshold = _CG_RELATIVE_TOLERANCE**2 * squared_norm
    for _ in range(_MAX_CG_ITERATIONS):
        product = multiply(direction)
        if (curvature := _compute_dot(direction, product)) <= 0:  # rounding error at the optimum
            break
        step_size = squared_norm / curvature
        solution += step_size * direction
        residual -= step_size * product
        previous_squared_norm, squared_norm = squared_norm, _compute_dot(residual, residual)
        if squared_norm < threshold:
            break
        direction = residual + squared_norm / previous_squared_norm * direction
    return solution
