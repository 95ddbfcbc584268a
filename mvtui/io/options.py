"""The options that control how a table is read. Every interface builds them with `from_mapping`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from mvtui.errors import MvtuiError
from mvtui.hints import format_option

READ_OPTION_HELP = {
    "text": ("COLUMN", "The column with the text; repeat it to join several."),
    "label": ("COLUMN", "The column with the label."),
    "label_order": ("A,B,C", "The labels, worst first."),
    "scale": ("MIN-MAX", "The rating scale, such as 1-5."),
    "date": ("COLUMN", "The column with the review's date."),
    "date_order": ("dmy|mdy|ymd", "The order in dates such as 03/04/2026."),
    "encoding": ("NAME", "The file's encoding, such as cp1250."),
    "sheet": ("NAME", "The workbook's sheet."),
}
"""Each option's metavar and help text. The keys are also the keys of the stored form."""

_NUMBER = r"[-+]?\d{1,9}(?:\.\d{1,9})?"
_RANGE = re.compile(rf"\s*({_NUMBER})\s*(?:[-–:,]|\.\.|to)\s*({_NUMBER})\s*")


@dataclass(frozen=True)
class ReadOptions:
    """`text` names one column, or several whose cells are joined. None means detect."""

    text: str | tuple[str, ...] | None = None
    label: str | None = None
    label_order: tuple[str, ...] | None = None
    encoding: str | None = None
    sheet: str | None = None
    scale: tuple[float, float] | None = None
    date: str | None = None
    date_order: str | None = None

    @property
    def text_columns(self) -> tuple[str, ...]:
        return (self.text,) if isinstance(self.text, str) else self.text or ()

    @classmethod
    def from_mapping(cls, values: Mapping[str, Any]) -> Self:
        """Validate typed strings, Python values or the output of `to_json`. Other keys are ignored."""
        parsers = {
            "text": _parse_text_columns,
            "label_order": _parse_label_order,
            "scale": _parse_scale,
            "date_order": _parse_date_order,
        }
        parsed: dict[str, Any] = {
            name: parsers.get(name, str)(value)
            for name in READ_OPTION_HELP
            if (value := values.get(name)) is not None and not (isinstance(value, str) and not value)
        }
        return cls(**parsed)

    def to_json(self) -> dict[str, Any]:
        return {
            "text": list(self.text) if isinstance(self.text, tuple) else self.text,
            "label": self.label,
            "label_order": self.label_order and list(self.label_order),
            "encoding": self.encoding,
            "sheet": self.sheet,
            "scale": self.scale and list(self.scale),
            "date": self.date,
            "date_order": self.date_order,
        }

    def merge_defaults(self, defaults: "ReadOptions") -> Self:
        """Return these options with the unset ones taken from `defaults`."""
        explicit = {name: value for name, value in self.to_json().items() if value is not None}
        return self.from_mapping(defaults.to_json() | explicit)


DEFAULT_READ_OPTIONS = ReadOptions()


def _parse_text_columns(value: Any) -> str | tuple[str, ...] | None:
    names = tuple(dict.fromkeys(map(str, [value] if isinstance(value, str | int) else value)))
    return names[0] if len(names) == 1 else names or None


def _parse_label_order(value: Any) -> tuple[str, ...] | None:
    return (
        tuple(str(name).strip() for name in (value.split(",") if isinstance(value, str) else value)) or None
    )


def _parse_scale(value: Any) -> tuple[float, float]:
    text = "-".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    match = _RANGE.fullmatch(text)
    if match is None or float(match[1]) >= float(match[2]):
        raise MvtuiError(
            f"{format_option('scale')} takes the lowest and the highest rating, such as 1-5, not '{text}'."
        )
    return float(match[1]), float(match[2])


def _parse_date_order(value: Any) -> str:
    order = str(value).strip().lower()
    if order not in ("dmy", "mdy", "ymd"):
        raise MvtuiError(f"{format_option('date_order')} takes dmy, mdy or ymd, not '{value}'.")
    return order
