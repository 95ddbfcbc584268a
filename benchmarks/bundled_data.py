"""The labelled texts on which `benchmarks.bundled` measures the bundled models."""

import csv
import gzip
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.common import DATA_DIRECTORY
from mvtui.lang import get_rules

SIGNS = {"negative": -1, "neutral": 0, "positive": 1}
MODALS = {"can", "could", "may", "might", "must", "should", "will", "would"}
MAX_PHRASE_LENGTH = 4
# None of these is in the models' lexicons; `tests/bundled/test_models.py` checks that.
UNLISTED_NOUNS = {
    "en": """sarong trowel harmonica gazebo carafe hammock toboggan stethoscope abacus mandolin spigot
        satnav planter doorbell inkwell catamaran nebulizer worktop tarpaulin metronome""",
    "hr": """pareo rezač mikroskop trijem metronom barometar stetoskop trampolin inhalator dozator
        kompresor paravan termometar skuter usmjernik plastenik kalendar ksilofon pokrivač
        odvlaživač""",
}


class LabelledTexts(NamedTuple):
    name: str
    language: str
    texts: list[str]
    labels: list[float]  # a sign, or a mean rating


def _create_set(name: str, language: str, rows: list[tuple[str, float]]) -> LabelledTexts:
    return LabelledTexts(name, language, [text for text, _ in rows], [label for _, label in rows])


def _read_csv(name: str) -> list[list[str]]:
    open_file = gzip.open if name.endswith(".gz") else open
    with open_file(DATA_DIRECTORY / name, "rt", encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def read_signs(name: str, signs: Mapping[str, int] = SIGNS) -> list[tuple[str, float]]:
    """Return the first column's text and the sign of the second column's label, if it is in `signs`."""
    return [(row[0], signs[row[1]]) for row in _read_csv(name) if row[1] in signs]


def _read_lines(name: str) -> list[str]:
    return (DATA_DIRECTORY / name).read_text(encoding="utf-8").strip().split("\n")


def _read_treebank_spans(split: str) -> Iterator[tuple[list[str], int, bool]]:
    """Yield the words of each node, its label, and whether it is a root."""
    for line in _read_lines(f"en/sst/{'dev' if split == 'train' else split}.txt"):
        words: list[str] = []
        open_nodes: list[tuple[int, int]] = []
        for label, word in re.findall(r"\((\d) ([^()]*)|\)", line):
            if label:
                open_nodes.append((len(words), int(label)))
                words += [word] if word else []
            else:
                start, node_label = open_nodes.pop()
                yield words[start:], node_label, not open_nodes


def load_polarity_sets(split: str) -> Iterator[LabelledTexts]:
    for language in ("en", "hr"):
        name = f"restaurants-{language}"
        yield _create_set(name, language, read_signs(f"aspects/{name}-polarity.{split}.csv"))
    for name in ("films", "delivery"):
        yield _create_set(name, "hr", read_signs(f"hr/{name}.{split}.csv"))
    stars = read_signs(f"hr/stars-sr.{split}.csv", {"1": -1, "2": -1, "5": 1})
    yield _create_set("stars-sr, 1–2 against 5", "hr", stars)
    roots = [
        (" ".join(words), np.sign(label - 2))
        for words, label, is_root in _read_treebank_spans(split)
        if is_root
    ]
    yield _create_set("SST sentences", "en", roots)
    if split == "test":
        for name in ("amazon_cells", "imdb", "yelp"):
            pairs = [line.rsplit("\t", 1) for line in _read_lines(f"en/uci/{name}_labelled.txt")]
            yield _create_set(f"UCI {name}", "en", [(text, 2 * int(label) - 1) for text, label in pairs])


def load_phrase_sets(split: str) -> Iterator[LabelledTexts]:
    """Yield short English phrases with graded human ratings."""
    rules = get_rules("en")
    phrases = {
        " ".join(words).lower(): float(label)
        for words, label, _ in _read_treebank_spans(split)
        if 1 < len(words) <= MAX_PHRASE_LENGTH and label != 2
    }
    for name, shifters in (
        ("a negator", rules.negators),
        ("a modal", MODALS),
        ("a degree word", rules.degree_words),
    ):
        rows = [(text, label) for text, label in phrases.items() if not shifters.isdisjoint(text.split())]
        yield _create_set(f"SST phrases with {name}", "en", rows)
    bigrams = [
        (text, float(np.average(range(1, 11), weights=list(map(int, counts)))))
        for text, *counts in _read_csv(f"en/bigrams.{split}.csv")
    ]
    yield _create_set("IMDB adverb and adjective pairs", "en", bigrams)


def load_written_sets() -> Iterator[LabelledTexts]:
    """Yield the model-labelled templates and clauses. No training row has their wording."""
    directory = Path(__file__).parent
    templates = [
        line.split("\t") for line in (directory / "bundled_templates.tsv").read_text("utf-8").splitlines()
    ]
    clauses = list(csv.reader((directory / "bundled_clauses.csv").read_text("utf-8").splitlines()))
    for language, nouns in UNLISTED_NOUNS.items():
        rows: list[tuple[str, float]] = [
            (template.format(noun), SIGNS[polarity])
            for code, polarity, template in templates
            for noun in nouns.split()
            if code == language
        ]
        yield _create_set(f"templates, {language}", language, rows)
        rows = [(text, SIGNS[polarity]) for code, text, polarity in clauses if code == language]
        yield _create_set(f"short clauses, {language}", language, rows)
