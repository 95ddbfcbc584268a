"""SIGKILL at random times, and many concurrent writers. MVTUI_KILLS=200 runs the full count."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from mvtui.store import runs
from mvtui.workflows.model_loading import load_run_model

WORKER_PATH = Path(__file__).with_name("stress_worker.py")
JOBS = ("tag", "train", "carry", "import", "delete")
KILL_COUNT = int(os.environ.get("MVTUI_KILLS", "10"))


def start_worker(job, *arguments):
    command = [sys.executable, WORKER_PATH, job, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def get_tags(cli, run):
    return {tag for feature in cli("features", "list", run, "--json").json for tag in feature["tags"]}


@pytest.fixture
def tagged_runs(cli, example_path):
    cli("train", "doc2feat", example_path, "--name", "kept")
    cli("train", "doc2feat", example_path, "--name", "source")
    for feature in range(5):
        cli("tags", "add", "source", feature, f"tema {feature}")


def test_sigkill_loses_no_acknowledged_data(cli, tagged_runs, example_path, store, tmp_path):
    cli("runs", "export", "source", bundle_path := tmp_path / "source.zip", "--with-text")
    rng, acknowledged_tags, source_tags = random.Random(0), set(), get_tags(cli, "source")
    checked_ids = {1, 2}
    for index in range(KILL_COUNT):
        job = JOBS[index % len(JOBS)]
        with start_worker(job, example_path, bundle_path, index) as process:
            iteration_seconds = json.loads(process.stdout.readline())
            if job == "tag":
                acknowledged_tags.add(process.stdout.readline().strip())
            time.sleep(rng.uniform(0, 2 * iteration_seconds))
            process.kill()
            acknowledged_tags |= {line.strip() for line in process.stdout if line.endswith("\n")}
        assert process.returncode == -signal.SIGKILL

        assert store.query("PRAGMA integrity_check")[0][0] == "ok"
        assert not store.query("PRAGMA foreign_key_check")
        assert acknowledged_tags <= get_tags(cli, "kept")
        assert get_tags(cli, "source") == source_tags
        stored_runs = runs.list_runs(store)
        assert {int(path.name) for path in (store.home / "runs").glob("*") if (path / "model").exists()} <= {
            run.id for run in stored_runs
        }
        for run in stored_runs:
            if run.id in checked_ids:
                continue
            checked_ids.add(run.id)
            if run.status != "done":
                assert (job, run.status) == ("train", "interrupted")
                assert "Error" in cli("features", "list", run.id, ok=False).stderr
                assert "Error" in cli("predict", "fina", "--run", run.id, ok=False).stderr
            elif run.kind == "sentiment":
                cli("predict", "fina pizza", "--run", run.id)
            else:
                load_run_model(store, run.id, "features")
                cli("features", "docs", run.id, 0)
                assert get_tags(cli, run.id) in (set(), source_tags)
    assert acknowledged_tags


async def test_trainings_taggers_and_app_write_concurrently(cli, tagged_runs, example_path):
    from mvtui.tui.app import MvtuiApp

    background_runs = [
        cli("train", model, example_path, "--detach", "--json").json[0] for model in ("doc2feat", "mvrnn")
    ]
    taggers = [start_worker("tag-25", index) for index in range(8)]
    async with MvtuiApp().run_test() as pilot:
        while any(tagger.poll() is None for tagger in taggers):
            await pilot.press("a", "backspace")
            await pilot.pause(0.1)
    written_tags = {line for tagger in taggers for line in tagger.communicate()[0].splitlines()}
    assert [tagger.returncode for tagger in taggers] == [0] * 8
    assert len(written_tags) == 8 * 25
    assert get_tags(cli, "kept") == written_tags
    for run in background_runs:
        assert cli("runs", "watch", run["run"], "--json").json[0]["status"] == "done"
