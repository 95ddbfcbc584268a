"""Message widgets. They wrap the text in a span, since Textual themes only the colours of spans."""

from rich.text import Text
from textual.widget import Widget
from textual.widgets import Static


class MessageText(Static):
    """A message of any number of lines."""

    def show(self, text: Text) -> None:
        self.update(Text.assemble(text))


class StatusLine(Widget):
    """One line that updates without a layout pass."""

    DEFAULT_CSS = """
    StatusLine { width: 1fr; height: 1; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis; }
    """

    text = Text()

    def show(self, text: Text) -> None:
        self.text = Text.assemble(text)
        self.refresh()

    def render(self) -> Text:
        return self.text
