"""A table with a cursor that renders only the visible rows. `DataTable` measures every cell that it holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, ClassVar

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.cache import LRUCache
from textual.message import Message
from textual.strip import Strip

from mvtui.tui.widgets.pane import FramedScrollView
from mvtui.views.text import escape_control_characters, truncate_line


@dataclass(frozen=True)
class Column[T]:
    """Columns of `width` 0 share the remaining width. A table narrower than `min_table_width` omits it."""

    title: str
    render_cell: Callable[[T], str | Text]
    width: int = 0
    right_aligned: bool = False
    min_table_width: int = 0


class VirtualTable[T](FramedScrollView, can_focus=True):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"table--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move_cursor(-1)", show=False),
        Binding("down,j", "move_cursor(1)", show=False),
        Binding("pageup", "move_page(-1)", show=False),
        Binding("pagedown", "move_page(1)", show=False),
        Binding("home", "move_to_edge(-1)", show=False),
        Binding("end", "move_to_edge(1)", show=False),
    ]

    @dataclass
    class Event(Message):
        table: "VirtualTable[Any]"

        @property
        def control(self) -> "VirtualTable[Any]":
            return self.table

    class CursorMoved(Event):
        """The cursor is on another item, or on none."""

    class Activated(Event):
        """The item under the cursor was clicked."""

    @dataclass
    class HeaderClicked(Message):
        title: str

    def __init__(self, *columns: Column[T], id: str | None = None, can_focus: bool = True) -> None:
        super().__init__(id=id, can_focus=can_focus)
        self.columns: Sequence[Column[T]] = columns
        self.items: Sequence[T] = []
        self.cursor = 0
        self._row_cache: LRUCache[int, Strip] = LRUCache(256)

    @property
    def current(self) -> T | None:
        return self.items[self.cursor] if self.items else None

    @property
    def _header_height(self) -> int:
        return int(any(column.title for column in self.columns))

    def is_selectable(self, item: T) -> bool:
        """The cursor skips an item for which this is false, such as a heading."""
        return True

    def set_items(self, items: Sequence[T], select: Callable[[T], bool] | None = None) -> None:
        """The cursor moves to the first item that `select` accepts, or else keeps its index."""
        self.items = items
        self.set_line_count(len(items) + self._header_height)
        indices = (index for index, item in enumerate(items) if select(item)) if select else iter(())
        self.cursor = next(indices, self.cursor)
        self._set_cursor(self.cursor)
        self.refresh_rows()
        self.post_message(self.CursorMoved(self))

    def refresh_rows(self) -> None:
        """Render again after a change in what the columns return for the same items."""
        self._row_cache.clear()
        self.refresh()

    def move_to(self, index: int) -> None:
        previous_index = self.cursor
        self._set_cursor(index)
        if self.cursor != previous_index:
            self.refresh_line(previous_index + self._header_height)
            self.refresh_line(self.cursor + self._header_height)
            self.post_message(self.CursorMoved(self))

    def _set_cursor(self, index: int) -> None:
        index = max(min(index, len(self.items) - 1), 0)
        forward, backward = range(index, len(self.items)), range(index - 1, -1, -1)
        candidates = (
            chain(forward[:1], backward, forward) if index < self.cursor else chain(forward, backward)
        )
        self.cursor = next((index for index in candidates if self.is_selectable(self.items[index])), index)
        has_heading = self.cursor > 0 and not self.is_selectable(self.items[self.cursor - 1])
        visible_count = max(self.size.height - self._header_height, 1)
        top = min(max(self.scroll_offset.y, self.cursor - visible_count + 1), self.cursor - has_heading)
        if top != self.scroll_offset.y:
            self.scroll_to(y=top, animate=False, force=True)

    def action_move_cursor(self, step: int) -> None:
        self.move_to(self.cursor + step)

    def action_move_page(self, direction: int) -> None:
        self.action_move_cursor(direction * max(self.size.height - 2, 1))

    def action_move_to_edge(self, direction: int) -> None:
        self.action_move_cursor(direction * len(self.items))

    def on_resize(self) -> None:
        self.set_line_count(len(self.items) + self._header_height)
        self._set_cursor(self.cursor)
        self.refresh_rows()

    def on_click(self, event: events.Click) -> None:
        if title := event.style.meta.get("column"):
            self.post_message(self.HeaderClicked(title))
        elif (offset := event.get_content_offset(self)) and offset.y >= self._header_height:
            index = offset.y + self.scroll_offset.y - self._header_height
            if index == self.cursor and self.items:
                self.post_message(self.Activated(self))
            elif index < len(self.items):
                self.move_to(index)

    def render_line(self, y: int) -> Strip:
        index, style = y + self.scroll_offset.y - self._header_height, self.base_style
        if y < self._header_height:
            line = self._render_row(" ", _render_header)
        elif index >= len(self.items):
            return Strip.blank(self.size.width, style)
        elif index == self.cursor:
            style = self.get_component_rich_style("table--cursor")
            line = self._render_row("▌", lambda column: column.render_cell(self.items[index]))
        else:
            if index not in self._row_cache:
                self._row_cache[index] = self._render_row(
                    " ", lambda column: column.render_cell(self.items[index])
                )
            line = self._row_cache[index]
        return line.apply_style(style)

    def _render_row(self, gutter: str, render_cell: Callable[[Column[T]], str | Text]) -> Strip:
        table_width = self.scrollable_content_region.width
        columns = [column for column in self.columns if table_width >= column.min_table_width]
        free_width = table_width - sum(column.width + 1 for column in columns) - 1
        flexible_width = max(free_width // max(sum(not column.width for column in columns), 1), 4)
        line = Text.assemble((gutter, "blue"))
        for column in columns:
            width, cell = column.width or flexible_width, render_cell(column)
            cell = Text(truncate_line(cell, width + 1)) if isinstance(cell, str) else cell.copy()
            cell.truncate(width, overflow="ellipsis")
            cell.align("right" if column.right_aligned else "left", width)
            line.append(cell).append(" ")
        return Strip(line.render(self.app.console)).adjust_cell_length(self.size.width)


def _render_header(column: Column[Any]) -> Text:
    style = Style(bold=True, dim=True, meta={"column": column.title})
    return Text(escape_control_characters(column.title), style)
