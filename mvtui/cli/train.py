"""`mvtui train`."""

from pathlib import Path
from typing import Annotated

import typer

from mvtui.cli.options import (
    DEFAULT_READ_OPTIONS,
    Assignments,
    Json,
    Seed,
    add_read_options,
    parse_assignments,
)
from mvtui.cli.outcome import print_training_result
from mvtui.cli.output import print_renderables
from mvtui.cli.progress import display_progress
from mvtui.errors import MvtuiError
from mvtui.io.options import ReadOptions
from mvtui.plugin import registry
from mvtui.store.database import Store
from mvtui.views.models import render_model_help, render_model_list
from mvtui.workflows.training.background import train_in_background
from mvtui.workflows.training.request import DEFAULT_HOLDOUT, TrainRequest
from mvtui.workflows.training.trainer import train_model


@add_read_options
def train(
    model: Annotated[str | None, typer.Argument(metavar="MODEL")] = None,
    files: Annotated[
        list[str] | None, typer.Argument(metavar="FILE...", help="The data; - for stdin.")
    ] = None,
    test: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Evaluate on this file; may be repeated.")
    ] = None,
    holdout: Annotated[
        float,
        typer.Option(
            metavar="FRACTION",
            help="Without --test, evaluate a trial model on this fraction.",
        ),
    ] = DEFAULT_HOLDOUT,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="A name for the run.")] = None,
    seed: Seed = 0,
    preset: Annotated[str | None, typer.Option(metavar="NAME", help="A named group of settings.")] = None,
    assignments: Assignments = None,
    detach: Annotated[bool, typer.Option("--detach", help="Train in the background.")] = False,
    list_settings: Annotated[
        bool, typer.Option("--settings", help="List MODEL's settings and presets.")
    ] = False,
    as_json: Json = False,
    read_options: ReadOptions = DEFAULT_READ_OPTIONS,
) -> None:
    """Train a model and store the run. With no MODEL, list the models."""
    if model is None:
        return print_renderables(render_model_list(registry.get_model_specs().values()))
    spec = registry.get_model_spec(model)
    if list_settings:
        return print_renderables(render_model_help(spec))
    if not files:
        raise MvtuiError(
            f"Name a file to train on: mvtui train {model} FILE\nFor its settings, add --settings."
        )
    request = TrainRequest(
        model, files, test or None, name, seed, preset, parse_assignments(assignments), read_options, holdout
    )
    store = Store()
    if detach:
        run = train_in_background(store, request)
    else:
        with display_progress() as on_progress:
            run = train_model(store, request, on_progress)
    print_training_result(store, run, as_json)
