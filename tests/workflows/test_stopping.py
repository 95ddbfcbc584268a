import gzip
import os
import signal
import subprocess

import pytest

from mvtui.store import runs
from mvtui.workflows.training.background import get_detach_options

pytestmark = pytest.mark.usefixtures("toy_plugin")

# One long sleep, with no call to `progress` that could raise `Cancelled`.
BLOCKING_OPTIONS = ("--set", "pause=600", "--holdout", 0)


def has_started_training(store):
    return any(run.progress and run.progress.stage == "counting" for run in runs.list_runs(store))


def test_background_training_can_be_watched(cli, reviews_path):
    (run,) = cli("train", "toy", reviews_path, "--set", "pause=0.2", "--detach", "--json").json
    assert cli("runs", "watch", run["run"], "--json").json[0]["status"] == "done"
    assert cli("predict", "fina", "--run", run["run"], "--json").json[0]["label"] == "positive"


def test_windows_detaches_with_creation_flags():
    create_no_window, create_new_process_group = 0x08000000, 0x200
    ((name, flags),) = get_detach_options("win32").items()
    assert name == "creationflags"
    assert flags & create_no_window and flags & create_new_process_group


def test_cancel_stops_model_that_reports_no_progress(cli, reviews_path, store, wait_until):
    cli("train", "toy", reviews_path, *BLOCKING_OPTIONS, "--detach")
    wait_until(lambda: has_started_training(store))
    assert "still training" in cli("runs", "delete", 1, ok=False).stderr
    assert cli("runs", "cancel", 1, "--json").json[0]["status"] == "cancelled"
    assert "not training" in cli("runs", "cancel", 1, ok=False).stderr


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signal_cancels_training(spawn_cli, reviews_path, store, wait_until, signal_number):
    def restore_default_handler():
        signal.signal(signal_number, signal.SIG_DFL)

    process = spawn_cli("train", "toy", reviews_path, *BLOCKING_OPTIONS, preexec_fn=restore_default_handler)
    wait_until(lambda: has_started_training(store))
    process.send_signal(signal_number)
    assert process.wait(60) == 128 + signal_number
    assert "Traceback" not in process.stderr.read()
    assert runs.get_run(store, 1).status == "cancelled"


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_sigterm_during_export_of_gzip_leaves_no_file(spawn_cli, tmp_path, wait_until, suffix):
    (directory := tmp_path / "output").mkdir()
    rows = "".join(f"hrana je dobra {index}\n" for index in range(500_000))
    (input_path := tmp_path / "reviews.txt.gz").write_bytes(gzip.compress(rows.encode(), 1))
    arguments = ["predict", "--file", input_path, "--out", directory / f"scored{suffix}"]
    process = spawn_cli(*arguments, env=os.environ | {"TMPDIR": str(directory)}, stdin=subprocess.DEVNULL)
    wait_until(lambda: any(directory.glob(".scored*")))
    process.terminate()
    assert process.wait(120) == 128 + signal.SIGTERM
    assert list(directory.iterdir()) == []


def test_killed_training_resumes_only_on_same_rows(cli, spawn_cli, reviews_path, store, wait_until):
    process = spawn_cli("train", "toy", reviews_path, *BLOCKING_OPTIONS)
    wait_until(lambda: has_started_training(store))
    process.kill()
    process.wait()
    assert cli("runs", "list", "--json").json[0]["status"] == "interrupted"

    content = reviews_path.read_bytes()
    reviews_path.write_bytes(content + b"nova juha,positive\n")
    assert "have changed" in cli("runs", "resume", 1, ok=False).stderr
    reviews_path.write_bytes(content)
    runs.update_run(store, 1, settings={"pause": 0})
    assert cli("runs", "resume", 1, "--json").json[0]["status"] == "done"
    assert "nothing to resume" in cli("runs", "resume", 1, ok=False).stderr
