"""Model settings: one frozen dataclass, from which the parser, the help and the app's form are derived."""

import dataclasses
import math
import typing
from collections.abc import Mapping
from typing import Any, Literal

from mvtui.errors import MvtuiError, create_unknown_name_error

_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


def setting[T](default: T, help: str, *, minimum: float | None = None, maximum: float | None = None) -> T:
    """Declare a bool, int, float, str or `Literal` field. With `| None`, it also accepts "auto"."""
    return dataclasses.field(default=default, metadata={"help": help, "minimum": minimum, "maximum": maximum})


@dataclasses.dataclass(frozen=True)
class NoSettings:
    pass


@dataclasses.dataclass(frozen=True)
class Setting:
    name: str
    type: type
    default: Any
    optional: bool
    choices: tuple[str, ...]
    help: str = ""
    minimum: float | None = None
    maximum: float | None = None

    def parse(self, value: object) -> Any:
        text = str(value).strip()
        if self.optional and (value is None or text.lower() in ("", "auto")):
            return None
        if self.choices and text not in self.choices:
            raise create_unknown_name_error(self.name, text, self.choices)
        if self.type is bool:
            if text.lower() not in _BOOLEANS:
                raise MvtuiError(f"The setting {self.name} must be true or false, not '{text}'.")
            return _BOOLEANS[text.lower()]
        return self._parse_number(text) if self.type in (int, float) else text

    def _parse_number(self, text: str) -> float:
        try:
            number: float = self.type(text.replace(",", "."))
        except ValueError:
            number = math.nan
        if not abs(number) < math.inf:
            expected = "an integer" if self.type is int else "a number"
            raise MvtuiError(f"The setting {self.name} must be {expected}, not '{text}'.")
        if self.minimum is not None and number < self.minimum:
            raise MvtuiError(f"The setting {self.name} must be at least {self.minimum:g}, not {text}.")
        if self.maximum is not None and number > self.maximum:
            raise MvtuiError(f"The setting {self.name} must be at most {self.maximum:g}, not {text}.")
        return number


def describe_settings(settings_class: type) -> list[Setting]:
    hints = typing.get_type_hints(settings_class)
    settings = []
    for field in dataclasses.fields(settings_class):
        hint = hints[field.name]
        optional = type(None) in typing.get_args(hint)
        if optional:
            hint = next(member for member in typing.get_args(hint) if member is not type(None))
        choices = typing.get_args(hint) if typing.get_origin(hint) is Literal else ()
        value_type = str if choices else hint
        settings.append(Setting(field.name, value_type, field.default, optional, choices, **field.metadata))
    return settings


def parse_settings[T](settings_class: type[T], values: Mapping[str, object]) -> T:
    fields = {field.name: field for field in describe_settings(settings_class)}
    for name in values:
        if name not in fields:
            raise create_unknown_name_error("setting", name, fields)
    return settings_class(**{name: fields[name].parse(value) for name, value in values.items()})
