"""Row norms."""

import numpy as np

from mvtui.plugin import Floats


def compute_row_norms(vectors: Floats) -> Floats:
    norms: Floats = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return norms


def normalize_rows(vectors: Floats, min_norm: float = 1e-12) -> Floats:
    """Divide each row by its norm, or by `min_norm` if that is larger."""
    normalized: Floats = vectors / np.maximum(compute_row_norms(vectors), min_norm)[:, None]
    return normalized
