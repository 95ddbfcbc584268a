"""References to options, settings and commands in messages, worded by the active interface.

Call the functions where the message is built. A module-level constant would keep the wording that was
active at import time.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

_API_KEYWORDS = {"force": "overwrite", "file": "data", "from": "from_run", "set": "settings"}
_API_FUNCTIONS = {
    "analyze": "analyze",
    "annotate": "annotate",
    "catalogs apply": "apply_catalog",
    "catalogs list": "list_catalogs",
    "compare": "compare",
    "evaluate": "evaluate",
    "explain": "explain",
    "features": "features",
    "features define": "define",
    "features docs": "documents",
    "features list": "features",
    "feedback add": "add_answers",
    "feedback next": "open_feedback",
    "predict": "predict",
    "report": "report",
    "runs list": "runs",
    "tags add": "tag",
    "tags carry": "carry",
    "tags list": "tags",
    "train": "train",
}


class HintFormatter:
    """The wording of the Python API. The CLI and the app each subclass it."""

    def format_option(self, name: str, value: object) -> str:
        return f"{_API_KEYWORDS.get(name, name)}={'' if value is None else repr(value)}"

    def format_setting(self, name: str, value: object) -> str:
        return f"settings={{{name!r}: {'...' if value is None else repr(value)}}}"

    def format_command(self, command: str, arguments: Sequence[object], options: Mapping[str, object]) -> str:
        if command not in _API_FUNCTIONS:
            return format_shell_command(command, arguments, options)
        keywords = (self.format_option(name, value) for name, value in options.items())
        return f"`mvtui.{_API_FUNCTIONS[command]}({', '.join([*map(repr, arguments), *keywords])})`"


_formatter = HintFormatter()


def get_hint_formatter() -> HintFormatter:
    return _formatter


@contextmanager
def use_hint_formatter(formatter: HintFormatter) -> Iterator[None]:
    """Activate `formatter` in every thread. A background training instantiates its class again."""
    global _formatter
    previous, _formatter = _formatter, formatter
    try:
        yield
    finally:
        _formatter = previous


def format_option(name: str, value: object = None) -> str:
    """Refer to an option, optionally with a `value`. `name` is in snake case, such as `label_order`."""
    return _formatter.format_option(name, value)


def format_setting(name: str, value: object = None) -> str:
    """Refer to the model setting `name`, optionally with a `value`."""
    return _formatter.format_setting(name, value)


def format_command(command: str, /, *arguments: object, **options: object) -> str:
    """Refer to a `command` such as `runs resume`. An option with the value `True` is a flag."""
    return _formatter.format_command(command, arguments, options)


def format_shell_option(name: str, value: object) -> str:
    flag = f"--{name.replace('_', '-')}"
    return flag if value is None or value is True else f"{flag} {_quote_argument(value)}"


def format_shell_command(command: str, arguments: Sequence[object], options: Mapping[str, object]) -> str:
    flags = (format_shell_option(name, value) for name, value in options.items())
    return f"`{' '.join(['mvtui', command, *map(_quote_argument, arguments), *flags])}`"


def _quote_argument(value: object) -> str:
    # Double quotes, unlike those of shlex.quote, also work in the Windows shells.
    text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return f'"{text}"' if " " in text else text
