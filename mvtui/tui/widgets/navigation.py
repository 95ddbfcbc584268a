"""The navigation bar: one tab per page."""

from typing import TYPE_CHECKING, ClassVar, cast

from rich.style import Style
from rich.text import Text
from textual import events
from textual.widget import Widget

if TYPE_CHECKING:
    from mvtui.tui.app import MvtuiApp

_MAX_TITLE_LENGTH = 24


class Navigation(Widget):
    ALLOW_SELECT = False
    COMPONENT_CLASSES: ClassVar[set[str]] = {"navigation--current"}

    @property
    def shell(self) -> "MvtuiApp":
        return cast("MvtuiApp", self.app)

    def render(self) -> Text:
        # The keys always stay: first the padding shrinks, then the titles of the other pages.
        layouts = [
            (_MAX_TITLE_LENGTH, " "),
            *((length, "") for length in (_MAX_TITLE_LENGTH, *range(8, -1, -1))),
        ]
        for title_length, padding in layouts:
            tabs = self._render_tabs(title_length, padding)
            if tabs.cell_len <= self.size.width:
                break
        brand, status = Text(" mvtui ", "bold blue"), self._render_status()
        gap_width = self.size.width - brand.cell_len - tabs.cell_len - status.cell_len
        return tabs if gap_width < 0 else Text.assemble(brand, tabs, " " * gap_width, status)

    def _render_tabs(self, title_length: int, padding: str) -> Text:
        tabs = Text(no_wrap=True)
        for name, entry in self.shell.pages.items():
            is_current = name == self.shell.current_mode
            key = f"{entry.key.upper()} " if entry.key else ""
            title = entry.title if is_current else entry.title[:title_length]
            left, right = padding, "•" if name == "runs" and self.shell.running_trainings else " "
            if is_current:
                left, right = "▐▌" if self.app.no_color else (" ", right)
            tab = Text.assemble(left, (key, "" if is_current else "dim"), title, right)
            tab.stylize(Style(meta={"page": name}))
            if is_current:
                tab.stylize(self.get_component_rich_style("navigation--current"))
            tabs += tab
        return tabs

    def _render_status(self) -> Text:
        if not self.shell.running_trainings:
            return Text()
        run = self.shell.running_trainings[0]
        progress = run.progress
        percent = f" {progress.done / progress.total:.0%}" if progress and progress.total else ""
        return Text(f"training {run.name[:16]}{percent} ", Style(color="cyan", meta={"page": "runs"}))

    def on_click(self, event: events.Click) -> None:
        if name := event.style.meta.get("page"):
            self.app.call_later(self.shell.switch_page, name)
