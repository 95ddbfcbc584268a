"""Clause segmentation of a batch, and the sentiment of its clauses."""

from dataclasses import dataclass

import numpy as np

from mvtui.arrays import Floats, Ints
from mvtui.data.batch import Batch
from mvtui.text.segmentation import Break, find_fine_breaks
from mvtui.text.tokens import Tokens
from mvtui.workflows.sentiment.predictors import Predictor
from mvtui.workflows.sentiment.scoring import LanguageCodes

# A polar clause keeps its sign even where the expected score is near zero or on the other side of it.
_MIN_POLAR_SCORE = 0.01


@dataclass(frozen=True)
class Clauses:
    """Clause `c` is batch tokens `starts[c]:ends[c]`, in review `rows[c]`, after a break of `levels[c]`.

    `tokens` has one row per clause.
    """

    tokens: Tokens
    rows: Ints
    starts: Ints
    ends: Ints
    levels: Ints

    def locate_tokens(self, token_indices: Ints) -> Ints:
        """Return the index of the clause that contains each of `token_indices`."""
        return np.searchsorted(self.starts, token_indices, side="right") - 1


def split_clauses(tokens: Tokens) -> Clauses:
    levels = find_fine_breaks(tokens)
    starts = np.flatnonzero(levels >= Break.COMMA)
    ends = np.append(starts, len(levels))[1:]
    rows = np.searchsorted(tokens.offsets, starts, side="right") - 1
    return Clauses(tokens.spans(starts, ends), rows, starts, ends, levels[starts])


def score_spans(
    predictor: Predictor, tokens: Tokens, starts: Ints, ends: Ints, languages: LanguageCodes
) -> Floats:
    """Score the spans `starts:ends` of `tokens`. `languages` are those of their whole reviews.

    The sign is the polarity that `predict` gives: 0 is neutral, and NaN means that the model abstained.
    """
    if not len(starts):
        return np.zeros(0)
    keys = (starts.astype(np.int64) << 32) + ends
    _, distinct, inverse = np.unique(keys, return_index=True, return_inverse=True)
    spans = Batch(tokens=tokens.spans(starts[distinct], ends[distinct]))
    scored = predictor.score_clauses(spans, languages[distinct])
    signs = scored.polarities - 1
    scores = signs * np.maximum(signs * scored.scores, _MIN_POLAR_SCORE)
    return np.where(scored.polarities < 0, np.nan, scores)[inverse]
