"""Message translation and number formats. The terminal uses English; the HTML page the reviews' language."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib import resources
from typing import Any

from mvtui.formatting import format_count

_SWAP_SEPARATORS = str.maketrans(",.", ".,")


@dataclass(frozen=True)
class Locale:
    """`messages` translates English format strings; `nouns` has three plural forms per English noun."""

    language: str = "en"
    messages: dict[str, str] = field(default_factory=dict)
    nouns: dict[str, list[str]] = field(default_factory=dict)

    def translate(self, message: str, **values: Any) -> str:
        return self.messages.get(message, message).format(**values)

    def format_number(self, value: float, specification: str = ",") -> str:
        text = format(value, specification).replace("-", "−")
        return text if self.language == "en" else text.translate(_SWAP_SEPARATORS)

    def format_count(self, count: int, noun: str) -> str:
        if noun not in self.nouns:
            return format_count(count, noun)
        last_digit = 0 if 11 <= count % 100 <= 14 else count % 10
        form = 0 if last_digit == 1 else 1 if 2 <= last_digit <= 4 else 2
        return f"{self.format_number(count)} {self.nouns[noun][form]}"


ENGLISH = Locale()


@cache
def load_locale(language: str) -> Locale:
    if language == "en":
        return ENGLISH
    catalog = tomllib.loads(
        resources.files(__package__).joinpath("templates", f"{language}.toml").read_text("utf-8")
    )
    return Locale(language, catalog["messages"], catalog["nouns"])
