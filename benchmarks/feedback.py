"""What a theme learns from 40 answers, and how soon the next question is ready.

Answers are simulated from the labels of `train`, five at a time, and the theme is scored on `test`. With
--train-only, the last third of `train` takes the place of `test`.

Run: python -m benchmarks.feedback [--train-only] [seeds pretrained catalog supervised latency]
"""

import argparse
import json
import time
from collections.abc import Iterator
from statistics import mean

import numpy as np
import polars as pl

import mvtui
from benchmarks.aspects import DATASETS, collect_polarities, compute_f1, read_split
from benchmarks.common import DATA_DIRECTORY, print_table, use_scratch_store
from mvtui.notifications import suppress_notes

ANSWER_COUNT, BATCH_SIZE = 40, 5
METHODS = ("seeds", "pretrained", "catalog", "supervised", "latency")

Split = tuple[pl.DataFrame, dict[str, set[int]]]


def load_splits(dataset: str, train_only: bool) -> tuple[Split, Split]:
    def load_split(name: str, start: float = 0, end: float = 1) -> Split:
        texts, labels = read_split(dataset, name)
        first, last = int(start * len(texts)), int(end * len(texts))
        rows = {
            aspect: {row - first for row in rows if first <= row < last} for aspect, rows in labels.items()
        }
        return pl.DataFrame({"text": texts[first:last]}), rows

    if train_only:
        return load_split("train", end=2 / 3), load_split("train", start=2 / 3)
    return load_split("train"), load_split("test")


def simulate_answers(run: str, theme: str, positive_rows: set[int]) -> None:
    session = mvtui.open_feedback(run, theme)
    for _ in range(ANSWER_COUNT // BATCH_SIZE):
        rows = {question.row for question in session.list_questions(BATCH_SIZE)}
        session = mvtui.add_answers(
            run, theme, yes=sorted(rows & positive_rows), no=sorted(rows - positive_rows)
        )


def score_themes(run: str, themes: dict[str, str], test: Split) -> float:
    predicted = collect_polarities(mvtui.report(run, test[0]).mentions())
    return mean(compute_f1(predicted.get(theme, ()), test[1][aspect]) for aspect, theme in themes.items())


def measure_learning(method: str, dataset: str, train: Split, test: Split) -> tuple[float, float]:
    """Return the theme F1 before and after the answers."""
    if method == "catalog":
        findings = mvtui.analyze(train[0])
        run, rows = findings.details.run, collect_polarities(findings.mentions())
        names = [theme.name for theme in mvtui.tags(run) if theme.source == "catalog" and theme.name in rows]
        themes = {a: max(names, key=lambda name: compute_f1(rows[name], train[1][a])) for a in train[1]}
    else:
        run = mvtui.analyze(train[0], catalog="none", pretrained=method == "pretrained").details.run
        for theme in mvtui.tags(run):  # so that each defined theme has its three seeds alone
            mvtui.hide_theme(run, theme.name)
        seeds = json.loads((DATA_DIRECTORY / "aspects" / "seeds.json").read_text(encoding="utf-8"))[dataset]
        themes = {
            aspect: mvtui.define(run, f"seeded {aspect}", words).name for aspect, words in seeds.items()
        }
    before = score_themes(run, themes, test)
    for aspect, theme in themes.items():
        simulate_answers(run, theme, train[1][aspect])
    return before, score_themes(run, themes, test)


def measure_supervised_peer(train: Split, test: Split) -> float:
    """Return the theme F1 of logistic regression over character n-grams, trained on every label."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression

    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    train_matrix, test_matrix = (
        vectorizer.fit_transform(train[0]["text"]),
        vectorizer.transform(test[0]["text"]),
    )
    scores = []
    for aspect, rows in train[1].items():
        model = LogisticRegression(alpha=1 / 3, class_weight="balanced")
        model.fit(train_matrix, [row in rows for row in range(len(train[0]))])
        scores.append(compute_f1(np.flatnonzero(model.predict(test_matrix)).tolist(), test[1][aspect]))
    return mean(scores)


def iter_quality_rows(methods: list[str], train_only: bool) -> Iterator[tuple[str, ...]]:
    splits = {dataset: load_splits(dataset, train_only) for dataset in DATASETS}
    for method in methods:
        if method == "supervised":
            rows = {"TF-IDF, every label": [measure_supervised_peer(*pair) for pair in splits.values()]}
        else:
            before, after = zip(
                *(measure_learning(method, name, *splits[name]) for name in DATASETS), strict=True
            )
            rows = {f"{method}, no answers": list(before), f"{method}, {ANSWER_COUNT} answers": list(after)}
        yield from (
            (name, *(f"{value:.3f}" for value in (*values, mean(values)))) for name, values in rows.items()
        )


def measure_latency() -> tuple[str, ...]:
    """Time the loading of the queue on 25,000 reviews, then each answer with its count and next question."""
    run = mvtui.train("doc2feat", DATA_DIRECTORY / "en" / "imdb.train.csv.gz")
    mvtui.define(run, "music", ["music", "song", "soundtrack"])
    start = time.perf_counter()
    session = mvtui.open_feedback(run, "music")
    question, load_seconds, durations = session.get_next_question(), time.perf_counter() - start, []
    while question and len(durations) < 100:
        start = time.perf_counter()
        session.answer(question, any(word in question.clause for word in ("music", "song", "sound", "sing")))
        question = session.get_next_question()
        session.to_record()
        durations.append(1000 * (time.perf_counter() - start))
    return f"{load_seconds:.1f} s", *(f"{value:.0f} ms" for value in np.percentile(durations, [50, 95]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", choices=METHODS, help="default: seeds, catalog and supervised")
    parser.add_argument("--train-only", action="store_true", help="score on train, to choose among designs")
    arguments = parser.parse_args()
    methods = arguments.methods or ["seeds", "catalog", "supervised"]
    with use_scratch_store(), suppress_notes():
        if quality_methods := [method for method in methods if method != "latency"]:
            print_table(
                ("Theme F1", *DATASETS, "Mean"), iter_quality_rows(quality_methods, arguments.train_only)
            )
        if "latency" in methods:
            print_table(("Opening the queue", "Answer, median", "95th percentile"), [measure_latency()])


if __name__ == "__main__":
    main()
