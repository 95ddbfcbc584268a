"""Each kind of plugin, from `plugins new` through `plugins check` to the command that uses it."""

import gzip
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

import mvtui
from mvtui.cli.plugin_templates import PluginKind
from mvtui.plugin import ScreenSpec, Workspace, lazy

ROOT = Path(__file__).parent.parent.parent


@pytest.fixture
def install_template(cli, install_plugin, tmp_path, monkeypatch):
    """Create and install the plugin `mine`, optionally with one replacement in its source."""
    monkeypatch.chdir(tmp_path)

    def install_kind(kind, original="", replacement=""):
        cli("plugins", "new", "mine", "--kind", kind)
        source = Path("mine/mvtui_mine/__init__.py").read_text(encoding="utf-8")
        assert original in source
        for path in Path("mine/mvtui_mine").glob("*.toml"):
            shutil.copy(path, "site")
        install_plugin("mine", source.replace(original, replacement))

    return install_kind


@pytest.mark.parametrize("kind", get_args(PluginKind))
def test_template_passes_checks_without_touching_store(cli, install_template, home, kind):
    install_template(kind)
    results = cli("plugins", "check", "mine", "--json").json
    assert {result["kind"] for result in results} == {"model" if kind in ("sentiment", "features") else kind}
    assert not home.exists()


def test_template_test_passes_before_installation(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("plugins", "new", "mine", "--kind", "reader")
    assert "already exists" in cli("plugins", "new", "mine", ok=False).stderr
    process = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd="mine", capture_output=True, text=True
    )
    assert "1 passed" in process.stdout


@pytest.mark.parametrize(
    ("kind", "original", "replacement", "advice"),
    [
        ("features", "cutoff = 0.5", "cutoff = 0", "match no feature"),
        ("reader", '(".toml",)', '(".toml", ".csv")', "ordinary CSV"),
        ("reader", '(".toml",)', '(".other",)', "rejects sample.toml"),
        ("reader", "(ValueError, KeyError)", "KeyError", "Raise MvtuiError"),
        ("exporter", '"".join(lines)', '""', "empty"),
        (
            "exporter",
            "    path.write_text",
            '    path.with_name("x").touch(); path.write_text',
            "no file besides",
        ),
        ("catalog", '"catalog.toml"', '"missing.toml"', "missing.toml"),
        ("command", "run: str | None", "run: str | int | None", "Union"),
        ("screen", "markup=False", "markup=True", "opens with a run"),
    ],
)
def test_faulty_plugin_fails_check_with_advice(cli, install_template, kind, original, replacement, advice):
    install_template(kind, original, replacement)
    output = cli("plugins", "check", "mine", ok=False).stdout
    assert advice in output[output.index("FAIL") :]


def test_sentiment_model_works_in_every_command(cli, install_template, reviews_path):
    install_template("sentiment")
    cli("train", "mine", reviews_path, "--set", "smoothing=0.5")
    assert cli("predict", "grozna juha", "--run", 1, "--json").json[0]["label"] == "negative"
    rows = cli("compare", reviews_path, "--models", "mine,majority", "--json").json
    assert {row["model"] for row in rows} == {"mine", "majority"}


def test_feature_model_gives_report(cli, install_template, example_path):
    install_template("features")
    cli("train", "mine", example_path)
    assert any("pizza" in row["theme"] for row in cli("report", 1, "--json").json)


@pytest.mark.parametrize("path", ["site/sample.toml", "sample.toml.gz", "pages"])
def test_reader_reads_file_gzip_and_directory(cli, install_template, path):
    install_template("reader")
    content = Path("site/sample.toml").read_bytes()
    Path("sample.toml.gz").write_bytes(gzip.compress(content))
    Path("pages").mkdir()
    Path("pages/1.toml").write_bytes(content)
    rows = cli("predict", "--file", path, "--json").json
    assert [row["polarity"] for row in rows] == ["positive", "negative"]


def test_reader_exception_names_reader_and_file(cli, install_template):
    install_template("reader", "tomllib.load(stream)", "(1 / 0)")
    message = cli("data", "check", "site/sample.toml", ok=False).stderr
    assert "The reader 'mine' failed on site/sample.toml: ZeroDivisionError" in message


def test_exporter_is_selected_by_suffix(cli, install_template, example_path):
    install_template("exporter")
    cli("train", "doc2feat", example_path)
    cli("features", "define", 1, "pizze", "pizza")
    cli("report", 1, "--out", "report.txt")
    assert re.search(r"^pizze: \d+ reviews$", Path("report.txt").read_text(encoding="utf-8"), re.MULTILINE)
    assert "--force" in cli("report", 1, "--out", "report.txt", ok=False).stderr


def test_catalog_applies_by_name(cli, install_template, example_path):
    install_template("catalog")
    cli("train", "doc2feat", example_path)
    cli("catalogs", "apply", 1, "mine")
    assert "Dostava" in [theme.name for theme in mvtui.tags(1)]


def test_command_reads_mentions_and_hides_workspace_parameter(cli, install_template, example_path):
    install_template("command")
    assert "workspace" not in cli("mine", "--help").stdout.lower()
    assert "no feature run" in cli("mine", ok=False).stderr
    cli("train", "doc2feat", example_path)
    cli("features", "define", 1, "pizze", "pizza")
    assert "'pizze'\tnegative\t" in cli("mine").stdout


def test_documented_command_runs(cli, install_plugin, example_path):
    manual = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
    install_plugin("manual", re.search("```python\n(.*?)```", manual, re.DOTALL)[1])
    cli("train", "doc2feat", example_path)
    assert "count" in cli("complaints").stdout


def test_workspace_defaults_to_selected_then_newest_feature_run(example_path):
    older, newer = (mvtui.train("doc2feat", example_path) for _ in range(2))
    sentiment_run = mvtui.train("majority", example_path)
    assert Workspace().get_run() == newer
    assert Workspace(lambda: older.id).get_run() == older
    assert Workspace(lambda: sentiment_run.id).get_run() == newer
    assert Workspace().get_run(sentiment_run.name) == sentiment_run


def test_page_factory_gets_workspace_only_if_required():
    from textual.containers import Vertical

    workspace = Workspace()
    assert ScreenSpec("", lambda argument: argument).create_widget(workspace) is workspace
    assert ScreenSpec("", lambda argument=None: argument).create_widget(workspace) is None
    assert ScreenSpec("", lazy("pprint:pformat")).create_widget(workspace) == repr(workspace)
    assert isinstance(ScreenSpec("", lazy("textual.containers:Vertical")).create_widget(workspace), Vertical)
