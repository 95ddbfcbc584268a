"""Assignment of themes to clauses."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from mvtui.arrays import Floats, Ints, Mask, offsets_of, ranges
from mvtui.data.batch import Batch
from mvtui.lang import is_content_word
from mvtui.text.phrase_matcher import TokenBlock, compile_pattern
from mvtui.text.tokens import Tokens
from mvtui.workflows.features.model import FeatureModel
from mvtui.workflows.report.clause_sentiment import Clauses
from mvtui.workflows.tags.model import Theme
from mvtui.workflows.themes.matcher import ThemeMatcher

# A short clause is close to many features, so a feature must reach this fraction of the clause's highest
# value. Tags need less: "hladna pizza" is closest to pizza, and must still count for cold food.
_MIN_RELATIVE_VALUE, _MIN_RELATIVE_VALUE_FOR_TAGS = 0.7, 0.5


@dataclass(frozen=True)
class ThemeMatches:
    """Pairs of a clause index and a theme index.

    `weights` rate each match from 0 to 1. `anchors` hold the batch index of the token that matched, or −1.
    """

    clauses: Ints
    themes: Ints
    weights: Floats
    anchors: Ints

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        empty = np.zeros(0, np.int64)
        return cls(
            np.concatenate([empty, *(part.clauses for part in parts)]),
            np.concatenate([empty, *(part.themes for part in parts)]),
            np.concatenate([np.zeros(0), *(part.weights for part in parts)]),
            np.concatenate([empty, *(part.anchors for part in parts)]),
        )

    def __len__(self) -> int:
        return len(self.clauses)

    def take(self, selector: Ints | Mask) -> "ThemeMatches":
        return ThemeMatches(
            self.clauses[selector], self.themes[selector], self.weights[selector], self.anchors[selector]
        )

    def deduplicate(self) -> "ThemeMatches":
        """Return each pair once, with its highest weight, sorted by clause and then by theme."""
        keys = self.clauses.astype(np.int64) * (int(self.themes.max(initial=0)) + 1) + self.themes
        _, groups = np.unique(keys, return_inverse=True)
        return self.take(find_group_argmax(groups, self.weights))


def find_group_argmax(groups: Ints, values: Floats) -> Ints:
    """Return the index of the first maximum of `values` in each group. `groups` are numbered without gaps."""
    maxima = np.full(int(groups.max(initial=-1)) + 1, -np.inf)
    np.maximum.at(maxima, groups, values.astype(np.float64))
    candidates = np.flatnonzero(values == maxima[groups])
    indices = np.full(len(maxima), len(groups))
    np.minimum.at(indices, groups[candidates], candidates)
    return indices


@dataclass(frozen=True)
class ThemeAssigner:
    """`generic_features` names the untagged features that are omitted because they have no subject.

    Untagged features stay among the `competing_features` even if they are not reported, so that a tag's
    counts are the same with and without them.
    """

    model: FeatureModel
    themes: list[Theme]
    competing_features: list[int]
    generic_features: list[str]

    @classmethod
    def from_matcher(cls, matcher: ThemeMatcher, include_untagged: bool = True) -> Self:
        themes = [theme for theme in matcher.themes if not _is_generic(theme)] or list(matcher.themes)
        return cls(
            matcher.model,
            [theme for theme in themes if include_untagged or theme.tagged],
            [feature for theme in themes for feature in theme.features],
            [theme.name for theme in matcher.themes if include_untagged and theme not in themes],
        )

    def assign(self, tokens: Tokens, clauses: Clauses) -> ThemeMatches:
        """Return each (clause, theme) pair once, in text order."""
        parts = [*self._match_definitions(tokens, clauses)]
        if any(theme.features for theme in self.themes):
            parts.append(self._match_features(tokens, clauses))
        return ThemeMatches.concatenate(parts).deduplicate()

    def _match_definitions(self, tokens: Tokens, clauses: Clauses) -> list[ThemeMatches]:
        """Match in whole reviews, so that the counts equal those of the theme's preview."""
        block, parts = TokenBlock.from_tokens(tokens), []
        for index, theme in enumerate(self.themes):
            if theme.definition:
                anchors = compile_pattern(theme.definition).find_starts(block)
                themes = np.full(len(anchors), index)
                parts.append(
                    ThemeMatches(clauses.locate_tokens(anchors), themes, np.ones(len(anchors)), anchors)
                )
        return parts

    def _match_features(self, tokens: Tokens, clauses: Clauses) -> ThemeMatches:
        values = self.model.compute_values(Batch(tokens=clauses.tokens))
        clause_indices, features = np.divmod(np.flatnonzero(values >= self.model.cutoff), values.shape[1])
        weights, max_weights = values[clause_indices, features], np.zeros(len(values), np.float32)
        np.maximum.at(max_weights, clause_indices, weights * np.isin(features, self.competing_features))

        # A feature has no theme if it is noise, and one theme for each of its tags.
        links = sorted(
            (feature, index) for index, theme in enumerate(self.themes) for feature in theme.features
        )
        linked_features, linked_themes = np.array(links).T
        link_offsets = offsets_of(np.bincount(linked_features, minlength=values.shape[1]))
        link_indices, offsets = ranges(link_offsets[features], link_offsets[features + 1])
        themes, pairs = linked_themes[link_indices], np.repeat(np.arange(len(features)), np.diff(offsets))
        thresholds = np.array([_get_min_relative_value(theme) for theme in self.themes])
        is_kept = weights[pairs] >= thresholds[themes] * max_weights[clause_indices[pairs]]
        themes, pairs = themes[is_kept], pairs[is_kept]
        anchors = self._find_anchors(tokens, clauses, clause_indices[pairs], features[pairs])
        return ThemeMatches(clause_indices[pairs], themes, weights[pairs], anchors)

    def _find_anchors(self, tokens: Tokens, clauses: Clauses, clause_indices: Ints, features: Ints) -> Ints:
        """Return, for each clause, the token whose word alone has the highest value of the feature."""
        word_ids = np.arange(len(tokens.words) + 1, dtype=np.int32)
        word_values = self.model.compute_values(Batch(tokens=Tokens(tokens.words, word_ids[:-1], word_ids)))
        token_indices, offsets = ranges(clauses.starts[clause_indices], clauses.ends[clause_indices])
        pairs = np.repeat(np.arange(len(features)), np.diff(offsets))
        return token_indices[
            find_group_argmax(pairs, word_values[tokens.ids[token_indices], features[pairs]])
        ]


def _get_min_relative_value(theme: Theme) -> float:
    return 0 if theme.watch else _MIN_RELATIVE_VALUE_FOR_TAGS if theme.tagged else _MIN_RELATIVE_VALUE


def _is_generic(theme: Theme) -> bool:
    """Whether `theme` is an untagged feature whose first and most other top words have no subject."""
    if theme.tagged or theme.definition:
        return False
    flags = [not is_content_word(word) for word in theme.name.split(", ")]
    return flags[0] and 2 * sum(flags) > len(flags)
