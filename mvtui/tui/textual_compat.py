"""Every use of Textual's private API. Check this module when raising the version cap in pyproject.toml."""

from typing import Any

from textual._context import active_message_pump
from textual.app import App
from textual.dom import DOMNode
from textual.message import Message
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Input
from textual.worker import WorkerFailed, get_current_worker


class FaultTolerantApp(App[None]):
    """Survives an exception in a widget, on which Textual would exit. There is no public hook for that."""

    def handle_widget_error(self, widget: DOMNode, error: BaseException) -> None:
        raise NotImplementedError

    def _handle_exception(self, error: Exception) -> None:
        source = active_message_pump.get(None)
        cause: BaseException = error
        if isinstance(error, WorkerFailed):
            source, cause = get_current_worker().node, error.error
        if isinstance(source, DOMNode) and source is not self and self.is_running:
            self.handle_widget_error(source, cause)
        else:
            super()._handle_exception(error)


class FaultTolerantScreen(Screen[Any]):
    """Keeps its message loop, and so the user's input, after an exception in a handler."""

    def handle_error(self, error: BaseException) -> None:
        raise NotImplementedError

    async def _dispatch_message(self, message: Message) -> None:
        try:
            await super()._dispatch_message(message)
        except Exception as error:
            self.handle_error(error)


class MeasuredInput(Input):
    """Lets a subclass measure the text before the cursor, which `Input` does four times per key."""

    def measure_prefix(self, length: int) -> int:
        raise NotImplementedError

    def _position_to_cell(self, position: int) -> int:
        return self.measure_prefix(position)


def validate_default_css(app: App[Any], widget: Widget) -> None:
    """Parse the CSS of `widget` in a copy of the stylesheet: an error in the app's breaks every page."""
    stylesheet = app.stylesheet.copy()
    for location, css, tie_breaker, scope in widget._get_default_css():
        stylesheet.add_source(css, location, is_default_css=True, tie_breaker=tie_breaker, scope=scope)
    stylesheet.parse()


def refresh_scrollbars(widget: Widget) -> None:
    """`ScrollView` misses a change of `virtual_size` that is made while it renders."""
    widget._refresh_scrollbars()
