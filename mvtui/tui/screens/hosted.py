"""The page that hosts a plugin's widget, and the error page that replaces any failed page."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.screen import Screen
from textual.widget import Widget

from mvtui.errors import MvtuiError
from mvtui.plugin import ScreenSpec, Workspace
from mvtui.tui.base import Page
from mvtui.tui.textual_compat import validate_default_css
from mvtui.tui.widgets.pane import Pane, stack_renderables
from mvtui.tui.wording import format_error, format_hint

if TYPE_CHECKING:
    from mvtui.tui.app import MvtuiApp


class HostedPage(Page):
    DESCRIPTION = "A plugin adds this page. The footer shows its keys."

    def __init__(self, spec: ScreenSpec) -> None:
        super().__init__()
        self._spec = spec

    def compose_body(self) -> ComposeResult:
        app = self.shell
        try:
            widget = self._spec.create_widget(Workspace(get_selected_run=lambda: app.feature_run_id))
            if not isinstance(widget, Widget):
                raise MvtuiError(f"Its `create` returned a {type(widget).__name__}, not a Textual widget.")
            validate_default_css(app, widget)
        except (Exception, SystemExit) as error:
            app.log_error(error)
            widget = _create_error_pane(app, app.current_mode, error)
        yield Container(widget)


def _create_error_pane(app: "MvtuiApp", page_name: str, error: BaseException, hint: str = "") -> Pane:
    entry = app.pages[page_name]
    hint = f"The other pages work as before. The traceback is in app-error.log, in the store. {hint}"
    pane = Pane(stack_renderables(format_error(error), format_hint(hint)))
    pane.set_title(f"{entry.title} failed", entry.summary)
    return pane


class FailedPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("r", "retry", "Try again")]

    def __init__(self, page_name: str, error: BaseException) -> None:
        super().__init__()
        self._page_name, self._error = page_name, error

    def compose_body(self) -> ComposeResult:
        yield _create_error_pane(self.shell, self._page_name, self._error, "Press `r` to try again.")

    def action_retry(self) -> None:
        self.app.call_later(
            _replace_page, self.shell, self._page_name, self.shell.pages[self._page_name].create
        )


async def replace_failed_page(
    app: "MvtuiApp", page_name: str, screen: Screen[Any], error: BaseException
) -> None:
    # One bug often raises several times; the first call has then already replaced `screen`.
    if screen in app.get_page_stacks().get(page_name, []) and not isinstance(screen, FailedPage):
        await _replace_page(app, page_name, lambda: FailedPage(page_name, error))


async def _replace_page(app: "MvtuiApp", page_name: str, create_page: Callable[[], Page]) -> None:
    active_page_name = app.current_mode
    with app.batch_update():
        if active_page_name == page_name:  # Textual cannot remove the active mode
            await app.switch_page("plugins" if page_name == "predict" else "predict")
        await app.remove_mode(page_name)
        app.add_mode(page_name, create_page)
        await app.switch_page(active_page_name)
