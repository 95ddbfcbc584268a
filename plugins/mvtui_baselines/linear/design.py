"""A design matrix stored as blocks of factors, which are far cheaper to multiply by than their products."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mvtui.plugin import Floats

Matrix = Any
"""A numpy array, or a scipy sparse array."""

_MIN_NONZEROS_FOR_KERNELS = 1_500_000
"""Below this, a training is over before the kernels repay the import of numba."""


@dataclass(frozen=True)
class Design:
    """The horizontal concatenation of `blocks`, each the product of its factors, and a column of ones."""

    blocks: list[list[Matrix]]

    def multiply(self, weights: Floats) -> Floats:
        *block_weights, logits = np.split(weights, np.cumsum([block[-1].shape[1] for block in self.blocks]))
        for block, product in zip(self.blocks, block_weights, strict=True):
            for factor in reversed(block):
                product = factor @ product
            logits = logits + product
        return logits

    def multiply_transposed(self, values: Floats) -> Floats:
        parts = []
        for block in self.blocks:
            product = values
            for factor in block:
                product = factor.T @ product
            parts.append(product)
        return np.concatenate([*parts, values.sum(axis=0, keepdims=True)])

    def multiply_gram(self, values: Floats) -> Floats:
        """Return `X @ X.T @ values`, where X is the design matrix."""
        if (
            sum(getattr(factor, "nnz", 0) for block in self.blocks for factor in block)
            < _MIN_NONZEROS_FOR_KERNELS
        ):
            return self.multiply(self.multiply_transposed(values.astype(self.blocks[0][0].dtype)))
        from mvtui_baselines.linear.kernels import multiply_block_gram

        product: Floats = sum(multiply_block_gram(block, values) for block in self.blocks) + values.sum(
            axis=0
        )
        return product


def apply_affine(features: Floats, weights: Floats) -> Floats:
    """Return `features @ weights[:-1] + weights[-1]`."""
    return Design([[features]]).multiply(weights)
