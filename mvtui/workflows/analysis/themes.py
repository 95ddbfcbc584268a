"""Choosing a run's themes among those of catalogs and those discovered in its corpus."""

from collections.abc import Sequence

from mvtui.errors import MvtuiError
from mvtui.formatting import format_count
from mvtui.hints import format_option
from mvtui.lang.normalization import fold
from mvtui.notifications import note
from mvtui.store.database import Store
from mvtui.workflows.analysis.discovery import DiscoveryOptions, discover_themes
from mvtui.workflows.catalogs.selection import AUTO, GENERAL, NONE, select_catalog_themes
from mvtui.workflows.features.listing import FeatureRun, get_feature_run
from mvtui.workflows.tags.model import Theme
from mvtui.workflows.themes.generated import GeneratedTheme, store_generated_themes
from mvtui.workflows.themes.listing import list_themes
from mvtui.workflows.themes.options import AnalysisOptions

MIN_THEME_COUNT, MAX_THEME_COUNT = 8, 40
MIN_DISCOVERY_ROW_COUNT = 50

_MAX_CATALOG_THEME_COUNT = 37
_MAX_OPEN_THEME_COUNT = 36
# A catalog with this many supported themes covers its domain, and leaves few subjects to discover.
_MIN_DOMAIN_THEME_COUNT, _MAX_SUPPLEMENT_COUNT = 10, 6


def generate_themes(store: Store, run_id: int, options: AnalysisOptions) -> tuple[str, ...]:
    """Store the catalog and discovered themes of a run, and return the names of the catalogs used."""
    selection = select_catalog_themes(store, run_id, options.catalog)
    store_generated_themes(store, run_id, selection.themes[:_MAX_CATALOG_THEME_COUNT], "catalog", None)
    row_count = get_feature_run(store, run_id).row_count
    if row_count >= MIN_DISCOVERY_ROW_COUNT:
        _add_discovered_themes(store, run_id, selection.catalog_names, options.pretrained)
    else:
        note(
            f"{format_count(row_count, 'review')}: too few to discover themes, which takes "
            f"{MIN_DISCOVERY_ROW_COUNT}. The report has catalog themes only."
        )
    if not _list_named_themes(store, run_id):
        raise MvtuiError(
            f"No theme was found in {format_count(row_count, 'review')}. Check the text column "
            f"({format_option('text')}), add reviews, or choose another {format_option('catalog')}."
        )
    return selection.catalog_names


def extend_themes(
    store: Store, run_id: int, base_run: FeatureRun, options: AnalysisOptions, is_new_catalog: bool
) -> tuple[str, ...]:
    """Add the themes that only the added reviews support, and return the names of the catalogs used.

    Those that `base_run` supported are not added again: if it lacks them, the user removed them.
    """
    themes = _list_named_themes(store, run_id)
    if all(theme.source in ("tag", "defined") for theme in themes) and not options.catalog_names:
        return generate_themes(store, run_id, options)
    catalogs = [options.catalog] if is_new_catalog or options.catalog != AUTO else options.catalog_names
    names = {theme.name for theme in themes}
    for catalog in catalogs:
        try:
            new_themes = _select_new_themes(store, run_id, None if is_new_catalog else base_run.id, catalog)
        except MvtuiError as error:
            note(f"The catalog was not applied to the added reviews. {error}")
            continue
        capacity = MAX_THEME_COUNT - (0 if is_new_catalog else len(_list_named_themes(store, run_id)))
        new_themes = [theme for theme in new_themes if is_new_catalog or theme.name not in names]
        store_generated_themes(store, run_id, new_themes[: max(capacity, 0)], "catalog", None)
    if base_run.row_count < MIN_DISCOVERY_ROW_COUNT <= get_feature_run(store, run_id).row_count:
        _add_discovered_themes(store, run_id, options.catalog_names, options.pretrained)
    if added_names := [theme.name for theme in _list_named_themes(store, run_id) if theme.name not in names]:
        note(f"Themes added: {'; '.join(added_names)}.")
    requested = [options.catalog] if is_new_catalog and options.catalog not in (AUTO, NONE) else []
    return tuple(dict.fromkeys([*options.catalog_names, *requested]))


def _select_new_themes(
    store: Store, run_id: int, base_run_id: int | None, catalog: str
) -> list[GeneratedTheme]:
    themes = select_catalog_themes(store, run_id, catalog).themes
    base_themes = [] if base_run_id is None else select_catalog_themes(store, base_run_id, catalog).themes
    return [theme for theme in themes if theme not in base_themes]


def _list_named_themes(store: Store, run_id: int) -> Sequence[Theme]:
    return list_themes(store, run_id, untagged=False, hidden=True)


def _add_discovered_themes(store: Store, run_id: int, catalog_names: Sequence[str], pretrained: bool) -> None:
    known_themes = _list_named_themes(store, run_id)
    known_count = len(known_themes)
    is_supplement = bool(set(catalog_names) - {GENERAL}) and known_count >= _MIN_DOMAIN_THEME_COUNT
    max_count = min(
        _MAX_SUPPLEMENT_COUNT if is_supplement else _MAX_OPEN_THEME_COUNT - known_count,
        MAX_THEME_COUNT - known_count,
    )
    options = DiscoveryOptions(MIN_THEME_COUNT - known_count, max(max_count, 0), is_supplement, pretrained)
    definitions = [theme.definition for theme in known_themes if theme.definition]
    used_names = {fold(name) for theme in known_themes for name in (theme.name, theme.category) if name}
    themes = discover_themes(store, run_id, definitions, options)
    store_generated_themes(
        store, run_id, [t for t in themes if fold(t.name) not in used_names], "discovered", None
    )
