"""The 2014 paper's SVMs, whose input is the concatenation of two words' vectors.

A longer text is the sum of its bigrams, scaled for length. The SVM is linear, so a model stores each word's
contribution to the margins as the first word of a bigram and as the second.
"""

import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from mvtui.plugin import (
    Batch,
    Context,
    Dataset,
    Floats,
    Ints,
    MvtuiError,
    Predictions,
    Tokens,
    load_state,
    save_state,
)
from mvtui_baselines import PretrainedSvmSettings, SvmSettings
from mvtui_baselines.linear.design import Matrix
from mvtui_baselines.ngrams import WordHasher, find_keys, get_row_indices

_FILE_NAME = "svm.npz"
_PAPER_DIMENSIONS = 100


@dataclass(frozen=True)
class Svm:
    """`word_keys` are sorted. `label_distributions` has a distribution over the labels for each SVM class."""

    word_keys: Ints
    first_weights: Floats
    second_weights: Floats
    bias: Floats
    label_distributions: Floats

    def predict(self, batch: Batch) -> Predictions:
        first_words, second_words, coverage = _count_bigram_words(batch.tokens(), self.word_keys)
        margins = first_words @ self.first_weights + second_words @ self.second_weights + self.bias
        # Under the squared hinge loss a margin estimates 2p − 1. Softplus keeps every probability above 0.
        scores = np.logaddexp(0, 5 * (margins + 1)) + 1e-9
        return Predictions(scores / scores.sum(axis=1, keepdims=True) @ self.label_distributions, coverage)

    def save(self, directory: Path) -> None:
        save_state(
            directory / _FILE_NAME,
            words=self.word_keys,
            first=self.first_weights,
            second=self.second_weights,
            bias=self.bias,
            spread=self.label_distributions,
        )


def load_model(directory: Path) -> Svm:
    state = load_state(directory / _FILE_NAME)
    return Svm(state["words"], state["first"], state["second"], state["bias"], state["spread"])


def train_onehot(data: Dataset, settings: SvmSettings, context: Context) -> Svm:
    batch = data.whole()
    tokens = batch.tokens()
    word_keys = np.unique(WordHasher.from_words(tokens.words).word_keys[tokens.ids])
    return _train_svm(
        data, batch, word_keys, sparse.eye_array(len(word_keys), format="csr"), settings, context
    )


def train_pretrained(data: Dataset, settings: PretrainedSvmSettings, context: Context) -> Svm:
    if not settings.vectors:
        raise MvtuiError(
            "svm-pretrained needs word vectors. Set `vectors` to a corpus, a vector file or a run."
        )
    space = context.vectors(settings.vectors, _PAPER_DIMENSIONS)
    # Of words that differ only in diacritics the first is kept, as vector files are sorted by frequency.
    word_keys, first_rows = np.unique(WordHasher.from_words(space.words).word_keys, return_index=True)
    batch = data.whole()
    indices, is_known = find_keys(word_keys, WordHasher.from_words(batch.tokens().words).word_keys)
    if not (batch.tokens().coverage(is_known) > 0).any():
        raise MvtuiError(
            f"{settings.vectors} has no word of the training texts. Give vectors in their language."
        )
    vectors = space.vectors[first_rows]
    # A mean norm of 1 gives `c` the same meaning for every source of vectors.
    mean_norm = np.linalg.norm(vectors[indices[is_known]], axis=1).mean() or 1
    return _train_svm(data, batch, word_keys, vectors / mean_norm, settings, context)


def _count_bigram_words(tokens: Tokens, word_keys: Ints) -> tuple[Matrix, Matrix, Floats]:
    """Return each row's first and second words of bigrams, and its coverage. A single word is second."""
    indices, is_known = find_keys(word_keys, WordHasher.from_words(tokens.words).word_keys)
    rows = get_row_indices(tokens.offsets)
    positions, lengths = np.arange(len(rows)) - tokens.offsets[rows], tokens.lengths[rows]
    scales = 1 / np.sqrt(np.maximum(lengths - 1, 1))
    first_words, second_words = (
        sparse.csr_array(
            (scales[mask], (rows[mask], indices[tokens.ids[mask]].astype(np.int32))),
            (len(tokens), len(word_keys)),
        )
        for mask in is_known[tokens.ids]
        & np.array([positions < lengths - 1, (positions > 0) | (lengths == 1)])
    )
    return first_words, second_words, tokens.coverage(is_known)


def _train_svm(
    data: Dataset, batch: Batch, word_keys: Ints, vectors: Matrix, settings: SvmSettings, context: Context
) -> Svm:
    assert data.labels is not None and batch.targets is not None
    context.progress("fitting", 0, 0)
    label_groups = data.labels.polarities if settings.polarities else np.arange(len(data.labels))
    membership = label_groups == np.arange(label_groups.max() + 1)[:, None]
    present_groups, classes = np.unique((batch.targets @ membership.T).argmax(axis=1), return_inverse=True)
    label_counts = membership[present_groups] * batch.targets.sum(axis=0, dtype=np.float64)

    halves = [counts @ vectors for counts in _count_bigram_words(batch.tokens(), word_keys)[:2]]
    features = sparse.hstack(halves, "csr") if sparse.issparse(vectors) else np.hstack(halves)
    weights, bias = _fit_linear_svc(features, classes, settings, context.seed)
    first_weights, second_weights = (np.asarray(vectors @ half, np.float32) for half in np.split(weights, 2))
    return Svm(
        word_keys, first_weights, second_weights, bias, label_counts / label_counts.sum(axis=1, keepdims=True)
    )


def _fit_linear_svc(
    features: Matrix, classes: Ints, settings: SvmSettings, seed: int
) -> tuple[Floats, Floats]:
    from sklearn.svm import LinearSVC

    if not classes.any() or not features.shape[1]:
        return np.zeros((features.shape[1], classes.max() + 1)), np.zeros(classes.max() + 1)
    svm = LinearSVC(C=settings.c, class_weight="balanced" if settings.balanced else None, random_state=seed)
    # Its warnings recommend parameters that users cannot set.
    with warnings.catch_warnings(action="ignore"):
        svm.fit(features, classes)
    if len(svm.classes_) == 2:
        return svm.coef_.T * [-1, 1], svm.intercept_ * [-1, 1]
    return svm.coef_.T, svm.intercept_
