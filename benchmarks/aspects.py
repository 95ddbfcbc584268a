"""Theme and sentiment quality of `analyze` on three sets that people labelled with aspects.

`analyze` gets only the text of `train`. Each labelled aspect is paired with the one reported theme or
category that has the best F1 on `train`. The run is then applied to `test`, where that pairing is scored.

Run: python -m benchmarks.aspects [--train-only] [--details] [METHOD...]
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from statistics import mean
from typing import Any

import polars as pl

import mvtui
from benchmarks.common import DATA_DIRECTORY, print_table, use_scratch_store
from mvtui.notifications import suppress_notes

DATASETS = ("restaurants-en", "restaurants-hr", "phones-hr")
METRICS = ("Theme F1", "Theme and sign F1", "Complaint F1")

Polarities = dict[str, dict[int, str]]
"""For each theme, the polarity of each row that mentions it."""


def read_split(dataset: str, split: str) -> tuple[list[str], Polarities]:
    frame = pl.read_csv(DATA_DIRECTORY / "aspects" / f"{dataset}.{split}.csv", infer_schema=False)
    labels: Polarities = defaultdict(dict)
    for row, themes in enumerate(frame["themes"]):
        for theme, polarity in json.loads(themes).items():
            labels[theme][row] = polarity
    return frame["text"].to_list(), labels


def collect_polarities(mentions: pl.DataFrame) -> Polarities:
    """Return the polarities of each theme and of each category, whose name gets the suffix ` ›`."""
    sides: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for row, theme, category, side in mentions.select("row", "theme", "category", "side").iter_rows():
        for name in (theme, f"{category} ›") if category else (theme,):
            sides[name][row].add(side)

    def combine_sides(row_sides: set[str]) -> str:
        polar_sides = row_sides & {"negative", "positive"}
        return "conflict" if len(polar_sides) == 2 else min(polar_sides, default="neutral")

    return {name: {row: combine_sides(value) for row, value in rows.items()} for name, rows in sides.items()}


def run_mvtui(train: list[str], test: list[str] | None, **options: Any) -> tuple[Polarities, Polarities]:
    with suppress_notes():
        findings = mvtui.analyze(pl.DataFrame({"text": train}), **options)
        applied = (
            findings if test is None else mvtui.report(findings.details.run, pl.DataFrame({"text": test}))
        )
    return collect_polarities(findings.mentions()), collect_polarities(applied.mentions())


def run_bertopic(train: list[str], test: list[str] | None) -> tuple[Polarities, Polarities]:
    from bertopic import BERTopic

    def group_rows(topics: Iterable[int]) -> Polarities:
        rows: Polarities = defaultdict(dict)
        for row, topic in enumerate(topics):
            if topic >= 0:  # −1 holds the outliers
                rows[f"topic {topic}"][row] = "no sign"
        return rows

    model = BERTopic(language="multilingual")
    train_topics = model.fit_transform(train)[0]
    return group_rows(train_topics), group_rows(train_topics if test is None else model.transform(test)[0])


METHODS: dict[str, Callable[[list[str], list[str] | None], tuple[Polarities, Polarities]]] = {
    "default": run_mvtui,
    "none": partial(run_mvtui, catalog="none"),
    "pretrained": partial(run_mvtui, pretrained=True),
    "none-pretrained": partial(run_mvtui, catalog="none", pretrained=True),
    "bertopic": run_bertopic,
}


def compute_f1(predicted: Iterable[object], expected: Iterable[object]) -> float:
    predicted, expected = set(predicted), set(expected)
    return 2 * len(predicted & expected) / max(len(predicted) + len(expected), 1)


def list_triples(polarities: Polarities, polarity: str | None = None) -> Iterator[tuple[int, str, str]]:
    for theme, rows in polarities.items():
        yield from ((row, theme, value) for row, value in rows.items() if polarity in (None, value))


def score_dataset(method: str, dataset: str, train_only: bool, details: bool) -> tuple[float, ...]:
    train_texts, train_labels = read_split(dataset, "train")
    test_texts, test_labels = (None, train_labels) if train_only else read_split(dataset, "test")
    train_themes, test_themes = METHODS[method](train_texts, test_texts)
    pairing = {
        aspect: max(train_themes, key=lambda name: compute_f1(train_themes[name], rows))
        for aspect, rows in train_labels.items()
    }
    predicted = {aspect: test_themes.get(name, {}) for aspect, name in pairing.items()}
    theme_scores = {aspect: compute_f1(rows, test_labels[aspect]) for aspect, rows in predicted.items()}
    if details:
        print(
            dataset,
            *(f"{name}: {pairing[name]} {score:.2f}" for name, score in theme_scores.items()),
            sep="; ",
        )
    sign_scores = (
        compute_f1(list_triples(predicted, polarity), list_triples(test_labels, polarity))
        for polarity in (None, "negative")
    )
    return mean(theme_scores.values()), *sign_scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", choices=list(METHODS), help="default: the offline ones")
    parser.add_argument("--train-only", action="store_true", help="score on train, to choose among designs")
    parser.add_argument("--details", action="store_true", help="print each aspect's theme and F1")
    arguments = parser.parse_args()
    rows = []
    with use_scratch_store():
        for method in arguments.methods or ("default", "none"):
            scores = [
                score_dataset(method, name, arguments.train_only, arguments.details) for name in DATASETS
            ]
            for metric, values in zip(METRICS, zip(*scores, strict=True), strict=True):
                if method != "bertopic" or metric == METRICS[0]:
                    rows.append((method, metric, *(f"{value:.3f}" for value in (*values, mean(values)))))
    print_table(("Method", "Metric", *DATASETS, "Mean"), rows)


if __name__ == "__main__":
    main()
