"""Attribution of a complaint in a clause with several themes.

In "hrana kasni", the negative word is itself the mention of late delivery, and says nothing about the food.
"""

from collections.abc import Sequence

import numpy as np

from mvtui.arrays import Floats, Ints, Mask, offsets_of, ranges
from mvtui.lang.clause_patterns import ADJECTIVE, tag_word
from mvtui.text.tokens import Tokens
from mvtui.workflows.report.clause_sentiment import score_spans
from mvtui.workflows.report.theme_assignment import ThemeMatches
from mvtui.workflows.sentiment.predictors import Predictor
from mvtui.workflows.sentiment.scoring import LanguageCodes
from mvtui.workflows.tags.model import Theme


def find_misattributed_matches(
    predictor: Predictor,
    themes: Sequence[Theme],
    tokens: Tokens,
    matches: ThemeMatches,
    spans: tuple[Ints, Ints],
    languages: LanguageCodes,
    scores: Floats,
) -> Ints:
    """Return the complaints that disappear without the negative seed words of other categories' themes.

    `matches` must be sorted by clause. `spans`, `languages` and `scores` have one entry per match.
    """
    is_shared = (scores < 0) & (matches.anchors >= 0) & (np.bincount(matches.clauses)[matches.clauses] > 1)
    shared = np.flatnonzero(is_shared)
    anchors, clauses = matches.anchors[shared], matches.clauses[shared]
    is_carrier = score_spans(predictor, tokens, anchors, anchors + 1, languages[shared]) < 0
    # An adjective describes the other theme's noun, as in "bezobrazan dostavljač".
    words = zip(tokens.ids[anchors[is_carrier]].tolist(), languages[shared][is_carrier].tolist(), strict=True)
    is_carrier[is_carrier] = [tag_word(tokens.words[word], language) != ADJECTIVE for word, language in words]

    # Pair each match that has a neutral word with each match of its clause that has a negative one.
    carriers, carrier_clauses, subjects = shared[is_carrier], clauses[is_carrier], shared[~is_carrier]
    bounds = (np.searchsorted(carrier_clauses, clauses[~is_carrier], side=side) for side in ("left", "right"))
    carrier_indices, offsets = ranges(*bounds)
    subjects, carriers = np.repeat(subjects, np.diff(offsets)), carriers[carrier_indices]
    is_allowed = _build_attribution_table(themes)[matches.themes[subjects], matches.themes[carriers]]
    candidates, pair_candidates = np.unique(subjects[is_allowed], return_inverse=True)

    starts = spans[0][candidates]
    token_indices, offsets = ranges(starts, spans[1][candidates])
    removed = offsets[pair_candidates] + matches.anchors[carriers[is_allowed]] - starts[pair_candidates]
    is_kept = ~np.isin(np.arange(len(token_indices)), removed)
    offsets = offsets_of(is_kept)[offsets]
    remainders = Tokens(tokens.words, tokens.ids[token_indices[is_kept]], offsets)
    remaining_scores = score_spans(predictor, remainders, offsets[:-1], offsets[1:], languages[candidates])
    return candidates[~(remaining_scores < 0)]


def _build_attribution_table(themes: Sequence[Theme]) -> Mask:
    """Return whether the row's theme can lose its sign to a word of the column's theme.

    A tag can lose it only to another tag, so that its counts are the same without the untagged themes.
    """
    return np.array(
        [
            [
                carrier.definition is not None
                and not subject.watch
                and (carrier.tagged or not subject.tagged)
                and (subject.category is None or subject.category != carrier.category)
                for carrier in themes
            ]
            for subject in themes
        ]
    )
