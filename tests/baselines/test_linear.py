"""The TF-IDF model's parts against reference implementations."""

from collections import Counter
from functools import reduce
from itertools import pairwise
from operator import matmul

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from mvtui.plugin import Batch, Tokens, fold
from mvtui.workflows.datasets.loading import load_dataset
from mvtui.workflows.training.context import create_standalone_context
from mvtui_baselines.linear.design import Design
from mvtui_baselines.linear.features import NgramCounts
from mvtui_baselines.linear.kernels import multiply_block_gram
from mvtui_baselines.linear.logistic import fit_logistic, softmax
from mvtui_baselines.negation import DEFAULT_NEGATORS, find_negated_tokens
from mvtui_baselines.ngrams import WordHasher

WORDS = st.text("abcčćđ😀", min_size=1, max_size=8)


def compute_sublinear_gram(bags):
    weights = [{key: 1 + np.log(count) for key, count in Counter(bag).items()} for bag in bags]
    products = [[sum(value * b.get(key, 0) for key, value in a.items()) for b in weights] for a in weights]
    return np.reshape(products, (len(bags), len(bags)))


@given(st.lists(st.lists(WORDS, max_size=6), min_size=1, max_size=5))
def test_keys_count_the_same_ngrams_as_strings_do(rows):
    tokens = Tokens.from_rows(rows)
    counts = NgramCounts.from_tokens(tokens, [])
    folded = [[fold(word) for word in row] for row in rows]
    terms = [[*row, *pairwise(row)] for row in folded]
    padded = [f" {fold(word)} " for word in tokens.words]
    ngrams = [
        [word[start : start + n] for n in range(2, 6) for start in range(len(word) - n + 1)]
        for word in padded
    ]
    for matrix, bags in ((counts.terms, terms), (counts.ngrams, ngrams)):
        assert np.allclose((matrix @ matrix.T).toarray(), compute_sublinear_gram(bags), rtol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_regression_on_factors_matches_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    left, right = (
        sparse.random_array(shape, density=0.3, rng=seed).tocsr() for shape in ((60, 15), (15, 25))
    )
    dense, classes, weights = rng.normal(size=(60, 4)), np.arange(60) % 3, rng.uniform(1, 3, 60)
    design = Design([[left, right], [dense]])
    fitted = fit_logistic(
        design, np.eye(3)[classes] * weights[:, None], create_standalone_context(), tolerance=1e-5
    )

    product = np.hstack([(left @ right).toarray(), dense, np.ones((60, 1))])
    reference = LogisticRegression(fit_intercept=False, tol=1e-8, max_iter=1000).fit(
        product, classes, weights
    )
    assert np.allclose(softmax(design.multiply(fitted)), reference.predict_proba(product), atol=2e-3)


def test_negation_scope_ends_with_its_clause():
    tokens = Batch(
        [
            "hrana nije baš dobra, dostava brza",
            "necu vise ali hvala",
            "ne",
            "dobro",
            "ništa posebno",
            "cannot recommend",
        ]
    ).tokens()
    negated_ids = tokens.ids[
        find_negated_tokens(tokens, WordHasher.from_words(tokens.words).word_keys, DEFAULT_NEGATORS)
    ]
    assert [tokens.words[word] for word in negated_ids] == ["baš", "dobra", "vise", "posebno", "recommend"]


@pytest.mark.parametrize("column_count", [1, 4, 7])
@pytest.mark.parametrize("shapes", [[(30, 50)], [(30, 12), (12, 40)]])
def test_gram_kernel_matches_dense_products(shapes, column_count):
    factors = [
        sparse.random_array(shape, density=0.1, format="csc", dtype=np.float32, rng=0) for shape in shapes
    ]
    block, values = (
        reduce(matmul, factors).toarray(),
        np.random.default_rng(0).normal(size=(30, column_count)),
    )
    assert np.allclose(multiply_block_gram(factors, values), block @ block.T @ values, atol=1e-5)


def test_kernels_and_scipy_train_the_same_model(example_path, monkeypatch):
    data = load_dataset([example_path], labelled=True)
    expected = create_standalone_context().fit("tfidf", data).predict(data.whole()).probabilities
    monkeypatch.setattr("mvtui_baselines.linear.design._MIN_NONZEROS_FOR_KERNELS", 1)
    model = create_standalone_context().fit("tfidf", data)
    assert np.allclose(model.predict(data.whole()).probabilities, expected, atol=0.02)
