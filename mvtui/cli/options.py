"""Arguments and options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from mvtui.errors import MvtuiError
from mvtui.io.options import DEFAULT_READ_OPTIONS as DEFAULT_READ_OPTIONS
from mvtui.io.options import READ_OPTION_HELP, ReadOptions

RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="A run's id or name.")]
FileArguments = Annotated[
    list[str], typer.Argument(metavar="FILE...", help="Tables, exports, texts or trees; - for stdin.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object per line.")]
Out = Annotated[
    Path | None, typer.Option("--out", metavar="FILE", help="Write here; the suffix selects the format.")
]
Force = Annotated[bool, typer.Option("--force", help="Replace the output file if it exists.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask for confirmation.")]
Seed = Annotated[int, typer.Option("--seed", metavar="N", help="The same seed gives the same result.")]
Language = Annotated[
    str | None,
    typer.Option("--lang", metavar="auto|hr|en", help="The bundled model; auto chooses one for each row."),
]
Scheduler = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster (cluster extra)."),
]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting; may be repeated.")
]


def parse_assignments(assignments: list[str] | None) -> dict[str, str]:
    values = {}
    for assignment in assignments or []:
        key, separator, value = assignment.partition("=")
        if not separator:
            raise MvtuiError(f"--set takes KEY=VALUE, not '{assignment}'.")
        values[key.strip()] = value
    return values


def add_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace the parameter of `command` that defaults to `DEFAULT_READ_OPTIONS` with an option per field."""
    parameters = dict(inspect.signature(command).parameters)
    (target,) = (name for name, parameter in parameters.items() if isinstance(parameter.default, ReadOptions))
    del parameters[target]

    @functools.wraps(command)
    def run_with_options(**arguments: Any) -> None:
        values = {name: arguments.pop(f"read_{name}") for name in READ_OPTION_HELP}
        command(**arguments, **{target: ReadOptions.from_mapping(values)})

    for name, (metavar, help_text) in READ_OPTION_HELP.items():
        flag = f"--{name.replace('_', '-')}"
        option = typer.Option(flag, metavar=metavar, help=help_text, rich_help_panel="Reading")
        annotation = Annotated[list[str] | None, option] if name == "text" else Annotated[str | None, option]
        parameters[f"read_{name}"] = inspect.Parameter(
            f"read_{name}", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
        )
    run_with_options.__signature__ = inspect.Signature(list(parameters.values()))  # type: ignore[attr-defined]
    run_with_options.__annotations__ = {name: parameter.annotation for name, parameter in parameters.items()}
    return run_with_options
