"""Kernels and vectorized code against reference implementations."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mvtui.plugin import WORDS, Batch, MemoryDataset, offsets_of
from mvtui.workflows.training.context import create_standalone_context
from mvtui_doc2feat.clustering.kmeans import assign_clusters, fit_distinct_centres, fit_round_robin_centres
from mvtui_doc2feat.corpus import spool_corpus
from mvtui_doc2feat.documents import Documents
from mvtui_doc2feat.embeddings import pmi
from mvtui_doc2feat.embeddings.cooccurrence import count_cooccurrences
from mvtui_doc2feat.geometry import normalize_rows
from mvtui_doc2feat.vocabulary import Vocabulary

ROWS = st.lists(st.lists(st.integers(0, 5), max_size=12), min_size=1, max_size=8)


def create_documents(rows):
    return Documents(
        np.array([term for row in rows for term in row], np.int32), offsets_of([*map(len, rows)])
    )


@given(ROWS)
def test_count_matrix(rows):
    assert create_documents(rows).to_count_matrix(6).toarray().tolist() == [
        [row.count(term) for term in range(6)] for row in rows
    ]


@given(ROWS, st.lists(st.integers(-1, 3), min_size=6, max_size=6))
def test_id_mapping_drops_tokens_but_no_document(rows, id_map):
    expected = [[id_map[term] for term in row if id_map[term] >= 0] for row in rows]
    assert create_documents(rows).map_ids(np.array(id_map)).to_lists() == expected


@given(ROWS, st.integers(1, 7))
def test_passages_and_blocks_keep_every_token(rows, size):
    documents = create_documents(rows)
    passages = documents.split_passages(size)
    assert all(1 <= length <= size for length in passages.lengths)
    assert set(documents.offsets) <= set(passages.offsets)
    assert [row for part in documents.split_blocks(size) for row in part.to_lists()] == rows


@pytest.mark.parametrize("norm", [1, 0.5, 2])
@pytest.mark.parametrize(("count", "dimensions"), [(1, 3), (6, 37), (8, 64)])
def test_assignment_finds_the_nearest_centre(norm, count, dimensions):
    rng = np.random.default_rng(0)
    points, centres = (rng.standard_normal((rows, dimensions), np.float32) for rows in (101, count))
    expected = [np.argmin([(abs(point - centre) ** norm).sum() for centre in centres]) for point in points]
    with ThreadPoolExecutor(2) as pool:
        assert assign_clusters(points, centres, norm, pool, 2).tolist() == expected


def test_cooccurrences_are_counted_per_passage(texts):
    batch, context = Batch(texts), create_standalone_context()
    with spool_corpus(MemoryDataset(batch), WORDS, context) as corpus:
        vocabulary = Vocabulary.from_counts(corpus.get_word_counts(), "stems", 2, 1000)
        contexts = np.arange(3, 60, 2)
        counts, passage_frequency = count_cooccurrences(corpus, vocabulary, contexts, 400, context)
    bags = [sorted(set(row)) for row in vocabulary.encode_batch(batch).to_lists() if row]
    expected = np.zeros((len(vocabulary), len(vocabulary)))
    for bag in bags:
        expected[np.ix_(bag, bag)] += len(bag) ** -0.5
    assert np.allclose(counts / counts.sum(), expected[:, contexts] / expected[:, contexts].sum(), rtol=1e-4)
    assert dict(enumerate(passage_frequency)) == Counter(term for bag in bags for term in bag)


def test_dimension_reduction_matches_an_exact_svd():
    rng = np.random.default_rng(0)
    matrix = (rng.standard_normal((300, 80)) * 0.9 ** rng.permutation(80)).astype(np.float32)
    left, values, _ = np.linalg.svd(matrix - matrix.mean(axis=0), full_matrices=False)
    expected = left[:, :5] * values[:5] ** 0.7
    vectors = pmi.reduce_dimensions(
        matrix, np.arange(300), np.ones(300, np.float32), 5, create_standalone_context()
    )
    assert np.allclose(vectors @ vectors.T, expected @ expected.T, atol=1e-3)


@pytest.fixture
def three_clusters():
    noise = np.random.default_rng(0).normal(0, 0.02, (60, 8))
    return normalize_rows(np.repeat(np.eye(8)[:3], 20, axis=0) + noise).astype(np.float32)


def test_no_cluster_gets_two_centres(three_clusters):
    weights = np.repeat(np.float32([1, 100, 10]), 20)
    centres = fit_distinct_centres(three_clusters, weights, 7, 1, create_standalone_context())
    assert centres.argmax(axis=1).tolist() == [1, 2, 0]


def test_an_empty_cluster_is_refilled():
    # Round-robin assignment starts every centre at the same mean, so all clusters but one become empty.
    points = np.repeat(np.eye(3, dtype=np.float32), 6, axis=0)
    centres = fit_round_robin_centres(points, 3, 1, create_standalone_context())
    assert sorted(centres.round(3).tolist()) == sorted(np.eye(3).tolist())


def test_paper_preset_matches_the_k_means_of_the_c_tool(train_model, texts, tmp_path):
    words = sorted({word for text in texts for word in text.split()})
    vectors = np.random.default_rng(0).normal(size=(len(words), 6))
    lines = [f"{word} {' '.join(map(str, vector))}" for word, vector in zip(words, vectors, strict=True)]
    (path := tmp_path / "space.vec").write_text("\n".join(lines), encoding="utf-8")
    model = train_model(texts, "paper", space=path, features=7)
    points, assignments = model.vectors, np.arange(len(model.vectors)) % 7
    for _ in range(10):
        clusters = [points[assignments == cluster] for cluster in range(7)]
        centres = np.array([cluster.sum(axis=0) / (len(cluster) + 1) for cluster in clusters])
        assignments = abs(points[:, None] - centres).sum(axis=2).argmin(axis=1)
    assert np.allclose(model.get_centres(), normalize_rows(centres), atol=1e-5)
