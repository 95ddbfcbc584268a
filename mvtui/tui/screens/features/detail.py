"""The detail view of one feature or theme: its words, its plot and its best matching reviews."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import cast

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from mvtui.arrays import Floats
from mvtui.errors import MvtuiError
from mvtui.formatting import format_count
from mvtui.store.database import Store
from mvtui.store.matches import LabelStatistics
from mvtui.tui.base import BaseScreen, ignore
from mvtui.tui.screens.documents import DocumentLines
from mvtui.tui.screens.features.listing import Entry, get_entry_key
from mvtui.tui.widgets.pane import Pane, PaneContent, RenderedContent
from mvtui.views.features import render_label_statistics, render_word_bars
from mvtui.views.scatter import render_cosine_plot
from mvtui.views.tables import render_key_values
from mvtui.workflows.features.listing import Feature, FeatureRun
from mvtui.workflows.themes import search

_MAX_CACHE_SIZE = 200


@dataclass(frozen=True)
class EntryDetails:
    """For a run without stored reviews, `documents` is the error message."""

    run: FeatureRun
    statistics: LabelStatistics | Feature
    documents: DocumentLines | str
    label_sample: tuple[Floats, Floats] | None


def _load_details(store: Store, run: FeatureRun, entry: Entry, document_count: int) -> EntryDetails:
    statistics = entry if isinstance(entry, Feature) else LabelStatistics(0, None, None, None)
    label_sample = search.get_label_sample(store, run.id, entry.id) if isinstance(entry, Feature) else None
    try:
        documents = search.find_matching_documents(store, run.id, get_entry_key(entry), limit=document_count)
        if not isinstance(entry, Feature):
            statistics = search.compute_label_statistics(store, run.id, entry.name)
    except MvtuiError as error:
        return EntryDetails(run, statistics, str(error), label_sample)
    return EntryDetails(run, statistics, DocumentLines(documents), label_sample)


@dataclass(frozen=True)
class RenderedDetails:
    """`contents` has the words, the plot and the reviews."""

    details: EntryDetails
    contents: list[RenderedContent]


class FeatureDetail(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self.panes = [Pane(id=pane_id, scrollable=False) for pane_id in ("words", "plot", "documents")]
        self._selection: tuple[FeatureRun, Entry, Sequence[Entry]] | None = None
        self._cache: dict[int | str, RenderedDetails] = {}

    def compose(self) -> ComposeResult:
        yield Horizontal(*self.panes[:2])
        yield self.panes[2]

    def on_resize(self) -> None:
        self._cache = {}
        if self._selection:
            self.show_entry(*self._selection)

    def clear(self) -> None:
        self._selection = None
        for pane in self.panes:
            pane.set_title("")
            pane.show("")

    def show_entry(self, run: FeatureRun, entry: Entry, neighbours: Sequence[Entry]) -> None:
        """Also prefetch the `neighbours`, so that they appear in the same frame as the cursor's move."""
        screen = cast(BaseScreen, self.screen)
        self._selection = (run, entry, neighbours)
        renderers = [pane.create_renderer() for pane in self.panes]
        words_height, plot_height, documents_height = (pane.size.height for pane in self.panes)
        if len(self._cache) > _MAX_CACHE_SIZE:
            self._cache = {}
        cache = self._cache

        def get_cached(entry: Entry) -> RenderedDetails | None:
            # A theme's details are never reused, since its words can be edited.
            rendered = cache.get(entry.id) if isinstance(entry, Feature) else None
            return rendered if rendered and rendered.details.run == run else None

        def render_entry(entry: Entry) -> RenderedDetails:
            if rendered := get_cached(entry):
                return rendered
            details = _load_details(screen.store, run, entry, max(documents_height // 2 + 1, 6))
            contents = (
                _render_words(entry, words_height),
                partial(_render_plot, details, plot_height),
                details.documents,
            )
            rendered = RenderedDetails(
                details, [render(content) for render, content in zip(renderers, contents, strict=True)]
            )
            cache[get_entry_key(entry)] = rendered
            return rendered

        def is_selected() -> bool:
            return self._selection is not None and self._selection[1] is entry

        def show_details(rendered: RenderedDetails) -> None:
            if is_selected():
                self._set_titles(entry, rendered.details)
                for pane, content in zip(self.panes, rendered.contents, strict=True):
                    pane.show(content)
                self.call_after_refresh(prefetch_neighbours)

        def prefetch_neighbours() -> None:
            # In the same queue, so that an early key waits for this work instead of repeating it.
            uncached = [other for other in neighbours if isinstance(other, Feature) and not get_cached(other)]
            if uncached and is_selected():
                screen.run_job("detail", lambda: [*map(render_entry, uncached)], on_error=ignore)

        if rendered := get_cached(entry):
            show_details(rendered)
        else:
            screen.run_job("detail", partial(render_entry, entry), show_details, self.panes[2].show_error)

    def _set_titles(self, entry: Entry, details: EntryDetails) -> None:
        (words_pane, plot_pane, documents_pane), statistics = self.panes, details.statistics
        if isinstance(entry, Feature):
            words_pane.set_title(f"Feature {entry.id}" + f": {', '.join(entry.tags)}" * bool(entry.tags))
        else:
            words_pane.set_title(f"Theme: {entry.name}")
        plot_pane.set_title(
            *(("Similarity against rating", "│ is the cut-off") if details.label_sample else ("Ratings",))
        )
        title = format_count(statistics.documents, "review")
        if statistics.mean_label is not None:
            title += f", {statistics.positive:.0%} rated well"
        documents_pane.set_title(title, "o opens them all")


def _render_words(entry: Entry, height: int) -> PaneContent:
    if isinstance(entry, Feature):
        return partial(render_word_bars, entry.words[:height])
    assert entry.definition is not None
    word_lists = {"words": entry.definition.words, "not": entry.definition.exclusions}
    return render_key_values((name, ", ".join(words)) for name, words in word_lists.items() if words)


def _render_plot(details: EntryDetails, height: int, width: int) -> RenderableType:
    run, mean_label = details.run, details.statistics.mean_label
    if details.label_sample is None:
        return render_label_statistics(details.statistics, run.mean_label)
    caption = "" if mean_label is None else f"mean rating {mean_label:+.2f}, of all {run.mean_label:+.2f}"
    return Group(
        Text(caption), render_cosine_plot(*details.label_sample, run.cutoff, width, max(height - 3, 3))
    )
