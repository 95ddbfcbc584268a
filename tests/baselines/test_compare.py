import signal

import numpy as np
import pytest
from sklearn.metrics import f1_score

from mvtui.data.dataset import hash_texts
from mvtui.errors import Cancelled
from mvtui.io.options import ReadOptions
from mvtui.plugin import Batch, Labels, MemoryDataset, registry
from mvtui.store import runs
from mvtui.workflows.comparison.ranking import Comparison, Entry, rank_models
from mvtui.workflows.comparison.runner import CompareRequest, compare_models
from mvtui.workflows.comparison.splits import create_splits
from mvtui.workflows.datasets.loading import load_dataset

STARS = ("--label-order", "1,2,3,4,5")


def write_rows(path, rows):
    path.write_text("\n".join(["text,label", *rows, ""]), encoding="utf-8")
    return path


def test_models_are_ranked_on_a_holdout_set_and_stored_trained_on_all_rows(cli, store, example_path):
    lines = cli("compare", example_path, *STARS, "--models", "majority,tfidf", "--json").json
    assert [(line["model"], line["clearly_behind"]) for line in lines] == [
        ("tfidf", False),
        ("majority", True),
    ]
    for line in lines:
        run = runs.get_run(store, line["run"])
        assert (run.model, run.status, run.rows, line["rows"]) == (line["model"], "done", 300, 60)
        assert run.metrics == pytest.approx(line["metrics"])
        assert line["interval"][0] < line["metrics"]["macro_f1"] < line["interval"][1]
        assert line["seconds"] == line["train_seconds"] + line["predict_seconds"] > 0


def test_by_default_every_model_runs_but_those_with_needs_and_a_failure_stops_nothing(
    cli, reviews_path, toy_plugin, monkeypatch
):
    quick = {name: spec for name, spec in registry.get_model_specs().items() if name != "mvrnn"}
    monkeypatch.setattr(registry, "get_model_specs", lambda: quick)
    result = cli("compare", reviews_path, "--set", "toy.fail=yes", "--json")
    statuses = {line["model"]: line["status"] for line in result.json}
    assert statuses.items() >= {"toy": "failed", "tfidf": "done", "sentilex": "done"}.items()
    assert not {"doc2feat", "encoder", "svm-pretrained"} & set(statuses)
    assert "encoder skipped. It needs a download" in result.stderr and "toy failed" in result.stderr


def test_a_named_model_is_tried_despite_its_needs_and_no_success_is_an_error(cli, reviews_path):
    assert "Set `vectors`" in cli("compare", reviews_path, "--models", "svm-pretrained", ok=False).stderr


def test_cross_validation_evaluates_every_row_and_stores_one_run(cli, store, example_path):
    (line,) = cli(
        "compare", example_path, *STARS, "--folds", 3, "--models", "tfidf", "--set", "tfidf.c=9", "--json"
    ).json
    (run,) = runs.list_runs(store)
    assert (run.id, run.rows, run.settings["c"], line["rows"]) == (line["run"], 300, 9, 300)
    assert (run.metrics, run.measured_on) == (line["metrics"], "300 rows in 3 folds")
    on_its_own_rows = cli("evaluate", run.id, example_path, "--json").json[0]["metrics"]
    assert line["metrics"]["accuracy"] < on_its_own_rows["accuracy"] - 0.1


@pytest.mark.parametrize("method", ["held out", "folds", "test"])
def test_no_text_is_on_both_sides(reviews_path, tmp_path, method):
    rows = reviews_path.read_text(encoding="utf-8").splitlines()[1:]
    copies = [row.replace(",", "!,").capitalize() for row in rows]
    data = load_dataset([write_rows(tmp_path / "twice.csv", rows + copies)], labelled=True)
    test = write_rows(tmp_path / "test.csv", rows[:30]) if method == "test" else None
    for split in create_splits(data, test, 4 if method == "folds" else None, 0, ReadOptions()):
        train_hashes, tested = (set(hash_texts(side.whole().texts)) for side in (split.train, split.test))
        assert train_hashes and tested and not train_hashes & tested


def rank_answers(truth, answers):
    labels = Labels.evenly_spaced(["bad", "good"])
    tested = MemoryDataset(
        Batch([f"row {row}" for row in range(len(truth))], labels.encode_one_hot(truth)), labels
    )
    entries = [
        Entry(model, "done", metrics={"macro_f1": f1_score(truth, predicted, average="macro")})
        for model, predicted in answers.items()
    ]
    return rank_models(Comparison(entries, len(truth), "rows"), answers, tested, 0)


def flip_rows(truth, rows):
    return np.where(np.isin(np.arange(len(truth)), rows), 1 - truth, truth)


def test_the_gap_is_tested_on_paired_resamples():
    truth = np.arange(400) % 2
    answers = {"shadow": flip_rows(truth, range(92)), "best": flip_rows(truth, range(80))}
    best, rival, shadow = rank_answers(truth, answers | {"rival": flip_rows(truth, range(310, 400))}).entries
    assert [best.model, rival.model, shadow.model] == ["best", "rival", "shadow"]
    assert shadow.interval[1] > best.interval[0] and shadow.clearly_behind and not rival.clearly_behind
    assert best.interval[1] - best.interval[0] == pytest.approx(2 * 1.96 * (0.8 * 0.2 / 400) ** 0.5, rel=0.15)


def test_disagreements_are_the_rows_where_answers_differ_leaving_constant_models_aside():
    truth = np.arange(20) % 2
    examples = rank_answers(
        truth, {"a": truth, "b": flip_rows(truth, [3, 8]), "constant": 0 * truth}
    ).disagreements
    assert [(example.text, example.label, example.answers) for example in examples] == [
        ("row 3", "good", {"a": "good", "b": "bad"}),
        ("row 8", "bad", {"a": "bad", "b": "good"}),
    ]


def test_several_test_files_are_evaluated_together(cli, reviews_path, tmp_path):
    first = write_rows(tmp_path / "a.csv", ["loša juha,negative", "fina juha,positive"])
    second = write_rows(tmp_path / "b.csv", ["divna kava,positive"])
    (line,) = cli(
        "compare", reviews_path, "--test", first, "--test", second, "--models", "majority", "--json"
    ).json
    assert line["rows"] == 3


def test_the_output_escapes_markup_and_control_characters(cli, reviews_path, tmp_path):
    test = write_rows(
        tmp_path / "test.csv",
        ["sjajna i divna [/b] loša kava je\x07,positive", "loša juha,negative", "fina juha,positive"],
    )
    output = cli("compare", reviews_path, "--test", test, "--models", "tfidf,sentilex").stdout
    assert (
        "divna [/b] loša kava je\\x07" in output
        and "✓ positive: sentilex" in output
        and "gap to best" in output
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--models", "tfidf,doc2feat"], "Unknown sentiment model 'doc2feat'"),
        (["--set", "c=3"], "--set MODEL.c=3"),
        (["--set", "tfidf.c=many"], "must be a number"),
        (["--set", "tfidf.c=3", "--models", "majority"], "Add it to --models"),
        (["--folds", "1"], "from 2 to 20"),
        (["--folds", "3", "--test", "other.csv"], "not both"),
        (["--seed", "-1"], "seed must be"),
    ],
)
def test_a_bad_request_is_refused_before_any_training(cli, store, reviews_path, options, message):
    assert message in cli("compare", reviews_path, *options, ok=False).stderr
    assert runs.list_runs(store) == []


def test_data_that_cannot_be_compared_on_is_named(cli, reviews_path, tmp_path):
    one = write_rows(tmp_path / "one.csv", ["dobro,positive", "fino,positive"])
    assert "only the label 'positive'" in cli("compare", one, ok=False).stderr
    few = write_rows(tmp_path / "few.csv", ["dobro,positive", "loše,negative", "fino,positive"])
    assert "--folds 5" in cli("compare", few, ok=False).stderr
    assert "for 5 folds" in cli("compare", few, "--folds", 5, ok=False).stderr
    other = write_rows(tmp_path / "other.csv", ["tako tako,neutral", "super,positive"])
    assert "'neutral'" in cli("compare", reviews_path, "--test", other, ok=False).stderr


def test_a_lone_class_and_unlabelled_rows_are_reported_without_failing(cli, reviews_path):
    with reviews_path.open("a", encoding="utf-8") as file:
        file.write("kava je osrednja,neutral\nbez ocjene,\n")
    result = cli("compare", reviews_path, "--folds", 2, "--models", "tfidf,svm-onehot,sentilex", "--json")
    assert [(line["status"], line["rows"]) for line in result.json] == [("done", 121)] * 3
    assert "label 'neutral'" in result.stderr and "no label" in result.stderr


def test_the_callback_gets_each_state_and_can_cancel(store, reviews_path, toy_plugin):
    statuses_seen = []

    def on_update(state):
        statuses_seen.append(tuple(entry.status for entry in state.entries))
        if state.progress and state.progress.stage == "toy: counting":
            raise Cancelled

    slow = {"toy": {"steps": 1000, "pause": 0.05}}
    with pytest.raises(Cancelled):
        compare_models(
            store,
            CompareRequest([reviews_path], models=["majority", "toy", "tfidf"], settings=slow),
            on_update,
        )
    assert (statuses_seen[0], statuses_seen[-1]) == (
        ("running", "waiting", "waiting"),
        ("done", "running", "waiting"),
    )
    assert [run.status for run in runs.list_runs(store)] == ["cancelled", "done"]


def test_ctrl_c_stops_the_whole_comparison(spawn_cli, store, reviews_path, toy_plugin):
    process = spawn_cli(
        "compare", reviews_path, "--models", "toy,tfidf", "--set", "toy.steps=9999", "--set", "toy.pause=0.05"
    )
    assert any("toy: counting" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    assert [(run.model, run.status) for run in runs.list_runs(store)] == [("toy", "cancelled")]
