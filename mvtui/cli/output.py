"""CLI output: results go to stdout and everything else to stderr. Rich is imported only to render."""

import json
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import typer

from mvtui.errors import MvtuiError
from mvtui.views.text import escape_control_characters

if TYPE_CHECKING:
    from rich.console import Console, RenderableType


def create_console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_renderables(*renderables: "RenderableType") -> None:
    console = create_console()
    for renderable in renderables:
        console.print(renderable)


def print_stdout(text: str) -> None:
    print(escape_control_characters(text))


def print_stderr(text: str) -> None:
    print(escape_control_characters(text), file=sys.stderr)


def print_json(records: Iterable[Mapping[str, Any]]) -> None:
    # ASCII, so that no text can hold a line break or an escape code, whatever the terminal's encoding.
    sys.stdout.writelines(json.dumps(record) + "\n" for record in records)


def require_confirmation(question: str) -> None:
    """Print `question`, and raise unless the user confirms. End of input counts as a refusal."""
    print_stderr(question)
    try:
        is_confirmed = typer.confirm("Continue?", err=True)
    except typer.Abort:
        is_confirmed = False
    if not is_confirmed:
        raise MvtuiError("Nothing was changed. To continue without confirmation, add --yes.")
