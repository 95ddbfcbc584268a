"""Keywords of tables (column names, labels, placeholders and month names), merged across languages."""

import re
from functools import cache

from mvtui.lang.en import keywords as english
from mvtui.lang.hbs import keywords as croatian

_MODULES = (croatian, english)


def get_keyword_pattern(*kinds: str) -> str:
    """Return a regular expression for the folded keywords of any of `kinds`, which are keys of `PATTERNS`."""
    return "(?:" + "|".join(module.PATTERNS[kind] for kind in kinds for module in _MODULES) + ")"


@cache
def _compile_keywords(kind: str) -> re.Pattern[str]:
    return re.compile(get_keyword_pattern(kind))


def is_keyword(folded_text: str, *kinds: str) -> bool:
    """Return whether the whole of `folded_text` is a keyword of any of `kinds`."""
    return any(_compile_keywords(kind).fullmatch(folded_text) for kind in kinds)


def _find_position(folded_word: str, tables: list[tuple[str, ...]]) -> int | None:
    positions = (
        position
        for table in tables
        for position, pattern in enumerate(table, 1)
        if re.fullmatch(pattern, folded_word)
    )
    return next(positions, None)


def parse_month_name(folded_word: str) -> int | None:
    return _find_position(folded_word, [module.MONTHS for module in _MODULES])


def parse_number_word(folded_word: str) -> int | None:
    """Return the value of a number word from one to ten."""
    return _find_position(folded_word, [module.NUMBERS for module in _MODULES])
