"""Training on context kind of data, through the command line."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest

from mvtui import notifications
from mvtui.plugin import Cancelled, load_state
from mvtui.store import runs
from mvtui.workflows.datasets.loading import load_dataset
from mvtui.workflows.runs import lifecycle
from mvtui.workflows.training.context import create_standalone_context
from mvtui_mvrnn import Settings
from mvtui_mvrnn.training import loop
from mvtui_mvrnn.training.train import train

FROM_SCRATCH = "--set", "start=none", "--holdout", 0


def load_arrays(store, run):
    return load_state(runs.get_model_directory(store, runs.get_run(store, run).id) / "mvrnn.npz")


def test_a_phrase_table_teaches_operators_that_carry_to_new_pairs(cli, phrases_path, predict_scores):
    assert cli("train", "mvrnn", phrases_path, *FROM_SCRATCH, "--json").json[0]["metrics"]["kl"] < 0.3
    scores = predict_scores(
        1, "jako loše", "dosta loše", "pomalo loše", "nije loše", "nije dobro", "vrlo dobro"
    )
    assert scores["jako loše"] < scores["dosta loše"] < scores["pomalo loše"] < 0 < scores["nije loše"]
    assert scores["nije dobro"] < 0 < scores["vrlo dobro"]


def test_trees_teach_every_node(cli, trees_path, predict_scores):
    metrics = cli("train", "mvrnn", trees_path, *FROM_SCRATCH, "--set", "epochs=40", "--json").json[0][
        "metrics"
    ]
    assert metrics["node_accuracy"] > 0.95
    scores = predict_scores(1, "very good", "good", "not good", "not very bad")
    assert scores["very good"] > scores["good"] > 0 > scores["not good"]
    assert scores["not very bad"] > 0


@pytest.mark.parametrize("start", ["none", "auto"])
def test_sentences_keep_negation_though_none_is_negated(cli, reviews_path, predict_scores, start):
    metrics = cli("train", "mvrnn", reviews_path, "--set", f"start={start}", "--json").json[0]["metrics"]
    assert metrics["macro_f1"] == 1
    scores = predict_scores(1, "dobra", "nije dobra", "loša", "nije loša", "losa")
    assert scores["nije dobra"] < 0 < scores["dobra"]
    assert scores["losa"] == scores["loša"] < scores["nije loša"]


@pytest.mark.parametrize("name", ["example", "delivery", "films", "stars-sr"])
def test_negation_survives_real_reviews(cli, request, example_path, predict_scores, name):
    path = (
        example_path
        if name == "example"
        else request.getfixturevalue("data_directory") / "hr" / f"{name}.train.csv"
    )
    cli("train", "mvrnn", path, "--holdout", 0)
    scores = predict_scores(1, "dobro", "nije dobro", "loše", "nije loše", "nije jako dobro")
    assert scores["nije jako dobro"] < (scores["dobro"] + scores["loše"]) / 2
    assert scores["nije dobro"] < scores["dobro"]
    assert scores["nije loše"] > scores["loše"]


def test_the_bundled_start_knows_words_that_the_data_lacks(cli, reviews_path, predict_scores):
    assert "bundled 'hr'" in cli("train", "mvrnn", reviews_path, "--holdout", 0).stderr
    cli("train", "mvrnn", reviews_path, *FROM_SCRATCH)
    assert predict_scores(1, "bezobrazan")["bezobrazan"] < predict_scores(1, "ljubazan")["ljubazan"]
    assert predict_scores(2, "bezobrazan")["bezobrazan"] is None


def test_a_wider_model_starts_from_the_bundled_one_too(cli, reviews_path, predict_scores):
    cli("train", "mvrnn", reviews_path, "--holdout", 0, "--set", "dimensions=24")
    scores = predict_scores(1, "bezobrazan", "ljubazan")
    assert scores["bezobrazan"] < 0 < scores["ljubazan"]


@pytest.mark.parametrize(("rows", "answered"), [(10, False), (40, True)])
def test_a_second_language_is_answered_once_enough_rows_teach_it(
    cli, tmp_path, predict_scores, rows, answered
):
    words = {"positive": ("dobra", "good"), "negative": ("loša", "bad")}
    lines = ["text,label"]
    for label, (croatian, english) in words.items():
        lines += [f"ovo je bila {croatian} juha za {row} kuna,{label}" for row in range(400)]
        lines += [f"the soup {row} was {english},{label}" for row in range(rows // 2)]
    path = tmp_path / "mixed.csv"
    path.write_text("\n".join(lines), encoding="utf-8")
    cli("train", "mvrnn", path, *FROM_SCRATCH)
    scores = predict_scores(1, "the soup was bad")["the soup was bad"]
    assert scores < 0 if answered else scores is None


def test_the_same_seed_gives_the_same_model(cli, store, example_path):
    for seed in (1, 1, 2):
        cli("train", "mvrnn", example_path, *FROM_SCRATCH, "--seed", seed)
    first, again, other = (load_arrays(store, run) for run in (1, 2, 3))
    assert all(np.array_equal(first[name], again[name]) for name in first)
    assert not np.array_equal(first["vectors"], other["vectors"])


@pytest.mark.parametrize("preset", ["paper-rand", "paper-pre"])
def test_paper_presets_have_no_subwords_or_biases(cli, store, phrases_path, tmp_path, preset):
    words = sorted(
        {word for row in list(csv.reader(phrases_path.open(encoding="utf-8")))[1:] for word in row[0].split()}
    )
    vectors = tmp_path / "words.vec"
    rows = np.random.default_rng(0).normal(size=(len(words), 8)).round(3)
    lines = [f"{word} {' '.join(map(str, row))}" for word, row in zip(words, rows, strict=True)]
    vectors.write_text("\n".join([f"{len(words)} 8", *lines]), encoding="utf-8")
    options = ["--set", f"vectors={vectors}"] if preset == "paper-pre" else []

    run = cli(
        "train", "mvrnn", phrases_path, "--preset", preset, "--set", "dimensions=8", *options, "--json"
    ).json[0]
    state = load_arrays(store, 1)
    assert len(state["vectors"]) == len(state["matrices"]) == len(words)
    assert state["vectors"][:, :8].all() and not state["vectors"][:, 8:].any()
    assert not state["bias"].any() and not state["class_bias"].any()
    mean = cli("train", "majority", phrases_path, "--json").json[0]
    assert run["metrics"]["kl"] < mean["metrics"]["kl"] / 2


def test_a_teacher_changes_the_model_and_is_not_needed_afterwards(
    cli, store, reviews_path, toy_plugin, predict_scores
):
    cli("train", "mvrnn", reviews_path, *FROM_SCRATCH, "--set", "teacher=none")
    cli("train", "mvrnn", reviews_path, *FROM_SCRATCH, "--set", "teacher=toy")
    toy_plugin()
    assert not np.array_equal(load_arrays(store, 1)["vectors"], load_arrays(store, 2)["vectors"])
    scores = predict_scores(2, "juha je dobra", "juha je grozna")
    assert scores["juha je dobra"] > 0 > scores["juha je grozna"]


@pytest.mark.parametrize(("start", "megabytes"), [("auto", 1), ("none", 0.3)])
def test_megabytes_bounds_the_file(cli, store, example_path, predict_scores, start, megabytes):
    cli("train", "mvrnn", example_path, f"--set=start={start}", f"--set=megabytes={megabytes}")
    assert (runs.get_model_directory(store, 1) / "mvrnn.npz").stat().st_size <= megabytes * 1e6
    scores = predict_scores(1, "odlično", "hladno")
    assert scores["odlično"] > scores["hladno"]


def test_curves_have_a_point_for_each_epoch(cli, store, example_path):
    cli("train", "mvrnn", example_path, *FROM_SCRATCH, "--set", "epochs=6")
    curves = lifecycle.get_curves(store, 1)
    assert [len(curves[name]) for name in ("loss", "held_out")] == [6, 6]
    assert curves["loss"][-1][1] < curves["loss"][0][1]


@pytest.mark.parametrize("stage", ["Cross-validating", "Training"])
def test_resuming_repeats_no_epoch_and_gives_the_same_model(example_path, monkeypatch, stage):
    monkeypatch.setattr(loop, "CHECKPOINT_INTERVAL_SECONDS", 0)
    data, settings = load_dataset([str(example_path)], labelled=True), Settings(start="none", epochs=4)
    losses = []

    def report(name, done, total, metrics):
        if name == stage and metrics:
            losses.append(metrics["loss"])
            if len(losses) == 3:
                raise Cancelled

    context = create_standalone_context(0, report)
    with pytest.raises(Cancelled):
        train(data, settings, context)
    resumed = train(data, settings, replace(context))
    assert len(set(losses)) == 4 and not set(losses[:2]) & set(losses[3:])
    uninterrupted = train(data, settings, create_standalone_context(0))
    assert all(map(np.array_equal, resumed.weights, uninterrupted.weights))


@pytest.mark.parametrize("change", ["damaged", "another start"])
def test_a_checkpoint_that_does_not_fit_is_trained_again(example_path, monkeypatch, change):
    monkeypatch.setattr(loop, "CHECKPOINT_INTERVAL_SECONDS", 0)
    data, settings = load_dataset([str(example_path)], labelled=True), Settings(start="none", epochs=2)
    context = create_standalone_context()
    train(data, settings if change == "damaged" else replace(settings, start="hr"), context)
    if change == "damaged":
        path = context.checkpoint / "final-0.npz"
        path.write_bytes(path.read_bytes()[:1000])
    notes = []
    with notifications.subscribe(notes.append):
        resumed = train(data, settings, context)
    assert any("trained again" in line for line in notes)
    assert all(
        map(np.array_equal, resumed.weights, train(data, settings, create_standalone_context()).weights)
    )


def test_the_number_of_cores_does_not_change_the_model(example_path):
    data, settings = load_dataset([str(example_path)], labelled=True), Settings(start="none", epochs=2)
    contexts = {threads: create_standalone_context() for threads in (1, 4)}
    one, four = (
        train(data, settings, replace(context, threads=count)) for count, context in contexts.items()
    )
    assert all(map(np.array_equal, one.weights, four.weights))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["--preset", "paper-rand", "--set", "rate=1e30"], "lower rate"),
        (["--set", "rate=1e38"], "lower rate"),
        (["--preset", "paper-pre"], "--set vectors="),
        (["--set", "start=hr", "--set", "dimensions=8"], "start=none"),
        (["--set", "teacher=nobody"], "nobody"),
        (["--set", "megabytes=0.1"], "Raise the megabytes"),
    ],
)
def test_a_training_that_cannot_work_says_why_and_leaves_no_model(cli, reviews_path, settings, message):
    assert message in " ".join(cli("train", "mvrnn", reviews_path, *settings, ok=False).stderr.split())
    assert "done" not in [run["status"] for run in cli("runs", "list", "--json").json]
    cli("predict", "--run", 1, "dobra", ok=False)


def test_a_class_with_one_example_is_kept(cli, reviews_path):
    with reviews_path.open("a", encoding="utf-8") as file:
        file.write("juha je juha,neutral\n")
    cli("train", "mvrnn", reviews_path, "--set", "start=none")
    row = cli("predict", "--run", 1, "juha je dobra", "--json").json[0]
    assert (row["label"], list(row["probabilities"])) == ("positive", ["negative", "neutral", "positive"])


def format_chain_tree(word, depth):
    return f"(3 (2 {word}) " * (depth - 1) + "(3 good)" + ")" * (depth - 1)


@pytest.mark.parametrize("start", ["none", "en"])
@pytest.mark.parametrize("word", ["the", "not", "very"])
def test_the_deepest_allowed_tree_trains_and_a_deeper_one_is_refused(cli, trees_path, tmp_path, word, start):
    for depth in (1000, 5000):
        (tmp_path / f"{depth}.txt").write_text(
            f"{trees_path.read_text()}\n{format_chain_tree(word, depth)}\n"
        )
    run = cli("train", "mvrnn", tmp_path / "1000.txt", f"--set=start={start}", "--holdout=0", "--json").json[
        0
    ]
    assert run["rows"] == 97 and "NaN" not in json.dumps(run)
    good, bad = cli("predict", "--run", 1, "good", "bad", "--json").json
    assert good["score"] > bad["score"]
    assert "line 97" in cli("train", "mvrnn", tmp_path / "5000.txt", ok=False).stderr.lower()
