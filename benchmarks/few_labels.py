"""Macro-F1 of `train mvrnn` on a few labelled rows, beside the bundled model that it starts from.

python -m benchmarks.few_labels
"""

from collections.abc import Iterator
from statistics import mean

import polars as pl
from sklearn.metrics import f1_score

import mvtui
from benchmarks.common import DATA_DIRECTORY, print_table, use_scratch_store
from mvtui.notifications import suppress_notes

ROW_COUNTS = (20, 50, 100, 300)
DRAW_COUNT = 5


def compute_macro_f1(test: pl.DataFrame, run: object) -> float:
    """Without a neutral class, the sign of the score is the answer. An abstention counts as wrong."""
    results, labels = mvtui.predict(test["text"].to_list(), run), test["label"].unique().to_list()
    signs = (results["score"] > 0).replace_strict({True: "positive", False: "negative"})
    predicted = (results["polarity"] if "neutral" in labels else signs).fill_null("")
    return 100 * f1_score(test["label"], predicted, labels=labels, average="macro")


def iter_rows() -> Iterator[list[str]]:
    for name in ("films", "delivery"):
        train, test = (
            pl.read_csv(DATA_DIRECTORY / "hr" / f"{name}.{split}.csv") for split in ("train", "test")
        )
        scores = [compute_macro_f1(test, None)]
        for row_count in ROW_COUNTS:
            samples = (train.sample(row_count, seed=seed) for seed in range(DRAW_COUNT))
            scores.append(mean(compute_macro_f1(test, mvtui.train("mvrnn", sample)) for sample in samples))
        yield [name, *(f"{score:.1f}" for score in scores)]


def main() -> None:
    with use_scratch_store(), suppress_notes():
        print_table(["Data", "Bundled", *(f"{count} rows" for count in ROW_COUNTS)], iter_rows())


if __name__ == "__main__":
    main()
