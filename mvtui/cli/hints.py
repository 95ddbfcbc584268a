"""The CLI's wording of options, settings and commands in messages."""

from collections.abc import Mapping, Sequence

from mvtui.hints import HintFormatter, format_shell_command, format_shell_option


class CliHintFormatter(HintFormatter):
    def format_option(self, name: str, value: object) -> str:
        return format_shell_option(name, value)

    def format_setting(self, name: str, value: object) -> str:
        return format_shell_option("set", f"{name}={'VALUE' if value is None else value}")

    def format_command(self, command: str, arguments: Sequence[object], options: Mapping[str, object]) -> str:
        return format_shell_command(command, arguments, options)
