"""Choices that persist between starts of the app: one small text file each, in the store's directory."""

from contextlib import suppress
from typing import Literal

from mvtui.errors import MvtuiError
from mvtui.store.database import Store

Preference = Literal["theme", "selected-run"]


def load_preference(store: Store, name: Preference) -> str:
    """Return the saved value, or "" if there is none."""
    with suppress(OSError, ValueError):
        return (store.home / name).read_text(encoding="utf-8")
    return ""


def save_preference(store: Store, name: Preference, value: str) -> None:
    """A read-only store is no error: the choice then lasts until the app exits."""
    with suppress(MvtuiError, OSError):
        (store.ensure_directory() / name).write_text(value, encoding="utf-8")
