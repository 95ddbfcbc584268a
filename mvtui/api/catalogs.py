"""Theme catalogs."""

from pathlib import Path

from mvtui.api.arguments import RunLike, get_run_reference
from mvtui.store.database import Store
from mvtui.workflows.catalogs import loading, selection
from mvtui.workflows.catalogs.model import Catalog


def list_catalogs() -> list[Catalog]:
    """Return the installed catalogs."""
    return loading.list_catalogs()


def apply_catalog(run: RunLike, catalog: str | Path) -> list[str]:
    """Add the themes of `catalog`, a name or a file, that the run's reviews mention. Return their names."""
    return selection.apply_catalog(Store(), get_run_reference(run), str(catalog))
