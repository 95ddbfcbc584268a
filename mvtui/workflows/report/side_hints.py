"""Sides that a column implies, as in an export with separate columns for pros and cons."""

from bisect import bisect_right

import numpy as np
import polars as pl

from mvtui.arrays import Floats
from mvtui.data.batch import Batch
from mvtui.io.text_parts import SideSpans, find_side_spans
from mvtui.text.tokenizers import get_tokenizer
from mvtui.workflows.report.clause_sentiment import Clauses
from mvtui.workflows.report.theme_assignment import ThemeMatches

_HINT_SCORE = 0.5


class _HintedBatch(Batch):
    """Carries the hints to the worker that processes the batch."""

    def __init__(self, batch: Batch, side_spans: SideSpans) -> None:
        super().__init__(batch.texts, batch.targets, tokens=batch.tokens())
        self.side_spans = side_spans


def create_review_batch(batch: Batch, frame: pl.DataFrame) -> Batch:
    """Return `batch`, with the side hints of `frame` attached if it has any."""
    side_spans = find_side_spans(frame, batch.texts)
    return batch if side_spans is None else _HintedBatch(batch, side_spans)


def apply_side_hints(batch: Batch, clauses: Clauses, matches: ThemeMatches, scores: Floats) -> Floats:
    """Give each neutral or unread match the sign of the column that its clause came from."""
    if not isinstance(batch, _HintedBatch):
        return scores
    hints, scores, offsets = batch.side_spans, scores.copy(), batch.tokens().offsets
    token_spans, previous_row = [], -1
    for index in np.flatnonzero(np.nan_to_num(scores) == 0).tolist():
        clause = matches.clauses[index]
        row = int(clauses.rows[clause])
        if row != previous_row:
            token_spans, previous_row = get_tokenizer().find_spans(batch.texts[row]), row
        character = token_spans[clauses.starts[clause] - offsets[row]][0]
        first, last = np.searchsorted(hints.rows, [row, row + 1])
        hint = bisect_right(hints.starts, character, first, last) - 1
        if hint >= first and character < hints.ends[hint]:
            scores[index] = _HINT_SCORE * hints.signs[hint]
    return scores
