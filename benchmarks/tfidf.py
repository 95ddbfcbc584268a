"""`train tfidf` on 10,000 IMDB reviews beside scikit-learn's TF-IDF, both as whole processes.

python -m benchmarks.tfidf [--reviews N] [--binary]

The labels are the eight ratings, or with `--binary` their two polarities. mvtui's time includes its
evaluation on held-out rows, for which it fits a second model.
"""

import argparse
import csv
import gzip
import random

from sklearn.metrics import f1_score

from benchmarks import peers
from benchmarks.common import DATA_DIRECTORY, print_table, time_mvtui, time_python, use_scratch_store

TEST_REVIEW_COUNT = 2000


def write_sample(split, review_count, is_binary, path):
    with gzip.open(
        DATA_DIRECTORY / "en" / f"imdb.{split}.csv.gz", "rt", encoding="utf-8", newline=""
    ) as file:
        rows = random.Random(0).sample(list(csv.reader(file))[1:], review_count)
    if is_binary:
        rows = [(text, "positive" if int(rating) > 5 else "negative") for text, rating in rows]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    return path


def measure_training(review_count, is_binary, directory):
    train_path = write_sample("train", review_count, is_binary, directory / "train.csv")
    test_path = write_sample("test", TEST_REVIEW_COUNT, is_binary, directory / "test.csv")
    own_output, peer_output, peer_model = (
        directory / "own.csv",
        directory / "peer.csv",
        directory / "peer.model",
    )
    time_mvtui("train", "tfidf", test_path)  # compiles the kernels
    own_timing = time_mvtui("train", "tfidf", train_path, "--name", "timed")
    time_mvtui("predict", "--run", "timed", "--file", test_path, "--out", own_output)
    peer_timing = time_python("-m", "benchmarks.peers", "train", "tfidf", train_path, peer_model)
    time_python("-m", "benchmarks.peers", "predict", "tfidf", peer_model, test_path, peer_output)
    expected_labels = peers.read_table(test_path)["label"]
    for name, timing, labels in (
        ("mvtui", own_timing, peers.read_table(own_output)["mvtui_label"]),
        ("scikit-learn", peer_timing, peers.read_table(peer_output)["predicted"]),
    ):
        macro_f1 = 100 * f1_score(
            expected_labels, labels, labels=sorted(set(expected_labels)), average="macro"
        )
        yield (
            name,
            f"{timing.seconds:.1f}",
            f"{timing.cpu_seconds:.1f}",
            f"{timing.megabytes:.0f}",
            f"{macro_f1:.1f}",
        )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--reviews", type=int, default=10_000)
    parser.add_argument("--binary", action="store_true")
    arguments = parser.parse_args()
    with use_scratch_store() as directory:
        rows = measure_training(arguments.reviews, arguments.binary, directory)
        print_table(("Model", "Seconds", "CPU seconds", "Peak MB", "Macro-F1"), rows)


if __name__ == "__main__":
    main()
