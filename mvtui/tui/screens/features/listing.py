"""The table of the Features page: the user's defined themes, then the features."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from rich.text import Text

from mvtui.lang.normalization import fold
from mvtui.store.database import Store
from mvtui.tui.widgets.table import Column, VirtualTable
from mvtui.views.text import get_score_style, truncate_line
from mvtui.workflows.features.listing import (
    STORED_WORD_COUNT,
    Feature,
    FeatureRun,
    get_feature_run,
    list_features,
)
from mvtui.workflows.tags.editing import list_tags
from mvtui.workflows.tags.model import Theme
from mvtui.workflows.tags.review_queue import list_review_items

Entry = Feature | Theme

_PROGRESS_BAR_WIDTH = 5
_MAX_WORD_COUNT = 12


def get_entry_key(entry: Entry) -> int | str:
    return entry.id if isinstance(entry, Feature) else entry.name


def get_names_and_words(entry: Entry) -> tuple[list[str], list[str]]:
    if isinstance(entry, Theme):
        return [entry.name], list(entry.definition.words if entry.definition else ())
    return entry.tags, [word for word, _ in entry.words]


def rank_search_hit(entry: Entry, query: str) -> tuple[int, ...]:
    """Return a sort key: whole words, then prefixes, then substrings; ties go to the earlier word."""
    names, words = get_names_and_words(entry)
    terms, query = [fold(term) for term in (*names, *words)], fold(query).strip()
    ranks = (
        (term != query, not term.startswith(query), max(index - len(names), -1))
        for index, term in enumerate(terms)
        if query in term
    )
    return min(ranks, default=(2,))


@dataclass(frozen=True)
class FeatureListing:
    run: FeatureRun
    features: list[Feature]
    themes: list[Theme]
    review_item_count: int

    @classmethod
    def load(cls, store: Store, run_id: int) -> Self:
        features = list_features(store, run_id, top=STORED_WORD_COUNT)
        review_item_count = len(list_review_items(store, run_id))
        return cls(get_feature_run(store, run_id), features, list_tags(store, run_id), review_item_count)

    def replace_features(self, changed_features: Iterable[Feature]) -> Self:
        by_id = {feature.id: feature for feature in changed_features}
        return replace(self, features=[by_id.get(feature.id, feature) for feature in self.features])

    def list_tag_names(self) -> list[str]:
        feature_tags = (name for feature in self.features for name in feature.tags)
        return list(dict.fromkeys([*feature_tags, *(theme.name for theme in self.themes)]))

    def render_progress(self) -> Text:
        tagged_count = sum(bool(feature.tags) and not feature.noise for feature in self.features)
        noise_count, total_count = sum(feature.noise for feature in self.features), len(self.features)
        filled_width = _PROGRESS_BAR_WIDTH * (tagged_count + noise_count) // max(total_count, 1)
        counts = f" {tagged_count} of {total_count} tagged" + f", {noise_count} noise" * bool(noise_count)
        return Text.assemble(
            ("●" * filled_width, "green"), ("○" * (_PROGRESS_BAR_WIDTH - filled_width), "dim"), counts
        )


class FeatureTable(VirtualTable[Entry]):
    def __init__(self) -> None:
        super().__init__()
        self.marked_ids: set[int] = set()
        self._corpus_mean_label: float | None = None

    def set_columns(self, order_description: str, corpus_mean_label: float | None) -> None:
        self._corpus_mean_label = corpus_mean_label
        rating_column = Column("rating", self._render_mean_label, 7, right_aligned=True, min_table_width=50)
        self.columns = [
            Column("#", self._render_id, 3, right_aligned=True),
            Column(order_description, _render_words),
            Column("reviews", _render_review_count, 7, right_aligned=True),
            *([] if corpus_mean_label is None else [rating_column]),
        ]

    def _render_id(self, entry: Entry) -> Text:
        if isinstance(entry, Theme):
            return Text("own", "cyan")
        return Text("■", "bold yellow") if entry.id in self.marked_ids else Text(str(entry.id), "dim")

    def _render_mean_label(self, entry: Entry) -> Text:
        if isinstance(entry, Theme) or entry.mean_label is None:
            return Text()
        style = get_score_style(entry.mean_label - (self._corpus_mean_label or 0))
        return Text(f"{ {'green': '↑', 'red': '↓'}.get(style, ' ') } {entry.mean_label:+.2f}", style)

    def find_next_untagged(self, skipped_ids: Iterable[int] = ()) -> int | None:
        """Return the index of the next untagged feature after the cursor, wrapping around."""
        skipped_ids = set(skipped_ids)
        indices: list[int] = [*range(self.cursor + 1, len(self.items)), *range(self.cursor)]
        for index in indices:
            entry = self.items[index]
            if isinstance(entry, Feature) and entry.untagged and entry.id not in skipped_ids:
                return index
        return None


def _render_review_count(entry: Entry) -> Text:
    if isinstance(entry, Theme):
        return Text("watched" * entry.watch, "yellow")
    return Text(
        f"{entry.documents:,}" if entry.documents < 1_000_000 else f"{entry.documents // 1000}k", "dim"
    )


def _render_words(entry: Entry) -> Text:
    names, words = get_names_and_words(entry)
    word_line = truncate_line(" ".join(words[:_MAX_WORD_COUNT]))
    if isinstance(entry, Feature) and entry.noise:
        return Text(f"✗ noise  {word_line}", "dim")
    if not names:
        return Text(word_line)
    return Text.assemble((f"✓ {truncate_line(', '.join(names))}", "bold cyan"), (f"  {word_line}", "dim"))
