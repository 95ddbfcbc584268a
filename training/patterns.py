"""The pattern syntax: `(a|b|)` is a choice, and `{name}` is a list from LANGUAGE/words/lists.tsv."""

import random
import re
from collections.abc import Mapping
from functools import cache

SLOT = re.compile(r"\{(\w+)\}")
_CHOICE = re.compile(r"\(([^()]*)\)")


def insert_lists(pattern: str, lists: Mapping[str, str]) -> str:
    """Replace each `{name}` that is in `lists` by a choice. Other slots stay."""
    return SLOT.sub(lambda match: f"({lists[match[1]]})" if match[1] in lists else match[0], pattern)


def sample_pattern(pattern: str, rng: random.Random) -> str:
    """Resolve each choice of `pattern` at random."""
    while "(" in pattern:
        pattern = _CHOICE.sub(lambda match: rng.choice(match[1].split("|")), pattern)
    return pattern


@cache
def expand_pattern(pattern: str) -> list[str]:
    """Return every distinct text that `pattern` matches."""
    alternatives: list[str] = []
    prefixes, depth, group_start = [""], 0, 0
    for index, character in enumerate(pattern):
        if character == "(":
            depth += 1
            group_start = index + 1 if depth == 1 else group_start
        elif character == ")":
            depth -= 1
            if depth == 0:
                choices = expand_pattern(pattern[group_start:index])
                prefixes = [prefix + choice for prefix in prefixes for choice in choices]
        elif depth == 0 and character == "|":
            alternatives, prefixes = alternatives + prefixes, [""]
        elif depth == 0:
            prefixes = [prefix + character for prefix in prefixes]
    if depth:
        raise ValueError(f"Unbalanced parentheses in the pattern {pattern!r}.")
    return list(dict.fromkeys(" ".join(text.split()) for text in alternatives + prefixes))
