"""A trained model: its trees, its explanations and its file."""

import numpy as np
import pytest

from mvtui.plugin import Batch, MvtuiError, load_state, save_state
from mvtui.text import bulk_tokenizer
from mvtui.workflows.datasets.loading import load_dataset
from mvtui.workflows.training.context import create_standalone_context
from mvtui_mvrnn import Settings
from mvtui_mvrnn.model import FILE_NAME, MIN_TOKENS_TO_COMPILE, load
from mvtui_mvrnn.training.train import train

TEXTS = [
    "dobro",
    "Hrana nije bila baš dobra, ali dostava je jako brza. Nikad više!",
    "ne ne ne ne ne ne ne ne dobro",
    "vrlo",
    "xqzw dobra 😀 , , (nije) 12",
]


@pytest.fixture(scope="module")
def model(example_path):
    return train(load_dataset([str(example_path)], labelled=True), Settings(), create_standalone_context())


def format_brackets(node, words):
    if not node.children:
        return words[node.start]
    pooled = node.children[0].weight is not None
    return (
        "(" + (" + " if pooled else " ").join(format_brackets(child, words) for child in node.children) + ")"
    )


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("nije jako dobro", "(nije (jako dobro))"),
        ("juha nije bila topla", "(juha + (nije (bila + topla)))"),
        ("vrlo dobra juha", "((vrlo dobra) + juha)"),
        ("skupo ali jako fino", "(skupo + (ali (jako fino)))"),
        ("nije fino . toplo", "(((nije fino) + .) + toplo)"),
    ],
)
def test_operators_take_what_follows_them(model, text, tree):
    assert format_brackets(model.explain(Batch([text])), text.split()) == tree


@pytest.mark.parametrize("text", TEXTS)
def test_the_root_of_an_explanation_is_the_prediction(model, text):
    batch = Batch([text])
    root = model.explain(batch)
    assert (root.start, root.end) == (0, len(batch.tokens().ids))
    assert root.probabilities == pytest.approx(model.predict(batch).probabilities[0], abs=1e-6)


def test_a_row_gets_the_same_answer_alone_and_in_a_compiled_batch(model):
    separate = [model.predict(Batch([text])).probabilities[0] for text in TEXTS]
    batched = model.predict(Batch([*TEXTS, ""] * (MIN_TOKENS_TO_COMPILE // 10)))
    assert batched.probabilities[-6:-1] == pytest.approx(np.array(separate), abs=1e-4)
    assert batched.coverage[-1] == 0


@pytest.mark.parametrize("word", ["ne", "vrlo", "ali", "dobro"])
def test_a_text_of_thousands_of_operators_is_answered_and_explained(cli, word):
    text = f"{word} " * 5000 + "dobro"
    assert -1 <= cli("predict", text, "--json").json[0]["score"] <= 1
    assert len(cli("explain", text, "--json").json[0]["nodes"]) > 5000


def test_a_loaded_model_gives_identical_results(model, tmp_path):
    model.save(tmp_path)
    before, after = (instance.predict(Batch(TEXTS)) for instance in (model, load(tmp_path)))
    assert np.array_equal(before.probabilities, after.probabilities)
    assert np.array_equal(before.coverage, after.coverage)


def test_evicting_cached_words_changes_no_result(model, monkeypatch):
    expected = [model.predict(Batch([text])).probabilities for text in TEXTS]
    monkeypatch.setattr(bulk_tokenizer, "_MAX_CACHE_SIZE", 4)
    for text, probabilities in zip(TEXTS * 2, expected * 2, strict=True):
        assert np.array_equal(model.predict(Batch([text])).probabilities, probabilities)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 99}, "format 99"), ({"vectors": np.zeros((3, 16), np.float16)}, "damaged")],
)
def test_a_newer_or_damaged_file_is_refused(model, tmp_path, change, message):
    model.save(tmp_path)
    save_state(tmp_path / FILE_NAME, **load_state(tmp_path / FILE_NAME) | change)
    with pytest.raises(MvtuiError, match=message):
        load(tmp_path)


def test_it_abstains_on_unknown_words_and_on_another_language(model):
    texts = ["xqzw wzqx", "the pizza was the best that we have had", "pizza je bila najbolja"]
    assert (model.predict(Batch(texts)).coverage >= 0.5).tolist() == [False, False, True]
