"""Language identifiers."""

from typing import Literal

from mvtui.errors import MvtuiError

Language = Literal["hr", "en"]
"""`hr` covers Croatian, Bosnian and Serbian."""

LANGUAGES: tuple[Language, ...] = ("hr", "en")
STORED_LANGUAGE_NAMES: dict[Language, str] = {"hr": "slavic", "en": "english"}
"""The identifiers in tag files, the database, bundles and doc2feat models."""


def parse_language(name: str) -> Language:
    """Return the language whose code or stored name is `name`."""
    for language, stored_name in STORED_LANGUAGE_NAMES.items():
        if name in (language, stored_name):
            return language
    raise MvtuiError(f"Unknown language '{name}'. Expected one of: {', '.join(LANGUAGES)}.")
