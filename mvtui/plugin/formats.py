"""Report exporters: their declaration, and their selection by file suffix."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from mvtui.errors import MvtuiError

if TYPE_CHECKING:
    from mvtui.views.report.findings import Findings


@dataclass(frozen=True, kw_only=True)
class ExporterSpec:
    """A report format. `write` gets an empty temporary file, which the host then moves into place."""

    name: str
    summary: str
    suffixes: tuple[str, ...]
    write: Callable[["Findings", Path], object]

    def __post_init__(self) -> None:
        if any(Path(f"x{suffix}").suffix.lower() != suffix for suffix in self.suffixes):
            raise MvtuiError(f"suffixes must be a lower-case tuple such as ('.md',), not {self.suffixes!r}.")


def get_export_suffixes() -> tuple[str, ...]:
    return tuple(_get_exporters_by_suffix())


def get_exporter(path: Path) -> ExporterSpec:
    exporters = _get_exporters_by_suffix()
    if path.suffix.lower() not in exporters:
        raise MvtuiError(f"The suffix of {path} selects its format. Use one of {', '.join(exporters)}.")
    return exporters[path.suffix.lower()]


def _get_exporters_by_suffix() -> dict[str, ExporterSpec]:
    from mvtui.plugin.registry import load_plugins

    return {
        suffix: spec for plugin in load_plugins() for spec in plugin.exporters for suffix in spec.suffixes
    }
