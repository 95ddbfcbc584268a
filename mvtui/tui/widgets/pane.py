"""A scrolling view of any Rich renderable."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from rich.console import Group, RenderableType
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from mvtui.tui.textual_compat import refresh_scrollbars
from mvtui.tui.wording import format_error
from mvtui.views.text import escape_control_characters, truncate_line

PaneContent = RenderableType | Callable[[int], RenderableType]
"""A renderable, or a function that creates one for a width."""


@dataclass(frozen=True)
class RenderedContent:
    """The `lines` of `content` in a pane of `size`."""

    content: PaneContent
    size: Size | None
    lines: list[list[Segment]]


def stack_renderables(*parts: RenderableType | None) -> Group:
    """Group the `parts` that are not None, with a blank line between them."""
    lines = [line for part in parts if part is not None for line in ("", part)]
    return Group(*lines[1:])


class FramedScrollView(ScrollView):
    ALLOW_SELECT = False

    _titles: object = None
    base_style = Style()

    def set_title(self, title: str, subtitle: str | Text = "") -> None:
        if self._titles != (title, subtitle):
            self._titles = (title, subtitle)
            self.border_title = Text(truncate_line(title))
            self.border_subtitle = Text.assemble(
                truncate_line(subtitle) if isinstance(subtitle, str) else subtitle
            )

    def set_line_count(self, line_count: int) -> None:
        # Each change of the virtual size lays out the screen, so all content that fits gets the same size.
        size = Size(0, line_count if line_count > self.size.height else 0)
        if size != self.virtual_size:
            self.virtual_size = size
            refresh_scrollbars(self)

    def render_lines(self, crop: Region) -> list[Strip]:
        self.base_style = self.rich_style  # too slow to compute for every line
        return super().render_lines(crop)


class Pane(FramedScrollView):
    """A pane that is not `scrollable` renders only the lines that fit."""

    def __init__(self, content: PaneContent = "", *, id: str | None = None, scrollable: bool = True) -> None:
        super().__init__(id=id, can_focus=scrollable)
        self._rendered, self._scrollable = RenderedContent(content, None, []), scrollable

    def show(self, content: PaneContent | RenderedContent, *, keep_scroll: bool = False) -> None:
        previous_line_count = len(self._rendered.lines)
        self._set_content(
            content if isinstance(content, RenderedContent) else RenderedContent(content, None, [])
        )
        if self.scroll_y and not keep_scroll:
            self.scroll_to(y=0, animate=False)
        dirty_height = min(max(previous_line_count, len(self._rendered.lines)), self.size.height)
        self.refresh(Region(0, 0, self.size.width, dirty_height))

    def fit_height(self) -> None:
        """Set the height to that of the content, within the CSS limits."""
        self.styles.height = len(self._rendered.lines) + self.gutter.height

    def show_error(self, error: BaseException) -> None:
        self.show(format_error(error))

    def create_renderer(self) -> Callable[[PaneContent], RenderedContent]:
        """Return a render function for the current size. It touches no widget, so a job may call it."""
        console, size, width = self.app.console, self.size, self.scrollable_content_region.width
        options = console.options.update(width=width, height=None, markup=False)
        max_line_count = None if self._scrollable else size.height

        def render_content(content: PaneContent) -> RenderedContent:
            if width <= 0:
                return RenderedContent(content, size, [])
            renderable = content(width) if callable(content) else content
            if isinstance(renderable, str):
                renderable = Text(escape_control_characters(renderable))
            segments = console.render(renderable, options)
            lines = Segment.split_and_crop_lines(segments, size.width, include_new_lines=False)
            return RenderedContent(content, size, [*map(list, islice(lines, max_line_count))])

        return render_content

    def _set_content(self, rendered: RenderedContent) -> None:
        self._rendered = rendered if rendered.size == self.size else self.create_renderer()(rendered.content)
        self.set_line_count(len(self._rendered.lines))

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._rendered.size != self.size:
            self._set_content(self._rendered)
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        line_index, rendered = y + self.scroll_offset.y, self._rendered
        assert rendered.size is not None
        if line_index >= len(rendered.lines):
            return Strip.blank(rendered.size.width, self.base_style)
        return Strip(Segment.apply_style(rendered.lines[line_index], self.base_style), rendered.size.width)
