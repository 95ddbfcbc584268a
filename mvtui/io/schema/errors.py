"""Errors that one read option resolves. Each names that option in its `option` field."""

from collections.abc import Sequence

from mvtui.errors import MvtuiError
from mvtui.hints import format_option

_MAX_LISTED_NAMES = 12


def format_names(names: Sequence[str]) -> str:
    """Return the first of `names`, quoted, and the number of the others."""
    listed = ", ".join(f"'{name[:40]}'" for name in names[:_MAX_LISTED_NAMES])
    return listed + (f" and {len(names) - _MAX_LISTED_NAMES} more" if len(names) > _MAX_LISTED_NAMES else "")


class AmbiguousColumn(MvtuiError):
    """The user must name a column with `option`: probably one of `candidates`, but any of `columns`."""

    def __init__(self, problem: str, option: str, candidates: list[str], columns: list[str]) -> None:
        super().__init__(
            f"{problem} Choose with {format_option(option)}: {format_names(candidates or columns)}."
        )
        self.option, self.candidates, self.columns = option, candidates, columns


class UnknownOrder(MvtuiError):
    """The order of the labels `names` cannot be inferred."""

    option = "label_order"

    def __init__(self, message: str, names: Sequence[str]) -> None:
        super().__init__(message)
        self.names = list(names)


class UnknownScale(MvtuiError):
    """The ratings fit more than one scale."""

    option = "scale"


class UnknownDateOrder(MvtuiError):
    """The dates can be read with either the day or the month first."""

    option = "date_order"
