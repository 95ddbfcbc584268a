import csv
import random

import polars as pl
import pytest

# Subjects of a domain that has no catalog: the nouns of each, and the adjectives that describe it.
TELESCOPE_SUBJECTS = {
    ("tripod", "tripods"): ("wobbly", "sturdy", "shaky"),
    ("eyepiece", "eyepieces"): ("blurry", "sharp", "scratched"),
    ("focuser",): ("stiff", "smooth", "loose"),
    ("mirror", "mirrors"): ("dusty", "misaligned", "bright"),
    ("star chart",): ("outdated", "handy", "faded"),
}


@pytest.fixture
def write_texts(tmp_path):
    def write(texts, name="texts.csv"):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([["text"], *([text] for text in texts)])
        return tmp_path / name

    return write


@pytest.fixture
def telescope_texts():
    rng = random.Random(0)
    templates = ("The {} is {}.", "I got a {1} {0}.", "Their {} was very {}, honestly.", "What a great {}!")
    suffixes = ("", " Amazing.", " It took a long time.", " Bought it in Boston.", " The price was fine.")
    return [
        rng.choice(templates).format(rng.choice(nouns), rng.choice(adjectives)) + rng.choice(suffixes)
        for nouns, adjectives in rng.choices(list(TELESCOPE_SUBJECTS.items()), k=300)
    ]


@pytest.fixture
def example_frame(example_path):
    return pl.read_csv(example_path, infer_schema=False)


@pytest.fixture
def run(cli, example_path):
    cli("analyze", example_path, "--name", "example")
    return "example"


@pytest.fixture
def get_report(cli):
    """Return a function that maps a run's theme names to their report records."""
    return lambda run: {record["theme"]: record for record in cli("report", run, "--json").json}
