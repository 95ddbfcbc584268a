"""Adds a screen and a command that show how mvtui splits a text into words and clauses."""

from typing import TYPE_CHECKING

from mvtui.plugin import Batch, Break, CommandSpec, ScreenSpec, breaks, hookimpl

if TYPE_CHECKING:
    from textual.widget import Widget

API_VERSION = 1


def format_clauses(text: str) -> str:
    tokens = Batch([text]).tokens()
    pairs = zip(tokens.rows()[0], breaks(tokens), strict=True)
    return "".join(("\n" if level >= Break.COMMA else " · ") + word for word, level in pairs).strip()


def show_tokens(text: str) -> None:
    """Show a text's words, one clause a line."""
    print(format_clauses(text))


def create_page() -> "Widget":
    # Imported here, as every command loads this module and only the app needs Textual.
    from textual.app import ComposeResult
    from textual.containers import Vertical
    from textual.widgets import Input, Static

    class TokensPage(Vertical):
        def compose(self) -> ComposeResult:
            yield Input(placeholder="Type a review", id="tokens-text")
            yield Static(markup=False, id="tokens-found")

        def on_input_changed(self, event: Input.Changed) -> None:
            self.query_one("#tokens-found", Static).update(format_clauses(event.value))

    return TokensPage()


@hookimpl
def mvtui_commands() -> list[CommandSpec]:
    return [CommandSpec("tokens", show_tokens)]


@hookimpl
def mvtui_screens() -> list[ScreenSpec]:
    return [ScreenSpec("Tokens", create_page)]
