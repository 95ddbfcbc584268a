import pytest

from mvtui.tui.widgets.paths import complete_last_path, complete_path, join_paths, split_paths


@pytest.fixture(autouse=True)
def create_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("may.csv", "june.csv", "july.csv", "my reviews.csv", "[b].csv"):
        (tmp_path / name).touch()


@pytest.mark.parametrize(
    ("text", "expected_paths"),
    [
        ("", []),
        ("may.csv june.csv", ["may.csv", "june.csv"]),
        ("may.csv, june.csv", ["may.csv", "june.csv"]),
        ("my reviews.csv", ["my reviews.csv"]),
        ("'my reviews.csv' may.csv", ["my reviews.csv", "may.csv"]),
        (r"my\ reviews.csv may.csv", ["my reviews.csv", "may.csv"]),
        ("ju*.csv", ["july.csv", "june.csv"]),
        ("[b].csv", ["[b].csv"]),
        ("may.csv missing.csv", ["may.csv", "missing.csv"]),
        ("no such file.csv", ["no such file.csv"]),
        ("-", ["./-"]),
    ],
)
def test_split_paths(text, expected_paths):
    assert split_paths(text) == expected_paths


def test_join_paths_is_the_inverse_of_split_paths():
    paths = ["my reviews.csv", "may.csv"]
    assert split_paths(join_paths(paths)) == paths


@pytest.mark.parametrize(
    ("prefix", "expected"), [("j", "ju"), ("ju", "ju"), ("jun", "june.csv"), ("x", None)]
)
def test_completion_stops_where_names_differ(prefix, expected):
    assert complete_path(prefix) == expected


def test_completion_applies_to_the_last_of_several_paths():
    assert complete_last_path("may.csv jun") == "may.csv june.csv"
    assert complete_last_path("my r") == "my reviews.csv"
