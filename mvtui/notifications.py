"""Notes: messages for the user that are not results. Each interface subscribes and displays them."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_logger = logging.getLogger("mvtui")


def note(text: str) -> None:
    """Send `text` to the subscribers, or to stderr if there are none."""
    _logger.warning("%s", text)


class _CallbackHandler(logging.Handler):
    def __init__(self, callback: Callable[[str], object]) -> None:
        super().__init__()
        self._callback = callback

    def emit(self, record: logging.LogRecord) -> None:
        self._callback(record.getMessage())


@contextmanager
def subscribe(callback: Callable[[str], object]) -> Iterator[None]:
    """Pass every note, from any thread, to `callback`."""
    handler = _CallbackHandler(callback)
    _logger.addHandler(handler)
    try:
        yield
    finally:
        _logger.removeHandler(handler)


@contextmanager
def suppress_notes() -> Iterator[None]:
    was_disabled, _logger.disabled = _logger.disabled, True
    try:
        yield
    finally:
        _logger.disabled = was_disabled
