"""`mvtui annotate`."""

from pathlib import Path
from typing import Annotated

import typer

from mvtui.cli.options import (
    DEFAULT_READ_OPTIONS,
    FileArguments,
    Force,
    Json,
    RunArgument,
    Scheduler,
    add_read_options,
)
from mvtui.cli.output import print_json, print_stderr
from mvtui.formatting import format_count
from mvtui.io.options import ReadOptions
from mvtui.store.database import Store


@add_read_options
def annotate(
    run: RunArgument,
    files: FileArguments,
    out: Annotated[
        Path,
        typer.Option(
            "--out", metavar="FILE", help=".csv, .tsv, .xlsx, .jsonl, .parquet, .npy or sparse .npz."
        ),
    ],
    by_tag: Annotated[bool, typer.Option("--by-tag", help="A column per theme, not per feature.")] = False,
    sparse: Annotated[
        bool, typer.Option("--sparse", help="Write 0 for values below the run's cut-off.")
    ] = False,
    force: Force = False,
    scheduler: Scheduler = None,
    as_json: Json = False,
    reading: ReadOptions = DEFAULT_READ_OPTIONS,
) -> None:
    """Write each row of a file as a vector: its cosine to each feature, or to each theme."""
    from mvtui.workflows.themes.annotation import annotate_file

    result = annotate_file(
        Store(),
        run,
        files,
        out,
        reading,
        by_tag=by_tag,
        sparse=sparse,
        overwrite=force,
        scheduler=scheduler,
    )
    if as_json:
        print_json([result.to_record() | {"out": str(out)}])
    noun = "tag" if by_tag else "feature"
    print_stderr(
        f"Wrote {format_count(result.rows, 'row')} × {format_count(len(result.columns), noun)} to {out}; "
        f"{result.rows - result.matched:,} match no {noun}."
    )
    if by_tag and out.suffix.lower() in (".npy", ".npz"):
        print_stderr(f"The columns are: {'; '.join(result.columns)}")
