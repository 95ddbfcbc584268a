"""`tfidf` and `encoder` on the Croatian and Serbian reviews, beside scikit-learn's TF-IDF.

python -m benchmarks.encoder [--seeds N] [--models tfidf,encoder] [--set encoder.model=NAME]
"""

import argparse
import time
from collections.abc import Iterator
from statistics import mean

from sklearn.metrics import f1_score

from benchmarks import peers
from benchmarks.common import DATA_DIRECTORY, print_table, time_mvtui, use_scratch_store

DATASET_NAMES = ("delivery", "films", "stars-sr")


def measure_peer(name: str) -> list[object]:
    train, test = (
        peers.read_table(DATA_DIRECTORY / "hr" / f"{name}.{part}.csv") for part in ("train", "test")
    )
    start = time.perf_counter()
    model = peers.train_tfidf(train["text"], train["label"])
    training_end = time.perf_counter()
    labels, _ = peers.predict_tfidf(model, test["text"])
    speed = len(test["text"]) / (time.perf_counter() - training_end)
    f1 = f1_score(test["label"], labels, average="macro")
    return [
        name,
        "scikit-learn TF-IDF",
        f"{100 * f1:.1f}",
        "",
        "",
        f"{training_end - start:.1f}",
        f"{speed:,.0f}",
    ]


def measure_models(seed_count: int, options: list[str]) -> Iterator[list[object]]:
    for name in DATASET_NAMES:
        yield measure_peer(name)
        train, test = (DATA_DIRECTORY / "hr" / f"{name}.{part}.csv" for part in ("train", "test"))
        trials = [
            time_mvtui("compare", train, "--test", test, "--seed", seed, "--json", *options).json
            for seed in range(seed_count)
        ]
        # The range and the times are the first seed's: later ones find the embeddings in the cache.
        for first in trials[0]:
            if first["status"] != "done":
                raise SystemExit(first["reason"])
            seed_metrics = [
                line["metrics"] for trial in trials for line in trial if line["model"] == first["model"]
            ]
            yield [
                name,
                first["model"],
                f"{100 * mean(metrics['macro_f1'] for metrics in seed_metrics):.1f}",
                "–".join(f"{100 * end:.1f}" for end in first["interval"]),
                f"{mean(metrics['calibration_error'] for metrics in seed_metrics):.3f}",
                f"{first['train_seconds']:.1f}",
                f"{first['rows'] / first['predict_seconds']:,.0f}",
            ]


def main() -> None:
    parser = argparse.ArgumentParser(description="Other options go to `mvtui compare`.")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--models", default="tfidf,encoder")
    arguments, compare_options = parser.parse_known_args()
    header = ["data", "model", "macro-F1", "95% range", "calibration error", "training, s", "texts/s"]
    with use_scratch_store():
        print_table(header, measure_models(arguments.seeds, ["--models", arguments.models, *compare_options]))


if __name__ == "__main__":
    main()
