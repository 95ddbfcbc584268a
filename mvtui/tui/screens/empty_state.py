"""What a page shows while the store has no run, and the keys that analyze an example."""

from pathlib import Path
from typing import ClassVar

from textual.binding import Binding, BindingType

from mvtui import example
from mvtui.tui.base import Page
from mvtui.tui.widgets.pane import Pane, stack_renderables
from mvtui.tui.wording import format_heading, format_hint

EXAMPLES = {
    "hr": ("Croatian example", "model-written reviews of a food delivery", example.REVIEWS),
    "en": ("English example", "model-written reviews of three hotels", example.ENGLISH_REVIEWS),
}

_FIRST_STEPS = "\n".join(
    [
        "`^o`  analyze your own reviews: CSV, Excel, JSON or a site's export",
        *(f"`{key} `  {title}: {summary}" for key, (title, summary, _) in enumerate(EXAMPLES.values(), 1)),
    ]
)


class EmptyStatePage(Page):
    """Shows `empty_pane` in place of the widgets of class `content` while it has the class `-empty`."""

    CSS_PATH = Path(__file__).with_name("screens.tcss")
    AUTO_FOCUS = "VirtualTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(str(key), f"analyze_example('{language}')", title, tooltip=summary.capitalize())
        for key, (language, (title, summary, _)) in enumerate(EXAMPLES.items(), 1)
    ]

    def __init__(self, title: str, purpose: str) -> None:
        super().__init__()
        content = stack_renderables(format_heading(title), purpose, format_hint(_FIRST_STEPS))
        self.empty_pane = Pane(content, id="empty", scrollable=False)

    def set_empty(self, is_empty: bool) -> None:
        was_empty = self.has_class("-empty")
        self.set_class(is_empty, "-empty")
        if was_empty and not is_empty:
            self.set_focus(self.query("VirtualTable").first(), scroll_visible=False)
        self.refresh_bindings()

    def show_load_error(self, error: BaseException) -> None:
        self.set_empty(True)
        self.empty_pane.show_error(error)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return (action == "analyze_example") == self.has_class("-empty")

    def action_analyze_example(self, language: str) -> None:
        from mvtui.tui.screens.analysis import analyze_example

        analyze_example(self, language)
