"""`mvtui evaluate`."""

from typing import Annotated

import typer

from mvtui.cli.options import DEFAULT_READ_OPTIONS, FileArguments, Json, add_read_options
from mvtui.cli.output import print_json, print_renderables, print_stdout
from mvtui.formatting import format_count
from mvtui.io.options import ReadOptions
from mvtui.store import runs
from mvtui.store.database import Store
from mvtui.views.evaluation import render_evaluation
from mvtui.workflows.model_loading import is_model_directory
from mvtui.workflows.sentiment.evaluation import evaluate_source
from mvtui.workflows.sentiment.prediction import load_predictor


@add_read_options
def evaluate(
    run: Annotated[str, typer.Argument(metavar="RUN", help="A run's id or name, or a model directory.")],
    files: FileArguments,
    as_json: Json = False,
    reading: ReadOptions = DEFAULT_READ_OPTIONS,
) -> None:
    """Evaluate a run on labelled texts: metrics, confusion matrix, distributions and worst errors."""
    store = Store()
    predictor = load_predictor(store, run)
    evaluation = evaluate_source(predictor, files, reading)
    stored_run = None if is_model_directory(store, run) else runs.get_run(store, run)
    name = stored_run.name if stored_run else run
    if as_json:
        run_id = stored_run and stored_run.id
        identity = {"run": run_id, "name": name, "model": predictor.model_name, "status": "done"}
        print_json([identity | evaluation.to_json()])
    else:
        print_stdout(f"{name} on {format_count(evaluation.rows, 'row')}\n")
        print_renderables(render_evaluation(evaluation))
