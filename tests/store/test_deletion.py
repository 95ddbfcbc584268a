import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import polars as pl
import pytest
from typer.testing import CliRunner

from mvtui.cli.main import app
from mvtui.store import runs
from mvtui.store.database import Store
from mvtui.workflows.runs.lifecycle import delete_run

FIXTURES = Path(__file__).parent.parent / "fixtures"
MARKER = "tajna.adresa"


@pytest.fixture
def private_path(example_path, tmp_path):
    """The example, with an e-mail address in every review."""
    address = pl.format(" {}{}@example.com", pl.lit(MARKER), pl.int_range(pl.len()))
    path = tmp_path / "private.csv"
    pl.read_csv(example_path).with_columns(pl.col("tekst") + address).write_csv(path)
    return path


def find_files_containing(directory, text):
    return [path for path in directory.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


@pytest.mark.parametrize("command", ["analyze", "train tfidf"])
def test_deletion_leaves_text_in_no_file(cli, store, home, example_path, private_path, command):
    cli("train", "doc2feat", example_path, "--name", "before")
    store.query("SELECT 1 FROM runs")  # an open connection, such as the app's, keeps the log file alive
    cli(*command.split(), private_path, "--name", "private")
    cli("train", "doc2feat", example_path, "--name", "after")
    (home / "cache" / "embeddings").write_text(MARKER)
    assert len(find_files_containing(home, MARKER)) > 1
    cli("runs", "delete", "private", "--yes")
    assert find_files_containing(home, MARKER) == []
    assert cli("features", "docs", "before", 0, "--json").json


def test_deletion_erases_run_from_migration_backup(cli, home):
    shutil.copytree(FIXTURES / "store-format-2", home)
    text = cli("features", "docs", "old", 0, "--json").json[0]["text"]
    (backup_path,) = home.glob("*.backup")
    assert backup_path in find_files_containing(home, text)
    *other_runs, kept_run = cli("runs", "list", "--json").json
    for run in other_runs:
        cli("runs", "delete", run["run"], "--yes")
    with closing(sqlite3.connect(backup_path)) as backup:
        assert backup.execute("SELECT id FROM runs").fetchall() == [(kept_run["run"],)]
    cli("runs", "delete", kept_run["run"], "--yes")
    assert find_files_containing(home, text) == []


def test_deletion_reports_documents_that_another_run_keeps(cli, example_path):
    cli("train", "doc2feat", example_path)
    cli("train", "doc2feat", example_path, "--name", "second")
    assert "second" in cli("runs", "delete", 1).stderr
    assert cli("features", "docs", "second", 0, "--json").json


def test_interrupted_deletion_is_finished_by_next_command(cli, store, home, private_path, monkeypatch):
    cli("train", "doc2feat", private_path)
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "rmtree", Mock(side_effect=KeyboardInterrupt))
        cli("runs", "delete", 1, ok=False)
    assert find_files_containing(home, MARKER)
    assert runs.list_runs(store) == []
    assert find_files_containing(home, MARKER) == []


def test_deletion_asks_first_if_run_has_tags_or_dependents(cli, example_path):
    cli("train", "doc2feat", example_path, "--name", "base")
    cli("train", "doc2feat", example_path, "--name", "dependent", "--set", "space=base")
    cli("tags", "add", "dependent", 0, "hladno")
    assert "dependent" in cli("runs", "delete", "base", ok=False).stderr
    assert "1 tag" in cli("runs", "delete", "dependent", stdin="n\n", ok=False).stderr
    assert len(cli("runs", "list", "--json").json) == 2
    cli("runs", "delete", "base", "--yes")
    assert cli("features", "docs", "dependent", "hladno", "--json").json
    cli("runs", "delete", "dependent", stdin="y\n")
    assert cli("runs", "list", "--json").json == []


@pytest.mark.parametrize(
    "command",
    [
        "features export 1 --format dense --out {}.csv",
        "report 1 --out {}.csv",
        "runs export 1 {}.zip --with-text",
    ],
)
def test_deletion_between_any_two_queries_gives_whole_output_or_error(
    cli, example_path, home, tmp_path, monkeypatch, command
):
    cli("train", "doc2feat", example_path)
    shutil.copytree(home, tmp_path / "snapshot")
    output_directory = tmp_path / "output"
    output_directory.mkdir()
    arguments = command.format(output_directory / "result").split()
    query, query_count, deletion_index = Store.query, 0, -1

    def delete_then_query(self, *arguments, **keywords):
        nonlocal query_count
        query_count += 1
        if query_count == deletion_index:
            delete_run(Store(), 1)
        return query(self, *arguments, **keywords)

    def pop_output():
        (path,) = output_directory.iterdir()
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as bundle:
                content = {name: bundle.read(name) for name in bundle.namelist()}
        else:
            content = path.read_bytes()
        path.unlink()
        return content

    monkeypatch.setattr(Store, "query", delete_then_query)
    cli(*arguments)
    expected, total_count, error_count = pop_output(), query_count, 0
    for deletion_index in sorted({*range(1, total_count + 1, -(-total_count // 12)), total_count}):
        monkeypatch.setenv(
            "MVTUI_HOME", str(shutil.copytree(tmp_path / "snapshot", tmp_path / f"{deletion_index}"))
        )
        query_count = 0
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        if result.exit_code == 0:
            assert pop_output() == expected
        else:
            error_count += 1
            assert "was deleted" in result.stderr or "no run '1'" in result.stderr
            assert not list(output_directory.iterdir())
    assert error_count > 2
