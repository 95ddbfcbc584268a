"""Data that a release stored still opens, with the same results. Never rebuild these fixtures."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import mvtui

FIXTURES = Path(__file__).parent.parent / "fixtures"
# By database format. Each store has the feature runs `old` and `new`; `old` is also a bundle and a tag file.
EXPECTED = {
    version: json.loads((FIXTURES / f"answers-format-{version}.json").read_bytes()) for version in (2, 3)
}


def assert_subset(actual, expected):
    """Later releases may add keys, and other processors round differently."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_subset(actual[key], value)
    elif isinstance(expected, list):
        for pair in zip(actual, expected, strict=True):
            assert_subset(*pair)
    else:
        assert actual == (pytest.approx(expected, abs=2e-4) if isinstance(expected, float) else expected)


def assert_annotations_of_old_run(cli, version):
    for case in EXPECTED[version]["commands"]:
        if case["command"] in (["tags", "list", "old"], ["feedback", "list", "old"]):
            assert_subset(cli(*case["command"], "--json").json, case["lines"])


def copy_store(version, home):
    shutil.copytree(FIXTURES / f"store-format-{version}", home)


@pytest.mark.parametrize("version", EXPECTED)
def test_commands_give_stored_results(cli, home, version):
    copy_store(version, home)
    for case in EXPECTED[version]["commands"]:
        assert case["lines"]
        assert_subset(cli(*case["command"], "--json").json, case["lines"])
    vectors = mvtui.annotate("old", EXPECTED[version]["texts"])
    np.testing.assert_allclose(vectors, EXPECTED[version]["vectors"], atol=1e-4)
    assert cli("report", "new", "--json").json


@pytest.mark.parametrize("version", EXPECTED)
def test_every_stored_run_can_be_shown(cli, home, version):
    copy_store(version, home)
    for run in cli("runs", "list", "--json").json:
        assert run["name"] in cli("runs", "show", run["run"]).stdout


@pytest.mark.parametrize("version", EXPECTED)
def test_stored_change_can_be_undone(cli, home, version):
    copy_store(version, home)
    assert "zadnja" in cli("tags", "list", "new").stdout
    cli("tags", "undo")
    assert "zadnja" not in cli("tags", "list", "new").stdout


@pytest.mark.parametrize(("version", "file_name"), [(2, "bundle-format-1.zip"), (3, "bundle-format-2.zip")])
def test_bundle_imports(cli, version, file_name):
    cli("runs", "import", FIXTURES / file_name)
    assert_annotations_of_old_run(cli, version)


@pytest.mark.parametrize(
    ("version", "file_name"), [(2, "tags-format-1.json"), (3, "tags-format-2-answers.json")]
)
def test_tag_file_imports(cli, home, version, file_name):
    copy_store(version, home)
    for theme in cli("tags", "list", "old", "--json").json:
        cli("tags", "remove", "old", theme["tag"])
    assert cli("tags", "list", "old", "--json").json == []
    cli("tags", "import", "old", FIXTURES / file_name)
    assert_annotations_of_old_run(cli, version)
