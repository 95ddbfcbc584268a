"""`mvtui predict` and `mvtui explain`."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from mvtui.cli.options import DEFAULT_READ_OPTIONS, Force, Json, Language, Out, Scheduler, add_read_options
from mvtui.cli.output import create_console, print_json, print_renderables, print_stderr
from mvtui.errors import MvtuiError
from mvtui.formatting import format_count
from mvtui.io.options import ReadOptions
from mvtui.store.database import Store
from mvtui.views import sentiment as views
from mvtui.views.text import truncate_line
from mvtui.workflows.sentiment.prediction import load_predictor, predict_tables, predict_to_file
from mvtui.workflows.sentiment.scoring import ScoredBatch

if TYPE_CHECKING:
    from mvtui.io.table import Chunk, Source

RunOption = Annotated[
    str | None,
    typer.Option("--run", metavar="RUN", help="A run or a model directory. Default: the bundled models."),
]


@add_read_options
def predict(
    texts: Annotated[
        list[str] | None, typer.Argument(metavar="TEXT...", help="Each in quotes; - for stdin.")
    ] = None,
    files: Annotated[
        list[str] | None,
        typer.Option("--file", metavar="FILE", help="Score every row; may be repeated; - for stdin."),
    ] = None,
    run: RunOption = None,
    language: Language = None,
    pretrained: Annotated[
        bool,
        typer.Option("--pretrained", help="Join the bundled model with the encoder (pretrained extra)."),
    ] = False,
    output_path: Out = None,
    force: Force = False,
    scheduler: Scheduler = None,
    as_json: Json = False,
    reading: ReadOptions = DEFAULT_READ_OPTIONS,
) -> None:
    """Show the sentiment of texts: polarity, score and the distribution over the labels."""
    if texts == ["-"] and not files:
        texts, files = None, ["-"]
    if bool(texts) == bool(files):
        raise MvtuiError('Give either texts or --file, as in: mvtui predict "vrlo dobro"')
    predictor = load_predictor(Store(), run, language, pretrained=pretrained)
    sources: Sequence[Source] = files or [texts or []]
    if output_path is not None:
        counts = predict_to_file(
            predictor, sources, output_path, reading, overwrite=force, scheduler=scheduler
        )
        row_count = format_count(sum(counts.values()), "row")
        print_stderr(f"Wrote {row_count} to {output_path}: {views.format_polarity_counts(counts)}.")
    elif texts and as_json:
        print_json(predictor.score_texts(texts).to_records(texts))
    elif texts:
        _print_distributions(texts, predictor.score_texts(texts))
    else:
        results = predict_tables(predictor, sources, reading, scheduler)
        if as_json:
            print_json(record for chunk, scored in results for record in scored.to_records(chunk.batch.texts))
        else:
            _print_rows(results)


def _print_distributions(texts: list[str], scored: ScoredBatch) -> None:
    for row, text in enumerate(texts):
        verdict = views.render_verdict(scored, row).append(f"\n“{truncate_line(text)}”", "italic")
        print_renderables(*[""] * bool(row), verdict)
        if scored.answered[row]:
            print_renderables(views.render_distribution(scored, row))


def _print_rows(results: Iterable[tuple["Chunk", ScoredBatch]]) -> None:
    """Print a line per row without Rich, which is about 100 times slower."""
    console = create_console()
    width = max(console.width - 18, 20) if console.is_terminal else 200
    for chunk, scored in results:
        for row, text in enumerate(chunk.batch.texts):
            verdict, colour = views.format_short_verdict(scored, row)
            styled_verdict = typer.style(verdict, fg=colour) if console.color_system else verdict
            sys.stdout.write(f"{styled_verdict}  {truncate_line(text, width)}\n")


def explain(
    text: Annotated[str, typer.Argument(metavar="TEXT")],
    run: RunOption = None,
    language: Language = None,
    as_json: Json = False,
) -> None:
    """Show the phrase tree, with the score of each node and the effect of each operator."""
    predictor = load_predictor(Store(), run, language)
    explanation = predictor.explain(text)
    if not predictor.can_explain:
        raise MvtuiError(
            f"A {predictor.model_name} model has no tree to show. Use `mvtui predict`, or another run."
        )
    if as_json:
        print_json([explanation.scored.to_records([text])[0] | {"nodes": explanation.records()}])
        return
    print_renderables(views.render_verdict(explanation.scored))
    if explanation.root:
        print_renderables("", views.render_tree(explanation, create_console().width))
