"""Reading of catalog files. docs/catalogs.md describes the format."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

import msgspec

from mvtui.errors import MvtuiError, create_unknown_name_error
from mvtui.lang import Language
from mvtui.plugin.registry import get_catalog_specs
from mvtui.text.seeds import validate_definition
from mvtui.workflows.catalogs.model import Catalog, CatalogTheme, Names, Seeds
from mvtui.workflows.tags.model import normalize_tag_name

CATALOG_FORMAT = 1
MAX_CATALOG_BYTES = 1_000_000
_BUILTIN_DIRECTORY = Path(__file__).parents[2] / "catalogs"

_SeedTexts = dict[Language, str | list[str]]
_RequiredNames = Annotated[Names, msgspec.Meta(min_length=1)]


class _ThemeEntry(msgspec.Struct, forbid_unknown_fields=True):
    name: Names = {}
    category: str | None = None
    words: _SeedTexts = {}
    exclusions: _SeedTexts = {}


class _CatalogEntry(msgspec.Struct, forbid_unknown_fields=True):
    """`categories` and `themes` are validated one by one, so that an error can name its line."""

    format: int = CATALOG_FORMAT
    title: Names = {}
    credit: str = ""
    include: list[str] = []
    signals: _SeedTexts = {}
    required_signals: _SeedTexts = {}
    categories: dict[str, Any] = {}
    themes: dict[str, Any] = {}


def list_catalogs() -> list[Catalog]:
    return [load_catalog(name) for name in sorted(get_catalog_specs())]


def load_catalog(reference: str | Path) -> Catalog:
    """Load an installed catalog by name, or a file. Raise `MvtuiError` with the line of any fault."""
    specs = get_catalog_specs()
    if isinstance(reference, str) and reference in specs:
        return _load_installed_catalog(reference, specs[reference].path, ())
    path = Path(reference).expanduser()
    if not path.is_file():
        if path.suffix or len(path.parts) > 1:
            raise MvtuiError(f"There is no catalog file {path}.")
        raise create_unknown_name_error("catalog", str(reference), sorted(specs))
    return _CatalogParser(path.name, path, ()).parse()


@lru_cache(maxsize=128)
def _load_installed_catalog(name: str, path: Path, ancestors: tuple[str, ...]) -> Catalog:
    return _CatalogParser(name, path, ancestors).parse()


class _CatalogParser:
    """Parses one file. `ancestors` are the catalogs whose includes led to it."""

    def __init__(self, name: str, path: Path, ancestors: tuple[str, ...]) -> None:
        self._name, self._path, self._ancestors = name, path, ancestors
        self._categories: dict[str, Names] = {}
        self._themes: dict[str, CatalogTheme] = {}
        if path.stat().st_size > MAX_CATALOG_BYTES:
            raise MvtuiError(
                f"{path} is larger than the {MAX_CATALOG_BYTES:,} bytes that a catalog may have."
            )
        try:
            self._text = path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise MvtuiError(f"{path}, line {line}: the text is not UTF-8. Save the file as UTF-8.") from None

    def parse(self) -> Catalog:
        try:
            document = _parse_toml(self._text)
        except tomllib.TOMLDecodeError as error:
            raise MvtuiError(f"{self._path} is not valid TOML: {error}.") from None
        except RecursionError:
            raise MvtuiError(f"{self._path} is nested too deeply to be a catalog.") from None
        with self._locate_errors("format"):
            if isinstance(version := document.get("format"), int) and version > CATALOG_FORMAT:
                raise MvtuiError(f"Catalog format {version} needs a newer mvtui.")
        for key, value in document.items():
            with self._locate_errors(key):
                msgspec.convert({key: value}, _CatalogEntry)
        entry = msgspec.convert(document, _CatalogEntry)
        for reference in entry.include:
            with self._locate_errors(reference):
                self._include(reference)
        for key, names in entry.categories.items():
            with self._locate_errors(key, "categories"):
                self._categories[key] = _normalize_names(msgspec.convert(names, _RequiredNames))
        for key, theme in entry.themes.items():
            with self._locate_errors(key, "themes"):
                self._add_theme(key, msgspec.convert(theme, _ThemeEntry))
        if not self._themes:
            raise MvtuiError(f"{self._path} has no themes. Add a table such as [themes.price].")
        return Catalog(
            self._name,
            self._path,
            entry.title or {"en": self._name},
            entry.credit,
            _split_seeds(entry.signals),
            _split_seeds(entry.required_signals),
            self._categories,
            self._themes,
        )

    def _include(self, reference: str) -> None:
        """Add all themes of an installed catalog (`general`), or one of them (`general.price`)."""
        name, _, key = reference.partition(".")
        specs = get_catalog_specs()
        if name not in specs:
            raise create_unknown_name_error("catalog", name, sorted(specs))
        if name in self._ancestors:
            raise MvtuiError(f"The catalog '{name}' includes itself.")
        catalog = _load_installed_catalog(name, specs[name].path, (*self._ancestors, self._name))
        if key and key not in catalog.themes:
            raise create_unknown_name_error(f"theme of '{name}'", key, catalog.themes)
        self._categories |= catalog.categories
        self._themes |= {key: catalog.themes[key]} if key else catalog.themes

    def _add_theme(self, key: str, entry: _ThemeEntry) -> None:
        names = _normalize_names(entry.name)
        theme = CatalogTheme(names, entry.category, _split_seeds(entry.words), _split_seeds(entry.exclusions))
        theme = self._themes[key].extend(theme) if key in self._themes else theme
        if not theme.names:
            raise MvtuiError(f"The theme '{key}' needs a name, such as name.en = \"Price\".")
        if theme.category is not None and theme.category not in self._categories:
            raise create_unknown_name_error("category", theme.category, self._categories)
        for other_key, other in self._themes.items():
            if other_key != key and other.names.items() & theme.names.items():
                raise MvtuiError(f"The themes '{other_key}' and '{key}' have the same name.")
        # Tests validate the built-in seeds; parsing all of them would slow every analysis.
        if self._path.parent != _BUILTIN_DIRECTORY:
            validate_definition(theme.build_definition("en"))
        self._themes[key] = theme

    @contextmanager
    def _locate_errors(self, key: str, table: str = "") -> Iterator[None]:
        """Prefix an error with the line on which `key` is defined, within `table` if one is given."""
        try:
            yield
        except (MvtuiError, msgspec.ValidationError) as error:
            table_match = re.search(rf"(?m)^\s*\[?{table}\b", self._text)
            pattern = re.compile(
                rf"""(?m)(?:^[ \t]*|[\[.])["']?{re.escape(key)}["']?[ \t]*[].=]|["']{re.escape(key)}["']"""
            )
            match = pattern.search(self._text, table_match.start() if table_match else 0)
            line = self._text.count("\n", 0, match.end() if match else 0) + 1
            raise MvtuiError(f"{self._path}, line {line}: {str(error).rstrip('.')}.") from None


_parse_toml = lru_cache(maxsize=64)(tomllib.loads)


def _normalize_names(names: Names) -> Names:
    return {language: normalize_tag_name(name) for language, name in names.items()}


def _split_seeds(texts: _SeedTexts) -> Seeds:
    def split_text(text: str | list[str]) -> tuple[str, ...]:
        seeds = text.split(",") if isinstance(text, str) else text
        return tuple(" ".join(seed.split()) for seed in seeds if seed.strip())

    return {language: split_text(text) for language, text in texts.items()}
