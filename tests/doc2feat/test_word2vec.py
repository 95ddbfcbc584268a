"""The word2vec engines."""

from dataclasses import replace
from importlib.util import find_spec
from itertools import product

import numpy as np
import pytest

from mvtui.plugin import Batch, MemoryDataset
from mvtui.workflows.training.context import create_standalone_context
from mvtui_doc2feat.embeddings.word2vec import kernels
from mvtui_doc2feat.geometry import normalize_rows

ENGINES = ["numba", pytest.param("gensim", marks=pytest.mark.gensim)]
TOPIC_COUNT, TOPIC_SIZE = 20, 30


@pytest.fixture(autouse=True)
def require_gensim(request):
    if request.node.get_closest_marker("gensim"):
        pytest.importorskip("gensim", reason="gensim installs on Python 3.13 only")


@pytest.fixture(scope="module")
def topic_texts():
    """Each word of a document is from the document's topic with probability 0.35, and otherwise noise."""
    rng, shape = np.random.default_rng(0), (3000, 16)
    topics = np.where(
        rng.random(shape) < 0.35,
        rng.integers(TOPIC_COUNT, size=(shape[0], 1)),
        rng.integers(TOPIC_COUNT, size=shape),
    )
    word_ids = topics * TOPIC_SIZE + rng.integers(TOPIC_SIZE, size=shape)
    return [" ".join(map(str, row)) for row in word_ids]


def compute_neighbour_precision(model):
    """Return the fraction of the words' 10 nearest neighbours that share their topic."""
    space = model.word_vectors()
    topics, directions = np.array(space.words, int) // TOPIC_SIZE, normalize_rows(space.vectors)
    neighbours = np.argsort(-directions @ directions.T, axis=1)[:, 1:11]
    return (topics[neighbours] == topics[:, None]).mean()


@pytest.mark.parametrize("space", ["cbow", "skipgram"])
def test_neighbours_share_a_topic(train_model, topic_texts, space):
    model = train_model(topic_texts, "paper", space=space, engine="numba", dimensions=24, features=4)
    assert compute_neighbour_precision(model) > 6 / TOPIC_COUNT


@pytest.mark.gensim
@pytest.mark.parametrize("space", ["cbow", "skipgram"])
def test_numba_engine_is_as_accurate_as_gensim(train_model, topic_texts, space):
    numba_precision, gensim_precision = (
        compute_neighbour_precision(
            train_model(topic_texts, "paper", space=space, engine=engine, dimensions=24, features=4)
        )
        for engine in ("numba", "gensim")
    )
    assert numba_precision >= gensim_precision - 0.03


@pytest.mark.parametrize("engine", ENGINES)
def test_vectors_depend_on_the_seed_but_not_on_the_thread_count(train_model, texts, engine):
    first, same_seed, other_seed = (
        train_model(
            texts,
            "paper",
            replace(create_standalone_context(seed), threads=threads),
            engine=engine,
            features=4,
            dimensions=8,
        ).vectors
        for seed, threads in ((1, 1), (1, 4), (2, 1))
    )
    assert np.array_equal(first, same_seed) and not np.array_equal(first, other_seed)


@pytest.mark.parametrize("engine", ["auto", *ENGINES])
def test_run_records_the_engine(cli, example_path, engine):
    options = "--set", f"engine={engine}", "--set", "space=cbow", "--json"
    default_engine = "gensim" if find_spec("gensim") else "numba"
    run = cli("train", "doc2feat", example_path, *options).json[0]
    assert run["settings"]["engine"] == (default_engine if engine == "auto" else engine)


def test_missing_gensim_names_the_other_engine(cli, example_path, monkeypatch):
    monkeypatch.setattr("mvtui_doc2feat.embeddings.word2vec.find_spec", lambda _: None)
    result = cli("train", "doc2feat", example_path, "--preset", "paper", "--set", "engine=gensim", ok=False)
    assert "engine=numba" in result.stderr


def test_output_update_is_the_negative_sampling_gradient():
    rng = np.random.default_rng(0)
    hidden, outputs = (
        rng.normal(0, 0.3, 37).astype(np.float32),
        rng.normal(0, 0.3, (9, 37)).astype(np.float32),
    )
    targets, step = np.uint32([4, 1, 4, 7, 7, 2]), np.zeros(37, np.float32)
    errors = 0.1 * (np.eye(6)[0] - 1 / (1 + np.exp(-outputs[targets] @ hidden))) * [1, 1, 0, 1, 1, 1]
    expected_step, expected_outputs = errors @ outputs[targets], outputs.copy()
    np.add.at(expected_outputs, targets, np.outer(errors, hidden))
    kernels._update_outputs(hidden, outputs, targets, np.float32(0.1), step)
    assert np.allclose(step, expected_step, atol=5e-4) and np.allclose(outputs, expected_outputs, atol=5e-4)


def test_merge_sums_orthogonal_updates_and_averages_parallel_ones():
    merged = np.ones((4, 2), np.float32)
    first = merged + np.float32([[1, 0], [2, 0], [3, 0], [0, 0]])
    second = merged + np.float32([[0, 1], [2, 0], [0, 0], [0, 0]])
    kernels.merge_replicas(first, second, merged)
    assert np.allclose([first, second, merged], 1 + np.array([[1, 1], [2, 0], [3, 0], [0, 0]]))


@pytest.mark.parametrize("engine", ENGINES)
def test_embed_learns_from_the_end_of_a_long_document(spec, engine, monkeypatch):
    monkeypatch.setattr("mvtui_doc2feat.embeddings.word2vec.get_default_engine", lambda: engine)
    filler = " ".join(f"{first}{second}" for first, second in product("bcdfgh", "klmnpr"))
    # Subsampling drops most filler words, and more than gensim's limit of 10,000 must remain.
    text = " ".join([filler] * 2000 + ["aa one bb", "aa two bb"] * 300)
    space = spec.embed(MemoryDataset(Batch([text])), 8, create_standalone_context())
    one, two = normalize_rows(space.vectors[[space.words.index("one"), space.words.index("two")]])
    assert space.vectors.shape[1] == 8 and one @ two > 0.95
