"""Detection and false-alarm rates of the report's comparisons, on real reviews with planted problems.

    python -m benchmarks.trends [test | train] [TRIALS]

`train` uses other planted sentences and other random draws, and is the part that may guide a change.
"""

import sys
import tomllib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import mvtui
from benchmarks.common import DATA_DIRECTORY, print_table, use_scratch_store
from mvtui.notifications import suppress_notes
from mvtui.store.database import Store
from mvtui.views.report.messages import list_changes
from mvtui.workflows.report import Report, Selection, build_report

CORPORA = {"hr": "hr/stars-sr", "en": "aspects/restaurants-en"}
BASELINE_SIZE, MONTH_SIZE, MONTH_COUNT, BASELINE_COUNT = 3000, 500, 7, 4
RATE = 0.03


def read_texts(language: str, split: str) -> list[str]:
    parts = ("train",) if split == "train" else ("train", "test")
    frames = (pl.read_csv(DATA_DIRECTORY / f"{CORPORA[language]}.{part}.csv") for part in parts)
    return list(dict.fromkeys(text for frame in frames for text in frame["text"]))


def analyze_frame(frame: pl.DataFrame) -> Report:
    return mvtui.analyze(frame).details


def plant_sentences(
    texts: Sequence[str], sentences: Sequence[str], rate: float, rng: np.random.Generator
) -> list[str]:
    """Append a random one of `sentences` to the first `rate` of `texts`."""
    count = round(rate * len(texts))
    return [f"{text.rstrip('.')}. {rng.choice(sentences)}" for text in texts[:count]] + list(texts[count:])


def has_alarm(report: Report) -> bool:
    return bool(report.emerging_subjects) or any(map(list_changes, (report.overall, *report.groups)))


def measure_corpus(language: str, split: str, planted: dict[str, Any], trial_count: int) -> Counter[str]:
    rng, store, successes = np.random.default_rng(split == "test"), Store(), Counter[str]()
    texts = rng.permutation(read_texts(language, split)).tolist()

    # One run holds a date column per trial, each a random assignment of the reviews to months.
    months = np.repeat([f"2026-{month + 1:02}-15" for month in range(MONTH_COUNT)], MONTH_SIZE)
    dates = {f"date {trial}": rng.permutation(months) for trial in range(trial_count)}
    shuffled = analyze_frame(pl.DataFrame({"text": texts[: len(months)], **dates}))
    for column in dates:
        successes["months"] += has_alarm(
            build_report(store, shuffled.run, by=column, known_mentions=shuffled.index)
        )

    def compare_month(baseline: Report, month: list[str]) -> Report:
        return build_report(store, baseline.run, sources=[month], by="", known_mentions=baseline.index)

    price_theme = compare_month(shuffled, planted["price"]).overall.themes[0].theme
    price_rows = {
        quote.row for quote in compare_month(shuffled, texts).get_reviews(Selection(price_theme, "negative"))
    }
    texts = [text for row, text in enumerate(texts) if row not in price_rows]
    problems = list(planted["problems"].values())
    for trials in np.array_split(np.arange(trial_count), BASELINE_COUNT):
        texts = rng.permutation(texts).tolist()
        baseline = analyze_frame(
            pl.DataFrame({"text": plant_sentences(texts[:BASELINE_SIZE], planted["price"], RATE, rng)})
        )
        for trial in trials:
            month = rng.choice(texts[BASELINE_SIZE:], MONTH_SIZE, replace=False).tolist()
            risen = compare_month(baseline, plant_sentences(month, planted["price"], 3 * RATE, rng))
            change = risen.overall.get_theme(price_theme).complaint_change
            successes["tripled"] += bool(change and change.is_significant and change.difference > 0)

            usual_month = plant_sentences(month, planted["price"], RATE, rng)[::-1]
            sentences = problems[trial % len(problems)]
            report = compare_month(baseline, plant_sentences(usual_month, sentences, RATE, rng))
            terms = [term for subject in report.emerging_subjects for term in subject.terms][:3]
            successes["new"] += any(term.text in sentence.lower() for term in terms for sentence in sentences)
    return successes


def main(split: str = "test", trials: str = "100") -> None:
    planted = tomllib.loads(Path(__file__).with_name("trends_problems.toml").read_text("utf-8"))[split]
    with use_scratch_store(), suppress_notes():
        results = (
            (language, measure_corpus(language, split, planted[language], int(trials)))
            for language in planted
        )
        print_table(
            (
                "Reviews",
                "New problem in the first three terms",
                "Tripled complaints flagged",
                "Any alarm in random months",
            ),
            (
                (CORPORA[language], *(f"{counts[key]} of {trials}" for key in ("new", "tripled", "months")))
                for language, counts in results
            ),
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
