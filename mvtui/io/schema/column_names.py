"""What a column's name says about its role."""

import re
from functools import lru_cache

from mvtui.io.schema.cell_types import is_label
from mvtui.lang.keywords import is_keyword
from mvtui.lang.normalization import fold

TEXT_KEYWORDS = ("text", "answer")
LABEL_KEYWORDS = ("class", "rating", "stars")
PART_SEPARATOR = " + "
"""Joins the names of several text columns into the name of the column with the joined text."""

_MAX_NAME_LENGTH = 60
_JSON_PATH_PREFIX = re.compile(r"^[^\s]+[.:](?=[^\W\d][^\s.:]*$)")
_QUESTION_CODE = re.compile(r"q\d+([_.]\w+)?", re.IGNORECASE)
_PARENTHESIS = re.compile(r"\s*(\([^()]*\)|\[[^\[\]]*\])\s*$")


@lru_cache(maxsize=1 << 15)
def _split_name(name: str) -> list[str]:
    """Return the folded words of `name`, which may be in camel case or snake case."""
    return re.findall(r"[^\W\d_]+|\d+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200])))


@lru_cache(maxsize=1 << 15)
def _is_keyword(word: str, *kinds: str) -> bool:
    return is_keyword(word, *kinds)


def contains_keyword(name: str, *kinds: str) -> bool:
    return any(_is_keyword(word, *kinds) for word in _split_name(name))


def _consists_of(name: str, required_kinds: tuple[str, ...], optional_kinds: tuple[str, ...] = ()) -> bool:
    """Return whether `name` has a keyword of `required_kinds`, and otherwise only qualifiers.

    A JSON path is judged by its last key, and a suffix in brackets, such as `(1-5)`, is ignored.
    """
    if len(name) > _MAX_NAME_LENGTH or name.endswith((".", "!", "?")) or PART_SEPARATOR in name:
        return False
    name = _PARENTHESIS.sub("", _JSON_PATH_PREFIX.sub("", name))
    allowed_kinds = (*required_kinds, *optional_kinds, "qualifier")
    return contains_keyword(name, *required_kinds) and all(
        word.isdigit() or _is_keyword(word, *allowed_kinds) for word in _split_name(name)
    )


def is_text_column_name(name: str) -> bool:
    return _consists_of(name, TEXT_KEYWORDS) and not is_reply_column_name(name)


def is_title_column_name(name: str) -> bool:
    return _consists_of(name, ("title",), ("text",)) and not contains_keyword(name, "author", "reply")


def is_label_column_name(name: str) -> bool:
    """`review_rating` names a label column, whereas `5 stars` is a label."""
    return _consists_of(name, LABEL_KEYWORDS, TEXT_KEYWORDS) and not is_label(name)


def get_column_side(name: str) -> int:
    """Return 1 for a column of pros, -1 for a column of cons, and otherwise 0."""
    if PART_SEPARATOR in name:
        return 0
    if is_question(name) and contains_keyword(name.partition(" ")[0], "what"):
        if contains_keyword(name, "liking") and not contains_keyword(name, "negation", "disliking"):
            return 1
        return -contains_keyword(name, "liking", "disliking")
    return _consists_of(name, ("pros",), ("text",)) - _consists_of(name, ("cons",), ("text",))


def is_question(name: str) -> bool:
    """Return whether `name` is a survey question, or a code for one such as `Q2`."""
    words = _split_name(name)
    is_sentence = len(words) > 2 and (name.endswith("?") or _is_keyword(words[0], "question"))
    return is_sentence or _QUESTION_CODE.fullmatch(name) is not None


def is_prompt(cell: str) -> bool:
    """Return whether `cell` is a question that addresses a survey's respondent."""
    return (
        len(cell) <= 200
        and cell.endswith(("?", ":"))
        and contains_keyword(cell.partition(" ")[0], "question")
        and contains_keyword(cell, "respondent")
    )


def is_heading(cell: str) -> bool:
    """Return whether `cell` is a short phrase that starts like the name of a text column."""
    words = _split_name(cell)
    is_phrase = 0 < len(words) <= 4 and cell[-1] not in ".!"
    return is_phrase and _is_keyword(words[0], *TEXT_KEYWORDS, "note")


def is_reply_column_name(name: str) -> bool:
    """Return whether the column belongs to the owner's reply."""
    is_business_answer = contains_keyword(name, "answer") and contains_keyword(name, "business")
    return (contains_keyword(name, "reply") or is_business_answer) and not is_question(name)


def is_metadata_column_name(name: str) -> bool:
    if is_question(name):
        return contains_keyword(name, "metadata")
    if contains_keyword(name, "ordinal") and not contains_keyword(name, *LABEL_KEYWORDS):
        return True
    if contains_keyword(name, "date") and not contains_keyword(name, *LABEL_KEYWORDS):
        return True
    return contains_keyword(name, "identifier", "row_number", "counter", "metadata", "version")


def is_author_column_name(name: str) -> bool:
    return contains_keyword(name, "author") and not contains_keyword(name, *LABEL_KEYWORDS)
