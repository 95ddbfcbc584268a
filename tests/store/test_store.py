import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import types
from contextlib import closing

import pytest

from mvtui.store import migrations


@pytest.fixture
def trained_run(cli, toy_plugin, reviews_path):
    cli("train", "toy", reviews_path)


def test_store_is_private_to_its_owner(trained_run, home):
    assert not any(path.stat().st_mode & 0o077 for path in (home, *home.iterdir()))


def test_newer_database_is_refused_with_its_version(cli, trained_run, store):
    store.execute("PRAGMA user_version = 99")
    assert "database format 99" in cli("runs", "list", ok=False).stderr


def test_migration_writes_private_backup_first(cli, trained_run, home, monkeypatch):
    migration = types.SimpleNamespace(apply=lambda db: db.execute("UPDATE runs SET name = 'migrated'"))
    monkeypatch.setitem(sys.modules, f"{migrations.__name__}.m999_test", migration)
    monkeypatch.setattr(migrations, "MIGRATIONS", (*migrations.MIGRATIONS, "m999_test"))
    assert cli("runs", "list", "--json").json[0]["name"] == "migrated"
    (backup_path,) = home.glob("*.backup")
    assert not backup_path.stat().st_mode & 0o077
    with closing(sqlite3.connect(backup_path)) as connection:
        assert connection.execute("SELECT name FROM runs").fetchall() == [("toy-1",)]


def test_damaged_database_is_reported_and_unchanged(cli, home):
    home.mkdir()
    (home / "mvtui.db").write_bytes(content := b"not a database" * 500)
    assert "is damaged" in cli("runs", "list", ok=False).stderr
    assert (home / "mvtui.db").read_bytes() == content
    assert cli("predict", "vrlo dobro", "--json").json[0]["polarity"] == "positive"


@pytest.mark.parametrize("file_name", ["toy.npz", "model.json"])
def test_damaged_model_file_is_reported(cli, trained_run, home, file_name):
    path = home / "runs" / "1" / "model" / file_name
    path.write_bytes(path.read_bytes()[:-20])
    assert f"is damaged: {file_name}" in cli("predict", "fina", "--run", 1, ok=False).stderr


def test_unwritable_home_suggests_environment_variable(cli, reviews_path, monkeypatch):
    monkeypatch.setenv("MVTUI_HOME", str(reviews_path / "home"))
    assert "Set MVTUI_HOME" in cli("train", "majority", reviews_path, ok=False).stderr
    assert cli("predict", "vrlo dobro", "--json").json[0]["polarity"] == "positive"


@pytest.mark.parametrize("job", ["train", "import"])
def test_full_disk_loses_nothing(cli, spawn_cli, example_path, store, tmp_path, job):
    cli("train", "doc2feat", example_path)
    cli("tags", "add", 1, 0, "hladno")
    cli("runs", "export", 1, bundle_path := tmp_path / "run.zip", "--with-text")

    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    arguments = ["runs", "import", bundle_path] if job == "import" else ["train", "doc2feat", example_path]
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    process = spawn_cli(*arguments, preexec_fn=limit_file_size, env=environment)
    stderr = process.communicate()[1]
    assert process.returncode == 1
    assert "Error: " in stderr
    assert "Traceback" not in stderr
    statuses = {run["run"]: run["status"] for run in cli("runs", "list", "--json").json}
    assert statuses.pop(1) == "done"
    assert "done" not in statuses.values()
    if job == "import":
        assert not statuses
        assert [path.name for path in (store.home / "runs").iterdir()] == ["1"]
    assert cli("features", "list", 1, "--json").json[0]["tags"] == ["hladno"]
    assert store.query("PRAGMA integrity_check")[0][0] == "ok"


def test_database_file_is_complete_after_exit(cli, spawn_cli, example_path, home, tmp_path, monkeypatch):
    for arguments in (["train", "doc2feat", example_path], ["tags", "add", 1, 0, "hladno"]):
        assert spawn_cli(*arguments).wait() == 0
    shutil.copytree(home / "runs", tmp_path / "copy" / "runs")
    shutil.copy(home / "mvtui.db", tmp_path / "copy")
    monkeypatch.setenv("MVTUI_HOME", str(tmp_path / "copy"))
    assert cli("features", "list", 1, "--json").json[0]["tags"] == ["hladno"]


def test_database_file_is_complete_if_daemon_thread_keeps_connection(trained_run, home, tmp_path):
    script = """
import threading
from mvtui.store.database import Store
is_written = threading.Event()
def write_and_block(store=Store()):
    store.execute("UPDATE runs SET name = 'renamed'")
    is_written.set()
    threading.Event().wait()
threading.Thread(target=write_and_block, daemon=True).start()
is_written.wait()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    with closing(sqlite3.connect(shutil.copy(home / "mvtui.db", tmp_path))) as connection:
        assert connection.execute("SELECT name FROM runs").fetchall() == [("renamed",)]


def test_new_run_skips_directory_that_database_does_not_list(cli, trained_run, reviews_path, home):
    model_directory = home / "runs" / "1" / "model"
    content = (model_directory / "model.json").read_bytes()
    for path in home.glob("mvtui.db*"):
        path.unlink()
    assert cli("train", "majority", reviews_path, "--json").json[0]["run"] == 2
    assert (model_directory / "model.json").read_bytes() == content
