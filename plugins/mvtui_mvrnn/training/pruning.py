"""Pruning of a model's features to a size on disk."""

import json
from dataclasses import replace

import numpy as np

from mvtui.plugin import Floats, MvtuiError
from mvtui_mvrnn.kernels.algebra import copy_aligned
from mvtui_mvrnn.kernels.forward import Weights
from mvtui_mvrnn.preprocessing.subwords import SubstringHasher
from mvtui_mvrnn.preprocessing.vocabulary import Vocabulary

_HEADER_BYTES_PER_ENTRY = 300


def prune_features(
    vocabulary: Vocabulary, weights: Weights, feature_counts: Floats, keys: list[str], megabytes: float
) -> tuple[Vocabulary, Weights]:
    """Drop the features with the lowest product of vector norm and log-count, until the file fits."""
    if vocabulary.lexicon:
        # The inherited word forms alone take megabytes, so only the training data's `keys` stay.
        lexicon = vocabulary.lexicon.select_forms(np.sort(SubstringHasher(keys).hash_words()))
        vocabulary = replace(vocabulary, lexicon=lexicon)
    entries = [*replace(vocabulary, hashes=vocabulary.hashes[:0]).to_state().values(), *weights[2:]]
    fixed_bytes = weights.matrices.nbytes // 2 + _HEADER_BYTES_PER_ENTRY * (len(entries) + 3)
    fixed_bytes += sum(
        entry.nbytes if isinstance(entry, np.ndarray) else len(json.dumps(entry)) for entry in entries
    )
    capacity = int(megabytes * 1e6 - fixed_bytes) // (vocabulary.hashes.itemsize + 2 * len(weights.bias))
    if capacity <= 0:
        raise MvtuiError(
            f"The matrices and the word list alone take {fixed_bytes / 1e6:.2f} MB. "
            "Raise the megabytes setting, or lower matrices."
        )
    importance = np.linalg.norm(weights.vectors, axis=1) * np.log(2 + feature_counts)
    kept_rows = np.sort(np.argsort(-importance, kind="stable")[:capacity])
    vectors = copy_aligned(weights.vectors[kept_rows])
    return replace(vocabulary, hashes=vocabulary.hashes[kept_rows]), weights._replace(vectors=vectors)
