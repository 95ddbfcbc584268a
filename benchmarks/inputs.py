"""Generated Croatian input files of any size, for timing."""

import gzip
import re
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.common import DATA_DIRECTORY


def generate_sentences(count: int) -> list[str]:
    """Return distinct sentences: those of the corpus, then halves of two joined together."""
    text = gzip.decompress((DATA_DIRECTORY / "hr" / "corpus.txt.gz").read_bytes()).decode()
    word_lists = (sentence.split() for sentence in re.split(r"(?<=[.!?])\s+|\n", text))
    pool = [words for words in word_lists if 4 <= len(words) <= 60]
    order = np.random.default_rng(0).permutation(len(pool)).tolist()
    sentences: dict[str, None] = {}
    for index in range(2 * count):
        first, second = pool[order[index % len(pool)]], pool[order[(index + index // len(pool)) % len(pool)]]
        sentences[" ".join(first[: len(first) // 2] + second[len(second) // 2 :])] = None
        if len(sentences) == count:
            break
    return list(sentences)


def write_sentences(path: Path, count: int) -> Path:
    pl.DataFrame({"text": generate_sentences(count)}).write_csv(path)
    return path


def write_reviews(path: Path, count: int) -> Path:
    """Write rated reviews, each made of the halves of two real ones with the same rating."""
    paths = (DATA_DIRECTORY / "hr" / f"stars-sr.{split}.csv" for split in ("train", "test"))
    table = pl.concat(map(pl.read_csv, paths))
    word_lists, ratings = [text.split() for text in table["text"]], table["label"].to_numpy()
    rows_by_rating = {rating: np.flatnonzero(ratings == rating) for rating in np.unique(ratings)}
    rng = np.random.default_rng(count)
    rows = rng.integers(len(word_lists), size=count)
    texts = []
    for row in rows:
        first, second = word_lists[row], word_lists[rng.choice(rows_by_rating[ratings[row]])]
        texts.append(" ".join(first[: len(first) // 2 + 1] + second[len(second) // 2 :]))
    pl.DataFrame({"text": texts, "label": ratings[rows]}).write_csv(path)
    return path
