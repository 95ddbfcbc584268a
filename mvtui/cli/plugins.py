"""`mvtui plugins`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from mvtui.cli.options import Assignments, Json, parse_assignments
from mvtui.cli.output import print_json, print_renderables, print_stdout
from mvtui.cli.plugin_templates import PluginKind, create_plugin_package
from mvtui.errors import MvtuiError
from mvtui.formatting import format_count
from mvtui.plugin import registry

app = typer.Typer()

Name = Annotated[str, typer.Argument(metavar="NAME")]


def _serialize_plugin(plugin: registry.Plugin) -> dict[str, Any]:
    names = plugin.list_names()
    return {
        "name": plugin.name,
        "package": plugin.package,
        "version": plugin.version,
        "models": names["model"],
        "commands": names["command"],
        "screens": names["screen"],
        "readers": names["reader"],
        "exporters": names["exporter"],
        "catalogs": names["catalog"],
        "error": plugin.error,
    }


@app.command("list")
def list_plugins(as_json: Json = False) -> None:
    """List the installed plugins, what each adds, and why one failed to load."""
    if as_json:
        return print_json(map(_serialize_plugin, registry.load_plugins()))
    from mvtui.views.models import render_plugin_list

    print_renderables(render_plugin_list(registry.load_plugins()))


@app.command("new")
def create_plugin(
    name: Name, kind: Annotated[PluginKind, typer.Option(help="What the plugin adds.")] = "sentiment"
) -> None:
    """Write a small, working, installable plugin to the directory NAME."""
    directory = create_plugin_package(name, Path(), kind)
    print_stdout(f"Wrote {directory}. Next:\n  pip install -e ./{directory}\n  mvtui plugins check {name}")


@app.command("check")
def check_plugin(name: Name, assignments: Assignments = None, as_json: Json = False) -> None:
    """Run the conformance checks on everything that a plugin adds, or on one model."""
    from mvtui.plugin.conformance import check_installed

    check_count = failure_count = 0
    for result in check_installed(name, parse_assignments(assignments)):
        check_count += 1
        failure_count += result.problem is not None
        if as_json:
            print_json(
                [
                    {
                        "model": result.model,
                        "kind": result.kind,
                        "check": result.check,
                        "problem": result.problem,
                    }
                ]
            )
        elif result.problem:
            print_stdout(f"FAIL  {result.kind} {result.model}: {result.check}. {result.problem}")
        else:
            print_stdout(f"ok    {result.kind} {result.model}: {result.check}")
    if failure_count:
        raise MvtuiError(f"{name} failed {format_count(failure_count, 'check')}.")
    if not check_count and not as_json:
        print_stdout(f"ok    {name} loads, and has nothing to check")
