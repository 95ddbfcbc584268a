"""Both models here are fixed word lists, so these tests hold however the real ones are tuned."""

import csv
from pathlib import Path

import pytest

TEST_DIRECTORY = Path(__file__).parent
WORD_LISTS = "hrana pizza|dostava|dostavljač|cijena"
ROWS = [
    ("Hrana je odlična, ali dostava kasni.", "4", "Centar"),
    ("Pizza je fina. Dostava kasni!", "5", "Centar"),
    ("Dostava kasni", "1", "Trnje"),
    ("Hrana je hladna, dostava brza", "2", "Trnje"),
    ("", "3", "Centar"),
    ("Hrana je fina", "5", "centar "),
    ("Hvala vam", "5", ""),
    ("Dostavljač je ljubazan", "5", "Trnje"),
    ("Pizza je stigla", "3", "Trnje"),
    ("Odlična, samo dlaka u juhi", "5", "Centar"),
]


@pytest.fixture
def write_csv(tmp_path):
    """Write rows as a CSV file. A row may be a bare text. With `add_ids`, no row is an exact repeat."""

    def write(rows, header=("tekst", "ocjena", "poslovnica"), name="new.csv", add_ids=False):
        rows = [(row,) if isinstance(row, str) else row for row in rows]
        header = header[: len(rows[0])]
        if add_ids:
            header, rows = (*header, "id"), [(*row, f"r{index}") for index, row in enumerate(rows)]
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return tmp_path / name

    return write


@pytest.fixture
def train_features(cli, install_plugin):
    """Train a feature run whose features are word lists, and tag the first two as `food` and `delivery`."""
    install_plugin(
        "listed", (TEST_DIRECTORY.parent / "features" / "mvtui_listed.py").read_text(encoding="utf-8")
    )

    def train(path, name):
        cli("train", "listed", path, "--name", name, "--set", f"lists={WORD_LISTS}")
        cli("tags", "add", name, 0, "food")
        cli("tags", "add", name, 1, "delivery")

    return train


@pytest.fixture
def runs(cli, install_plugin, train_features, write_csv, example_path):
    """The feature run `spring` on `ROWS`, and the sentiment run `signs`."""
    install_plugin("signed", (TEST_DIRECTORY / "mvtui_signed.py").read_text(encoding="utf-8"))
    train_features(write_csv(ROWS, name="spring.csv"), "spring")
    cli("train", "signed", example_path, "--name", "signs")


@pytest.fixture
def run_report(cli, runs):
    def run(*arguments, run="spring", **options):
        return cli("report", run, "--sentiment", "signs", *arguments, **options)

    return run


@pytest.fixture
def get_themes(run_report):
    """Return the report's JSON records by theme."""
    return lambda *arguments, **options: {
        record["theme"]: record for record in run_report("--json", *arguments, **options).json
    }
