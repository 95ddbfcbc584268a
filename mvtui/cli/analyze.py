"""`mvtui analyze`."""

from pathlib import Path
from typing import Annotated

import typer

from mvtui.cli.options import DEFAULT_READ_OPTIONS, FileArguments, Force, Json, Scheduler, add_read_options
from mvtui.cli.output import print_stderr
from mvtui.io.options import ReadOptions
from mvtui.store.database import Store


@add_read_options
def analyze(
    files: FileArguments,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="The run's name. Default: the file's.")
    ] = None,
    catalog: Annotated[
        str | None,
        typer.Option(
            "--catalog", metavar="NAME", help="auto (the default), none, a catalog's name or a file."
        ),
    ] = None,
    pretrained: Annotated[
        bool | None,
        typer.Option(
            "--pretrained/--no-pretrained",
            help="Use a downloaded encoder too: slower, with better themes and sentiment.",
            show_default=False,
        ),
    ] = None,
    from_run: Annotated[
        str | None,
        typer.Option("--from", metavar="RUN", help="Add the reviews to this run's, with its themes."),
    ] = None,
    by: Annotated[
        str | None,
        typer.Option("--by", metavar="COLUMN", help="Group by a column, or by week, month or quarter."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="FILE", help="Write the report: .html, .xlsx, .csv and more."),
    ] = None,
    force: Force = False,
    scheduler: Scheduler = None,
    as_json: Json = False,
    reading: ReadOptions = DEFAULT_READ_OPTIONS,
) -> None:
    """Find what the reviews talk about, report their complaints and praise, and store the run."""
    from mvtui.allocator import share_malloc_arena
    from mvtui.cli.progress import display_progress
    from mvtui.cli.report import check_report_output, print_report
    from mvtui.workflows.analysis import runner

    share_malloc_arena()
    check_report_output(out, files, force)
    request = runner.AnalysisRequest(files, name, catalog, pretrained, from_run, by, reading, scheduler)
    with display_progress() as on_progress:
        analysis = runner.analyze(Store(), request, on_progress)
    print_stderr(f"Stored as run {analysis.run.id} ({analysis.run.name}).")
    print_report(analysis.report, out, force, as_json)
