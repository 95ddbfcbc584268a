"""Tag 30 features of a run on a random 80% of a corpus, train on all of it, and carry the tags.

The right match is the new feature with the highest Jaccard index of documents with the old one. It has the
same documents if that index is at least 0.5. Both are measured on `train`, which the carry itself reads, and
on `test`, which nothing has seen and where features have few documents.

Run: python -m benchmarks.carry [hr/stars-sr.{}.csv ...]
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import load_npz

import mvtui
from benchmarks.common import DATA_DIRECTORY, print_table, time_mvtui, use_scratch_store

CORPORA = ("hr/stars-sr.{}.csv", "hr/delivery.{}.csv", "hr/films.{}.csv", "en/imdb.{}.csv.gz")
SPLITS = ("train", "test")
TAG_COUNT = 30
TRIAL_COUNT = 3
MIN_SAME_JACCARD = 0.5


def compute_jaccard_matrix(path: Path, directory: Path) -> np.ndarray:
    matches = []
    for run in ("old", "new"):
        time_mvtui("annotate", run, path, "--out", directory / "vectors.npz", "--force")
        matches.append((load_npz(directory / "vectors.npz").toarray() > 0).astype(np.float32))
    old, new = matches
    intersection = old.T @ new
    return np.asarray(intersection / np.maximum(old.sum(axis=0)[:, None] + new.sum(axis=0) - intersection, 1))


def run_trial(corpus: str, seed: int, directory: Path) -> Counter[str]:
    """`seed` selects the old run's documents and the tagged features. The training is deterministic."""
    rows = pl.read_csv(DATA_DIRECTORY / corpus.format("train"), infer_schema=False)
    rows = rows.sample(fraction=1, shuffle=True, seed=seed)
    for name, run_rows in (("old", rows.head(len(rows) * 4 // 5)), ("new", rows)):
        run_rows.write_csv(directory / f"{name}.csv")
        time_mvtui("train", "doc2feat", directory / f"{name}.csv", "--name", name)
    for feature in np.random.default_rng(seed).permutation(len(mvtui.features("old")))[:TAG_COUNT].tolist():
        mvtui.tag("old", feature, f"tag {feature}")
    carry = time_mvtui("tags", "carry", "old", "new", "--json")
    counts = Counter(outcome["outcome"] for outcome in carry.json)
    counts.update(tags=len(carry.json), milliseconds=round(1000 * carry.seconds))
    for split in SPLITS:
        matrix = compute_jaccard_matrix(DATA_DIRECTORY / corpus.format(split), directory)
        for outcome in carry.json:
            jaccard, new = matrix[outcome["old"]], outcome["new"]
            counts[f"first {split}"] += bool(new is not None and 0 < jaccard[new] == jaccard.max())
            counts[f"same {split}"] += bool(
                outcome["outcome"] == "carried" and jaccard[new] >= MIN_SAME_JACCARD
            )
    return counts


def measure_corpus(corpus: str) -> tuple[object, ...]:
    counts: Counter[str] = Counter()
    for seed in range(TRIAL_COUNT):
        with use_scratch_store() as directory:
            counts += run_trial(corpus, seed, directory)
    return (
        corpus.format("train"),
        counts["tags"],
        f"{counts['carried'] / counts['tags']:.0%}",
        " / ".join(f"{counts[f'same {split}'] / max(counts['carried'], 1):.0%}" for split in SPLITS),
        " / ".join(f"{counts[f'first {split}'] / counts['tags']:.0%}" for split in SPLITS),
        counts["unmatched"],
        f"{counts['milliseconds'] / TRIAL_COUNT / 1000:.1f}",
    )


def main() -> None:
    header = (
        "Corpus",
        "Tags",
        "Carried",
        "Of those, same documents (train / test)",
        "Right match first (train / test)",
        "Unmatched",
        "Seconds",
    )
    print_table(header, map(measure_corpus, sys.argv[1:] or CORPORA))


if __name__ == "__main__":
    main()
