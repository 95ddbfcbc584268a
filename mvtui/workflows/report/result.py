"""A finished report, with look-ups from any of its numbers to the reviews behind it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from mvtui.arrays import Floats, Ints
from mvtui.errors import MvtuiError, create_unknown_name_error
from mvtui.hints import format_option
from mvtui.io.names import find_name
from mvtui.lang import Language, detect_languages, find_majority_language
from mvtui.lang.normalization import fold
from mvtui.text.tokenizers import get_tokenizer
from mvtui.workflows.report.aggregation import Section, ThemeStatistics
from mvtui.workflows.report.emerging import EmergingSubject, Sample, find_emerging_subjects
from mvtui.workflows.report.grouping import Grouping
from mvtui.workflows.report.mention_index import MentionIndex
from mvtui.workflows.report.mentions import NEGATIVE, POSITIVE, SIDE_NAMES
from mvtui.workflows.report.phrases import Phrase, PhraseFinder
from mvtui.workflows.report.quotes import ClauseReference, Quote, QuoteLoader
from mvtui.workflows.report.ratings import Ratings
from mvtui.workflows.report.source import ReviewSource
from mvtui.workflows.report.statistics import Proportion
from mvtui.workflows.sentiment.predictors import Predictor

Side = Literal["all", "negative", "neutral", "positive", "unread", "hidden"]
SIDES: tuple[Side, ...] = get_args(Side)

HIGHLIGHT_COUNT = 5

_CANDIDATES_PER_QUOTE = 5
_LANGUAGE_SAMPLE_SIZE, _LANGUAGE_SAMPLE_CHARACTERS = 200, 300
_MENTION_BLOCK_SIZE = 4096
_MAX_LISTED_NAMES = 20


@dataclass(frozen=True)
class Selection:
    """The reviews behind a number.

    A `theme` of None selects the reviews without one. The side "hidden" is complaints in positively rated
    reviews.
    """

    theme: str | None
    side: Side = "all"
    group: str | None = None


@dataclass(frozen=True)
class Highlight:
    """One of the main complaints or praises. `count` is its number of reviews."""

    theme: ThemeStatistics
    count: int
    phrases: list[Phrase]
    quote: Quote | None


@dataclass(frozen=True)
class LatestComparison:
    """The section whose changes lead the report, and the rows on either side of it."""

    section: Section
    current: Sample
    baseline: Sample


@dataclass(frozen=True, eq=False)
class Report:
    """`generic_features` names the untagged features that are omitted because they have no subject."""

    run: str
    overall: Section = field(repr=False)
    groups: list[Section] = field(repr=False)
    generic_features: list[str]
    theme_names: list[str]
    grouping: Grouping | None = field(repr=False)
    index: MentionIndex = field(repr=False)
    ratings: Ratings = field(repr=False)
    review_source: ReviewSource = field(repr=False)
    predictor: Predictor = field(repr=False)
    latest: LatestComparison | None = field(repr=False)

    @property
    def source(self) -> str:
        """The name of the files or of the run that the reviews came from."""
        return self.review_source.name

    @property
    def columns(self) -> list[str]:
        return self.review_source.columns

    @property
    def text_column(self) -> str:
        return self.review_source.text_column

    @property
    def input_paths(self) -> list[Path]:
        """The files that an export must not replace."""
        return self.review_source.paths

    @property
    def by(self) -> str | None:
        return self.grouping.column if self.grouping else None

    @property
    def watched_themes(self) -> list[str]:
        return sorted(theme.theme for theme in self.overall.themes if theme.watch)

    @property
    def latest_comparison(self) -> Section | None:
        """The new reviews if they have a baseline, or else the latest period."""
        return self.latest.section if self.latest else None

    @cached_property
    def language(self) -> Language:
        """The language of most reviews, by an evenly spaced sample."""
        rows = np.flatnonzero(self.index.has_text)
        sample = self.review_source.get_rows(rows[:: len(rows) // _LANGUAGE_SAMPLE_SIZE + 1].tolist())
        tokens = get_tokenizer()([row.text[:_LANGUAGE_SAMPLE_CHARACTERS] for row in sample])
        return find_majority_language(detect_languages(tokens))

    @cached_property
    def emerging_subjects(self) -> list[EmergingSubject]:
        """The new and rising terms of `latest_comparison`. The first access reads all tokens."""
        if self.latest is None:
            return []
        samples = self.latest.current, self.latest.baseline
        return find_emerging_subjects(*samples, self.predictor, self.language, self._quote_loader)

    @cached_property
    def _quote_loader(self) -> QuoteLoader:
        return QuoteLoader(self.review_source, self.ratings, self.index.token_counts)

    @cached_property
    def _phrase_finder(self) -> PhraseFinder:
        return PhraseFinder(self.review_source, self.index.mentions, self.predictor, self.language)

    def resolve_theme(self, name: str) -> str:
        """Return the theme with this `name` or prefix, ignoring case and diacritics."""
        return self.theme_names[_find_name_index("theme", name, self.theme_names)]

    def get_section(self, group: str | None) -> Section:
        if group is None:
            return self.overall
        if self.grouping is None:
            raise MvtuiError(f"A group needs {format_option('by')}, which names its column.")
        return self.groups[_find_name_index("group", group, self.grouping.names)]

    def get_trend(self, theme: str, side: str = "negative") -> list[Proportion]:
        """Return the theme's complaints or praise as a proportion of each group's reviews."""
        return [
            Proportion(section.get_theme(theme).get_proportion(side).count, section.review_count)
            for section in self.groups
        ]

    def count_reviews(self, selection: Selection) -> int:
        return len(self._select(selection))

    def get_reviews(self, selection: Selection, offset: int = 0, limit: int | None = None) -> list[Quote]:
        """Return the best quotes first. Reviews without a theme are in row order."""
        indices, page = self._select(selection), slice(offset, None if limit is None else offset + limit)
        if selection.theme is None:
            return self._quote_loader.load_quotes([ClauseReference(row) for row in indices[page].tolist()])
        return self._load_mentions(indices[np.argsort(-self._rate_quotes(indices), kind="stable")[page]])

    def get_quotes(self, selection: Selection, count: int = 3) -> list[Quote]:
        """Return the best `count` quotes with distinct clauses."""
        quotes: dict[str, Quote] = {}
        for offset in range(0, count * _CANDIDATES_PER_QUOTE, count):
            for quote in self.get_reviews(selection, offset, count):
                quotes.setdefault(fold(quote.clause).strip(".! "), quote)
            if len(quotes) >= count:
                break
        return list(quotes.values())[:count]

    def get_phrases(self, selection: Selection, count: int = 3) -> list[Phrase]:
        """Return the most frequent specific phrases of a theme's complaints or praise."""
        if selection.theme is None or selection.side not in ("negative", "positive", "hidden"):
            return []
        side = POSITIVE if selection.side == "positive" else NEGATIVE
        return self._phrase_finder.find_phrases(self._select(selection), side, count)

    def get_highlights(
        self, side: Side, group: str | None = None, count: int = HIGHLIGHT_COUNT
    ) -> list[Highlight]:
        """Return the themes with the most reviews on `side`, each with a typical quote of its own."""
        highlights, quoted_rows = [], list[int]()
        themes = [theme for theme in self.get_section(group).themes if not theme.repeats]
        for theme in sorted(themes, key=lambda theme: -theme.get_proportion(side).count)[:count]:
            selection = Selection(theme.theme, side, group)
            indices, phrases = self._select(selection), self.get_phrases(selection)
            if len(indices):
                ratings = self._rate_quotes(indices)
                boosts = np.zeros(len(indices))
                for phrase in phrases:
                    boost = (
                        np.isin(indices, phrase.mention_indices) * (phrase.count / phrases[0].count) ** 0.5
                    )
                    boosts = np.maximum(boosts, boost)
                ratings *= 1 + boosts
                ratings[np.isin(self.index.mentions.rows[indices], quoted_rows)] *= 0.1
                (quote,) = self._load_mentions(indices[[ratings.argmax()]])
                quoted_rows.append(quote.row)
                highlights.append(Highlight(theme, len(indices), phrases, quote))
        return highlights

    def get_emerging_reviews(
        self, subject: EmergingSubject, offset: int = 0, limit: int | None = None
    ) -> list[Quote]:
        return self._quote_loader.load_quotes(subject.references[offset:][:limit])

    def iter_mention_quotes(self) -> Iterator[tuple[Ints, list[Quote]]]:
        """Yield the indices and quotes of all mentions in row order, in at least one block."""
        mention_count = len(self.index.mentions)
        for start in range(0, max(mention_count, 1), _MENTION_BLOCK_SIZE):
            indices = np.arange(start, min(start + _MENTION_BLOCK_SIZE, mention_count))
            yield indices, self._load_mentions(indices)

    def _select(self, selection: Selection) -> Ints:
        """Return mention indices, or rows if `selection.theme` is None."""
        mentions, side = self.index.mentions, selection.side
        if side not in SIDES:
            raise create_unknown_name_error("side", side, SIDES)
        indices: Ints
        rows: Ints
        if selection.theme is None:
            indices = rows = np.flatnonzero(self.index.is_unmatched)
        else:
            indices = np.flatnonzero(
                mentions.themes == _find_name_index("theme", selection.theme, self.theme_names)
            )
            if side == "hidden":
                if self.ratings.labels is None:
                    raise MvtuiError("These reviews have no stars, so none is known to be positively rated.")
                indices, side = indices[self.ratings.is_positive[mentions.rows[indices]]], "negative"
            if side != "all":
                indices = indices[mentions.sides[indices] == SIDE_NAMES.index(side)]
            rows = mentions.rows[indices]
        group = self.get_section(selection.group).group
        if group is None or self.grouping is None:
            return indices
        return np.compress(self.grouping.codes[rows] == self.grouping.names.index(group), indices)

    def _rate_quotes(self, indices: Ints) -> Floats:
        mentions = self.index.mentions
        sides = mentions.sides[indices]
        # Where the rating agrees with the clause, the model is least likely to have misread it.
        agreement = np.where(self.ratings.polarities[mentions.rows[indices]] == sides, 2.0, 1.0)
        return (
            mentions.quote_scores[indices]
            * agreement
            * np.where(np.isin(sides, (NEGATIVE, POSITIVE)), 1, 1e-4)
        )

    def _load_mentions(self, indices: Ints) -> list[Quote]:
        mentions = self.index.mentions
        columns = (array[indices].tolist() for array in (mentions.rows, mentions.starts, mentions.ends))
        sides = [SIDE_NAMES[side] for side in mentions.sides[indices].tolist()]
        return self._quote_loader.load_quotes(list(map(ClauseReference, *columns, sides)))


def _find_name_index(kind: str, requested: str, names: list[str]) -> int:
    if (name := find_name(requested, names)) is not None:
        return names.index(name)
    matches = [name for name in names if fold(name).startswith(fold(requested))]
    if len(matches) != 1:
        choices = [f"'{name}'" for name in matches or names]
        ellipsis = ["…"] * (len(choices) > _MAX_LISTED_NAMES)
        raise create_unknown_name_error(kind, requested, choices[:_MAX_LISTED_NAMES] + ellipsis)
    return names.index(matches[0])
