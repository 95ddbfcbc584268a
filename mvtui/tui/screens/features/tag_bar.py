"""The line under the feature table: the tag input, and the last change or the matching tag names."""

from collections.abc import Sequence

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.widgets import Input

from mvtui.tui.widgets.fields import complete_name, filter_by_prefix
from mvtui.tui.widgets.inputs import TextInput
from mvtui.tui.widgets.line import StatusLine
from mvtui.views.text import truncate_line


class TagBar(HorizontalGroup):
    def __init__(self) -> None:
        super().__init__(classes="content")
        self.tag_input = TextInput(completer=lambda prefix: complete_name(self.tag_names, prefix))
        self.tag_input.display = False
        self.status = StatusLine()
        self.tag_names: Sequence[str] = []
        self._default_tag = ""

    def compose(self) -> ComposeResult:
        yield self.tag_input
        yield self.status

    @property
    def is_open(self) -> bool:
        return self.tag_input.display

    @property
    def entered_tag(self) -> str:
        return self.tag_input.value.strip() or self._default_tag

    def set_default_tag(self, tag: str, feature_count: int) -> None:
        self._default_tag = tag
        subject = "Tag" if feature_count == 1 else f"Tag all {feature_count}"
        self.tag_input.placeholder = f"{subject}, or enter for “{truncate_line(tag, 14)}”"

    def open_input(self) -> None:
        self.tag_input.display = True
        self.screen.set_focus(self.tag_input, scroll_visible=False)
        self._show_matching_names()

    def close_input(self) -> None:
        self.tag_input.display, self.tag_input.value = False, ""
        self.status.show(Text())

    @on(Input.Changed)
    def _handle_input_change(self) -> None:
        if self.tag_input.value:  # an input that was cleared after a change leaves that change's message
            self._show_matching_names()

    def _show_matching_names(self) -> None:
        names = filter_by_prefix(self.tag_names, self.tag_input.value)
        self.status.show(
            Text(truncate_line(" · ".join(names)), "cyan") if names else Text("a new tag", "dim")
        )
