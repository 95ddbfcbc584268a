"""The dialog base class, the text dialog and the confirmation dialog."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, Vertical
from textual.geometry import Size
from textual.screen import ModalScreen
from textual.widgets import Button, Static

from mvtui.tui.base import BaseScreen
from mvtui.tui.widgets.pane import Pane
from mvtui.views.text import escape_control_characters, truncate_line


class Dialog(BaseScreen, ModalScreen[Any]):
    CSS_PATH = Path(__file__).with_name("dialogs.tcss")
    KEY_HINTS: ClassVar[str] = "esc close"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close", show=False)]

    def __init__(self, title: str) -> None:
        super().__init__()
        self.heading = title

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as frame:
            frame.border_title = Text(truncate_line(self.heading))
            frame.border_subtitle = self.KEY_HINTS
            yield from self.compose_body()

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()


def create_buttons(
    accept_label: str, cancel_label: str = "Cancel", *, is_destructive: bool = False
) -> HorizontalGroup:
    return HorizontalGroup(
        Button(accept_label, "error" if is_destructive else "primary", action="screen.accept", compact=True),
        Button(cancel_label, action="screen.close", compact=True),
        classes="buttons",
    )


class _AutoHeightPane(Pane):
    def __init__(self, content: RenderableType) -> None:
        super().__init__(content)
        self._content = Text(content) if isinstance(content, str) else content

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        options = self.app.console.options.update(width=width, height=None, markup=False)
        return min(len(self.app.console.render_lines(self._content, options)), viewport.height - 2)


class TextDialog(Dialog):
    KEY_HINTS = "↑↓ scroll · esc close"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q,enter,f1,question_mark", "close", show=False)]

    def __init__(self, title: str, content: RenderableType) -> None:
        super().__init__(title)
        self._content = content

    def compose_body(self) -> ComposeResult:
        yield _AutoHeightPane(self._content)


class ConfirmDialog(Dialog):
    """If the action `is_destructive`, the focus starts on "No", so that a stray Enter is harmless."""

    KEY_HINTS = "y yes · esc no"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "accept", show=False),
        Binding("n", "close", show=False),
        Binding("left,right", "app.focus_next", show=False),
    ]

    def __init__(
        self, verb: str, message: str, on_confirm: Callable[[], object], *, is_destructive: bool = True
    ) -> None:
        super().__init__(f"{verb}?")
        self._verb, self._message, self._on_confirm = verb, message, on_confirm
        self._is_destructive = is_destructive

    def compose_body(self) -> ComposeResult:
        yield Static(Text(escape_control_characters(self._message)))
        yield create_buttons(self._verb, "No", is_destructive=self._is_destructive)

    def on_mount(self) -> None:
        self.set_focus(self.query(Button)[-1 if self._is_destructive else 0])

    def action_accept(self) -> None:
        self.close_with(self._on_confirm)


class StopDialog(ConfirmDialog):
    """Confirms that work stops. No letter answers it, so that text typed by mistake cannot."""

    KEY_HINTS = "← → choose · enter confirm · esc no"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("y,n", "app.bell", show=False)]
