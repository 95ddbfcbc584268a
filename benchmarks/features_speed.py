"""The training and annotation speed of doc2feat, beside gensim and LDA, and at ten times the size.

python -m benchmarks.features_speed [kernel] [train] [cbow] [lda] [doc2vec] [scale] [--small]

`--small` takes stars-sr in place of IMDB, to try the script. The peers are timed on words that are already
in memory; doc2feat as a whole process, with reading, tokenizing and storing.
"""

import csv
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks import features_peers as peers
from benchmarks.common import print_table, time_call, time_mvtui, use_scratch_store
from mvtui.example import REVIEWS
from mvtui.workflows.datasets.loading import load_dataset
from mvtui.workflows.parallel import get_thread_count
from mvtui_doc2feat.clustering.kmeans import assign_clusters

PEERS = ("cbow", "lda", "doc2vec")
PARTS = ("kernel", "train", *PEERS, "scale")


def time_kernel():
    rng = np.random.default_rng(0)
    points, centres = (rng.standard_normal((rows, 200), np.float32) for rows in (30_000, 200))
    with ThreadPoolExecutor(get_thread_count()) as pool:
        own_time = time_call(lambda: assign_clusters(points, centres, 1, pool, get_thread_count()), repeat=5)
    peer_seconds = time_call(lambda: cdist(points, centres, "cityblock").argmin(axis=1), repeat=2)
    yield "L1 assignment, 30,000 words to 200 centres", f"{own_time:.3f}", "", ""
    yield "The same with scipy's cdist", f"{peer_seconds:.3f}", "", f"{peer_seconds / own_time:.1f}×"


def format_timing(label, timing, ratio=""):
    return label, f"{timing.seconds:.1f}", f"{timing.megabytes:.0f}", ratio


def write_tenfold_corpus(texts, path):
    """Join each review's first half with another's second, so that nearly all rows are distinct."""
    halves = [(words[: len(words) // 2], words[len(words) // 2 :]) for words in map(str.split, texts)]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "rating"])
        for shift in range(10):
            for row, (first, _) in enumerate(halves):
                writer.writerow([" ".join(first + halves[row - shift][1]), 1 + row % 5])
    return path


def time_peers(parts, rows, new_rows, size):
    """Yield each peer's name, its task and its seconds."""
    if "cbow" in parts:
        yield "gensim's CBOW", "training", time_call(lambda: peers.train_cbow(rows))
    if "lda" in parts:
        trained = []
        yield "LDA", "training", time_call(lambda: trained.append(peers.train_lda(rows, size)))
        documents = [trained[0].make_doc(row) for row in new_rows if row]
        yield "LDA", "inference", time_call(lambda: trained[0].infer(documents, workers=get_thread_count()))
    if "doc2vec" in parts:
        model = peers.train_doc2vec(rows, size)
        with ThreadPoolExecutor(get_thread_count()) as pool:
            yield "Doc2Vec", "inference", time_call(lambda: list(pool.map(model.infer_vector, new_rows)))


def time_corpus(name, parts, directory):
    train_path = peers.CORPUS_PATHS[name][0]
    test_path = train_path.with_name(train_path.name.replace("train", "test"))
    time_mvtui("train", "doc2feat", REVIEWS)  # compiles, if need be
    # Each in a store of its own, since a store keeps a corpus only once.
    timings = []
    for attempt in range(3):
        os.environ["MVTUI_HOME"] = str(directory / f"home-{attempt}")
        timings.append(time_mvtui("train", "doc2feat", train_path, "--name", "run"))
    trained = min(timings, key=lambda timing: timing.seconds)
    yield format_timing(f"train doc2feat, {name}", trained)
    annotate = partial(time_mvtui, "annotate", "run", "--out", directory / "vectors.npy", "--force")
    annotated = annotate(test_path, repeat=3)
    yield format_timing("annotate its test file", annotated)

    batch = peers.load_corpus(name)[0]
    model, new = peers.train_doc2feat(batch), load_dataset([str(test_path)], labelled=False).whole()
    yield "transform alone, one thread", f"{time_call(lambda: model.transform(new), repeat=3):.2f}", "", ""
    if parts & set(PEERS):
        rows, new_rows = peers.tokenize_for_peers(batch), peers.tokenize_for_peers(new)
        for peer, work, peer_seconds in time_peers(parts, rows, new_rows, peers.FEATURE_COUNTS[name]):
            own_time = trained if work == "training" else annotated
            yield f"{peer}, {work}", f"{peer_seconds:.1f}", "", f"{peer_seconds / own_time.seconds:.1f}×"
    if "scale" in parts:
        large = write_tenfold_corpus(batch.texts, directory / "large.csv")
        timing = time_mvtui("train", "doc2feat", large)
        yield format_timing(
            "train doc2feat, ten times the reviews", timing, f"{timing.seconds / trained.seconds:.1f}×"
        )
        timing = annotate(large)
        yield format_timing(
            "annotate, ten times the reviews", timing, f"{timing.seconds / annotated.seconds:.1f}×"
        )


def measure_parts(parts, name, directory):
    if "kernel" in parts:
        yield from time_kernel()
    if {"train", *PEERS, "scale"} & parts:
        yield from time_corpus(name, parts, directory)


def main(arguments):
    parts = set(arguments) & set(PARTS) or set(PARTS)
    with use_scratch_store() as directory:
        rows = measure_parts(parts, "stars-sr" if "--small" in arguments else "imdb", directory)
        print_table(("Work", "Seconds", "Peak MB", "Time against doc2feat's"), rows)


if __name__ == "__main__":
    main(sys.argv[1:])
