import csv
from pathlib import Path

import pytest

WORD_LISTS = "hladna mlaka|kasni čekanje|odlična fina|je i"
ROWS = [
    ("Pizza je hladna", "1", "Centar"),
    ("HLADNA", "2", "Trnje"),
    ("", "3", "Centar"),
    ("dostava kasni", "1", ""),
    ("odlična i fina", "5", "Trnje"),
    ("mlaka juha [/b] mlaka \x1b[2J", "", "Centar"),
    ("=1+1 odlična", "4", "Trnje"),
    ("nismo je dobili, a pivo je hladno", "3", "Centar"),
]


@pytest.fixture
def write_table(tmp_path):
    def write(name="reviews.csv", rows=ROWS, header=("tekst", "ocjena", "poslovnica")):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return tmp_path / name

    return write


@pytest.fixture
def texts():
    return [row[0] for row in ROWS]


@pytest.fixture
def train_listed(cli, install_plugin, write_table):
    """Train the model of mvtui_listed.py, by default on ROWS."""
    install_plugin("listed", Path(__file__).with_name("mvtui_listed.py").read_text(encoding="utf-8"))

    def train(name, lists=WORD_LISTS, *files):
        return cli("train", "listed", *(files or [write_table()]), "--name", name, "--set", f"lists={lists}")

    return train


@pytest.fixture
def run(train_listed):
    train_listed("first")
    return "first"


@pytest.fixture
def get_feature_tags(cli):
    """Return a function that maps a run's features to their tags, plus `noise` for that mark."""

    def get_tags(run):
        features = cli("features", "list", run, "--json").json
        return {f["id"]: names for f in features if (names := f["tags"] + ["noise"] * f["noise"])}

    return get_tags
