"""Errors that are shown to the user as a message, never as a traceback."""

import errno
from collections.abc import Iterable


class MvtuiError(Exception):
    """An expected failure. The message states the cause and the remedy in one or two lines."""


class Cancelled(BaseException):
    """The user cancelled the job. Not an `Exception`, so that a plugin's `except` cannot swallow it."""


def create_unknown_name_error(kind: str, name: str, known_names: Iterable[str]) -> MvtuiError:
    choices = ", ".join(known_names)
    hint = f"Choose from: {choices}." if choices else "There are none to choose from."
    return MvtuiError(f"Unknown {kind} '{name}'. {hint}")


def format_error(error: BaseException) -> str:
    """Return the message to show for `error`. An unexpected exception is prefixed with its type."""
    if isinstance(error, MvtuiError):
        return str(error)
    if isinstance(error, Cancelled):
        return str(error) or "Cancelled."
    if isinstance(error, OSError) and error.strerror:
        location = f": {error.filename}" if error.filename else ""
        hint = " Free some space and try again." if error.errno == errno.ENOSPC else ""
        return f"{error.strerror}{location}.{hint}"
    return f"{type(error).__name__}: {error}"
