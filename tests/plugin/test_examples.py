"""The plugins in examples/. CI installs them with pip; elsewhere their modules are copied into place."""

import shutil
from pathlib import Path

import pytest

from mvtui.plugin import registry

EXAMPLES = Path(__file__).parent.parent.parent / "examples"


@pytest.fixture
def install_example(install_plugin, tmp_path):
    def install_by_name(name):
        directory = EXAMPLES / f"mvtui-{name}"
        if name not in [plugin.name for plugin in registry.load_plugins()]:
            for path in directory.glob("*_sample.*"):
                shutil.copy(path, tmp_path / "site")
            install_plugin(name, (directory / f"mvtui_{name}.py").read_text(encoding="utf-8"))

    return install_by_name


def test_fasttext_conforms_and_learns(cli, install_example, reviews_path):
    pytest.importorskip("fasttext", reason="pip install ./examples/mvtui-fasttext")
    install_example("fasttext")
    cli("plugins", "check", "fasttext")
    cli("train", "fasttext", reviews_path)
    assert cli("predict", "juha je grozna", "--run", 1, "--json").json[0]["label"] == "negative"


def test_nmf_conforms_and_finds_documents(cli, install_example, example_path):
    install_example("nmf")
    cli("plugins", "check", "nmf")
    cli("train", "nmf", example_path)
    feature = cli("features", "list", 1, "--json").json[0]
    document = cli("features", "docs", 1, feature["id"], "--json").json[0]
    assert any(word in document["text"].lower() for word, _ in feature["words"])
    assert cli("report", 1, "--json").json


def test_mbox_conforms_and_skips_quoted_lines(cli, install_example):
    install_example("mbox")
    cli("plugins", "check", "mbox")
    rows = cli("predict", "--file", EXAMPLES / "mvtui-mbox" / "mvtui_mbox_sample.mbox", "--json").json
    assert [(row["text"], row["polarity"]) for row in rows] == [
        ("Pizza je bila odlična i stigla je brzo.", "positive"),
        ("The soup was cold and the courier was rude.", "negative"),
    ]


def test_version_1_plugin_adds_command_and_page(cli, install_example):
    install_example("tokens")
    assert {result["kind"] for result in cli("plugins", "check", "tokens", "--json").json} == {
        "command",
        "screen",
    }
    assert "one clause a line" in cli("--help").stdout
    assert cli("tokens", "Fino, ali skupo").stdout == "fino · ,\nali · skupo\n"
