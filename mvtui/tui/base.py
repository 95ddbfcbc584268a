"""Base classes of all screens: access to the store, background jobs and error handling."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, cast

from textual import events
from textual.app import ComposeResult
from textual.screen import Screen

from mvtui.store.database import Store
from mvtui.tui.jobs import Job
from mvtui.tui.textual_compat import FaultTolerantScreen
from mvtui.tui.widgets.key_bar import KeyBar
from mvtui.tui.widgets.navigation import Navigation

if TYPE_CHECKING:
    from mvtui.tui.app import MvtuiApp

WIDE_LAYOUT_COLUMNS = 120


def ignore(_: object) -> None:
    """A job callback that discards its argument."""


class BaseScreen(FaultTolerantScreen):
    def __init__(self) -> None:
        # Without its breakpoint class from the start, the screen would be styled and laid out twice.
        super().__init__(classes="-wide" if self.app.size.width >= WIDE_LAYOUT_COLUMNS else "-narrow")
        self._applied_theme = self.app.theme

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Compose):
            # Textual starts a screen's task eagerly, inside `switch_mode` and before it is on the stack.
            # Yield once, so that `app.screen` and `app.current_mode` are valid while the widgets mount.
            await asyncio.sleep(0)
        elif isinstance(event, events.ScreenResume):
            # Textual would restyle every widget at each page switch.
            event.refresh_styles, self._applied_theme = self._applied_theme != self.app.theme, self.app.theme
        elif isinstance(event, events.DescendantFocus):
            # With :focus-within, each Tab would restyle all widgets of a form.
            for frame in self.query(".frame, Field"):
                frame.set_class(frame.has_focus_within, "-focused")
        await super().on_event(event)

    @property
    def shell(self) -> "MvtuiApp":
        return cast("MvtuiApp", self.app)

    @property
    def store(self) -> Store:
        return self.shell.store

    def handle_error(self, error: BaseException) -> None:
        self.shell.handle_error(error)

    def run_job[T](
        self,
        queue_key: str,
        work: Callable[[], T],
        on_success: Callable[[T], object] = ignore,
        on_error: Callable[[BaseException], object] | None = None,
        *,
        on_warning: Callable[[str], object] | None = None,
        is_write: bool = False,
        blocks_input: bool = False,
    ) -> None:
        """Call `work` in a thread and `on_success` with its result. Errors and warnings default to toasts."""

        def report_error(error: BaseException) -> None:
            self.shell.log_error(error)
            (on_error or self.shell.show_error)(error)

        on_warning = on_warning or self.shell.show_message
        job = Job(self, work, on_success, report_error, on_warning, is_write, blocks_input)
        self.shell.jobs.submit((id(self), queue_key), job)

    def open_screen(self, screen: Screen[Any]) -> None:
        """Push `screen`, unless the user left this screen while it was being prepared."""
        if self.is_active:
            self.app.push_screen(screen)

    def close_with(self, callback: Callable[..., object], *arguments: object) -> None:
        """Close, and call `callback` in the message loop of the screen below."""
        if self.is_active:
            screen_below = self.app.screen_stack[-2]
            self.dismiss()
            screen_below.call_later(callback, *arguments)

    def navigate_to(self, page_name: str, target: object = None) -> None:
        # In the app's message loop, since the switch may close this screen.
        self.app.call_later(self.shell.switch_page, page_name, target)

    def on_unmount(self) -> None:
        self.shell.jobs.release_owner(self)


class Page(BaseScreen):
    """A full screen between the navigation bar and the footer. Help and the palette list its bindings."""

    DESCRIPTION: ClassVar[str] = ""

    running_task: str | None = None
    """The name of long work that quitting would stop."""

    def compose(self) -> ComposeResult:
        yield Navigation()
        yield from self.compose_body()
        yield KeyBar()

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def action_back(self) -> None:
        if self.is_active:
            self.dismiss()

    def show_target(self, target: Any) -> None:
        """Show the run or the file that another page passed to `navigate_to`."""

    def update_trainings(self, started_or_ended: bool) -> None:
        """Called on the active page at each poll while a training runs."""
