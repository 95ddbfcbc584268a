"""The initial weights of a model that is trained from scratch."""

import numpy as np

from mvtui.plugin import Floats, Labels, MvtuiError, WordVectors, format_setting
from mvtui_mvrnn.kernels.algebra import allocate_aligned, get_padded_size
from mvtui_mvrnn.kernels.forward import Weights
from mvtui_mvrnn.preprocessing.subwords import SubstringHasher, normalize_key, search_sorted
from mvtui_mvrnn.preprocessing.vocabulary import Vocabulary
from mvtui_mvrnn.training.examples import Corpus
from mvtui_mvrnn.training.hyperparameters import Hyperparameters

_COMBINE_SCALE = 0.7
"""W starts as this times [I, I], which weighs two words as pooling does."""
_CARRY_SCALE = 0.5
_NOISE_DEVIATION = 0.02


def compute_polynomial_contrasts(labels: Labels) -> Floats:
    """Return orthogonal polynomials over the label values, a column each: linear, quadratic and so on."""
    basis, triangle = np.linalg.qr(
        np.polynomial.chebyshev.chebvander(np.array(labels.values), len(labels) - 1)
    )
    contrasts: Floats = basis * np.where(triangle.diagonal() < 0, -1, 1) * np.sqrt(len(labels))
    return contrasts[:, 1:]


def initialize_weights(
    corpus: Corpus, labels: Labels, n: int, hyperparameters: Hyperparameters, seed: int
) -> Weights:
    """Return weights for `n` dimensions. The padding has a zero gradient, so it stays zero in training."""
    vocabulary, rng, width = corpus.vocabulary, np.random.default_rng(seed), get_padded_size(n)
    feature_count, matrix_count, class_count = (
        len(vocabulary.hashes),
        len(vocabulary.matrix_keys),
        len(labels),
    )
    tables = (feature_count, width), (matrix_count, width, width)
    shapes = *tables, (2, width, width), (2, width, width), (width,), (class_count, width), (class_count,)
    weights = Weights(*(allocate_aligned(*shape) for shape in shapes))
    weights.carry[:, :n, :n] = _CARRY_SCALE * np.eye(n) + rng.normal(0, _NOISE_DEVIATION, (2, n, n))
    if hyperparameters.paper_method:
        weights.vectors[:, :n] = rng.normal(0, 0.1, (feature_count, n))
        weights.matrices[:, :n, :n] = rng.normal(0, 0.01, (matrix_count, n, n))
        weights.combine[:, :n, :n] = rng.normal(0, n**-0.5, (2, n, n))
        weights.classes[:, :n] = rng.normal(0, n**-0.5, (class_count, n))
        return weights

    weights.matrices[vocabulary.is_negator, 0, 0] = -2  # the identity plus this negates the sentiment
    weights.combine[:, :n, :n] = _COMBINE_SCALE * np.eye(n) + rng.normal(0, _NOISE_DEVIATION, (2, n, n))
    weights.classes[:, :n] = rng.normal(0, _NOISE_DEVIATION, (class_count, n))
    # The first dimension is sentiment and the second its intensity, so adjacent classes learn together.
    contrasts = compute_polynomial_contrasts(labels)[:, :n]
    degrees = np.arange(contrasts.shape[1])
    weights.classes[:, degrees] = contrasts * hyperparameters.contrast_scale**degrees
    weights.class_bias[:] = np.log(corpus.examples.targets.mean(axis=0) + 1e-4)
    return weights


def set_word_vectors(weights: Weights, vocabulary: Vocabulary, word_vectors: WordVectors, n: int) -> None:
    """Copy `word_vectors`, scaled to a mean norm of 1, into the rows of the words in `vocabulary`."""
    if (size := word_vectors.vectors.shape[1]) != n:
        raise MvtuiError(
            f"The vectors have {size} dimensions and the model has {n}. "
            f"Add {format_setting('dimensions', size)}, or name a corpus to learn vectors from."
        )
    hashes = SubstringHasher([normalize_key(word) for word in word_vectors.words]).hash_words()
    rows, is_found = search_sorted(vocabulary.hashes, hashes)
    if not is_found.any():
        raise MvtuiError("The vectors hold no word of the training data. Name vectors in its language.")
    # Of the spellings that share a key, the first is the most frequent.
    rows, first_indices = np.unique(rows[is_found], return_index=True)
    vectors = word_vectors.vectors[is_found][first_indices]
    weights.vectors[rows, :n] = vectors / (np.linalg.norm(vectors, axis=1).mean() or 1)
