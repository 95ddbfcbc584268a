"""Features, tags and themes."""

from collections.abc import Iterable, Sequence
from typing import Unpack

from mvtui.api.arguments import (
    ReadKeywords,
    RunLike,
    build_read_options,
    get_run_reference,
    resolve_sources,
    resolve_text_source,
)
from mvtui.arrays import Floats
from mvtui.io.table import Source
from mvtui.store.annotations import Change
from mvtui.store.database import Store
from mvtui.workflows.features.listing import Feature, FeatureOrder, list_features
from mvtui.workflows.tags import editing
from mvtui.workflows.tags.model import Theme
from mvtui.workflows.tags.transfer import CarryOutcome, carry_tags
from mvtui.workflows.themes import definition
from mvtui.workflows.themes.annotation import load_annotator
from mvtui.workflows.themes.search import Document, find_matching_documents


def features(run: RunLike, *, top: int = 10, order: FeatureOrder = "id", search: str = "") -> list[Feature]:
    """Return the run's features with their `top` words; by default in column order."""
    return list_features(Store(), get_run_reference(run), top=top, order=order, search=search)


def documents(run: RunLike, feature_or_tag: int | str, *, limit: int = 20) -> list[Document]:
    """Return the `limit` stored documents that best match a feature id or a theme name."""
    return find_matching_documents(Store(), get_run_reference(run), feature_or_tag, limit=limit)


def tags(run: RunLike) -> list[Theme]:
    """Return the run's named themes: tags, and defined, catalog and discovered themes."""
    return editing.list_tags(Store(), get_run_reference(run))


def tag(run: RunLike, feature: int | Iterable[int], name: str) -> None:
    """Put the tag `name` on a feature, or on several."""
    editing.add_tag(Store(), get_run_reference(run), feature, name)


def define(
    run: RunLike, name: str, words: Sequence[str], *, exclude: Sequence[str] = (), watch: bool | None = None
) -> Theme:
    """Define the theme `name` by seed `words` or phrases, replacing any that it had."""
    reference = get_run_reference(run)
    return definition.define_theme(Store(), reference, name, _to_list(words), _to_list(exclude), watch=watch)


def rename_theme(run: RunLike, old: str, new: str) -> None:
    """Rename the theme `old`. If the name `new` is in use, the two are merged."""
    editing.rename_tag(Store(), get_run_reference(run), old, new)


def merge_themes(run: RunLike, names: Sequence[str], into: str) -> None:
    """Merge the themes `names` into the new or existing theme `into`."""
    editing.merge_themes(Store(), get_run_reference(run), _to_list(names), into)


def split_theme(
    run: RunLike, name: str, new_name: str, words: Sequence[str] = (), *, features: Sequence[int] = ()
) -> Theme:
    """Move `words` and `features` from the theme `name` to the theme `new_name`, and return that."""
    return definition.split_theme(Store(), get_run_reference(run), name, new_name, _to_list(words), features)


def hide_theme(run: RunLike, name: str, hidden: bool = True) -> None:
    """Leave the theme `name` out of reports, or with `hidden=False` show it again."""
    editing.set_hidden(Store(), get_run_reference(run), name, hidden)


def set_category(run: RunLike, name: str, category: str | None) -> None:
    """Put the theme `name` under `category`, or under none."""
    editing.set_category(Store(), get_run_reference(run), name, category)


def undo(run: RunLike) -> Change:
    """Revert the latest change to the run's themes."""
    return editing.undo_last_change(Store(), get_run_reference(run))


def redo(run: RunLike) -> Change:
    """Apply the change that was undone last again."""
    return editing.redo_last_change(Store(), get_run_reference(run))


def carry(old: RunLike, new: RunLike) -> list[CarryOutcome]:
    """Carry the themes of the run `old` to the run `new`. Uncertain matches go to its review queue."""
    return carry_tags(Store(), get_run_reference(old), get_run_reference(new))


def annotate(
    run: RunLike,
    texts: Source,
    *,
    by_tag: bool = False,
    sparse: bool = False,
    scheduler: str | None = None,
    **reading: Unpack[ReadKeywords],
) -> Floats:
    """Return a row per text and a column per feature, or theme. `sparse` zeroes values below the cut-off."""
    annotator = load_annotator(Store(), get_run_reference(run), by_tag=by_tag, sparse=sparse)
    return annotator.compute_matrix(
        resolve_sources(resolve_text_source(texts)), build_read_options(reading), scheduler
    )


def _to_list(strings: Sequence[str]) -> list[str]:
    return [strings] if isinstance(strings, str) else list(strings)
