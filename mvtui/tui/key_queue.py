"""Type-ahead: a key is dispatched only after the previous one has taken effect.

Textual routes each key to the widget that has the focus when the key is read. Keys that arrive in a burst
would go to a page that is still loading, or run as commands before the input that they are meant for opens.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.dom import DOMNode

_HANDLER_TIMEOUT_SECONDS = 5
_INTERRUPT_DELAY_SECONDS = 2
_POLL_INTERVAL_SECONDS = 0.005


class KeyQueue:
    """Holds keys and pastes while `is_blocked()`. One of `global_keys` never waits long for a slow page."""

    def __init__(self, app: App[Any], is_blocked: Callable[[], bool], global_keys: Collection[str]) -> None:
        self._app, self._is_blocked, self._global_keys = app, is_blocked, global_keys
        self._events: deque[events.Event] = deque()
        self._released_event: events.Event | None = None
        self._task: asyncio.Task[None] | None = None

    @property
    def is_idle(self) -> bool:
        return self._task is None or self._task.done()

    def intercept(self, event: events.Event) -> bool:
        """Queue `event` and return True if it is keyboard input that has not been through the queue."""
        is_input = isinstance(event, events.Key | events.Paste) and not event.is_forwarded
        if not is_input or event is self._released_event:
            return False
        self._events.append(event)
        if self.is_idle:
            self._task = asyncio.create_task(self._dispatch_events())
        return True

    def close(self) -> None:
        if self._task:
            self._task.cancel()

    def _is_global(self, event: events.Event) -> bool:
        return isinstance(event, events.Key) and event.key in self._global_keys

    async def _dispatch_events(self) -> None:
        while self._events:
            await self._wait_until_unblocked()
            self._released_event = self._events.popleft()
            self._app.post_message(self._released_event)
            await _flush_messages(self._app)
            await self._wait_for_handlers()

    async def _wait_until_unblocked(self) -> None:
        deadline = time.monotonic() + _INTERRUPT_DELAY_SECONDS
        while self._is_blocked() and not self._is_global(self._events[0]):
            if time.monotonic() > deadline and any(map(self._is_global, self._events)):
                self._events.popleft()
                continue
            await asyncio.sleep(_POLL_INTERVAL_SECONDS)
            if not self._is_blocked():
                await self._wait_for_handlers()

    async def _wait_for_handlers(self) -> None:
        """Flush the focus chain until it is stable: once for the key, once for the messages it caused."""
        previous_chain = None
        while (chain := self._get_focus_chain()) != previous_chain:
            for node in chain:
                await _flush_messages(node)
            previous_chain = chain if self._get_focus_chain() == chain else None

    def _get_focus_chain(self) -> list[DOMNode]:
        if not self._app.screen_stack:
            return []
        return (self._app.focused or self._app.screen).ancestors_with_self


async def _flush_messages(node: DOMNode) -> None:
    """Wait until `node` has handled the messages that are in its queue now."""
    flushed = asyncio.Event()
    if node.call_later(flushed.set):
        with suppress(TimeoutError):
            async with asyncio.timeout(_HANDLER_TIMEOUT_SECONDS):
                await flushed.wait()
