"""`mvtui runs`."""

from pathlib import Path
from typing import Annotated

import typer

from mvtui.cli.options import Force, Json, RunArgument, Yes
from mvtui.cli.outcome import print_training_result, serialize_run
from mvtui.cli.output import print_json, print_renderables, print_stderr, print_stdout, require_confirmation
from mvtui.errors import MvtuiError
from mvtui.store import runs
from mvtui.store.database import Store
from mvtui.store.runs import Run
from mvtui.workflows.runs import lifecycle

app = typer.Typer()

BundlePath = Annotated[Path, typer.Argument(metavar="FILE")]


def _print_missing_plugins(stored_runs: list[Run]) -> None:
    for message in lifecycle.get_missing_plugin_messages(stored_runs):
        print_stderr(message)


@app.command("list")
def list_runs(as_json: Json = False) -> None:
    """List every run, newest first."""
    stored_runs = runs.list_runs(Store())
    if as_json:
        print_json(map(serialize_run, stored_runs))
    elif stored_runs:
        from mvtui.views.runs import render_run_list

        print_renderables(render_run_list(stored_runs))
    else:
        print_stderr("There are no runs yet. Start one with: mvtui analyze FILE")
    _print_missing_plugins(stored_runs)


@app.command("show")
def show_run(reference: RunArgument, as_json: Json = False) -> None:
    """Show a run's settings, data, versions, curves and evaluation."""
    store = Store()
    run = runs.get_run(store, reference)
    curves, directory = lifecycle.get_curves(store, run.id), runs.get_model_directory(store, run.id)
    if as_json:
        print_json([serialize_run(run) | {"curves": curves, "folder": str(directory)}])
    else:
        from mvtui.views.evaluation import render_evaluation, render_metrics
        from mvtui.views.runs import render_curves, render_run_details

        evaluation = lifecycle.load_evaluation(store, run.id)
        print_renderables(
            render_run_details(run, directory), *(["", render_curves(curves)] if curves else [])
        )
        print_renderables("", render_evaluation(evaluation) if evaluation else render_metrics(run.metrics))
    _print_missing_plugins([run])


@app.command("watch")
def watch_run(reference: RunArgument, as_json: Json = False) -> None:
    """Follow a training until it ends. Ctrl-C leaves it running."""
    from mvtui.cli.progress import display_progress

    store = Store()
    with display_progress() as on_progress:
        for run in lifecycle.poll_run(store, reference):
            if run.progress and run.status == "running":
                on_progress(run.progress)
    if run.status != "done":
        raise MvtuiError(f"Run '{run.name}' ended as {run.status}. {run.error or ''}".strip())
    print_training_result(store, run, as_json)


@app.command("cancel")
def cancel_run(reference: RunArgument, as_json: Json = False) -> None:
    """Stop a training."""
    run = lifecycle.cancel_run(Store(), reference)
    print_json([serialize_run(run)]) if as_json else print_stdout(f"Run '{run.name}' is {run.status}.")


@app.command("resume")
def resume_run(
    reference: RunArgument,
    detach: Annotated[bool, typer.Option("--detach", help="Train in the background.")] = False,
    as_json: Json = False,
) -> None:
    """Continue a training that was interrupted or cancelled."""
    from mvtui.cli.progress import display_progress
    from mvtui.workflows.training.background import resume_in_background
    from mvtui.workflows.training.trainer import resume_training

    store = Store()
    if detach:
        run = resume_in_background(store, reference)
    else:
        with display_progress() as on_progress:
            run = resume_training(store, reference, on_progress)
    print_training_result(store, run, as_json)


@app.command("rename")
def rename_run(
    reference: RunArgument, name: Annotated[str, typer.Argument(metavar="NAME")], as_json: Json = False
) -> None:
    """Rename a run."""
    run = lifecycle.rename_run(Store(), reference, name)
    print_json([serialize_run(run)]) if as_json else print_stdout(f"Run {run.id} is now '{run.name}'.")


@app.command("delete")
def delete_run(reference: RunArgument, yes: Yes = False) -> None:
    """Delete a run, its model and its text. Asks first if it has tags or another run was built on it."""
    store = Store()
    run = runs.get_run(store, reference)
    if not yes and (warnings := lifecycle.get_deletion_warnings(store, run)):
        require_confirmation(" ".join([f"Run '{run.name}' will be deleted permanently.", *warnings]))
    lifecycle.delete_run(store, run.id)
    print_stdout(f"Deleted run '{run.name}'.")


@app.command("export")
def export_bundle(
    reference: RunArgument,
    path: BundlePath,
    with_text: Annotated[
        bool,
        typer.Option("--with-text", help="Include the documents, which `features docs` and `report` show."),
    ] = False,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write a run, with its model and tags, to one file for another machine."""
    from mvtui.workflows.runs.bundles import export_run

    result = export_run(Store(), reference, path, with_text=with_text, overwrite=force)
    if as_json:
        return print_json([serialize_run(result.run) | {"has_text": result.has_text}])
    print_stdout(f"Wrote run '{result.run.name}' to {path}. {result.description}")
    if result.run.kind == "features" and not with_text:
        print_stderr("To read the documents on the other machine too, add --with-text.")


@app.command("import")
def import_bundle(
    path: BundlePath,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="A name for the run.")] = None,
    as_json: Json = False,
) -> None:
    """Add the run from a file that `runs export` wrote."""
    from mvtui.workflows.runs.bundles import import_run

    result = import_run(Store(), path, name)
    if as_json:
        print_json([serialize_run(result.run) | {"has_text": result.has_text}])
    else:
        print_stdout(f"Imported run {result.run.id} ({result.run.name}). {result.description}")
    _print_missing_plugins([result.run])
