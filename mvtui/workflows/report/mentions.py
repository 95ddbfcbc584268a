"""Extraction of mentions: one for each pair of a review and a theme that it is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from mvtui.arrays import Floats, Ints, Mask, offsets_of
from mvtui.data.batch import Batch
from mvtui.lang.dependent_clauses import INDIRECT_MARKERS
from mvtui.lang.normalization import fold_cached
from mvtui.text.segmentation import Break
from mvtui.text.tokens import Tokens
from mvtui.workflows.report.attribution import find_misattributed_matches
from mvtui.workflows.report.clause_sentiment import Clauses, score_spans, split_clauses
from mvtui.workflows.report.fragments import find_complete_spans
from mvtui.workflows.report.side_hints import apply_side_hints
from mvtui.workflows.report.theme_assignment import ThemeAssigner, ThemeMatches, find_group_argmax
from mvtui.workflows.sentiment.predictors import Predictor

NEGATIVE, NEUTRAL, POSITIVE, UNREAD = range(4)
SIDE_NAMES = ("negative", "neutral", "positive", "unread")

# The range of token counts in which a clause reads well as a quote.
_MIN_QUOTE_LENGTH, _MAX_QUOTE_LENGTH = 5, 14
# A whole sentence reads better than a part of one, and a direct statement than an indirect one.
_OPEN_END_FACTOR, _INDIRECT_FACTOR = 0.8, 0.5


@dataclass(frozen=True)
class Mentions:
    """Sorted by row. Each mention is represented by the clause that shows its side best.

    `starts`, `ends` and `anchors` are token indices within the review, `scores` are the clause's sentiment
    (NaN if unread), and `quote_scores` rate the clause as a quote.
    """

    rows: Ints
    themes: Ints
    sides: Ints
    starts: Ints
    ends: Ints
    anchors: Ints
    scores: Floats
    quote_scores: Floats

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def is_polar(self) -> Mask:
        return np.isin(self.sides, (NEGATIVE, POSITIVE))


class MentionEditor(Protocol):
    """Corrects the extraction, for example from stored answers. It must be picklable and thread-safe."""

    def edit_matches(self, batch: Batch, clauses: Clauses, matches: ThemeMatches) -> ThemeMatches:
        """Return `matches` with pairs added or removed, in any order."""

    def edit_scores(self, batch: Batch, clauses: Clauses, matches: ThemeMatches, scores: Floats) -> Floats:
        """Return one score per pair: below 0 a complaint, above 0 praise, 0 neutral and NaN unread."""


@dataclass(frozen=True)
class Extraction:
    mentions: Mentions
    tokens: Tokens


@dataclass(frozen=True)
class MentionExtractor:
    """Thread-safe and picklable."""

    assigner: ThemeAssigner
    predictor: Predictor
    editor: MentionEditor | None = None

    def extract(self, batch: Batch) -> Extraction:
        tokens = batch.tokens()
        clauses = split_clauses(tokens)
        matches = self.assigner.assign(tokens, clauses) if len(clauses.rows) else ThemeMatches.concatenate([])
        if self.editor and len(clauses.rows):
            matches = self.editor.edit_matches(batch, clauses, matches).deduplicate()
        scores, starts, ends = self._score_matches(batch, clauses, matches)
        scores = apply_side_hints(batch, clauses, matches, scores)
        if self.editor and len(matches):
            scores = self.editor.edit_scores(batch, clauses, matches, scores)
        return Extraction(_aggregate_by_review(tokens, clauses, matches, starts, ends, scores), tokens)

    def _score_matches(
        self, batch: Batch, clauses: Clauses, matches: ThemeMatches
    ) -> tuple[Floats, Ints, Ints]:
        """Return the score of each match, and the start and end token of the text that was scored."""
        rows, starts, ends = (
            array[matches.clauses] for array in (clauses.rows, clauses.starts, clauses.ends)
        )
        if not len(matches):
            return np.zeros(0), starts, ends
        languages = self.predictor.detect_languages(batch)[rows]
        scores = score_spans(self.predictor, batch.tokens(), starts, ends, languages)
        complete_starts, complete_ends = (array[matches.clauses] for array in find_complete_spans(clauses))
        is_watched = np.array([theme.watch for theme in self.assigner.themes])[matches.themes]
        is_fragment = (complete_starts != starts) | (complete_ends != ends)
        fragments = np.flatnonzero((scores == 0) & is_fragment & ~is_watched)
        spans = (complete_starts[fragments], complete_ends[fragments], languages[fragments])
        scores[fragments] = np.nan_to_num(score_spans(self.predictor, batch.tokens(), *spans))
        completed = fragments[scores[fragments] != 0]
        starts[completed], ends[completed] = complete_starts[completed], complete_ends[completed]
        arguments = (batch.tokens(), matches, (starts, ends), languages, scores)
        scores[find_misattributed_matches(self.predictor, self.assigner.themes, *arguments)] = 0
        return scores, starts, ends


def rate_quote_lengths(token_counts: Ints) -> Floats:
    """Return 1 for a clause of a readable length, and less the shorter or longer it is."""
    return np.asarray(
        np.minimum(token_counts / _MIN_QUOTE_LENGTH, _MAX_QUOTE_LENGTH / token_counts).clip(max=1)
    )


def _has_indirect_marker(tokens: Tokens, starts: Ints, ends: Ints) -> Mask:
    markers = frozenset[str]().union(*INDIRECT_MARKERS.values())
    is_marker = np.fromiter(
        map(markers.__contains__, map(fold_cached, tokens.words)), bool, len(tokens.words)
    )
    cumulative_counts = offsets_of(is_marker[tokens.ids])
    return np.asarray(cumulative_counts[ends] > cumulative_counts[starts])


def _aggregate_by_review(
    tokens: Tokens, clauses: Clauses, matches: ThemeMatches, starts: Ints, ends: Ints, scores: Floats
) -> Mentions:
    """Give each review one side per theme: the sign of the weighted sum of its clauses' `scores`."""
    rows = clauses.rows[matches.clauses]
    theme_count = int(matches.themes.max(initial=0)) + 1
    _, groups = np.unique(rows * theme_count + matches.themes, return_inverse=True)
    is_read, polar_scores = ~np.isnan(scores), np.nan_to_num(scores)
    # The longer a clause, the more likely its sentiment concerns something else in it.
    totals = np.bincount(groups, polar_scores / np.maximum(ends - starts, _MIN_QUOTE_LENGTH))
    has_complaint = np.bincount(groups, polar_scores < 0) > 0
    signs = np.where((totals == 0) & has_complaint, -1, np.sign(totals))[groups]

    sentence_bounds = np.append(clauses.starts[clauses.levels >= Break.SENTENCE], len(tokens.ids))
    open_end_counts = 2 - np.isin(starts, sentence_bounds).astype(int) - np.isin(ends, sentence_bounds)
    # Without the last factor, a clause about three themes would be the first quote of each.
    quote_scores = matches.weights * rate_quote_lengths(ends - starts) * _OPEN_END_FACTOR**open_end_counts
    quote_scores *= np.where(signs == 0, 1, abs(polar_scores))
    quote_scores *= _INDIRECT_FACTOR ** _has_indirect_marker(tokens, starts, ends)
    quote_scores /= np.bincount(matches.clauses)[matches.clauses]
    best = find_group_argmax(groups, quote_scores + 100 * (is_read & (np.sign(polar_scores) == signs)))

    anchors = np.where(matches.anchors < 0, (starts + ends) // 2, matches.anchors)
    row_offsets = tokens.offsets[rows[best]]
    return Mentions(
        rows=rows[best].astype(np.int32),
        themes=matches.themes[best].astype(np.int16),
        sides=np.where(is_read, NEUTRAL + signs, UNREAD)[best].astype(np.int8),
        starts=(starts[best] - row_offsets).astype(np.int32),
        ends=(ends[best] - row_offsets).astype(np.int32),
        anchors=(anchors[best] - row_offsets).astype(np.int32),
        scores=scores[best].astype(np.float32),
        quote_scores=quote_scores[best].astype(np.float16),
    )
