import json
import random
import signal
import subprocess
import sys
import zipfile

import polars as pl
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

import mvtui
from mvtui.errors import MvtuiError
from mvtui.store.runs import list_runs
from mvtui.workflows.runs.bundles import export_run, import_run
from mvtui.workflows.tags.editing import add_tag, list_tags
from mvtui.workflows.themes.search import find_matching_documents
from mvtui.workflows.training.request import TrainRequest
from mvtui.workflows.training.trainer import train_model


@pytest.fixture
def switch_store(monkeypatch, tmp_path):
    return lambda: monkeypatch.setenv("MVTUI_HOME", str(tmp_path / "other-machine"))


def read_members(path):
    with zipfile.ZipFile(path) as bundle:
        return {name: bundle.read(name) for name in bundle.namelist()}


def write_members(path, members):
    with zipfile.ZipFile(path, "w") as bundle:
        for name, content in members.items():
            bundle.writestr(name, content)


@pytest.mark.parametrize("with_text", [False, True])
def test_feature_run_round_trip_keeps_tags(cli, example_path, tmp_path, switch_store, with_text):
    cli("train", "doc2feat", example_path, "--name", "teme")
    cli("tags", "add", "teme", 0, "=hladno [/b]")
    cli("features", "define", "teme", "dlaka", "dlaka", "--watch")
    features = cli("features", "list", "teme", "--json").json
    documents = cli("features", "docs", "teme", 0, "--json").json
    cli("annotate", "teme", example_path, "--by-tag", "--out", tmp_path / "before.csv")

    result = cli("runs", "export", "teme", bundle := tmp_path / "teme.zip", *["--with-text"] * with_text)
    assert ("none of the documents' text" in result.stdout) != with_text
    assert (json.dumps(documents[0]["text"]).encode() in b"".join(read_members(bundle).values())) == with_text

    switch_store()
    assert cli("runs", "import", bundle, "--json").json[0]["has_text"] == with_text
    assert cli("features", "list", "teme", "--json").json == features
    cli("annotate", "teme", example_path, "--by-tag", "--out", tmp_path / "after.csv")
    assert (tmp_path / "after.csv").read_bytes() == (tmp_path / "before.csv").read_bytes()
    if with_text:
        assert cli("features", "docs", "teme", 0, "--json").json == documents
    else:
        assert "text" in cli("features", "docs", "teme", 0, ok=False).stderr
    assert cli("runs", "import", bundle, "--json").json[0]["name"] == "teme-2"


UNUSUAL_TEXT = st.text(
    st.characters(exclude_categories=["Cs"]) | st.sampled_from('"\\\n\u2028=[ć'), max_size=12
)


@settings(
    max_examples=8, phases=[Phase.generate], suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    suffixes=st.lists(UNUSUAL_TEXT, min_size=1, max_size=5), tags=st.lists(st.text("ač =[/\"'", max_size=6))
)
def test_any_texts_and_tags_survive_export_and_import(store, example_path, tmp_path, suffixes, tags):
    lines = example_path.read_text(encoding="utf-8").splitlines()
    texts = [f"{line} {suffixes[row % len(suffixes)]}" for row, line in enumerate(lines)]
    original_id = train_model(store, TrainRequest("doc2feat", [texts])).id
    for index, tag in enumerate(tags):
        add_tag(store, original_id, index % 3, f"tema {tag}")
    export_run(store, original_id, tmp_path / "run.zip", with_text=True, overwrite=True)
    imported_id = import_run(store, tmp_path / "run.zip").run.id

    assert list_tags(store, imported_id) == list_tags(store, original_id)
    documents = find_matching_documents(store, imported_id, 0)
    assert documents == find_matching_documents(store, original_id, 0)
    assert documents
    assert all(document.text == texts[document.row] for document in documents)


@pytest.fixture
def bundle(cli, toy_plugin, reviews_path, tmp_path):
    cli("train", "toy", reviews_path)
    cli("runs", "export", 1, tmp_path / "toy.zip")
    return tmp_path / "toy.zip"


def test_sentiment_run_round_trip_keeps_predictions(cli, bundle, switch_store, tmp_path):
    before = cli("predict", "fina juha", "--run", 1, "--json").json
    assert "--force" in cli("runs", "export", 1, bundle, ok=False).stderr
    assert str(tmp_path).encode() not in b"".join(read_members(bundle).values())
    switch_store()
    cli("runs", "import", bundle)
    assert cli("predict", "fina juha", "--run", 1, "--json").json == before
    assert "accuracy" in cli("runs", "show", 1).stdout


@pytest.mark.parametrize(
    ("changes", "expected_message"),
    [
        ({"../outside.txt": b"x"}, "unexpected file"),
        ({"model/../../../../outside.txt": b"x"}, "unexpected file"),
        ({"model/toy.npz": b"x"}, "damaged"),
        ({"model/model.json": b'{"format": 9}'}, "model format 9"),
        ({"bundle.json": b'{"format": 7}'}, "bundle format 7"),
        ({"bundle.json": b'{"format": 2, "has_text": false, "run": {"name": 5}}'}, "$.run.name"),
        ({"bundle.json": b"[]"}, "not a run bundle"),
    ],
)
def test_invalid_bundle_changes_nothing(cli, bundle, home, tmp_path, changes, expected_message):
    write_members(bundle, read_members(bundle) | changes)
    assert expected_message in cli("runs", "import", bundle, ok=False).stderr
    assert len(cli("runs", "list", "--json").json) == 1
    assert [directory.name for directory in (home / "runs").iterdir()] == ["1"]
    assert not list(tmp_path.rglob("outside.txt"))


def test_killed_import_leaves_no_run(cli, bundle, home):
    script = """
import os, signal, sys
from pathlib import Path
from mvtui.store.database import Store
from mvtui.errors import MvtuiError
from mvtui.store.runs import list_runs
from mvtui.workflows.runs import bundles
bundles._complete_run = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
bundles.import_run(Store(), Path(sys.argv[1]))
"""
    assert subprocess.run([sys.executable, "-c", script, bundle]).returncode == -signal.SIGKILL
    assert (home / "runs" / "2" / "model").exists()
    assert [run["run"] for run in cli("runs", "list", "--json").json] == [1]
    assert not (home / "runs" / "2").exists()


def test_mutated_feature_records_import_completely_or_not_at_all(cli, example_path, tmp_path, store):
    cli("train", "doc2feat", example_path, "--set", "features=3")
    cli("runs", "export", 1, path := tmp_path / "run.zip", "--with-text")
    members, rng, error_count = read_members(path), random.Random(0), 0
    for _ in range(40):
        records = [json.loads(line) for line in members["features.jsonl"].splitlines()]
        record = rng.choice(records)
        record[rng.choice(sorted(record))] = rng.choice([None, -1, 10**30, "x", [], [None], [10**6], {}])
        write_members(path, members | {"features.jsonl": "\n".join(map(json.dumps, records))})
        try:
            run = import_run(store, path).run
        except MvtuiError:
            error_count += 1
        else:
            cli("features", "list", run.id)
            cli("runs", "delete", run.id, "--yes")
        assert [run.id for run in list_runs(store)] == [1]
    assert error_count > 20


def test_bundle_without_text_keeps_answers_but_not_their_text(cli, example_path, tmp_path, switch_store):
    texts = [
        f"{text} Zovite {index}@example.com" for index, text in enumerate(pl.read_csv(example_path)["tekst"])
    ]
    run = mvtui.analyze(texts).run
    mvtui.define(run, "kašnjenje", ["kasni"])
    mvtui.add_answers(run, "kašnjenje", yes=[3, 6], no=[4])
    mvtui.correct_side(run, "kašnjenje", 3, "positive")
    answer_count = len(mvtui.list_answers(run))
    cli("runs", "export", run, path := tmp_path / "run.zip")
    content = read_members(path)["features.jsonl"].decode()
    annotations = json.dumps(json.loads(content.splitlines()[-1]), ensure_ascii=False).lower()
    assert "@example.com" not in annotations
    for words in (texts[row].lower().split() for row in (3, 4, 6)):
        assert not any(" ".join(words[start : start + 3]) in annotations for start in range(len(words) - 2))
    switch_store()
    cli("runs", "import", path)
    assert len(mvtui.list_answers(run)) == answer_count
    mentions = mvtui.report(run, texts).mentions().filter(theme="kašnjenje")
    assert mentions.filter(row=3)["side"].to_list() == ["positive"]
    assert 4 not in mentions["row"]
