"""Storing catalog and discovered themes."""

from collections.abc import Iterable
from dataclasses import dataclass

from mvtui.store.annotations import Annotation, edit_annotations
from mvtui.store.database import Store
from mvtui.text.seeds import Definition
from mvtui.workflows.features.listing import get_feature_run
from mvtui.workflows.tags.model import (
    GeneratedSource,
    collect_tags,
    encode_definition,
    get_names,
    merge_annotations,
    normalize_tag_name,
    select_annotations,
)
from mvtui.workflows.themes.absorption import absorb_repeated_themes


@dataclass(frozen=True)
class GeneratedTheme:
    name: str
    category: str | None
    definition: Definition


def encode_generated_theme(theme: GeneratedTheme, source: GeneratedSource) -> set[Annotation]:
    name = normalize_tag_name(theme.name)
    annotations = {encode_definition(name, theme.definition), Annotation("source", name, detail=source)}
    if theme.category is not None:
        annotations.add(Annotation("category", name, detail=normalize_tag_name(theme.category)))
    return annotations


def store_generated_themes(
    store: Store,
    run_id: int,
    themes: Iterable[GeneratedTheme],
    source: GeneratedSource,
    description: str | None,
) -> list[str]:
    """Add `themes` as one change with `description`, and return the names of those that were not absorbed.

    Catalog themes absorb the unedited generated themes that they repeat. The user's themes absorb any.
    If `description` is None, the change cannot be undone.
    """
    run = get_feature_run(store, run_id)
    added = {item for theme in themes for item in encode_generated_theme(theme, source)}
    names = get_names(added)
    with edit_annotations(store, run.id, description) as annotations:
        user_names = {theme.name for theme in collect_tags(annotations) if theme.tagged}
        for name in names - user_names:
            annotations -= select_annotations(annotations, name, "theme", "source", "category")
        merge_annotations(annotations, added)
        if source == "catalog":
            absorb_repeated_themes(store, run, annotations, names - user_names)
        absorb_repeated_themes(store, run, annotations, user_names)
        return sorted(names & get_names(annotations))
