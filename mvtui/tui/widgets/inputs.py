"""Single-line text input."""

import re
from collections.abc import Callable
from typing import Any, ClassVar

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.actions import SkipAction
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.strip import Strip
from textual.suggester import Suggester

from mvtui.tui.textual_compat import MeasuredInput
from mvtui.views.text import escape_control_characters

Completer = Callable[[str], str | None]
"""Returns the completion of a prefix, or None."""

_WIDTH_STEP = 64
_LONG_VALUE_LENGTH = 1000


class TextInput(MeasuredInput):
    """Accepts a multi-line paste, completes on Tab, and renders only the visible part of a long value."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab", "complete", show=False)]

    def __init__(self, value: str = "", *, completer: Completer | None = None, **options: Any) -> None:
        options = {"compact": True, "suggester": completer and _CompleterSuggester(completer)} | options
        super().__init__(escape_control_characters(value), **options)
        self._completer, self.cursor_blink = completer, False

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default().stop()
        self.replace(
            escape_control_characters(re.sub(r"\s+", " ", event.text.strip("\r\n"))), *self.selection
        )
        self._scroll_to_cursor()

    def validate_virtual_size(self, size: Size) -> Size:
        # Rounded up, since each change of the virtual size lays out the whole screen.
        return Size(-(-size.width // _WIDTH_STEP) * _WIDTH_STEP if size.width > self.size.width else 0, 1)

    def set_text(self, text: str) -> None:
        self.value = escape_control_characters(text)
        self.cursor_position = len(self.value)
        self._scroll_to_cursor()

    def on_resize(self) -> None:
        self._scroll_to_cursor()

    def _scroll_to_cursor(self) -> None:
        self.virtual_size = Size(self.content_width, 1)
        cursor_offset = self.measure_prefix(self.cursor_position)
        self.scroll_to(x=max(cursor_offset + 2 - self.size.width, 0), animate=False, force=True)

    def measure_prefix(self, length: int) -> int:
        """A long value scrolls by characters, not cells: measuring 55,000 characters takes 5 ms."""
        return cell_len(self.value[:length]) if len(self.value) < _LONG_VALUE_LENGTH else length

    @property
    def content_width(self) -> int:
        return self.measure_prefix(len(self.value)) + 1 if self.value else cell_len(self.placeholder)

    def render_line(self, y: int) -> Strip:
        """`Input` renders the whole value and then crops it, which is linear in its length."""
        if y or len(self.value) < _LONG_VALUE_LENGTH:
            return super().render_line(y)
        width, cursor = self.scrollable_content_region.width, self.cursor_position
        start = self._find_window_start(width)
        line = Text(f"{self.value[start : start + width]} ", end="")
        if self.has_focus:
            first, last = (min(max(index - start, 0), width) for index in sorted(self.selection))
            line.stylize(self.get_component_rich_style("input--selection"), first, last)
            line.stylize(self.get_component_rich_style("input--cursor"), cursor - start, cursor - start + 1)
        return Strip(line.render(self.app.console)).adjust_cell_length(width + 1).apply_style(self.rich_style)

    def _find_window_start(self, width: int) -> int:
        """Return the index of the first visible character, allowing for double-width characters."""
        cursor = self.cursor_position
        cursor_column = min(max(cursor - self.scroll_offset.x, 0), max(width - 1, 0))
        start = max(cursor - cursor_column, 0)
        while cell_len(self.value[start:cursor]) > cursor_column:
            start += 1
        return start

    def action_complete(self) -> None:
        completion = self._completer(self.value) if self._completer and self.value else None
        if completion is None or completion == self.value:
            raise SkipAction
        self.set_text(completion)


class _CompleterSuggester(Suggester):
    def __init__(self, completer: Completer) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._completer = completer

    async def get_suggestion(self, value: str) -> str | None:
        return escape_control_characters(self._completer(value) or "")
