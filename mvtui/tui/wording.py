"""Formatting of errors, warnings, hints and headings."""

from collections.abc import Mapping, Sequence

from rich.text import Text

from mvtui import errors
from mvtui.hints import HintFormatter
from mvtui.views.text import escape_control_characters

# Options whose field label or key is not just the capitalized name.
_OPTION_LABELS = {
    "text": "“Text column”",
    "label": "“Label column”",
    "force": "“Replace”",
    "test": "“Test file”",
    "holdout": "“Test share”",
    "out": "“Write to”",
    "lang": "the model list",
    "run": "the model list",
    "by": "“Group by” (b on Report)",
    "file": "“Other files” (f on Report)",
}
_COMMAND_LOCATIONS = {
    "analyze": "“Open reviews” (^o)",
    "train": "Train (F3)",
    "data check": "the preview on Train (F3)",
    "runs": "Runs (F4)",
    "runs resume": "g on Runs (F4)",
    "runs cancel": "c on Runs (F4)",
    "runs export": "x on Runs (F4)",
    "features": "Features (F5)",
    "tags": "g on Features (F5)",
    "tags add": "t on Features (F5)",
    "tags export": "W on Features (F5)",
    "tags carry": "c on Features (F5)",
    "tags review": "v on Features (F5)",
    "report": "Report (F6)",
    "catalogs": "C on Report (F6)",
    "feedback": "l on Report (F6)",
    "compare": "Compare (F7)",
    "plugins list": "Plugins (F8)",
}


class AppHintFormatter(HintFormatter):
    """Names the app's fields and keys in messages, where the CLI names its options and commands."""

    def format_option(self, name: str, value: object = None) -> str:
        label = _OPTION_LABELS.get(name, f"“{name.replace('_', ' ').capitalize()}”")
        return label if value is None else f"{value} in {label}"

    def format_setting(self, name: str, value: object = None) -> str:
        label = f"“{name.replace('_', ' ')}”"
        return label if value is None else f"{value} in {label}"

    def format_command(self, command: str, arguments: Sequence[object], options: Mapping[str, object]) -> str:
        location = _COMMAND_LOCATIONS.get(command) or _COMMAND_LOCATIONS.get(command.partition(" ")[0])
        return location or super().format_command(command, arguments, options)


def format_error(error: BaseException | str) -> Text:
    message = error if isinstance(error, str) else errors.format_error(error)
    return Text("✗ " + escape_control_characters(message), "red")


def format_warning(message: str) -> Text:
    return Text("• " + escape_control_characters(message), "yellow")


def format_hint(sentence: str) -> Text:
    """Highlight the `keys` in `sentence`, which must hold no user text."""
    parts = sentence.split("`")
    return Text.assemble(*((part, "bold yellow" if index % 2 else "") for index, part in enumerate(parts)))


def format_heading(title: str, subtitle: str = "") -> Text:
    return Text.assemble(
        (escape_control_characters(title), "bold blue"), (f"  {escape_control_characters(subtitle)}", "dim")
    )
