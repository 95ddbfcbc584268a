"""A catalog whose includes are resolved."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mvtui.lang import Language
from mvtui.text.seeds import Definition, qualify_seed

Names = dict[Language, str]
Seeds = dict[Language, tuple[str, ...]]


@dataclass(frozen=True)
class CatalogTheme:
    """`category` is a key of its catalog's `categories`."""

    names: Names
    category: str | None
    words: Seeds
    exclusions: Seeds = field(default_factory=dict)

    def extend(self, other: "CatalogTheme") -> "CatalogTheme":
        """Return this theme with the seeds of `other` too, and with its names and category if it has any."""
        return CatalogTheme(
            self.names | other.names,
            other.category or self.category,
            _merge_seeds(self.words, other.words),
            _merge_seeds(self.exclusions, other.exclusions),
        )

    def build_definition(self, language: Language) -> Definition:
        """Return a definition for all languages, in which the seeds of `language` have no prefix."""
        return Definition(
            flatten_seeds(self.words, language), flatten_seeds(self.exclusions, language), language
        )


@dataclass(frozen=True)
class Catalog:
    """`signals` indicate the domain of the catalog, provided that `required_signals` occur too."""

    name: str
    path: Path
    titles: Names
    credit: str
    signals: Seeds
    required_signals: Seeds
    categories: dict[str, Names]
    themes: dict[str, CatalogTheme]

    def get_category_name(self, theme: CatalogTheme, language: Language) -> str | None:
        return None if theme.category is None else get_name(self.categories[theme.category], language)

    def to_record(self) -> dict[str, Any]:
        return {
            "catalog": self.name,
            "title": get_name(self.titles, "en"),
            "themes": len(self.themes),
            "credit": self.credit,
            "path": str(self.path),
        }

    def to_theme_records(self, language: Language) -> list[dict[str, Any]]:
        """Return a record per theme, grouped by category."""
        records = [
            {
                "key": key,
                "theme": get_name(theme.names, language),
                "category": self.get_category_name(theme, language),
                "words": list(theme.words.get(language, ())),
                "exclusions": list(theme.exclusions.get(language, ())),
            }
            for key, theme in self.themes.items()
        ]
        return sorted(records, key=lambda record: str(record["category"] or ""))


def get_name(names: Names, language: Language) -> str:
    """Return the name in `language`, or else in the first language that has one."""
    return names.get(language) or next(iter(names.values()))


def flatten_seeds(seeds: Seeds, language: Language) -> tuple[str, ...]:
    """Return the seeds of `language`, followed by the others with their language prefix."""
    languages = sorted(seeds, key=lambda other: other != language)
    return tuple(qualify_seed(seed, other, language) for other in languages for seed in seeds[other])


def _merge_seeds(left: Seeds, right: Seeds) -> Seeds:
    return {
        language: tuple(dict.fromkeys(left.get(language, ()) + right.get(language, ())))
        for language in left | right
    }
