"""The 2014 paper's table, on the IMDB bigrams and on our grid of Croatian adverbs and adjectives.

python -m benchmarks.paper_table [--keep DIRECTORY]

Neither set is the paper's. The bigrams need 20 occurrences where the paper's needed 300, so sampling noise
alone gives a KL near 0.09. The grid is model-labelled, and its KL depends on the Gaussians' deviation.
"""

import argparse
import csv
import gzip
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.common import DATA_DIRECTORY, print_table, time_mvtui, use_scratch_store
from mvtui.io.word2vec_format import read_vectors, write_vectors
from mvtui.workflows.training.context import create_standalone_context
from training import ratings, tables

DIMENSIONS = (8, 10, 13, 15)
SVM_DIMENSIONS = 100
GRID_TEST_ROWS = 300
HEADER = ["model", "KL", "F1@10 macro", "F1@10 weighted", "F1@3 macro", "F1@3 weighted"]


def write_grid(directory: Path) -> tuple[Path, Path]:
    """Write the grid as distributions: a Gaussian around each rating."""
    grid, scale = tables.load_grid("hr"), np.arange(1, 11)
    densities = np.exp(
        -0.5 * ((scale - np.array(list(grid.values()))[:, None]) / ratings.RATING_STANDARD_DEVIATION) ** 2
    )
    lines = [
        [" ".join(pair), *(density / density.sum()).round(5)]
        for pair, density in zip(grid, densities, strict=True)
    ]
    test, train = np.split(np.random.default_rng(0).permutation(len(lines)), [GRID_TEST_ROWS])
    paths = directory / "grid.train.csv", directory / "grid.test.csv"
    for path, rows in zip(paths, (train, test), strict=True):
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([["phrase", *scale], *(lines[row] for row in rows)])
    return paths


def write_reviews(directory: Path) -> Path:
    """A quarter of the IMDB training reviews, which is 1.5 million words."""
    path = directory / "imdb.txt"
    with gzip.open(DATA_DIRECTORY / "en" / "imdb.train.csv.gz", "rt", encoding="utf-8", newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    path.write_text("\n".join(texts[::4]), encoding="utf-8")
    return path


def prepare_vectors(corpus: Path, size: int, directory: Path) -> Path:
    """Skip-gram runs once for a corpus. The shorter vectors are its principal components."""
    full_path, path = (directory / f"{corpus.name}.{length}.vec" for length in (SVM_DIMENSIONS, size))
    if not full_path.exists():
        write_vectors(full_path, create_standalone_context().vectors(str(corpus), SVM_DIMENSIONS))
    if not path.exists():
        word_vectors = read_vectors(full_path)
        centred = word_vectors.vectors - word_vectors.vectors.mean(axis=0)
        axes = np.linalg.svd(centred, full_matrices=False)[2][:size]
        write_vectors(path, replace(word_vectors, vectors=centred @ axes.T))
    return path


def iter_rows(
    train: Path, test: Path, corpus: Path, directory: Path, *, bundled: bool
) -> Iterator[list[str]]:
    def evaluate_model(title: str, model: str, *settings: str, preset: str | None = None) -> list[str]:
        options = [f"--set={setting}" for setting in settings] + ([f"--preset={preset}"] if preset else [])
        metrics = time_mvtui("train", model, train, "--test", test, "--json", *options).json[0]["metrics"]
        scores = [
            f"{100 * metrics[f'{kind}{mean}_f1']:.1f}"
            for kind in ("", "polarity_")
            for mean in ("macro", "weighted")
        ]
        # The paper's baselines know only three classes.
        if model.startswith(("sentilex", "svm")):
            return [title, "", "", "", *scores[2:]]
        return [title, f"{metrics['kl']:.3f}", *scores]

    yield evaluate_model("The training mean", "majority")
    yield evaluate_model("SentiLex", "sentilex")
    yield evaluate_model("SVM 1-hot", "svm-onehot", preset="paper")
    yield evaluate_model(
        "SVM Pre",
        "svm-pretrained",
        f"vectors={prepare_vectors(corpus, SVM_DIMENSIONS, directory)}",
        preset="paper",
    )
    for size in DIMENSIONS:
        yield evaluate_model(f"MV-RNN Rand, n={size}", "mvrnn", f"dimensions={size}", preset="paper-rand")
    for size in DIMENSIONS:
        settings = f"dimensions={size}", f"vectors={prepare_vectors(corpus, size, directory)}"
        yield evaluate_model(f"MV-RNN Pre, n={size}", "mvrnn", *settings, preset="paper-pre")
    yield evaluate_model("MV-RNN default, start=none", "mvrnn", "start=none")
    if bundled:
        yield evaluate_model("MV-RNN default", "mvrnn")


def main() -> None:
    parser = argparse.ArgumentParser(description="The 2014 paper's table.")
    parser.add_argument("--keep", type=Path, help="a directory that keeps the word vectors between runs")
    kept_directory = parser.parse_args().keep
    with use_scratch_store() as directory:
        vector_directory = kept_directory or directory
        vector_directory.mkdir(parents=True, exist_ok=True)
        print("IMDB bigrams")
        bigrams = DATA_DIRECTORY / "en" / "bigrams.train.csv", DATA_DIRECTORY / "en" / "bigrams.test.csv"
        print_table(HEADER, iter_rows(*bigrams, write_reviews(directory), vector_directory, bundled=True))
        print("\nThe grid. The bundled model has seen its test rows, so no model here starts from it.")
        print_table(
            HEADER,
            iter_rows(
                *write_grid(directory),
                DATA_DIRECTORY / "hr" / "corpus.txt.gz",
                vector_directory,
                bundled=False,
            ),
        )


if __name__ == "__main__":
    main()
