"""The most frequent specific phrases among a theme's complaints or praise."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, islice

import numpy as np

from mvtui.arrays import Ints, offsets_of
from mvtui.data.batch import Batch
from mvtui.lang import Language
from mvtui.text.tokens import Tokens
from mvtui.workflows.report.mentions import NEUTRAL, Mentions
from mvtui.workflows.report.source import ReviewSource
from mvtui.workflows.report.terms import TermVocabulary, choose_surface_form, get_stems, list_surface_forms
from mvtui.workflows.sentiment.predictors import Predictor

_WINDOW_RADIUS, _MAX_SAMPLE_SIZE, _COUNTING_BLOCK_SIZE = 7, 2000, 20_000
_MIN_COUNT, _CANDIDATE_COUNT, _SURFACE_SAMPLE_SIZE = 2, 40, 200
# In a larger theme, a phrase needs one more review.
_MAX_SMALL_THEME_SIZE = 30
# A stem belongs to a theme if it is the matched word in this fraction of its occurrences in the theme's
# clauses.
_MIN_ANCHOR_FRACTION = 0.2
# Below this count, a term can be on one side by chance.
_MIN_SPECIFIC_COUNT = 4
_MAX_OVERLAP, _MIN_SIDE_FRACTION, _MIN_SPECIFICITY = 0.5, 0.6, 0.6
# Ranking weights for terms that say less than a polar pair such as "hladna pizza".
_NEUTRAL_WEIGHT, _SINGLE_WORD_WEIGHT, _GENERIC_WEIGHT = 0.4, 0.3, 0.4


@dataclass(frozen=True)
class Phrase:
    """`count` reviews have the phrase, in any inflection and word order, in the clause that was counted."""

    text: str
    count: int
    mention_indices: Ints = field(repr=False, compare=False)


class PhraseFinder:
    """Holds a window of tokens around the matched word of each polar mention."""

    def __init__(
        self, source: ReviewSource, mentions: Mentions, predictor: Predictor, language: Language
    ) -> None:
        self._predictor, self._language = predictor, language
        self._indices = indices = np.flatnonzero(mentions.is_polar)
        rows, anchors = (
            mentions.rows[indices],
            np.clip(mentions.anchors, mentions.starts, mentions.ends - 1)[indices],
        )
        starts = np.maximum(mentions.starts[indices], anchors - _WINDOW_RADIUS)
        ends = np.minimum(mentions.ends[indices], anchors + _WINDOW_RADIUS + 1)
        window_offsets = offsets_of(ends - starts)
        window_ids, word_ids = np.empty(window_offsets[-1], np.int32), defaultdict[str, int](count().__next__)
        for start_row, tokens in source.iter_token_blocks():
            first, last = np.searchsorted(rows, [start_row, start_row + len(tokens)])
            offsets = tokens.offsets[rows[first:last] - start_row]
            ids = tokens.spans(offsets + starts[first:last], offsets + ends[first:last]).ids
            used_ids, global_ids = np.flatnonzero(np.bincount(ids)), np.zeros(len(tokens.words), np.int32)
            global_ids[used_ids] = [word_ids[tokens.words[word_id]] for word_id in used_ids.tolist()]
            window_ids[window_offsets[first] : window_offsets[last]] = global_ids[ids]
        self._windows = Tokens(list(word_ids), window_ids, window_offsets)
        self._vocabulary = TermVocabulary([self._windows], language)
        self._word_stems = self._vocabulary.encode_words(self._windows)
        self._anchor_ids = window_ids[window_offsets[:-1] + anchors - starts]
        self._themes = mentions.themes[indices]

    def find_phrases(self, mention_indices: Ints, side: int, max_count: int) -> list[Phrase]:
        """Return phrases by descending count.

        All `mention_indices` must have one theme and the polar `side`.
        """
        if len(mention_indices) < _MIN_COUNT:
            return []
        selected = np.searchsorted(self._indices, mention_indices)
        is_other = self._themes == self._themes[selected[0]]
        is_other[selected] = False
        # The phrases are chosen on evenly spaced samples of both sides, and then counted exactly.
        samples = [
            windows[:: len(windows) // _MAX_SAMPLE_SIZE + 1]
            for windows in (selected, np.flatnonzero(is_other))
        ]
        theme_windows = np.concatenate(samples)
        tokens = self._windows.take(theme_windows)
        all_terms = self._vocabulary.extract_terms(tokens)
        terms = all_terms.take(all_terms.rows < len(samples[0]))
        theme_stems = self._find_theme_stems(tokens, theme_windows)
        keys, counts = np.unique(terms.keys, return_counts=True)
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= _MIN_COUNT)]
        on_theme_keys = [key for key in keys[order].tolist() if theme_stems.intersection(get_stems(key))]

        candidates = []
        for key in on_theme_keys[:_CANDIDATE_COUNT]:
            occurrences = terms.take(terms.keys == key)
            indices = self._indices[theme_windows[np.unique(occurrences.rows)]]
            sample = occurrences.take(np.arange(len(occurrences.keys))[:_SURFACE_SAMPLE_SIZE])
            phrase = Phrase(choose_surface_form(list_surface_forms(tokens, sample)), len(indices), indices)
            side_fraction = len(occurrences.keys) / int((all_terms.keys == key).sum())
            if phrase.count >= _MIN_COUNT + (len(selected) > _MAX_SMALL_THEME_SIZE):
                candidates.append((key, phrase, side_fraction))
        if not candidates:
            return []
        ranking = self._select_phrases(candidates, len(samples[0]) / len(theme_windows), side)
        phrases = dict(islice(ranking, max_count))
        if len(samples[0]) < len(selected):
            block_starts = range(0, len(selected), _COUNTING_BLOCK_SIZE)
            blocks = (self._windows.take(selected[start:][:_COUNTING_BLOCK_SIZE]) for start in block_starts)
            block_rows = [self._vocabulary.find_rows(block, list(phrases)) for block in blocks]
            for key, phrase in phrases.items():
                rows = np.concatenate(
                    [start + by_key[key] for start, by_key in zip(block_starts, block_rows, strict=True)]
                )
                phrases[key] = Phrase(phrase.text, len(rows), mention_indices[rows])
        return sorted(phrases.values(), key=lambda phrase: -phrase.count)

    def _find_theme_stems(self, tokens: Tokens, windows: Ints) -> set[int]:
        stems, anchor_counts = np.unique(self._word_stems[self._anchor_ids[windows]], return_counts=True)
        token_stems = np.sort(self._word_stems[tokens.ids])
        counts = np.searchsorted(token_stems, stems, side="right") - np.searchsorted(token_stems, stems)
        return set(stems[anchor_counts >= _MIN_ANCHOR_FRACTION * counts].tolist())

    def _select_phrases(
        self, candidates: list[tuple[int, Phrase, float]], base_fraction: float, side: int
    ) -> Iterator[tuple[int, Phrase]]:
        """Yield the best candidates that do not overlap.

        A candidate is a key, its phrase, and the fraction of its occurrences that are on `side`.
        `base_fraction` is that fraction for all the theme's polar mentions.
        """
        batch = Batch([phrase.text for _, phrase, _ in candidates])
        polarities = self._predictor.score_clauses(batch, np.full(len(batch), self._language)).polarities
        ranking = []
        for (key, phrase, fraction), polarity in zip(candidates, polarities.tolist(), strict=True):
            is_single_word, generic_count = " " not in phrase.text, self._vocabulary.count_generic_stems(key)
            # From 0 for a term that is no more typical of this side than of the other, to 1 for an exclusive
            # one.
            specificity = (fraction - base_fraction) / (1 - base_fraction) if base_fraction < 1 else 1
            is_specific = specificity >= _MIN_SPECIFICITY and phrase.count >= _MIN_SPECIFIC_COUNT
            if polarity == side and not is_single_word and fraction >= _MIN_SIDE_FRACTION:
                weight = (1 + max(specificity, 0)) / 2
            elif is_specific and polarity == (side if is_single_word else NEUTRAL):
                weight = specificity * (_SINGLE_WORD_WEIGHT if is_single_word else _NEUTRAL_WEIGHT)
            else:
                continue
            if generic_count < len(get_stems(key)):
                ranking.append((phrase.count * weight * _GENERIC_WEIGHT**generic_count, key, phrase))
        covered_mentions, used_stems = set[int](), list[set[int]]()
        for _, key, phrase in sorted(ranking, key=lambda entry: -entry[0]):
            stems, indices = set(get_stems(key)), set(phrase.mention_indices.tolist())
            is_redundant = any(stems <= used or used <= stems for used in used_stems)
            if not is_redundant and len(indices & covered_mentions) <= _MAX_OVERLAP * len(indices):
                yield key, phrase
                used_stems.append(stems)
                covered_mentions |= indices
