"""The tagging workflow. The tag input stays open, and Enter tags a feature and moves to the next."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Input

from mvtui.errors import MvtuiError
from mvtui.formatting import format_count
from mvtui.lang.normalization import fold
from mvtui.store.annotations import Change
from mvtui.store.database import Store
from mvtui.store.runs import Run
from mvtui.tui.base import ignore
from mvtui.tui.dialogs.choose import Choice, ChoiceDialog
from mvtui.tui.screens.documents import create_document_list
from mvtui.tui.screens.features.commands import FeatureCommands
from mvtui.tui.screens.features.detail import FeatureDetail
from mvtui.tui.screens.features.listing import FeatureListing, FeatureTable, get_entry_key, rank_search_hit
from mvtui.tui.screens.features.tag_bar import TagBar
from mvtui.tui.screens.themes.editor import ThemeEditorScreen
from mvtui.tui.widgets.search import SearchInput
from mvtui.tui.widgets.table import VirtualTable
from mvtui.tui.wording import format_error, format_hint
from mvtui.views.text import truncate_line
from mvtui.workflows.features.indexing import find_earlier_tagged_run
from mvtui.workflows.features.listing import (
    Feature,
    FeatureOrder,
    filter_features,
    list_features,
    sort_features,
)
from mvtui.workflows.tags import editing
from mvtui.workflows.tags.model import Theme, normalize_tag_name

_ORDER_DESCRIPTIONS: dict[FeatureOrder, str] = {
    "size": "largest first",
    "bad": "worst rated first",
    "good": "best rated first",
    "untagged": "untagged first",
    "id": "in number order",
}
_TAG_INPUT_ACTIONS = (
    "close_tag_input",
    "move_while_tagging",
    "mark_noise_while_tagging",
    "undo_while_tagging",
)


class FeaturesPage(FeatureCommands):
    DESCRIPTION = (
        "A feature is a list of words that occur together. Name those that mean something, and mark the rest "
        "as noise. Features with the same tag become one theme in the report. Every change is stored at "
        "once. The figures here are the star ratings of whole reviews, from −1 to +1; the Report page counts "
        "what each clause says about its theme."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "t,enter", "tag", "Tag", tooltip="Opens the tag box: enter stores and moves on, tab completes"
        ),
        Binding("escape", "close_tag_input", "Stop tagging", tooltip="Close the tag box"),
        Binding(
            "down", "move_while_tagging(1)", "Skip", key_display="↑↓", tooltip="While the tag box is open"
        ),
        Binding("up", "move_while_tagging(-1)", show=False),
        Binding(
            "ctrl+x", "mark_noise_while_tagging", "Noise", priority=True, tooltip="While the tag box is open"
        ),
        Binding("ctrl+z", "undo_while_tagging", "Undo", priority=True, tooltip="While the tag box is open"),
        Binding("n", "toggle_noise", "Noise", tooltip="Leave it out of reports, or take it back in"),
        Binding("space", "mark", "Mark", tooltip="Mark several features, to tag them at once"),
        Binding("u", "undo", "Undo", tooltip="The last change, even after a restart"),
        Binding("slash", "search", "Search", tooltip="Words and tags, with or without diacritics"),
        Binding("g", "list_themes", "Themes", tooltip="Rename, merge, split, hide and watch them"),
        Binding("d", "define", "New theme", tooltip="A theme of your own, from a few words"),
        Binding("o", "read", "Read", tooltip="All the reviews that match"),
        Binding("s", "sort", "Sort", tooltip="By size, by rating, untagged first, or by number"),
        Binding("x", "remove_tag", "Remove a tag", tooltip="From this feature"),
        Binding("full_stop", "next_untagged", "Next untagged", tooltip="Leave this one for later"),
        Binding("U", "redo", "Redo", tooltip="The change that was undone last"),
        Binding("p", "toggle_plot", "Plot", tooltip="Swap the words and the plot in a small window"),
    ]

    def __init__(self) -> None:
        super().__init__("No features yet", "Features are the groups of words that reviews use together.")
        self.table, self.detail, self.tag_bar = FeatureTable(), FeatureDetail(), TagBar()
        self.search = SearchInput(self.table)
        self._order: FeatureOrder = "size"
        self._pending_change_count = 0

    def compose_body(self) -> ComposeResult:
        yield self.search
        yield Horizontal(self.table, self.detail, classes="content")
        yield self.tag_bar
        yield self.empty_pane

    def load_run(self, run_id: int, *, blocks_input: bool = True) -> None:
        if not self._pending_change_count:
            work = partial(FeatureListing.load, self.store, run_id)
            self.run_job("list", work, self._set_listing, self.show_load_error, blocks_input=blocks_input)

    def _set_listing(self, listing: FeatureListing) -> None:
        if self._pending_change_count:
            return
        previous = self.listing if self.listing and self.listing.run.id == listing.run.id else None
        self.listing = listing
        if previous is None:
            self.table.marked_ids, self._order = set(), "size"
            self.table.set_items([])
            self.search.action_clear()
            self.show_status(
                format_hint("`t` names a feature, `n` marks it as noise, `F6` shows the report.")
            )
            if not any(theme.tagged for theme in listing.themes):
                work = partial(find_earlier_tagged_run, self.store, listing.run.id)
                self.run_job("earlier", work, self._suggest_carry)
        if listing.review_item_count != (previous.review_item_count if previous else 0):
            hint = format_hint("`v` opens the queue." * bool(listing.review_item_count))
            self.show_status(Text(f"{format_count(listing.review_item_count, 'tag')} to review. ") + hint)
        self.refresh_bindings()
        self._update_table()

    def _suggest_carry(self, earlier_run: Run | None) -> None:
        if earlier_run:
            message = Text(f"'{truncate_line(earlier_run.name, 30)}' has tags for these texts. ")
            self.show_status(message + format_hint("`c` carries them."))

    def show_status(self, message: Text) -> None:
        self.tag_bar.status.show(message)

    @on(SearchInput.Changed)
    def _apply_search(self) -> None:
        self._update_table()
        if self.search.value.strip() and (entries := self.table.items):
            self.table.move_to(
                min(range(len(entries)), key=lambda index: rank_search_hit(entries[index], self.search.value))
            )

    def _update_table(self) -> None:
        if (listing := self.listing) is None:
            return
        query, current = self.search.value, self.table.current
        features = filter_features(listing.features, query) if query else listing.features
        themes = [
            theme
            for theme in listing.themes
            if theme.definition
            and theme.source == "defined"
            and fold(query) in fold(" ".join([theme.name, *theme.definition.words]))
        ]
        self.tag_bar.tag_names = listing.list_tag_names()
        self.table.set_columns(_ORDER_DESCRIPTIONS[self._order], listing.run.mean_label)
        self.table.set_title(listing.run.name, listing.render_progress())
        self.table.set_items(
            [*themes, *sort_features(features, self._order, listing.run)],
            lambda entry: current is not None and get_entry_key(entry) == get_entry_key(current),
        )

    @on(VirtualTable.CursorMoved)
    def _show_detail(self) -> None:
        features = self._get_target_features()
        self.tag_bar.set_default_tag(
            features[0].words[0][0] if features and features[0].words else "", len(features)
        )
        if self.listing and (entry := self.table.current):
            entries, index = self.table.items, self.table.cursor
            self.detail.show_entry(
                self.listing.run, entry, [*entries[index + 1 : index + 2], *entries[:index][-1:]]
            )
        else:
            self.detail.clear()

    def _get_target_features(self) -> list[Feature]:
        """Return the marked features, or else the one under the cursor."""
        if self.listing and self.table.marked_ids:
            return [feature for feature in self.listing.features if feature.id in self.table.marked_ids]
        return [self.table.current] if isinstance(self.table.current, Feature) else []

    def _store_change(
        self,
        change: Callable[[], object],
        on_success: Callable[[Any], object] = ignore,
        *,
        blocks_input: bool = False,
    ) -> None:
        """Changes are stored in order. The table reloads after the last, so it shows no stale state."""

        def handle_result(result: object) -> None:
            self._pending_change_count -= 1
            self.load_run(self.run.id, blocks_input=blocks_input)
            if isinstance(result, BaseException):
                self.show_status(format_error(result))
            else:
                on_success(result)

        self._pending_change_count += 1
        self.run_job("tags", change, handle_result, handle_result, is_write=True, blocks_input=blocks_input)

    def _apply_optimistically(
        self, features: list[Feature], change: Callable[[], object], state: str
    ) -> None:
        """Show `features` at once, store `change` in a job, and move to the next untagged feature."""
        assert self.listing is not None
        self._store_change(change)
        feature_ids = [feature.id for feature in features]
        next_index = self.table.find_next_untagged(feature_ids)
        self.listing, self.table.marked_ids = self.listing.replace_features(features), set()
        if next_index is not None and (features[0].noise or features[0].tags):
            self.table.move_to(next_index)
        self._update_table()
        subject = f"Feature {feature_ids[0]} is" if len(features) == 1 else f"{len(features)} features are"
        if any(feature.untagged for feature in self.listing.features):
            hint = "`^z` undoes." if self.tag_bar.is_open else "`u` undoes."
        else:
            hint = "That was the last: `F6` shows the report."
        self.show_status(Text(f"{subject} {state}. ") + format_hint(hint))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in _TAG_INPUT_ACTIONS:
            return self.tag_bar.is_open
        if action == "tag" and self.tag_bar.is_open:
            return False
        if action in ("search", "next_untagged") and isinstance(self.focused, Input):
            return False
        if action == "toggle_plot" and self.has_class("-wide"):
            return False
        return super().check_action(action, parameters)

    @on(VirtualTable.Activated)
    def action_tag(self) -> None:
        if self._get_target_features():
            self.tag_bar.open_input()
        elif isinstance(self.table.current, Theme):
            self.open_screen(ThemeEditorScreen(self.run.id, self.table.current, self._select_saved_theme))

    @on(Input.Submitted)
    def _store_tag(self) -> None:
        if not (features := self._get_target_features()):
            return
        try:
            name = normalize_tag_name(self.tag_bar.entered_tag)
        except MvtuiError as error:
            self.show_status(format_error(error))
            return
        self.tag_bar.tag_input.value = ""
        tagged = [replace(feature, tags=sorted({*feature.tags, name}), noise=False) for feature in features]
        change = partial(editing.add_tag, self.store, self.run.id, [feature.id for feature in features], name)
        self._apply_optimistically(tagged, change, f"“{truncate_line(name, 30)}”")

    def action_close_tag_input(self) -> None:
        self.set_focus(self.table, scroll_visible=False)
        self.tag_bar.close_input()

    def on_descendant_focus(self) -> None:
        if self.tag_bar.is_open and self.focused is not self.tag_bar.tag_input:
            self.tag_bar.close_input()

    def action_move_while_tagging(self, step: int) -> None:
        self.table.action_move_cursor(step)

    def action_toggle_noise(self) -> None:
        if features := self._get_target_features():
            noise = not all(feature.noise for feature in features)
            change = partial(
                editing.set_noise, self.store, self.run.id, [feature.id for feature in features], noise
            )
            changed = [replace(feature, noise=noise) for feature in features]
            self._apply_optimistically(changed, change, "noise" if noise else "no longer noise")

    action_mark_noise_while_tagging = action_toggle_noise

    def action_mark(self) -> None:
        if isinstance(feature := self.table.current, Feature):
            self.table.marked_ids ^= {feature.id}
            self.table.action_move_cursor(1)
            self.table.set_items(self.table.items)
            self.show_status(
                format_hint(f"{len(self.table.marked_ids)} marked: `t` tags them, `n` marks them as noise.")
            )

    def action_remove_tag(self) -> None:
        if (entry := self.table.current) is None:
            return
        feature_id, names = (entry.id, entry.tags) if isinstance(entry, Feature) else (None, [entry.name])

        def remove_tag(name: str) -> None:
            self._store_change(
                partial(editing.remove_tag, self.store, self.run.id, feature_id, name), blocks_input=True
            )
            self.show_status(Text(f"Removed “{truncate_line(name, 30)}”. ") + format_hint("`u` undoes."))

        if len(names) > 1:
            self.open_screen(
                ChoiceDialog("Remove which tag?", [Choice(name, "", name) for name in names], remove_tag)
            )
        elif names:
            remove_tag(names[0])

    def action_undo(self) -> None:
        self._move_in_history(editing.undo_last_change, "Undone")

    action_undo_while_tagging = action_undo

    def action_redo(self) -> None:
        self._move_in_history(editing.redo_last_change, "Redone")

    def _move_in_history(self, step: Callable[[Store, int], Change], verb: str) -> None:
        run_id = self.run.id

        def apply_step() -> tuple[str, set[int]]:
            previous_features = list_features(self.store, run_id)
            summary = step(self.store, run_id).summary
            features = list_features(self.store, run_id)
            return summary, {feature.id for feature in features if feature != previous_features[feature.id]}

        def select_changed_feature(result: tuple[str, set[int]]) -> None:
            summary, changed_ids = result
            self.show_status(Text(f"{verb}: {truncate_line(summary)}."))
            self.table.set_items(self.table.items, lambda entry: get_entry_key(entry) in changed_ids)

        self._store_change(apply_step, select_changed_feature, blocks_input=True)

    def action_define(self) -> None:
        self.open_screen(ThemeEditorScreen(self.run.id, None, self._select_saved_theme))

    def _select_saved_theme(self, theme: Theme) -> None:
        self.show_status(Text(f"Saved the theme “{truncate_line(theme.name, 30)}”."))
        self.table.set_items([theme])  # the cursor stays on it when the table reloads
        self.load_run(self.run.id)

    def action_next_untagged(self) -> None:
        if (index := self.table.find_next_untagged()) is not None:
            self.table.move_to(index)

    def action_search(self) -> None:
        self.search.activate()

    def action_sort(self) -> None:
        has_labels = self.run.mean_label is not None
        orders = [order for order in _ORDER_DESCRIPTIONS if has_labels or order not in ("good", "bad")]
        self._order = orders[(orders.index(self._order) + 1) % len(orders)]
        self.table.set_items([])
        self._update_table()

    def action_toggle_plot(self) -> None:
        self.detail.toggle_class("-plot")

    def action_read(self) -> None:
        if entry := self.table.current:
            self.open_screen(create_document_list(self.store, self.run.id, get_entry_key(entry)))
