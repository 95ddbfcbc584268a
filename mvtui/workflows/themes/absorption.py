"""Merging generated themes into the themes that they repeat."""

from collections.abc import Collection

from mvtui.lang.normalization import fold
from mvtui.notifications import note
from mvtui.store.annotations import Annotation
from mvtui.store.database import Store
from mvtui.workflows.features.listing import FeatureRun, get_feature_run
from mvtui.workflows.tags.model import (
    collect_tags,
    encode_definition,
    get_names,
    has_generated_themes,
    mark_as_edited,
    merge_annotations,
    move_theme,
    replace_annotation,
    select_annotations,
)


def absorb_repeated_themes(
    store: Store, run: FeatureRun, annotations: set[Annotation], names: Collection[str]
) -> None:
    """Merge each unedited generated theme into the one of the themes `names` that it repeats, if any.

    It repeats a theme with the same name up to case and diacritics, or with much the same documents and
    words. If that theme is only a part of it, it gives up the shared words instead.
    """
    if not has_generated_themes(annotations):
        return
    themes = [theme for theme in collect_tags(annotations) if not theme.hidden]
    targets = {fold(theme.name): theme for theme in themes if theme.name in names}
    candidates = [theme for theme in themes if not (theme.tagged or theme.watch or theme.name in names)]
    if not targets or not candidates:
        return
    from mvtui.workflows.themes.overlap import ThemeComparer  # slow to import, for `tags add`

    comparer = ThemeComparer(store, run) if run.corpus_id is not None else None
    for candidate in candidates:
        target, remainder = targets.get(fold(candidate.name)), None
        if target is None and comparer and (target := comparer.find_correlated(candidate, targets.values())):
            remainder = comparer.subtract_part(candidate, target)
        if target and remainder is None:
            move_theme(annotations, candidate.name, target.name)
            note(f"'{target.name}' absorbed the theme '{candidate.name}', which repeated it.")
        elif target and remainder and remainder != candidate.definition:
            replace_annotation(annotations, encode_definition(candidate.name, remainder))
            note(f"'{target.name}' took its words from the broader theme '{candidate.name}'.")


def merge_foreign_themes(
    store: Store, run_id: int, annotations: set[Annotation], added: set[Annotation]
) -> None:
    """Add another run's annotations, whose themes replace or absorb the unedited generated themes here."""
    had_generated_themes, added_names = has_generated_themes(annotations), get_names(added)
    user_names = {theme.name for theme in collect_tags(added) if theme.tagged and theme.definition}
    for theme in collect_tags(annotations):
        if not theme.tagged and theme.name in user_names:
            annotations -= select_annotations(annotations, theme.name, "theme", "source", "category")
    merge_annotations(annotations, added)
    if had_generated_themes:
        for name in added_names - {item.tag for item in added if item.kind == "source"}:
            mark_as_edited(annotations, name)
        absorb_repeated_themes(store, get_feature_run(store, run_id), annotations, added_names)
