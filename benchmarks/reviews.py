"""Macro-F1 and calibration of the MV-RNN on whole Croatian and Serbian reviews, beside the peers.

python -m benchmarks.reviews [--no-peers] [--set KEY=VALUE ...]    # mvrnn settings, such as teacher=encoder
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np
from sklearn.metrics import f1_score

from benchmarks import peers
from benchmarks.common import DATA_DIRECTORY, print_table, time_mvtui, time_python, use_scratch_store
from mvtui.data.metrics import compute_calibration_error

DATASETS = ("delivery", "films", "stars-sr")
SEEDS = (0, 1, 2)


class Result(NamedTuple):
    macro_f1: float
    calibration_error: float


def get_paths(dataset: str) -> tuple[Path, Path]:
    return DATA_DIRECTORY / "hr" / f"{dataset}.train.csv", DATA_DIRECTORY / "hr" / f"{dataset}.test.csv"


def evaluate_model(model: str, dataset: str, seed: int, *options: str) -> Result:
    train_path, test_path = get_paths(dataset)
    [run] = time_mvtui(
        "train", model, train_path, "--test", test_path, "--seed", seed, "--json", *options
    ).json
    return Result(run["metrics"]["macro_f1"], run["metrics"]["calibration_error"])


def evaluate_peer(peer: str, dataset: str, directory: Path) -> Result:
    train_path, test_path = get_paths(dataset)
    model_path, output_path = directory / "peer.model", directory / "peer.csv"
    time_python("-m", "benchmarks.peers", "train", peer, train_path, model_path)
    time_python("-m", "benchmarks.peers", "predict", peer, model_path, test_path, output_path)
    table = peers.read_table(output_path)
    is_correct = np.array(table["label"]) == np.array(table["predicted"])
    error = compute_calibration_error(np.array(table["probability"], float), is_correct)
    return Result(f1_score(table["label"], table["predicted"], average="macro"), error)


def format_row(title: str, results_by_dataset: list[list[Result]]) -> list[str]:
    scores = [100 * mean(result.macro_f1 for result in results) for results in results_by_dataset]
    errors = (mean(result.calibration_error for result in results) for results in results_by_dataset)
    return [
        title,
        *(f"{score:.1f}" for score in (*scores, mean(scores))),
        " / ".join(f"{e:.3f}" for e in errors),
    ]


def iter_rows(directory: Path, options: list[str], with_peers: bool) -> Iterator[list[str]]:
    yield format_row(
        "`mvrnn`", [[evaluate_model("mvrnn", name, seed, *options) for seed in SEEDS] for name in DATASETS]
    )
    if with_peers:
        yield format_row("`tfidf`", [[evaluate_model("tfidf", name, SEEDS[0])] for name in DATASETS])
        for peer, title in (("tfidf", "scikit-learn's TF-IDF"), ("fasttext", "fastText")):
            yield format_row(title, [[evaluate_peer(peer, name, directory)] for name in DATASETS])


def main() -> None:
    parser = argparse.ArgumentParser(description="The MV-RNN and its peers on whole reviews.")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="an mvrnn setting")
    parser.add_argument("--no-peers", action="store_true", help="evaluate only mvrnn")
    arguments = parser.parse_args()
    options = [f"--set={setting}" for setting in arguments.set]
    with use_scratch_store() as directory:
        print("Macro-F1 on the test rows; an abstention counts as wrong.")
        rows = iter_rows(directory, options, with_peers=not arguments.no_peers)
        print_table(["Model", *DATASETS, "Mean", "Calibration error"], rows)


if __name__ == "__main__":
    main()
