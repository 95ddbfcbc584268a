"""Warm start from a bundled model or from a run, which knows words that the training data never teaches."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from mvtui.plugin import (
    Batch,
    Context,
    Floats,
    Labels,
    MvtuiError,
    detect_corpus_language,
    format_setting,
    is_content_word,
    note,
)
from mvtui_mvrnn import BUNDLED_DIRECTORIES, Settings
from mvtui_mvrnn.kernels.algebra import softmax
from mvtui_mvrnn.kernels.forward import WEIGHTLESS, Weights, compute_logits
from mvtui_mvrnn.model import MVRNN, load
from mvtui_mvrnn.preprocessing.subwords import SubstringHasher, merge_sorted_unique, search_sorted
from mvtui_mvrnn.preprocessing.vocabulary import Vocabulary

_MIN_COVERAGE = 0.4
_SAMPLED_WORD_COUNT = 2000
_PROBE_COUNT = 2000
_MAX_PROBE_ROWS = 100
_NEWTON_STEPS = 20


@dataclass(frozen=True)
class Pretrained:
    model: MVRNN
    labels: Labels
    is_bundled: bool


def select_pretrained(key_counts: Counter[str], settings: Settings, context: Context) -> Pretrained | None:
    """Return the model that `settings.start` names; for "auto", that of the data's language, if it fits."""
    if settings.start == "none":
        return None
    is_auto = settings.start == "auto"
    sample = {key: count for key, count in key_counts.most_common(_SAMPLED_WORD_COUNT) if key[:1].isalpha()}
    name = detect_corpus_language(sample) if is_auto else settings.start
    pretrained = _load_pretrained(name, context)
    is_compatible = settings.subwords and not settings.vectors and settings.method == "default"
    if not is_compatible or len(pretrained.model.weights.bias) > settings.dimensions:
        if is_auto:
            return None
        raise MvtuiError(
            f"start={name} needs the default subwords, vectors and method, and at least "
            f"{len(pretrained.model.weights.bias)} dimensions. Or add {format_setting('start', 'none')}."
        )
    if is_auto:
        known = pretrained.model.vocabulary.look_up(list(sample)).known
        if not sample or np.average(known, weights=list(sample.values())) < _MIN_COVERAGE:
            return None
        note(
            f"Starting from the bundled '{name}' model. "
            f"To learn from your data alone, add {format_setting('start', 'none')}."
        )
    return pretrained


def _load_pretrained(name: str, context: Context) -> Pretrained:
    if name in BUNDLED_DIRECTORIES:
        model = load(BUNDLED_DIRECTORIES[name])
        ratings = [str(index + 1) for index in range(len(model.weights.class_bias))]
        return Pretrained(model, Labels.evenly_spaced(ratings), is_bundled=True)
    run_model, labels = context.model(name)
    if not isinstance(run_model, MVRNN):
        raise MvtuiError(f"start={name} is not an mvrnn model. Name an mvrnn run, auto, hr, en or none.")
    return Pretrained(run_model, labels, is_bundled=False)


def extend_vocabulary(vocabulary: Vocabulary, key_counts: Counter[str]) -> Vocabulary:
    """Add a feature for each content word, except those that `vocabulary` knows to carry no sentiment."""
    keys = list(key_counts)
    entries = vocabulary.look_up(keys)
    candidates = compress(keys, ~entries.known | (entries.matrices != WEIGHTLESS))
    hashes = SubstringHasher(list(filter(is_content_word, candidates))).hash_words()
    stems = merge_sorted_unique(vocabulary.stems, SubstringHasher(keys).hash_stems())
    return replace(vocabulary, hashes=merge_sorted_unique(vocabulary.hashes, hashes), stems=stems)


def copy_word_weights(weights: Weights, vocabulary: Vocabulary, model: MVRNN, scale: float) -> None:
    """Copy the vectors and matrices into `weights`: every model has sentiment in its first dimension."""
    source, n = model.weights, len(model.weights.bias)
    matrix_rows = [vocabulary.matrix_indices[key] for key in model.vocabulary.matrix_keys]
    weights.vectors[search_sorted(vocabulary.hashes, model.vocabulary.hashes)[0], :n] = scale * source.vectors
    weights.matrices[matrix_rows, :n, :n] = source.matrices


def copy_shared_weights(weights: Weights, pretrained: Pretrained, labels: Labels, batch: Batch) -> None:
    """Copy W, W_M and the bias, and fit the output layer to the same answers in terms of `labels`."""
    source, n = pretrained.model.weights, len(pretrained.model.weights.bias)
    weights.combine[:, :n, :n], weights.carry[:, :n, :n] = source.combine, source.carry
    weights.bias[:n] = source.bias
    if set(labels.names) <= set(pretrained.labels.names) and not pretrained.is_bundled:
        rows = [pretrained.labels.names.index(name) for name in labels.names]
        weights.classes[:, :n], weights.class_bias[:] = source.classes[rows], source.class_bias[rows]
        return
    probes = _sample_probes(pretrained.model, batch)
    targets = softmax(compute_logits(source, probes)) @ _map_labels(pretrained.labels, labels)
    coefficients = _fit_softmax_regression(np.column_stack([probes, np.ones(len(probes))]), targets)
    weights.classes[:, :n], weights.class_bias[:] = coefficients[:, :-1], coefficients[:, -1]


def _sample_probes(model: MVRNN, batch: Batch) -> Floats:
    """Return vectors like those that the output layer sees: of the phrases in `batch`, and of word pairs."""
    rng, batch = np.random.default_rng(0), batch.take(np.arange(min(len(batch), _MAX_PROBE_ROWS)))
    tokens, _ = model.vocabulary.apply_context(batch.tokens(), merge_phrases=batch.trees is None)
    phrases = model.encode(batch, tokens, every_node=True)[2]
    pairs = rng.choice(model.weights.vectors, (2, _PROBE_COUNT // 2)).sum(axis=0) / np.sqrt(2)
    return np.concatenate(
        [rng.choice(phrases[phrases.any(axis=1)] if phrases.any() else pairs, _PROBE_COUNT), pairs]
    )


def _map_labels(source: Labels, target: Labels) -> Floats:
    """Return a distribution over `target` per label of `source`.

    A label maps to the nearest one of its polarity. Without one, it is split between its neighbours.
    """
    is_same_polarity = np.equal.outer(source.polarities, target.polarities)
    distances = np.where(is_same_polarity, np.abs(np.subtract.outer(source.values, target.values)), np.inf)
    interpolated = np.column_stack(
        [np.interp(source.values, target.values, row) for row in np.eye(len(target))]
    )
    nearest = np.eye(len(target))[distances.argmin(axis=1)]
    return np.where(is_same_polarity.any(axis=1, keepdims=True), nearest, interpolated)


def _fit_softmax_regression(inputs: Floats, targets: Floats, penalty: float = 0.3) -> Floats:
    """Return a row of coefficients per class, by Newton's method."""
    coefficients = np.zeros((targets.shape[1], inputs.shape[1]))
    identity = np.eye(coefficients.size)
    for _ in range(_NEWTON_STEPS):
        predicted = softmax(inputs @ coefficients.T)
        gradient = (predicted - targets).T @ inputs + penalty * coefficients
        weighted = (predicted[:, :, None] * inputs[:, None, :]).reshape(len(inputs), -1)
        same_class = np.kron(np.eye(len(coefficients)), np.ones((inputs.shape[1],) * 2))
        hessian = same_class * np.tile(weighted.T @ inputs, len(coefficients)) - weighted.T @ weighted
        step = np.linalg.solve(hessian + penalty * identity, gradient.ravel())
        coefficients -= step.reshape(coefficients.shape)
        if np.abs(step).max() < 0.01:
            break
    return coefficients
