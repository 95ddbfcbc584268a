"""Looking up a name that a user typed."""

from collections.abc import Iterable

from mvtui.lang.normalization import fold


def normalize_name(name: str) -> str:
    """Return `name` without case, diacritics or extra whitespace."""
    return " ".join(fold(name).split())


def find_name(requested: str, names: Iterable[str]) -> str | None:
    """Return `requested` if it is in `names`, or else the only name that has the same normalized form."""
    names = list(names)
    if requested in names:
        return requested
    key = normalize_name(requested)
    matches = [name for name in names if normalize_name(name) == key]
    return matches[0] if len(matches) == 1 else None
