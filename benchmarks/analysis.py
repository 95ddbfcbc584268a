"""The time and memory of `analyze`, each as a whole process.

- steps: against `train doc2feat` followed by `report`.
- growth: on 10,000 to 300,000 reviews, and adding 1,000 to a run of 100,000 with `--from`.
- bertopic: on 25,000 reviews, offline and with `--pretrained` and an empty cache, against BERTopic's fit.

Run: python -m benchmarks.analysis [steps] [growth] [bertopic]
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.common import DATA_DIRECTORY, Timing, print_table, time_mvtui, time_python, use_scratch_store

CORPORA = ("hr/delivery.train.csv", "hr/stars-sr.train.csv", "hr/films.train.csv", "en/imdb.train.csv.gz")
ROW_COUNTS = (10_000, 100_000, 300_000)
BASE_ROW_COUNT, ADDED_ROW_COUNT, PEER_ROW_COUNT = 100_000, 1_000, 25_000
BERTOPIC_FIT = """
import csv, sys, time
from bertopic import BERTopic
texts = [row["text"] for row in csv.DictReader(open(sys.argv[1], encoding="utf-8"))]
model, start = BERTopic(language="multilingual"), time.perf_counter()
model.fit(texts)
print(time.perf_counter() - start)
"""

Row = tuple[object, ...]


def write_reviews(path: Path, row_count: int, seed: int = 0) -> Path:
    """Write distinct reviews, each of which joins two real delivery reviews with the same rating."""
    reviews = pl.read_csv(DATA_DIRECTORY / "hr/stars-sr.train.csv", infer_schema=False)
    rows = np.random.default_rng(seed).integers(len(reviews), size=row_count)
    joined_text = pl.col("text") + " " + pl.col("text").shuffle(seed).over("label")
    reviews[rows].with_columns(joined_text).write_csv(path)
    return path


def format_timing(timing: Timing) -> Row:
    return f"{timing.seconds:.2f}", f"{timing.cpu_seconds:.2f}", f"{timing.megabytes:.0f}"


def measure_steps() -> Iterator[Row]:
    for number, corpus in enumerate(CORPORA):
        training = time_mvtui("train", "doc2feat", DATA_DIRECTORY / corpus, "--name", f"steps-{number}")
        step_seconds = training.seconds + time_mvtui("report", f"steps-{number}").seconds
        analysis = time_mvtui("analyze", DATA_DIRECTORY / corpus)
        yield corpus, *format_timing(analysis), f"{analysis.seconds / step_seconds:.2f}× train and report"


def measure_growth(directory: Path) -> Iterator[Row]:
    timings = {}
    for row_count in ROW_COUNTS:
        path = write_reviews(directory / f"rows-{row_count}.csv", row_count)
        timings[row_count] = time_mvtui("analyze", path)
        yield f"{row_count:,} reviews", *format_timing(timings[row_count]), ""
    added_path = write_reviews(directory / "added.csv", ADDED_ROW_COUNT, seed=1)
    addition = time_mvtui("analyze", added_path, "--from", f"rows-{BASE_ROW_COUNT}")
    ratio = addition.seconds / timings[BASE_ROW_COUNT].seconds
    yield f"{ADDED_ROW_COUNT:,} added to {BASE_ROW_COUNT:,}", *format_timing(addition), f"{ratio:.2f}× all"


def measure_bertopic(directory: Path) -> Iterator[Row]:
    path = write_reviews(directory / "peer.csv", PEER_ROW_COUNT)
    fit_seconds = float(time_python("-c", BERTOPIC_FIT, path).stdout.split()[-1])
    yield f"BERTopic's fit, {PEER_ROW_COUNT:,} reviews", f"{fit_seconds:.2f}", "", "", ""
    for options in ((), ("--pretrained",)):
        analysis = time_mvtui("analyze", path, *options)
        ratio = fit_seconds / analysis.seconds
        yield " ".join(("analyze", *options)), *format_timing(analysis), f"{ratio:.1f}× BERTopic's speed"


def main() -> None:
    with use_scratch_store() as directory:
        # Compiles the kernels, if they are not cached. A small corpus would not call all of them.
        time_mvtui("analyze", write_reviews(directory / "warm-up.csv", ROW_COUNTS[0], seed=2))
        parts = {
            "steps": measure_steps(),
            "growth": measure_growth(directory),
            "bertopic": measure_bertopic(directory),
        }
        rows = (row for name in sys.argv[1:] or ("steps", "growth") for row in parts[name])
        print_table(("Input", "Seconds", "CPU seconds", "Peak MB", "Compared with"), rows)


if __name__ == "__main__":
    main()
