"""Choice of the catalogs that fit a corpus, and of their themes that it supports."""

from dataclasses import dataclass

import numpy as np

from mvtui.arrays import Ints
from mvtui.errors import MvtuiError
from mvtui.formatting import format_count
from mvtui.hints import format_option
from mvtui.lang import Language, find_majority_language
from mvtui.notifications import note
from mvtui.store.database import Store
from mvtui.store.runs import RunRef
from mvtui.text.phrase_matcher import TokenBlock, compile_pattern
from mvtui.text.seeds import Definition
from mvtui.workflows.catalogs.loading import list_catalogs, load_catalog
from mvtui.workflows.catalogs.model import Catalog, CatalogTheme, Seeds, flatten_seeds, get_name
from mvtui.workflows.features.corpus import StoredCorpus, open_stored_corpus
from mvtui.workflows.features.listing import get_feature_run
from mvtui.workflows.themes.generated import GeneratedTheme, store_generated_themes

AUTO, NONE, GENERAL = "auto", "none", "general"

# Long reviews touch on any domain sooner or later, so signals must be dense as well as widespread.
_MIN_SIGNAL_DENSITY = 0.012
_MIN_FIRST_ROW_SHARE, _MIN_FURTHER_ROW_SHARE = 0.08, 0.2
# One frequent word with another meaning is no evidence of a domain.
_MIN_DISTINCT_SIGNALS = 3
_MIN_REQUIRED_SIGNAL_SHARE = 0.15
_MAX_CATALOG_COUNT = 3
_MIN_SUPPORT_SHARE, _MIN_SUPPORT_RANGE = 0.003, (2, 10)
_SMALL_CORPUS_ROW_COUNT = 50


@dataclass(frozen=True)
class CatalogSelection:
    """The `themes` are ordered by the number of reviews that mention them, largest first."""

    catalog_names: tuple[str, ...]
    themes: list[GeneratedTheme]


def validate_catalog_choice(choice: str) -> None:
    """Raise `MvtuiError` unless `choice` is `auto`, `none`, an installed catalog or a valid file."""
    if choice not in (AUTO, NONE):
        load_catalog(choice)


def select_catalog_themes(store: Store, run_id: int, choice: str = AUTO) -> CatalogSelection:
    """Return the themes of the catalog `choice` that the run's corpus supports, named in its language."""
    if choice == NONE:
        return CatalogSelection((), [])
    corpus = open_stored_corpus(store, run_id)
    catalogs = detect_catalogs(corpus.sample.block) if choice == AUTO else [load_catalog(choice)]
    themes = _select_supported_themes(corpus, _build_themes(catalogs, _get_language(corpus)))
    if choice == AUTO:
        titles = " and ".join(f"'{item.name}' ({get_name(item.titles, 'en')})" for item in catalogs)
        note(
            f"Picked the catalog{'s' * (len(catalogs) > 1)} {titles}, with "
            f"{format_count(len(themes), 'theme')} that these reviews mention. "
            f"{format_option('catalog')} chooses another."
        )
    return CatalogSelection(tuple(catalog.name for catalog in catalogs), themes)


def apply_catalog(store: Store, reference: RunRef, choice: str) -> list[str]:
    """Add the supported themes of the catalog `choice` to a run as one change, and return their names.

    A run without documents gets all the themes, named in English.
    """
    run = get_feature_run(store, reference)
    if run.corpus_id is None and choice != AUTO:
        themes = _build_themes([load_catalog(choice)], "en")
    else:
        themes = select_catalog_themes(store, run.id, choice).themes
    if not themes:
        raise MvtuiError(f"The reviews of run '{run.name}' mention no theme of the catalog '{choice}'.")
    return store_generated_themes(store, run.id, themes, "catalog", f"apply the catalog '{choice}'")


def detect_catalogs(block: TokenBlock) -> list[Catalog]:
    """Return the catalog whose signals are most frequent, then any that fit the rows that it misses."""
    candidates = [(catalog, _find_signals(block, catalog)) for catalog in list_catalogs() if catalog.signals]
    is_covered = np.zeros(len(block.offsets) - 1, bool)
    selected: list[Catalog] = []
    while candidates and len(selected) < _MAX_CATALOG_COUNT:
        candidates = [(item, hits[~is_covered[block.get_rows(hits)]]) for item, hits in candidates]
        catalog, positions = max(candidates, key=lambda candidate: len(candidate[1]))
        rows = np.unique(block.get_rows(positions))
        if (
            len(positions) < _MIN_SIGNAL_DENSITY * len(block.ids)
            or len(rows) < (_MIN_FURTHER_ROW_SHARE if selected else _MIN_FIRST_ROW_SHARE) * len(is_covered)
            or len(np.unique(block.ids[positions])) < _MIN_DISTINCT_SIGNALS
        ):
            break
        selected.append(catalog)
        is_covered[rows] = True
    return selected or [load_catalog(GENERAL)]


def _find_signals(block: TokenBlock, catalog: Catalog) -> Ints:
    """Return the positions of the catalog's signals, or none if either of its two kinds is rare."""

    def find_seeds(seeds: Seeds) -> Ints:
        return compile_pattern(Definition(flatten_seeds(seeds, "hr"))).find_starts(block)

    groups = [find_seeds(seeds) for seeds in (catalog.signals, catalog.required_signals) if seeds]
    positions = np.concatenate(groups)
    return (
        positions if min(map(len, groups)) >= _MIN_REQUIRED_SIGNAL_SHARE * len(positions) else positions[:0]
    )


def _get_language(corpus: StoredCorpus) -> Language:
    return find_majority_language(corpus.sample.block.languages)


def _build_themes(catalogs: list[Catalog], language: Language) -> list[GeneratedTheme]:
    """Return the themes of `catalogs`. Those with the same name are one, in the first one's category."""
    themes: dict[str, tuple[CatalogTheme, str | None]] = {}
    for catalog in catalogs:
        for theme in catalog.themes.values():
            name = get_name(theme.names, language)
            first_theme, category = themes.get(name, (theme, catalog.get_category_name(theme, language)))
            themes[name] = (first_theme.extend(theme), category)
    return [
        GeneratedTheme(name, category, theme.build_definition(language))
        for name, (theme, category) in themes.items()
    ]


def _select_supported_themes(corpus: StoredCorpus, themes: list[GeneratedTheme]) -> list[GeneratedTheme]:
    row_count = len(corpus.sample.rows)
    is_small = row_count < _SMALL_CORPUS_ROW_COUNT
    min_support = 1 if is_small else np.clip(_MIN_SUPPORT_SHARE * row_count, *_MIN_SUPPORT_RANGE)
    support = {theme: int(corpus.match_sample(theme.definition).sum()) for theme in themes}
    return sorted((theme for theme in themes if support[theme] >= min_support), key=lambda t: -support[t])
