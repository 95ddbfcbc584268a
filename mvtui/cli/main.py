"""The root command. Only the requested command is imported and built."""

import gc
import io
import os
import pkgutil
import sys
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any

import typer

from mvtui import notifications, shutdown
from mvtui.cli.hints import CliHintFormatter
from mvtui.cli.output import print_stderr
from mvtui.cli.typer_compat import FastGroup, StrictCommand
from mvtui.commands import BUILTIN_COMMANDS
from mvtui.errors import Cancelled, MvtuiError, format_error
from mvtui.hints import use_hint_formatter

_INTERRUPTED_EXIT_CODE = 130
_GC_THRESHOLD = 100_000


def _load_plugin_commands() -> dict[str, Callable[..., None]]:
    from mvtui.plugin.registry import load_plugins

    return {spec.name: spec.bind_workspace() for plugin in load_plugins() for spec in plugin.commands}


class RootGroup(FastGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return [*BUILTIN_COMMANDS, *_load_plugin_commands()]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name in BUILTIN_COMMANDS:
            target = pkgutil.resolve_name(f"mvtui.cli.{BUILTIN_COMMANDS[cmd_name].target}")
        elif (target := _load_plugin_commands().get(cmd_name)) is None:
            ctx.fail(f"No such command '{cmd_name}'. Choose from: {', '.join(self.list_commands(ctx))}.")
        parent = typer.Typer(rich_markup_mode=None)
        if isinstance(target, typer.Typer):
            for command in target.registered_commands:
                command.cls = StrictCommand
            summary = BUILTIN_COMMANDS[cmd_name].summary
            parent.add_typer(target, name=cmd_name, cls=FastGroup, help=summary, no_args_is_help=True)
        else:
            parent.command(cmd_name, cls=StrictCommand)(target)
        return typer.main.get_group(parent).commands[cmd_name]

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        rows = [(name, command.summary) for name, command in BUILTIN_COMMANDS.items()]
        rows += [
            (name, (function.__doc__ or "").strip().split("\n")[0])
            for name, function in _load_plugin_commands().items()
        ]
        with formatter.section("Commands"):
            formatter.write_dl(rows)

    def invoke(self, ctx: Any) -> Any:
        try:
            # The cache prints each note once: trial trainings and folds repeat theirs.
            with use_hint_formatter(CliHintFormatter()), notifications.subscribe(cache(print_stderr)):
                super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            raise  # Typer exits silently
        except (Cancelled, KeyboardInterrupt) as interruption:
            print_stderr(str(interruption) or "Cancelled.")
            raise typer.Exit(_INTERRUPTED_EXIT_CODE) from None
        except (MvtuiError, OSError) as error:
            print_stderr(f"Error: {format_error(error)}")
            raise typer.Exit(1) from None
        except typer.TyperException as error:
            # Typer would print the whole usage before the message.
            if not str(error).startswith("Usage:"):
                context = getattr(error, "ctx", None) or ctx
                print_stderr(f"Error: {error.format_message()}\nSee `{context.command_path} --help`.")
                raise typer.Exit(2) from None
            raise


app = typer.Typer(cls=RootGroup, rich_markup_mode=None, add_completion=False, pretty_exceptions_enable=False)


@app.callback(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
def run_root_command(
    ctx: typer.Context, version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False
) -> None:
    """Find the themes and the sentiment of reviews. With no command, open the app."""
    if version:
        from importlib import metadata

        print(f"mvtui {metadata.version('mvtui')}")
        raise typer.Exit
    if ctx.invoked_subcommand is None:
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise MvtuiError("The app needs a terminal. For the commands, see `mvtui --help`.")
        from mvtui.tui import launch_app

        launch_app()


def main() -> None:
    # Imports and bulk jobs allocate many objects and few cycles, so frequent collections free nothing.
    gc.set_threshold(_GC_THRESHOLD)
    # OpenBLAS's idle threads would spin on the cores that the kernels need. It reads this as numpy loads.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal without č or ▲ shows ? instead of failing
    shutdown.handle_termination_signals()
    try:
        # On Windows, Typer would expand `*`, `~` and `$NAME` inside a review's text.
        app(prog_name="mvtui", windows_expand_args=False)
    except SystemExit as exit_request:
        if exit_request.code == _INTERRUPTED_EXIT_CODE:
            shutdown.exit_without_joining_threads(shutdown.get_interrupt_exit_code())
        if "torch" not in sys.modules:  # its extensions would report the uncollected objects as leaks
            gc.freeze()  # skips the final collection
        raise
