"""One pass over a review source, and the per-row and per-mention arrays that it yields."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mvtui.arrays import Ints, Mask
from mvtui.io.raw_table import cast_to_string
from mvtui.workflows.parallel import map_chunks
from mvtui.workflows.report.mentions import MentionExtractor, Mentions
from mvtui.workflows.report.source import ReviewSource
from mvtui.workflows.tags.model import Theme

_MIN_DUPLICATE_JACCARD = 0.5


@dataclass(frozen=True)
class MentionIndex:
    """`classes`, `token_counts` and `row_hashes` have one entry per row.

    A hash covers all the row's cells.
    """

    mentions: Mentions
    classes: Ints
    token_counts: Ints
    row_hashes: Ints

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Join `parts` whose mentions already hold their final row numbers."""
        return cls(
            Mentions.concatenate([part.mentions for part in parts]),
            np.concatenate([part.classes for part in parts]),
            np.concatenate([part.token_counts for part in parts]),
            np.concatenate([part.row_hashes for part in parts]),
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        mention_keys = ("rows", "themes", "sides", "starts", "ends", "anchors", "scores", "quote_scores")
        mentions = Mentions(*(arrays[key] for key in mention_keys))
        return cls(mentions, arrays["classes"], arrays["token_counts"], arrays["row_hashes"])

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Return the arrays by their stored keys. They hold no text."""
        return {
            "rows": self.mentions.rows,
            "themes": self.mentions.themes,
            "sides": self.mentions.sides,
            "starts": self.mentions.starts,
            "ends": self.mentions.ends,
            "anchors": self.mentions.anchors,
            "scores": self.mentions.scores,
            "quote_scores": self.mentions.quote_scores,
            "classes": self.classes,
            "token_counts": self.token_counts,
            "row_hashes": self.row_hashes,
        }

    @property
    def row_count(self) -> int:
        return len(self.classes)

    @cached_property
    def has_text(self) -> Mask:
        """Rows without text count in no proportion."""
        return np.asarray(self.token_counts > 0)

    @cached_property
    def is_distinct(self) -> Mask:
        """Whether each row has text and is not an exact repeat of an earlier row."""
        is_first = np.zeros(self.row_count, bool)
        is_first[np.unique(self.row_hashes, return_index=True)[1]] = True
        return is_first & self.has_text

    @cached_property
    def is_unmatched(self) -> Mask:
        is_unmatched = self.has_text.copy()
        is_unmatched[self.mentions.rows] = False
        return is_unmatched

    def find_duplicate_features(self, themes: Sequence[Theme]) -> dict[int, str]:
        """Map the index of each untagged feature that covers much the same reviews as a tag to that tag."""
        features = [index for index, theme in enumerate(themes) if not theme.tagged and not theme.definition]
        rows, mentioned = self.mentions.rows, self.mentions.themes
        sizes, duplicates = np.bincount(mentioned, minlength=len(themes)), dict[int, str]()
        for index, tag in enumerate(themes):
            if tag.tagged and features:
                shared = np.bincount(
                    mentioned[np.isin(rows, rows[mentioned == index])], minlength=len(themes)
                )
                is_similar = shared > _MIN_DUPLICATE_JACCARD * (sizes + sizes[index] - shared)
                duplicates |= {feature: tag.name for feature in features if is_similar[feature]}
        return duplicates


def collect_mentions(
    extractor: MentionExtractor,
    source: ReviewSource,
    scheduler: str | None,
    on_rows: Callable[[int], object],
    known_mentions: MentionIndex | None = None,
) -> MentionIndex:
    """Extract the rows after `known_mentions`, and call `on_rows` with each chunk's row count."""
    parts = [known_mentions] if known_mentions else []
    row_count = known_mentions.row_count if known_mentions else 0
    on_rows(row_count)
    for chunk, extraction in map_chunks(extractor.extract, source.iter_chunks(row_count), scheduler):
        string_frame = pl.DataFrame({column.name: cast_to_string(column) for column in chunk.frame})
        source.retain_rows(string_frame, chunk.line_numbers, extraction.tokens)
        parts.append(
            MentionIndex(
                replace(extraction.mentions, rows=extraction.mentions.rows + np.int32(row_count)),
                chunk.batch.classes.astype(np.int16),
                extraction.tokens.lengths.astype(np.int32),
                string_frame.fill_null("").hash_rows().to_numpy(),
            )
        )
        row_count += len(chunk.batch)
        on_rows(len(chunk.batch))
    return MentionIndex.concatenate(parts)
