"""Editing a run's themes. Each call stores one change, which `undo_last_change` reverts."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from mvtui.errors import MvtuiError
from mvtui.store.annotations import (
    Annotation,
    Change,
    edit_annotations,
    get_annotations,
    list_changes,
    redo_change,
    undo_change,
)
from mvtui.store.database import Store
from mvtui.store.runs import RunRef
from mvtui.workflows.features.listing import FeatureRun, get_feature_run
from mvtui.workflows.tags.model import (
    Theme,
    collect_tags,
    find_theme,
    get_names,
    mark_as_edited,
    move_theme,
    normalize_tag_name,
    replace_annotation,
    select_annotations,
)
from mvtui.workflows.themes.absorption import absorb_repeated_themes
from mvtui.workflows.themes.listing import list_themes


@dataclass
class ThemeEdit:
    """The state of `edit_themes`: the run, its mutable annotations and the resolved themes."""

    run: FeatureRun
    annotations: set[Annotation]
    themes: list[Theme]


@contextmanager
def edit_themes(
    store: Store, reference: RunRef, names: Sequence[str], description: str
) -> Iterator[ThemeEdit]:
    """Resolve the theme `names`, and store the block's edits as one change.

    In the change's `description`, the first `{}` is replaced with the resolved names.
    An untagged feature becomes a tag with its displayed name, so that it can be edited like any theme.
    """
    run = get_feature_run(store, reference)
    with store.transaction():
        themes = [get_theme(store, run.id, name) for name in names]
        listing = ", ".join(f"'{theme.name}'" for theme in themes)
        with edit_annotations(store, run.id, description.replace("{}", listing, 1)) as annotations:
            for theme in themes:
                annotations.update(Annotation("tag", theme.name, feature) for feature in theme.features)
            yield ThemeEdit(run, annotations, themes)


def list_tags(store: Store, reference: RunRef) -> list[Theme]:
    """Return the run's named themes, including hidden ones."""
    return collect_tags(get_annotations(store, get_feature_run(store, reference).id))


def get_theme(store: Store, reference: RunRef, name: str) -> Theme:
    """Return the named theme `name`, or else the untagged feature that a report shows under it."""
    tags = list_tags(store, reference)
    try:
        return find_theme(tags, name)
    except MvtuiError as error:
        try:
            return find_theme(list_themes(store, reference), name)
        except MvtuiError:
            raise error from None


def add_tag(store: Store, reference: RunRef, features: int | Iterable[int], tag: str) -> str:
    """Tag one or several `features`, clear their noise marks, and return the tag as stored."""
    run, name = get_feature_run(store, reference), normalize_tag_name(tag)
    feature_ids = _validate_features(run, features if isinstance(features, Iterable) else [features])
    with edit_annotations(store, run.id, f"tag feature {_join_ids(feature_ids)} '{name}'") as annotations:
        for feature in feature_ids:
            annotations.add(Annotation("tag", name, feature))
            annotations.discard(Annotation("noise", feature=feature))
        mark_as_edited(annotations, name)
        absorb_repeated_themes(store, run, annotations, [name])
    return name


def remove_tag(store: Store, reference: RunRef, feature: int | None, tag: str) -> str:
    """Remove `tag` from `feature`, or the whole theme if `feature` is None. Return the tag as stored."""
    suffix = "" if feature is None else f" from feature {feature}"
    with edit_themes(store, reference, [tag], "remove {}" + suffix) as edit:
        name, annotations = edit.themes[0].name, edit.annotations
        if feature is not None:
            edit.run.validate_feature(feature)
            if Annotation("tag", name, feature) not in annotations:
                raise MvtuiError(f"Feature {feature} has no tag '{name}'.")
            annotations.remove(Annotation("tag", name, feature))
        if feature is None or not select_annotations(annotations, name, "tag", "theme", "review"):
            annotations -= select_annotations(annotations, name)
    return name


def rename_tag(store: Store, reference: RunRef, old: str, new: str) -> bool:
    """Rename a theme, and return whether the name `new` was in use, so that the two were merged."""
    new = normalize_tag_name(new)
    with edit_themes(store, reference, [old], f"rename {{}} to '{new}'") as edit:
        return _move_themes(store, edit, new)


def merge_themes(store: Store, reference: RunRef, names: Sequence[str], into: str) -> str:
    """Merge the themes `names` into the new or existing theme `into`, and return its name as stored."""
    into = normalize_tag_name(into)
    with edit_themes(store, reference, names, f"merge {{}} into '{into}'") as edit:
        _move_themes(store, edit, into)
    return into


def _move_themes(store: Store, edit: ThemeEdit, new_name: str) -> bool:
    annotations = edit.annotations
    if new_name not in get_names(annotations):  # it may be the displayed name of an untagged feature
        for theme in list_themes(store, edit.run.id):
            if theme.name == new_name:
                annotations.update(Annotation("tag", new_name, feature) for feature in theme.features)
    old_names = dict.fromkeys(theme.name for theme in edit.themes if theme.name != new_name)
    merges = [move_theme(annotations, name, new_name) for name in old_names]
    mark_as_edited(annotations, new_name)
    return any(merges)


def set_category(store: Store, reference: RunRef, tag: str, category: str | None) -> str:
    """Put the theme `tag` under `category`, or under none. Return the theme's name as stored."""
    category = None if category is None else normalize_tag_name(category)
    description = "clear the category of {}" if category is None else f"move {{}} to '{category}'"
    with edit_themes(store, reference, [tag], description) as edit:
        name = edit.themes[0].name
        if category is None:
            edit.annotations -= select_annotations(edit.annotations, name, "category")
        else:
            replace_annotation(edit.annotations, Annotation("category", name, detail=category))
        mark_as_edited(edit.annotations, name)
    return name


def set_hidden(store: Store, reference: RunRef, tag: str, hidden: bool = True) -> str:
    """Leave the theme `tag` out of reports, or show it again. Return its name as stored."""
    with edit_themes(store, reference, [tag], "hide {}" if hidden else "show {}") as edit:
        name = edit.themes[0].name
        _set_flag(edit.annotations, Annotation("hidden", name), hidden)
    return name


def set_watch(store: Store, reference: RunRef, tag: str, watch: bool = True) -> str:
    """Have reports list every hit of the theme `tag`, or stop that. Return its name as stored."""
    with edit_themes(store, reference, [tag], "watch {}" if watch else "stop watching {}") as edit:
        name = edit.themes[0].name
        _set_flag(edit.annotations, Annotation("watch", name), watch)
    return name


def set_noise(store: Store, reference: RunRef, features: Iterable[int], noise: bool = True) -> None:
    run = get_feature_run(store, reference)
    feature_ids = _validate_features(run, features)
    description = f"mark feature {_join_ids(feature_ids)} as {'noise' if noise else 'not noise'}"
    with edit_annotations(store, run.id, description) as annotations:
        for feature in feature_ids:
            _set_flag(annotations, Annotation("noise", feature=feature), noise)


def _set_flag(annotations: set[Annotation], flag: Annotation, enabled: bool) -> None:
    (annotations.add if enabled else annotations.discard)(flag)


def _validate_features(run: FeatureRun, features: Iterable[int]) -> list[int]:
    feature_ids = sorted(set(map(int, features)))
    for feature in feature_ids:
        run.validate_feature(feature)
    return feature_ids


def _join_ids(feature_ids: Sequence[int]) -> str:
    return ", ".join(map(str, feature_ids))


def undo_last_change(store: Store, reference: RunRef | None = None) -> Change:
    """Revert the latest change to the run, or to any run if `reference` is None."""
    change = undo_change(store, None if reference is None else get_feature_run(store, reference).id)
    if change is None:
        raise MvtuiError("There is nothing to undo.")
    return change


def redo_last_change(store: Store, reference: RunRef | None = None) -> Change:
    """Apply the change that was undone last again, in the run or in any run if `reference` is None."""
    change = redo_change(store, None if reference is None else get_feature_run(store, reference).id)
    if change is None:
        raise MvtuiError("There is nothing to redo.")
    return change


def get_history(store: Store, reference: RunRef) -> list[Change]:
    """Return the run's changes, newest first, including undone ones."""
    return list_changes(store, get_feature_run(store, reference).id)
