"""Comparing two themes by their documents and words in a corpus's sample."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import numpy as np

from mvtui.arrays import Mask
from mvtui.lang import is_content_word, stem_word
from mvtui.lang.normalization import fold
from mvtui.store.database import Store
from mvtui.store.matches import get_matches
from mvtui.text.phrase_matcher import compile_pattern
from mvtui.text.seeds import Definition
from mvtui.workflows.features.corpus import open_stored_corpus
from mvtui.workflows.features.listing import FeatureRun, get_feature
from mvtui.workflows.tags.model import Theme

# Unlike a share of common documents, a correlation discounts the overlap that long documents have by chance.
_MIN_CORRELATION = 0.5
# A theme that shares fewer stems, and covers less, is one part of the other: `Lift` of `Building`.
_MIN_SHARED_STEM_COUNT, _MIN_COVERAGE = 3, 0.85
_PRIOR_ROW_COUNT = 5
_FEATURE_WORD_COUNT = 10


class ThemeComparer:
    def __init__(self, store: Store, run: FeatureRun) -> None:
        self._store, self._run_id, self._corpus = store, run.id, open_stored_corpus(store, run.id)
        self._match_rows = cache(self._compute_row_mask)

    def find_correlated(self, theme: Theme, others: Iterable[Theme]) -> Theme | None:
        """Return the one of `others` that has much the same documents as `theme`, if any."""
        mask = self._match_rows(theme)
        correlations = {other: _compute_correlation(mask, self._match_rows(other)) for other in others}
        best = max(correlations, key=correlations.__getitem__)
        return best if correlations[best] >= _MIN_CORRELATION else None

    def subtract_part(self, whole: Theme, part: Theme) -> Definition | None:
        """Return the definition of `whole` without the seeds of `part`, or None if `part` is all of it."""
        rows, definition = self._match_rows(whole), whole.definition
        coverage = (rows & self._match_rows(part)).sum() / (rows.sum() + _PRIOR_ROW_COUNT)
        if definition is None or coverage >= _MIN_COVERAGE:
            return None
        part_words = self._find_words(part.definition) if part.definition else set()
        for feature in part.features:
            words = get_feature(self._store, self._run_id, feature, top=_FEATURE_WORD_COUNT).words
            part_words |= self._find_words(
                Definition(tuple(word for word, _ in words), (), definition.language)
            )
        shared_stems = set(map(stem_word, part_words & self._find_words(definition)))
        seed_words = {seed: self._find_words(replace(definition, words=(seed,))) for seed in definition.words}
        kept_seeds = tuple(seed for seed, words in seed_words.items() if not words or not words <= part_words)
        shares_name = stem_word(fold(whole.name)) in shared_stems
        is_part = kept_seeds and len(shared_stems) < _MIN_SHARED_STEM_COUNT and not shares_name
        return replace(definition, words=kept_seeds) if is_part else None

    def _find_words(self, definition: Definition) -> set[str]:
        """Return the folded content words that `definition` matches in the sample."""
        block = self._corpus.sample.block
        positions = np.concatenate([hits.ravel() for hits in compile_pattern(definition).find_hits(block)])
        words = (block.lexicon.folded[index] for index in np.unique(block.ids[positions]).tolist())
        return set(filter(is_content_word, words))

    def _compute_row_mask(self, theme: Theme) -> Mask:
        sample_rows = self._corpus.sample.rows
        mask = np.zeros(len(sample_rows), bool)
        if theme.definition:
            mask |= self._corpus.match_sample(theme.definition)
        for feature in theme.features:
            mask |= np.isin(sample_rows, get_matches(self._store, self._run_id, feature)[0])
        return mask


def _compute_correlation(left: Mask, right: Mask) -> float:
    """Return the phi coefficient of two masks, or 0 if either is constant."""
    left_share, right_share = float(left.mean()), float(right.mean())
    variance = left_share * (1 - left_share) * right_share * (1 - right_share)
    return float(((left & right).mean() - left_share * right_share) / variance**0.5) if variance else 0.0
