"""Building a phrase table from rated reviews: how often each bigram occurs under each rating."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from mvtui.data.batch import Batch
from mvtui.errors import MvtuiError
from mvtui.hints import format_option
from mvtui.io.options import DEFAULT_READ_OPTIONS, ReadOptions
from mvtui.io.schema.label_scales import Scale
from mvtui.io.table import Source, open_table
from mvtui.io.writers.tables import check_output_path, write_table
from mvtui.lang.normalization import fold
from mvtui.workflows.datasets.loading import get_dataset_name, load_labelled_dataset

_BIGRAM_COLUMNS = ("first", "second")


@dataclass(frozen=True)
class MinedBigrams:
    """`table` has a row per bigram, most frequent first. `labels_by_column` names each column's label."""

    table: pl.DataFrame
    labels_by_column: dict[str, str]
    review_count: int


def mine_bigrams(
    sources: Sequence[Source],
    output_path: Path | None = None,
    options: ReadOptions = DEFAULT_READ_OPTIONS,
    *,
    min_count: int,
    first_words: Collection[str] | None = None,
    overwrite: bool = False,
) -> MinedBigrams:
    if output_path is not None:
        check_output_path(output_path, inputs=sources, overwrite=overwrite)
    data = load_labelled_dataset(sources, options)
    name = get_dataset_name(data)
    if data.kind == "phrases":
        raise MvtuiError(f"{name} is a phrase table already. Give reviews with a rating each.")
    assert data.scale is not None
    allowed_words = None if first_words is None else {fold(word.strip()) for word in first_words}
    parts: list[pl.DataFrame] = []
    for batch in data.batches():
        parts.append(_count_bigrams(batch, allowed_words))
        # Merging only once the new parts outweigh the merged one keeps the total work linear.
        if sum(map(len, parts[1:])) > len(parts[0]):
            parts = [_merge_counts(parts)]
    counts = _merge_counts(parts).with_columns(total=pl.col("count").sum().over(_BIGRAM_COLUMNS))
    frequent = counts.filter(pl.col("total") >= min_count)
    if frequent.is_empty():
        if len(counts):
            hint = f"Lower {format_option('min_count')}."
        elif allowed_words is not None:
            hint = f"Allow other words with {format_option('first')}."
        else:
            hint = "Each text is a single word."
        raise MvtuiError(f"No pair of words occurs {min_count} times or more in {name}. {hint}")

    ratings, max_rating = _assign_ratings(data.scale)
    rating = pl.col("class").replace_strict(dict(enumerate(ratings)))
    columns = [
        pl.col("count").filter(rating == value).sum().alias(str(value)) for value in range(1, max_rating + 1)
    ]
    table = (
        frequent.group_by("total", phrase=pl.concat_str(_BIGRAM_COLUMNS, separator=" "))
        .agg(columns)
        .sort("total", "phrase", descending=[True, False])
        .drop("total")
    )
    if output_path is not None:
        write_table(output_path, [table], inputs=sources, overwrite=overwrite)
    return MinedBigrams(table, dict(zip(map(str, ratings), data.scale.labels.names, strict=True)), data.rows)


def read_words(source: Source) -> list[str]:
    """Return the words of a list, however they are spread over its lines."""
    chunks = open_table(source, labels="ignore").iter_chunks()
    return [word for chunk in chunks for text in chunk.batch.texts for word in text.replace(",", " ").split()]


def _count_bigrams(batch: Batch, allowed_words: Collection[str] | None) -> pl.DataFrame:
    tokens = batch.tokens()
    can_start = tokens.is_word
    if allowed_words is not None:
        can_start = can_start & np.array([fold(word) in allowed_words for word in tokens.words], bool)
    rows = np.repeat(np.arange(len(tokens)), tokens.lengths)
    first, second = tokens.ids[:-1], tokens.ids[1:]
    mask = can_start[first] & tokens.is_word[second] & (rows[:-1] == rows[1:])
    bigrams = pl.DataFrame(
        {"first": first[mask], "second": second[mask], "class": batch.classes[rows[1:][mask]]}
    )
    counts = bigrams.group_by(bigrams.columns).agg(count=pl.len().cast(pl.Int64))
    words = pl.Series(tokens.words, dtype=pl.String)
    return counts.with_columns(words.gather(counts[name]).alias(name) for name in _BIGRAM_COLUMNS)


def _merge_counts(parts: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(parts).group_by(*_BIGRAM_COLUMNS, "class").agg(pl.col("count").sum())


def _assign_ratings(scale: Scale) -> tuple[list[int], int]:
    """Return each label's column and the last column. An unused rating stays as a column of zeros."""
    names = scale.labels.names
    if [name for name in map(str, range(1, 11)) if name in names] != list(names):
        return list(range(1, len(names) + 1)), len(names)
    max_rating = scale.rating_range[1] if scale.rating_range else 0
    return list(map(int, names)), max(int(names[-1]), int(max_rating) if max_rating <= 10 else 0)
