"""`mvtui feedback`."""

from typing import TYPE_CHECKING, Annotated

import typer

from mvtui.cli.options import DEFAULT_READ_OPTIONS, Force, Json, Out, RunArgument, add_read_options
from mvtui.cli.output import print_json, print_renderables, print_stderr, print_stdout
from mvtui.formatting import format_count
from mvtui.hints import format_command
from mvtui.io.options import ReadOptions
from mvtui.store.database import Store
from mvtui.workflows.feedback import editing

if TYPE_CHECKING:
    from mvtui.workflows.feedback.session import FeedbackSession

app = typer.Typer()

ThemeArgument = Annotated[str, typer.Argument(metavar="THEME", help="A theme's name.")]
Files = Annotated[
    list[str] | None, typer.Option("--file", metavar="FILE", help="Rows count in this file, not in the run.")
]
Sample = Annotated[
    bool, typer.Option("--sample", help="Random questions, which estimate precision and recall.")
]
_EXPORT_COLUMNS = {"theme": str, "text": str, "mentions": bool, "side": str, "clause": str, "sample": bool}


@app.command("next")
@add_read_options
def print_questions(
    run: RunArgument,
    theme: ThemeArgument,
    limit: Annotated[int, typer.Option("--limit", metavar="N", min=1, help="The number of questions.")] = 5,
    sample: Sample = False,
    files: Files = None,
    as_json: Json = False,
    reading: ReadOptions = DEFAULT_READ_OPTIONS,
) -> None:
    """List the unanswered reviews that would teach a theme most."""
    from mvtui.workflows.feedback.reviews import ReviewTexts
    from mvtui.workflows.feedback.session import FeedbackSession

    store = Store()
    session = FeedbackSession(store, run, theme, ReviewTexts(store, run, files or (), reading))
    questions = session.list_questions(limit, sample=sample)
    if as_json:
        return print_json(question.to_record() for question in questions)
    if not questions:
        return print_stderr(f"Every review has an answer for '{session.theme}'.")
    from mvtui.views.feedback import render_questions

    print_renderables(render_questions(questions))
    options: dict[str, object] = {"file": files[0]} if files else {}
    options |= {"sample": True} if sample else {}
    command = format_command("feedback add", run, session.theme, yes="ROW", no="ROW", **options)
    print_stderr(f"Do they mention '{session.theme}'? Answer with {command}.")


@app.command("add")
@add_read_options
def add_answers(
    run: RunArgument,
    theme: ThemeArgument,
    yes_rows: Annotated[
        list[int] | None, typer.Option("--yes", metavar="ROW", help="A review that mentions the theme.")
    ] = None,
    no_rows: Annotated[
        list[int] | None, typer.Option("--no", metavar="ROW", help="One that does not.")
    ] = None,
    sample: Sample = False,
    files: Files = None,
    as_json: Json = False,
    reading: ReadOptions = DEFAULT_READ_OPTIONS,
) -> None:
    """Say whether reviews mention a theme. Rows count from 0."""
    from mvtui.workflows.feedback.reviews import ReviewTexts
    from mvtui.workflows.feedback.session import add_row_answers

    store = Store()
    reviews = ReviewTexts(store, run, files or (), reading)
    session = add_row_answers(store, run, theme, reviews, yes_rows or (), no_rows or (), sample=sample)
    _print_session(session, as_json)


@app.command("side")
@add_read_options
def correct_side(
    run: RunArgument,
    theme: ThemeArgument,
    row: Annotated[int, typer.Argument(metavar="ROW", help="The review's row, counted from 0.")],
    side: Annotated[str, typer.Argument(metavar="SIDE", help="negative, neutral or positive.")],
    files: Files = None,
    as_json: Json = False,
    reading: ReadOptions = DEFAULT_READ_OPTIONS,
) -> None:
    """Correct the sentiment of a mention, and that of similar clauses."""
    from mvtui.workflows.feedback.reviews import ReviewTexts

    store = Store()
    (text,) = ReviewTexts(store, run, files or (), reading).get_texts([row])
    clause = editing.set_side(store, run, theme, text, side)
    if as_json:
        return print_json([{"row": row, "theme": theme, "side": side, "clause": clause}])
    print_stdout(f"“{clause}” is now {side} for '{theme}', and so are similar clauses.")


@app.command("show")
def show_theme(run: RunArgument, theme: ThemeArgument, as_json: Json = False) -> None:
    """Show a theme's count, the words that it learned, and its estimated precision and recall."""
    from mvtui.workflows.feedback.session import FeedbackSession

    _print_session(FeedbackSession(Store(), run, theme), as_json)


def _print_session(session: "FeedbackSession", as_json: bool) -> None:
    if as_json:
        return print_json([session.to_record()])
    from mvtui.views.feedback import render_session

    print_renderables(render_session(session))


@app.command("list")
def print_answers(
    run: RunArgument,
    theme: Annotated[str | None, typer.Argument(metavar="[THEME]", help="Only this theme's answers.")] = None,
    as_json: Json = False,
) -> None:
    """List the stored answers."""
    records = editing.list_answers(Store(), run, theme)
    if as_json:
        return print_json(records)
    if not records:
        return print_stderr(
            f"There are no answers yet. Start with {format_command('feedback next', run, 'THEME')}."
        )
    from mvtui.views.feedback import render_answers

    print_renderables(render_answers(records))


@app.command("undo")
def undo_answer(run: RunArgument, as_json: Json = False) -> None:
    """Revert the latest answers, and what was learned from them."""
    change = editing.undo_answer(Store(), run)
    print_json([change.to_record()]) if as_json else print_stdout(f"Undid {change.summary}.")


@app.command("redo")
def redo_answer(run: RunArgument, as_json: Json = False) -> None:
    """Restore the answers that were undone last."""
    change = editing.redo_answer(Store(), run)
    print_json([change.to_record()]) if as_json else print_stdout(f"Redid {change.summary}.")


@app.command("export")
def export_answers(
    run: RunArgument, output_path: Out = None, force: Force = False, as_json: Json = False
) -> None:
    """Write the answers as a table, or as JSON lines to stdout."""
    records = editing.list_answers(Store(), run)
    if output_path is None:
        return print_json(records)
    import polars as pl

    from mvtui.io.writers.tables import write_table

    write_table(output_path, [pl.DataFrame(records, schema=_EXPORT_COLUMNS)], overwrite=force)
    if as_json:
        return print_json([{"out": str(output_path), "answers": len(records)}])
    print_stderr(f"Wrote {format_count(len(records), 'answer')} to {output_path}.")
