"""`mvtui data`."""

from pathlib import Path
from typing import Annotated

import typer

from mvtui.cli.options import DEFAULT_READ_OPTIONS, FileArguments, Force, Json, add_read_options
from mvtui.cli.output import print_json, print_renderables
from mvtui.io.options import ReadOptions

app = typer.Typer()


@app.command("check")
@add_read_options
def check_files(
    files: FileArguments, as_json: Json = False, options: ReadOptions = DEFAULT_READ_OPTIONS
) -> None:
    """Show how a file is read: structure, columns, dates, usable and skipped rows, duplicates and labels."""
    from mvtui.workflows.datasets.validation import validate_table

    for index, file in enumerate(files):
        result = validate_table(file, options)
        if as_json:
            print_json([result.to_record()])
        else:
            from mvtui.views.data import render_validation

            print_renderables(*[""] * (index > 0), render_validation(result))


@app.command("mine")
@add_read_options
def mine_phrases(
    files: FileArguments,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="The phrase table; the suffix selects the format.")
    ],
    min_count: Annotated[int, typer.Option(metavar="N", min=1, help="Keep pairs that occur this often.")] = 5,
    first: Annotated[
        list[str] | None,
        typer.Option(metavar="WORD,...", help="Keep only pairs that start with these words."),
    ] = None,
    first_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A list of allowed first words, one a line.")
    ] = None,
    force: Force = False,
    as_json: Json = False,
    options: ReadOptions = DEFAULT_READ_OPTIONS,
) -> None:
    """Count adjacent word pairs per rating, as a phrase table to train on."""
    from mvtui.io.writers.tables import check_output_path
    from mvtui.views.data import render_mined_bigrams
    from mvtui.workflows.datasets.bigram_mining import mine_bigrams, read_words

    words = [word for value in first or () for word in value.replace(",", " ").split()]
    if first_file is not None:
        check_output_path(out, inputs=[first_file], overwrite=force)
        words += read_words(first_file)
    result = mine_bigrams(
        files, out, options, min_count=min_count, first_words=words or None, overwrite=force
    )
    if as_json:
        counts = {"phrases": len(result.table), "reviews": result.review_count}
        print_json([{"out": str(out), **counts, "ratings": result.labels_by_column}])
    else:
        print_renderables(render_mined_bigrams(result, str(out)))
