"""Readers for the training data's files."""

import csv
from functools import cache
from pathlib import Path

DATA_DIRECTORY = Path(__file__).parent


def read_rows(language: str, glob_pattern: str) -> list[list[str]]:
    """Return the rows, without headers, of the unquoted tab-separated files that match `glob_pattern`."""
    return [
        line.split("\t")
        for path in sorted((DATA_DIRECTORY / language).glob(glob_pattern))
        for line in path.read_text(encoding="utf-8").splitlines()[1:]
        if line
    ]


def load_rated_words(language: str, table_name: str) -> dict[str, float]:
    return {
        word: float(rating)
        for rating, words in read_rows(language, f"words/{table_name}.tsv")
        for word in words.split(", ")
    }


@cache
def load_irregular_forms(language: str) -> dict[str, list[str]]:
    return {lemma: forms.split(", ") for lemma, forms in read_rows(language, "words/irregular.tsv")}


def load_grid(language: str) -> dict[tuple[str, str], float]:
    """Return the rating of each (adverb, adjective) pair. Only Croatian has a grid."""
    return {
        (adverb, row["adjective"]): float(rating)
        for path in (DATA_DIRECTORY / language).glob("grid/grid.csv")
        for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines())
        for adverb, rating in list(row.items())[1:]
    }
