"""Drives the app through Pilot, for the tests and the screenshots."""

import asyncio
import time

from textual import events
from textual.keys import _character_to_key, key_to_character

from mvtui.tui.widgets.fields import Field, get_field_values


class AppDriver:
    """Waits for conditions, never for a fixed time."""

    def __init__(self, pilot, expect_errors=False):
        self.pilot, self.app, self._expect_errors = pilot, pilot.app, expect_errors

    @property
    def page(self):
        return self.app.screen

    @property
    def text(self):
        return "\n".join(strip.text.rstrip() for strip in self.page._compositor.render_strips())

    @property
    def form_values(self):
        return get_field_values(self.page)

    async def wait_until(self, condition, timeout=120):
        deadline = time.monotonic() + timeout
        while True:
            if self.app.unexpected_errors and not self._expect_errors:
                raise self.app.unexpected_errors[0]
            if result := condition():
                return result
            assert time.monotonic() < deadline, f"timeout after {timeout} s; the screen shows:\n{self.text}"
            await asyncio.sleep(0.02)

    async def wait_for_text(self, *expected_texts):
        await self.wait_until(lambda: all(text in self.text for text in expected_texts))

    async def wait_until_idle(self):
        """Wait until no key, job, message or repaint is pending. `Pilot.pause` returns early under load."""
        ready_callbacks = asyncio.get_running_loop()._ready
        while True:
            await self.wait_until(lambda: self.app.jobs.is_idle and self.app.key_queue.is_idle)
            self.page._on_timer_update()
            if not ready_callbacks:
                return
            while ready_callbacks:
                await asyncio.sleep(0)

    def send_keys(self, *keys):
        """Post `keys` in one burst."""
        for key in keys:
            self.app.post_message(
                events.Key(_character_to_key(key) if len(key) == 1 else key, key_to_character(key))
            )

    async def press(self, *keys):
        for key in keys:
            self.send_keys(key)
            await self.wait_until_idle()

    async def paste_text(self, text):
        self.app.post_message(events.Paste(text))
        await self.wait_until_idle()

    async def fill_fields(self, **values):
        """In a keyword, `__` stands for a space."""
        for name, value in values.items():
            key = name.replace("__", " ")
            next(field for field in self.page.query(Field) if field.key == key).set_value(str(value))
            await self.wait_until_idle()

    async def select_choice(self, name):
        await self.wait_for_text("Type to narrow")
        await self.paste_text(name)
        await self.press("enter")
