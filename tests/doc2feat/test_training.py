"""Presets, spaces, small corpora and cancellation."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mvtui.plugin import Batch, Cancelled, MvtuiError
from mvtui.workflows.training.context import create_standalone_context

WORDS = ["hrana", "hladna", "hladan", "pizza", "kasni", "juha", "sok", "meso", "sir", "kruh", "je", "!"]


@pytest.mark.parametrize(
    "options",
    [
        ["--preset", "paper"],
        ["--preset", "grammar"],
        ["--set", "space=skipgram"],
        ["--set", "norm=0.5"],
        ["--set", "window=2"],
        ["--set", "tokens=whitespace"],
    ],
    ids=" ".join,
)
def test_each_configuration_is_reproducible(cli, example_path, options):
    for _ in range(2):
        cli("train", "doc2feat", example_path, "--set", "features=8", *options)
    first, second = ([row["words"] for row in cli("features", "list", run, "--json").json] for run in (1, 2))
    assert len(first) == 8 and first == second


def test_settings_are_applied(train_model, texts):
    model = train_model(texts, features=6, dimensions=12, cutoff=0.45, min_count=4)
    assert model.centres.shape == (6, 12) and model.cutoff == 0.45
    assert model.vocabulary.term_counts.min() == 4


def test_the_paper_sums_plain_vectors_of_whitespace_tokens(train_model, texts):
    model = train_model(texts, "paper", features=5, dimensions=10)
    vectors = dict(zip(model.word_vectors().words, model.word_vectors().vectors, strict=True))
    total = 2 * vectors["Pizza"] + vectors["je"]
    expected = model.centres @ total / np.linalg.norm(total)
    assert np.allclose(model.transform(Batch(["Pizza je Pizza qwzx"])), expected, atol=1e-5)
    assert model.cutoff == 0.3


def test_grammar_groups_parts_of_speech(train_model):
    word_classes = [
        ["stara", "nova", "topla", "bijela", "mala", "tiha", "lijepa"],
        ["kuća", "soba", "ulica", "škola", "šuma", "crkva", "luka"],
        ["stoji", "čeka", "blista", "raste", "gori", "spava", "pada"],
    ]
    model = train_model([" ".join(words) for words in product(*word_classes)], "grammar", features=5)
    lists = [{word for word, _ in model.words(feature, 7)} for feature in range(5)]
    assert all(set(word_class) in lists for word_class in word_classes)


def test_space_is_imported_from_a_run_or_a_vector_file(cli, example_path, tmp_path):
    cli("train", "doc2feat", example_path, "--name", "first")
    cli("features", "export", "first", "--format", "space", "--out", tmp_path / "space.vec")
    for run, space in ((2, "first"), (3, tmp_path / "space.vec")):
        cli("train", "doc2feat", example_path, "--set", f"space={space}")
        lists = [{word for word, _ in row["words"]} for row in cli("features", "list", run, "--json").json]
        assert any({"burger", "pecivo"} <= words for words in lists)


def test_space_without_the_corpus_words_is_refused(cli, example_path, tmp_path):
    (path := tmp_path / "space.vec").write_text("2 2\ncat 0.1 0.2\npizza 0.3 0.1\n")
    assert (
        "has 1 of this corpus's words"
        in cli("train", "doc2feat", example_path, "--set", f"space={path}", ok=False).stderr
    )


def test_every_word_of_one_long_document_counts(train_model, texts):
    model = train_model([" ".join(texts * 4) + " završetak završetak"])
    assert model.transform(Batch([" ".join(["qwzx"] * 10_000) + " završetak"])).any()


@pytest.mark.parametrize("preset", ["themes", "grammar", "paper"])
@pytest.mark.parametrize(
    "lines",
    [["Hrana stigla hladna, dostava kasni, juha prolivena, pizza suha"] * 51, ["dobro", "loše"], ["!"] * 9],
)
def test_small_corpus_error_states_the_minimum(train_model, preset, lines):
    with pytest.raises(MvtuiError, match="at least 3 different documents"):
        train_model(lines, preset)


def test_a_misspelled_space_is_named(cli, reviews_path):
    assert "space=cbow?" in cli("train", "doc2feat", reviews_path, "--set", "space=cbwo", ok=False).stderr


def test_more_features_than_words_gives_fewer_and_a_note(cli, reviews_path):
    result = cli("train", "doc2feat", reviews_path, "--set", "features=500")
    features = cli("features", "list", 1, "--json").json
    assert f"500 features, so there are {len(features)}" in " ".join(result.stderr.split())


@settings(max_examples=120)
@given(
    st.lists(st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join), min_size=1, max_size=25),
    st.sampled_from(["themes", "grammar"]),
    st.integers(2, 30),
)
@pytest.mark.filterwarnings("error")
def test_tiny_corpus_gives_a_valid_model_or_an_error(train_model, lines, preset, dimensions):
    try:
        model = train_model(lines, preset, dimensions=dimensions, min_count=1)
    except MvtuiError as error:
        assert "at least" in str(error)
        return
    assert np.abs(model.transform(Batch(lines))).max() <= 1 and 0 < model.cutoff <= 1
    assert np.allclose(np.linalg.norm(model.centres, axis=1), 1, atol=1e-4)
    assert all(model.words(feature, 3) for feature in range(model.size))


@pytest.mark.parametrize("preset", ["themes", "grammar", "paper"])
def test_every_stage_can_be_cancelled(train_model, texts, preset):
    stages = {}
    train_model(texts, preset, create_standalone_context(report=lambda stage, *_: stages.setdefault(stage)))
    assert len(stages) >= 5
    for cancelled_stage in stages:

        def cancel_at_stage(stage, *_, cancelled_stage=cancelled_stage):
            if stage == cancelled_stage:
                raise Cancelled

        with pytest.raises(Cancelled):
            train_model(texts, preset, create_standalone_context(report=cancel_at_stage))


def test_paper_preset_keeps_the_case_of_a_vector_file(train_model, tmp_path):
    words = ["Pizza", "pizza", "Zagreb", "juha", "sok", "meso", "sir"]
    lines = [f"{word} {index}.0 {index % 3}.5" for index, word in enumerate(words)]
    (path := tmp_path / "space.vec").write_text("\n".join(lines))
    texts = ["Pizza pizza Zagreb", "juha Juha sok", "meso sir"]
    space = train_model(texts, "paper", space=path, features=2, min_count=1).word_vectors()
    expected = {word: index for index, word in enumerate(words)} | {"Juha": 3}
    assert dict(zip(space.words, space.vectors[:, 0], strict=True)) == expected
