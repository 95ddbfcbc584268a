"""Every use of Typer's internals: rejecting repeated options, and converting values without pydantic."""

from collections import Counter
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from typer.core import TyperCommand, TyperGroup

# With any of these set on a parameter, Typer converts and validates it.
_CONSTRAINTS = (
    "parser", "min_length", "max_length", "pattern", "max", "gt", "lt", "clamp",
    "exists", "writable", "resolve_path", "allow_dash", "path_type",
)  # fmt: skip


class StrictCommand(TyperCommand):
    """A command that rejects a repeated single-value option, of which Typer would keep only the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, occurrences = self.make_parser(ctx).parse_args(list(args))
        for parameter, count in Counter[Any](occurrences).items():
            if count > 1 and not (parameter.multiple or parameter.is_flag or parameter.count):
                ctx.fail(f"Option '{parameter.opts[0]}' takes one value, but was given {count} times.")
        _install_fast_converters(self.get_params(ctx))
        return super().parse_args(ctx, args)


class FastGroup(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _install_fast_converters(self.get_params(ctx))
        return super().parse_args(ctx, args)


def _install_fast_converters(parameters: list[Any]) -> None:
    for parameter in parameters:
        parameter._runtime_param = _FastConverter(parameter)


class _FastConverter:
    """Converts valid values of the common types. Typer's converter imports pydantic, which takes 80 ms."""

    def __init__(self, parameter: Any) -> None:
        self._annotation = parameter.type_descriptor.validation_annotation
        self._info = parameter.type_descriptor.parameter_info

    def coerce(self, value: Any, param: Any, ctx: Any) -> Any:
        if value is None:
            return None
        try:
            if self._is_unconstrained():
                return self._convert(value, self._annotation)
        except ValueError:
            pass
        # Typer handles every other type, and words every error.
        param._runtime_param = None
        return param.get_runtime_param().coerce(value, param=param, ctx=ctx)

    def _is_unconstrained(self) -> bool:
        values = (getattr(self._info, name) for name in _CONSTRAINTS)
        accepts_any_path = self._info.file_okay and self._info.dir_okay
        return accepts_any_path and all(value is None or value is False for value in values)

    def _convert(self, value: Any, annotation: Any) -> Any:
        origin = get_origin(annotation)
        if origin is list and isinstance(value, list | tuple):
            return [self._convert(item, get_args(annotation)[0]) for item in value]
        if origin is Literal and value in get_args(annotation):
            return value
        if annotation in (str, Path) and isinstance(value, str):
            return annotation(value)
        if annotation in (int, float) and str(value).isascii():
            number = annotation(str(value))
            if self._info.min is None or number >= self._info.min:
                return number
        raise ValueError(value)
