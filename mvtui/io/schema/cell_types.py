"""Parsing a cell as a number or a label."""

import re
from functools import lru_cache

from mvtui.lang.keywords import get_keyword_pattern, is_keyword, parse_number_word
from mvtui.lang.normalization import fold

_MAX_LABEL_LENGTH = 60
_NUMBER = re.compile(r"[-+]?(\d{1,18}([.,]\d*)?|[.,]\d+)(e[-+]?\d{1,2})?")
_STAR_WORD = get_keyword_pattern("stars")
_RATING = re.compile(
    rf"(?:rated )?(?P<value>\d+(?:[.,]\d+)?) ?"
    rf"(?:{_STAR_WORD}|[★*]|(?:/|od|(?:out )?of) ?(?P<maximum>5|10|100)(?:[.,]0)?(?: {_STAR_WORD})?)"
)
_NUMBER_WORD = re.compile(rf"([a-z]{{3,6}})(?: {_STAR_WORD})?")
# A survey's scale point with its anchor: "5 - very satisfied", "odličan (5)".
_ANCHORED_NUMBER = re.compile(r"(\d\d?) ?[-–=:.)(]? \(?(\D+?)\)?|(\D+?) ?\((\d\d?)\)")
_LEVELS = {"very_negative": -2, "negative": -1, "neutral": 0, "positive": 1, "very_positive": 2}
_LIKERT_LEVELS = {"agreement": 1, "disagreement": -1}
_DEGREES = {"downtoner": 0.5, "intensifier": 1.5, "negative_intensifier": 1.75, "maximizer": 1.75}


def parse_number(cell: str) -> float | None:
    """Parse forms such as `4,5`, `4.5`, `4 stars`, `4/5` and `★★★★`."""
    cell = cell.strip().lower().replace("−", "-").replace("\ufe0f", "")
    if len(cell) > _MAX_LABEL_LENGTH:
        return None
    if rating := _RATING.fullmatch(cell):
        cell = rating["value"]
    elif cell and not cell.strip("★⭐☆"):
        return len(cell) - cell.count("☆")
    return float(cell.replace(",", ".")) + 0.0 if _NUMBER.fullmatch(cell) else None


def parse_scale_maximum(cell: str) -> int | None:
    """Return the 10 of `7/10`."""
    rating = _RATING.fullmatch(cell.strip().lower())
    return int(rating["maximum"]) if rating and rating["maximum"] else None


def format_number(value: float) -> str:
    return f"{value:.12g}"


@lru_cache(maxsize=1 << 14)
def normalize_label(cell: str) -> str:
    """Return a key that is equal for all spellings of one label, and empty for a missing label."""
    key = " ".join(fold(cell).replace("_", " ").split())
    value = parse_number(key)
    if value is None and len(key) <= _MAX_LABEL_LENGTH:
        if word := _NUMBER_WORD.fullmatch(key):
            value = parse_number_word(word[1])
        elif (point := _ANCHORED_NUMBER.fullmatch(key)) and get_level(point[2] or point[3]) is not None:
            value = int(point[1] or point[4])
    if value is not None:
        return format_number(value)
    return "" if is_keyword(key, "no_label") else key


@lru_cache(maxsize=1 << 14)
def get_level(key: str) -> float | None:
    """Return the sentiment of the label `key`, if it names one. Only the sign and the order matter."""
    if is_keyword(key, "yes", "no"):
        return 1 if is_keyword(key, "yes") else -1
    words = [word for word in key.split() if not is_keyword(word, "label_filler")]
    if not 0 < len(words) <= 6:
        return None
    *modifiers, head = words
    level = _look_up(head, _LEVELS | _LIKERT_LEVELS)
    if level is None:
        return None
    if len(words) > 3 and is_keyword(words[0], "neither"):
        return 0
    strength, is_negated = 1.0, False
    for modifier in modifiers:
        if degree := _look_up(modifier, _DEGREES):
            # "Not very satisfied" is milder than "not satisfied".
            strength *= 1 / degree if is_negated and is_keyword(modifier, "intensifier") else degree
        # "Not satisfied" is a Likert answer, but "not good" is more often a review.
        elif is_keyword(modifier, "negation") and is_keyword(head, *_LIKERT_LEVELS):
            level, is_negated = -level, True
        else:
            return None
    return level * strength


def _look_up(word: str, values_by_kind: dict[str, float] | dict[str, int]) -> float | None:
    return next((value for kind, value in values_by_kind.items() if is_keyword(word, kind)), None)


def is_label(cell: str) -> bool:
    """Return whether `cell` is a number or the name of a sentiment."""
    if len(cell) > _MAX_LABEL_LENGTH:
        return False
    if parse_number(cell) is not None:
        return True
    key = normalize_label(cell)
    return parse_number(key) is not None or get_level(key) is not None


def is_placeholder(cell: str) -> bool:
    """Return whether `cell` is an answer that says nothing, such as `No Negative`, `N/A` or `-`."""
    key = " ".join(fold(cell[: 2 * _MAX_LABEL_LENGTH]).split()).strip(" .,!?-–—/_*")
    return not key or is_keyword(key, "placeholder")
