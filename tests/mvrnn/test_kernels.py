"""The kernels against the model's formulas, written plainly in float64."""

from dataclasses import replace

import numpy as np
import pytest

from mvtui.plugin import Batch
from mvtui_mvrnn.kernels import compiled, forward
from mvtui_mvrnn.kernels.algebra import copy_aligned, get_padded_size
from mvtui_mvrnn.kernels.backward import Dropout, add_gradient, allocate_gradient
from mvtui_mvrnn.kernels.forward import WEIGHTLESS, Weights
from mvtui_mvrnn.kernels.optimizer import OptimizerState, Schedule, train_batches
from mvtui_mvrnn.preprocessing.subwords import normalize_key
from mvtui_mvrnn.training.examples import build_corpus, build_vocabulary, count_keys
from mvtui_mvrnn.training.hyperparameters import POOL_FROM, SENTENCES

TEXTS = [
    "nije baš jako dobro, ali je vrlo brzo",
    "hrana nije dobra",
    "dobro",
    "jako jako loša hrana i usluga",
]
CLASS_COUNT = 4
TREES = np.arange(len(TEXTS))


class Problem:
    """Random weights and dropout, one weightless word, and a random target on two nodes in three."""

    def __init__(self, n, compose):
        rng, width = np.random.default_rng(n), get_padded_size(n)
        batch = Batch(TEXTS, np.eye(CLASS_COUNT, dtype=np.float32))
        hyperparameters = replace(SENTENCES, pool_from=POOL_FROM[compose], min_matrix_count=2)
        keys = list(map(normalize_key, batch.tokens().words))
        vocabulary = build_vocabulary(count_keys(keys, batch.tokens().ids), hyperparameters, 10)
        examples = build_corpus(batch, keys, vocabulary, hyperparameters).examples
        examples.word_matrices[keys.index("je")] = WEIGHTLESS
        nodes = np.arange(len(examples.target_rows), dtype=np.int32)
        self.examples = examples._replace(
            target_rows=np.where(nodes % 3 == 1, -1, nodes).astype(np.int32),
            targets=(0.7 * rng.dirichlet(np.ones(CLASS_COUNT), len(nodes))).astype(np.float32),
        )
        square, is_used = (width, width), np.arange(width) < n
        tables = (len(vocabulary.hashes), width), (len(vocabulary.matrix_keys), *square)
        shapes = *tables, (2, *square), (2, *square), (width,), (CLASS_COUNT, width)
        arrays = [rng.normal(0, 0.6 / n**0.5, shape) * is_used for shape in shapes]
        arrays = [array * is_used[:, None] if array.ndim == 3 else array for array in arrays]
        self.weights = Weights(*map(copy_aligned, [*arrays, rng.normal(size=CLASS_COUNT)]))
        masks = copy_aligned((rng.random((8, width)) > 0.2) / 0.8)
        self.dropout = Dropout(masks, rng.integers(-1, 8, size=len(examples.forest.words), dtype=np.int16))

    def get_features(self, word):
        return self.examples.features[slice(*self.examples.feature_offsets[word : word + 2])]

    def compute_vectors(self, weights, masks):
        """Return every node's vector. Here every matrix is computed, and includes the identity."""
        forest, identity = self.examples.forest, np.eye(len(weights.bias))
        leaves = iter(zip(forest.words, masks, strict=True))
        nodes = []
        for start, end in zip(forest.offsets, forest.offsets[1:], strict=False):
            for node in range(start, end):
                if forest.left[node] < 0:
                    word, mask = next(leaves)
                    row = self.examples.word_matrices[word]
                    matrix = identity + (weights.matrices[row] if row >= 0 else 0)
                    vector = weights.vectors[self.get_features(word)].sum(axis=0) * mask
                    nodes.append((vector, matrix, int(row != WEIGHTLESS)))
                    continue
                (a, A, i), (b, B, j) = nodes[start + forest.left[node]], nodes[node - 1]
                if forest.pooled[node]:
                    nodes.append(((a * i**0.5 + b * j**0.5) / max(i + j, 1) ** 0.5, identity, i + j))
                else:
                    p = np.tanh(np.hstack([a @ B, b @ A]) @ np.vstack(weights.combine) + weights.bias)
                    P = identity + np.hstack([A - identity, B - identity]) @ np.vstack(weights.carry)
                    nodes.append((p, P, max(i + j, 1)))
        return np.array([vector for vector, _, _ in nodes])

    def compute_loss(self, weights, binary_loss):
        rows, (masks, mask_rows) = self.examples.target_rows, self.dropout
        vectors = self.compute_vectors(weights, masks[mask_rows] * (mask_rows >= 0)[:, None])[rows >= 0]
        exponentials = np.exp(vectors @ weights.classes.T + weights.class_bias)
        d, y = exponentials / exponentials.sum(axis=1, keepdims=True), self.examples.targets[rows[rows >= 0]]
        if binary_loss:
            return -(y * np.log(d) + (y.sum(axis=1, keepdims=True) - y) * np.log(1 - d)).sum() / CLASS_COUNT
        return -(y * np.log(d)).sum()

    def compute_gradient(self, binary_loss):
        """Run the plain Python kernel, and return the loss and the gradient of each array."""
        gradient, buffers = allocate_gradient(self.weights, self.examples, len(TEXTS))
        slot_count = add_gradient(
            self.weights, self.examples, TREES, self.dropout, binary_loss, buffers, gradient
        )
        feature_gradients = np.zeros_like(self.weights.vectors)
        for word, values in zip(
            gradient.batch_words.words[:slot_count], gradient.weights.vectors, strict=True
        ):
            np.add.at(feature_gradients, self.get_features(word), values)
        return gradient.loss[0], gradient.weights._replace(vectors=feature_gradients)

    def train(self, kernel, schedule, decay):
        weights = Weights(*map(copy_aligned, self.weights))
        row_counts = len(weights.vectors), len(weights.matrices), 5
        state = OptimizerState(*(np.tile(np.float32([0.1, decay, 1]), (count, 1)) for count in row_counts))
        gradient, buffers = allocate_gradient(weights, self.examples, schedule.batch_size)
        kernel(weights, self.weights, self.examples, TREES, self.dropout, schedule, buffers, gradient, state)
        assert not any(array.any() for array in gradient.weights), "the gradient must be reset"
        return weights


for_each_size = pytest.mark.parametrize("n", [5, 16, 20])
for_each_composition = pytest.mark.parametrize("compose", list(POOL_FROM))


@for_each_size
@for_each_composition
@pytest.mark.parametrize("kernels", [forward, compiled], ids=["numpy", "compiled"])
def test_forward_pass_matches_the_formulas(n, compose, kernels):
    problem = Problem(n, compose)
    examples, weights, width = problem.examples, problem.weights, get_padded_size(n)
    words = np.empty((len(examples.word_matrices), width), np.float32)
    kernels.embed_words(weights.vectors, examples.features, examples.feature_offsets, words)
    rows = np.arange(len(examples.target_rows), dtype=np.int32)
    actual, buffers = (
        np.empty((len(rows), width), np.float32),
        forward.allocate_activations(examples.forest, width),
    )
    kernels.encode_trees(
        weights, examples.forest, TREES, words, examples.word_matrices, rows, buffers, actual
    )
    assert actual == pytest.approx(
        problem.compute_vectors(weights, np.ones(len(examples.forest.words))), abs=1e-4
    )
    assert not actual[:, n:].any()


@for_each_size
@for_each_composition
@pytest.mark.parametrize("binary_loss", [False, True], ids=["cross-entropy", "paper-loss"])
def test_gradient_matches_finite_differences(n, compose, binary_loss):
    problem, rng = Problem(n, compose), np.random.default_rng(0)
    weights = Weights(*(array.astype(np.float64) for array in problem.weights))
    loss, gradients = problem.compute_gradient(binary_loss)
    assert loss == pytest.approx(problem.compute_loss(weights, binary_loss), rel=1e-4)
    for name, values, gradient in zip(Weights._fields, weights, gradients, strict=True):
        assert np.abs(gradient).max() > 1e-3, f"{name} has no gradient"
        assert not gradient[values == 0].any(), "padding must stay zero"
        for _ in range(3):
            step = 1e-5 * rng.normal(size=values.shape)
            above, below = (
                problem.compute_loss(weights._replace(**{name: values + sign * step}), binary_loss)
                for sign in (1, -1)
            )
            expected = (above - below) / 2 * 1e5
            assert (gradient * step).sum() * 1e5 == pytest.approx(expected, rel=2e-3, abs=2e-3), name


@for_each_size
@for_each_composition
def test_compiled_sgd_steps_against_the_gradient(n, compose):
    problem = Problem(n, compose)
    _, gradients = problem.compute_gradient(binary_loss=True)
    trained = problem.train(compiled.train_batches, Schedule(len(TEXTS), True, 0.5, 0.0), decay=0)
    for actual, initial, gradient in zip(trained, problem.weights, gradients, strict=True):
        assert actual == pytest.approx(initial - 0.05 * gradient, abs=2e-5)


@for_each_size
def test_compiled_adagrad_with_decay_matches_plain_python(n):
    problem, schedule = Problem(n, "clauses"), Schedule(3, False, 1.0, 0.0)
    actual, expected = (
        problem.train(kernel, schedule, 0.1) for kernel in (compiled.train_batches, train_batches)
    )
    for actual_array, expected_array, initial in zip(actual, expected, problem.weights, strict=True):
        assert actual_array == pytest.approx(expected_array, abs=1e-4)
        assert not np.array_equal(actual_array, initial)
