"""Fine-tuning on few rows, from a bundled model or from a run."""

import numpy as np
import polars as pl
import pytest

import mvtui

CORRECTIONS = {
    "positive": ["I would order it again", "no problems at all", "would buy again", "it is not bad"] * 2,
    "negative": ["it runs small", "the zipper stuck", "I sent it back", "see through fabric"],
}


def train_on_corrections(**settings):
    texts = [text for group in CORRECTIONS.values() for text in group]
    labels = [label for label, group in CORRECTIONS.items() for _ in group]
    return mvtui.train("mvrnn", texts, labels=labels, settings=settings)


def test_a_dozen_rows_keep_what_the_bundled_model_knows():
    texts = ["I would not recommend it", "awful quality", "I love it", "not good"]
    assert mvtui.predict(texts, train_on_corrections())["label"].to_list() == ["negative"] * 2 + [
        "positive",
        "negative",
    ]


@pytest.mark.parametrize("row_count", [20, 100])
def test_few_labels_do_not_lower_the_accuracy(data_directory, row_count):
    table = pl.read_csv(data_directory / "hr" / "delivery.train.csv").sample(fraction=1, shuffle=True, seed=0)
    validation = table[500:]

    def compute_accuracy(run):
        scores = mvtui.predict(validation["text"].to_list(), run)["score"]
        return ((scores > 0) == (validation["label"] == "positive")).fill_null(False).mean()

    runs = [mvtui.train("mvrnn", table.slice(100 * draw, row_count)) for draw in range(3)]
    assert np.mean([compute_accuracy(run) for run in runs]) >= compute_accuracy(None) - 0.005


@pytest.mark.parametrize("new_labels", [("negative", "positive"), ("1", "5")])
@pytest.mark.parametrize("repeat_count", [5, 150])
def test_start_continues_from_a_run(new_labels, repeat_count):
    old_texts = [f"juha {index} je {word}" for index in range(150) for word in ("zrkljava", "blontava")]
    mvtui.train("mvrnn", old_texts, labels=["negative", "positive"] * 150, name="old")
    new_texts = [f"{word} {index}" for index in range(repeat_count) for word in ("kvrmpasto", "flinkasto")]
    run = mvtui.train("mvrnn", new_texts, labels=[*new_labels] * repeat_count, settings={"start": "old"})
    scores = mvtui.predict(["zrkljava", "blontava", "kvrmpasto", "flinkasto"], run)["score"]
    assert np.sign(scores).to_list() == [-1, 1, -1, 1]


@pytest.mark.parametrize(("start", "message"), [("nowhere", "nowhere"), ("linear", "not an mvrnn model")])
def test_start_must_name_an_mvrnn_run(cli, reviews_path, start, message):
    cli("train", "tfidf", reviews_path, "--name", "linear")
    assert message in cli("train", "mvrnn", reviews_path, "--set", f"start={start}", ok=False).stderr
