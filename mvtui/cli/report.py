"""`mvtui report`."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from mvtui.cli.options import (
    DEFAULT_READ_OPTIONS,
    Force,
    Json,
    Language,
    RunArgument,
    Scheduler,
    add_read_options,
)
from mvtui.cli.output import create_console, print_json, print_renderables, print_stderr
from mvtui.errors import MvtuiError
from mvtui.formatting import format_count
from mvtui.io.options import ReadOptions
from mvtui.store.database import Store

if TYPE_CHECKING:
    from mvtui.workflows.report import Report, Selection

_DEFAULT_LIMIT = 20


def _create_option(name: str, metavar: str, help_text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(name, metavar=metavar, help=help_text)
    return option


@add_read_options
def report(
    run: RunArgument,
    files: Annotated[
        list[str] | None,
        _create_option(
            "--file", "FILE", "Other reviews, compared with the run's; may be repeated; - for stdin."
        ),
    ] = None,
    sentiment: Annotated[
        str | None, _create_option("--sentiment", "RUN", "Default: the bundled models.")
    ] = None,
    language: Language = None,
    pretrained: Annotated[
        bool | None,
        typer.Option(
            "--pretrained/--no-pretrained", help="Join the bundled model with the encoder (pretrained extra)."
        ),
    ] = None,
    by: Annotated[
        str | None, _create_option("--by", "COLUMN", "Group by a column, or by month, week or quarter.")
    ] = None,
    tags_only: Annotated[
        bool, typer.Option("--tags-only", help="Only the themes that you tagged or defined.")
    ] = False,
    mentions: Annotated[bool, typer.Option("--mentions", help="List one row per review and theme.")] = False,
    emerging: Annotated[bool, typer.Option("--emerging", help="List the new and rising terms.")] = False,
    theme: Annotated[str | None, _create_option("--theme", "NAME", "List the reviews of one theme.")] = None,
    side: Annotated[
        Literal["all", "negative", "neutral", "positive", "unread", "hidden"],
        typer.Option("--side", help="Which of them; hidden means complaints in positively rated reviews."),
    ] = "all",
    unmatched: Annotated[bool, typer.Option("--unmatched", help="List the reviews with no theme.")] = False,
    group: Annotated[str | None, _create_option("--group", "VALUE", "Only this group of --by.")] = None,
    limit: Annotated[
        int | None,
        typer.Option("--limit", metavar="N", min=1, help="Rows to list: 20 in a terminal, otherwise all."),
    ] = None,
    out: Annotated[
        Path | None, _create_option("--out", "FILE", ".html, .xlsx, .csv, .tsv, .jsonl or .parquet.")
    ] = None,
    force: Force = False,
    scheduler: Scheduler = None,
    as_json: Json = False,
    read_options: ReadOptions = DEFAULT_READ_OPTIONS,
) -> None:
    """Show what people praise and what they complain about, theme by theme."""
    from mvtui.io.writers.tables import check_output_path
    from mvtui.workflows.features.listing import get_feature_run
    from mvtui.workflows.report import Selection, build_report
    from mvtui.workflows.themes.options import get_analysis_options

    lists_reviews, listing_count = (
        unmatched or theme is not None,
        sum((unmatched, theme is not None, mentions, emerging)),
    )
    conflicts = {
        "Give either --theme, --unmatched, --mentions or --emerging.": listing_count > 1,
        "--side goes with --theme.": side != "all" and theme is None,
        "--limit goes with --theme, --unmatched, --mentions or --emerging.": limit and not listing_count,
        "This output holds every group. Leave out --group, or use it with --theme.": (
            group is not None and (out or as_json or listing_count) and not lists_reviews
        ),
    }
    if conflict := next(filter(conflicts.get, conflicts), None):
        raise MvtuiError(conflict)
    if out is not None and listing_count:
        check_output_path(out, inputs=files or [], overwrite=force)
    else:
        check_report_output(out, files or [], force)
    store = Store()
    if emerging and not files and by is None:
        analysis = get_analysis_options(store, get_feature_run(store, run).id)
        by = None if analysis.baseline_row_count or analysis.by else "month"
    result = build_report(
        store,
        run,
        sources=files or (),
        sentiment=sentiment,
        language=language,
        pretrained=pretrained,
        by=by,
        options=read_options,
        include_untagged=not tags_only,
        scheduler=scheduler,
    )
    if mentions:
        _print_mentions(result, limit, out, force, as_json)
    elif emerging:
        _print_emerging(result, limit, out, force, as_json)
    elif lists_reviews:
        selection = Selection(None if theme is None else result.resolve_theme(theme), side, group)
        _print_reviews(result, selection, limit, out, force, as_json)
    else:
        print_report(result, out, force, as_json, group)


def check_report_output(out: Path | None, inputs: Sequence[str | Path], force: bool) -> None:
    """Refuse an unusable `out` before any work is done."""
    from mvtui.io.writers.tables import check_output_path
    from mvtui.plugin.formats import get_export_suffixes

    if out is not None:
        check_output_path(out, inputs=inputs, overwrite=force, suffixes=get_export_suffixes())


def print_report(
    result: "Report",
    out: Path | None = None,
    force: bool = False,
    as_json: bool = False,
    group: str | None = None,
) -> None:
    """Write `result` to `out` and print it as JSON if requested; with neither, draw it in the terminal."""
    from mvtui.views.report.export import write_report
    from mvtui.views.report.messages import build_footnotes
    from mvtui.views.report.overview import render_overview
    from mvtui.workflows.report.records import serialize_themes

    if out is not None:
        write_report(result, out, overwrite=force)
        print_stderr(f"Wrote the report on {format_count(result.overall.review_count, 'review')} to {out}.")
    if as_json:
        print_json(serialize_themes(result))
    if out is not None or as_json:
        watched_lines = (
            f"Watched: {name}, {format_count(result.overall.get_theme(name).review_count, 'review')}."
            for name in result.watched_themes
        )
        print_stderr("\n".join([*watched_lines, *build_footnotes(result)]))
        return
    print_renderables(*render_overview(result, result.get_section(group), create_console().width))
    command = f"mvtui report {shlex.quote(result.run)}"
    print_stderr(
        f"\nTo read a theme's reviews: {command} --theme NAME\nFor a web page: {command} --out report.html"
    )
    if all(", " in theme.theme and not theme.tagged for theme in result.overall.themes):
        print_stderr("These themes are named by their top words. `mvtui analyze` gives named themes.")


def _print_reviews(
    result: "Report", selection: "Selection", limit: int | None, out: Path | None, force: bool, as_json: bool
) -> None:
    from mvtui.io.writers.tables import write_table
    from mvtui.views.report.overview import render_review_list
    from mvtui.workflows.report.records import build_review_frame, serialize_quote

    quotes = result.get_reviews(selection, limit=limit or (None if out or as_json else _DEFAULT_LIMIT))
    if out is not None:
        write_table(out, [build_review_frame(result, quotes)], inputs=result.input_paths, overwrite=force)
        print_stderr(f"Wrote {format_count(len(quotes), 'review')} to {out}.")
    if as_json:
        print_json(map(serialize_quote, quotes))
    elif out is None:
        print_renderables(*render_review_list(result, selection, quotes))
        _print_listed_count(len(quotes), result.count_reviews(selection), "review")


def _print_mentions(
    result: "Report", limit: int | None, out: Path | None, force: bool, as_json: bool
) -> None:
    import polars as pl

    from mvtui.io.writers.tables import write_table
    from mvtui.views.report.terminal import render_mentions
    from mvtui.workflows.report.records import iter_mention_frames

    total = len(result.index.mentions)
    limit = limit or (total if out or as_json else _DEFAULT_LIMIT)

    def iter_frames() -> Iterator[pl.DataFrame]:
        remaining = limit
        for frame in iter_mention_frames(result):
            yield frame.head(remaining)
            if (remaining := remaining - len(frame)) <= 0:
                return

    if out is not None:
        row_count = write_table(out, iter_frames(), inputs=result.input_paths, overwrite=force)
        print_stderr(f"Wrote {format_count(row_count, 'mention')} to {out}.")
    if as_json:
        print_json(record for frame in iter_frames() for record in frame.iter_rows(named=True))
    elif out is None:
        print_renderables(render_mentions(pl.concat(iter_frames())))
        _print_listed_count(min(limit, total), total, "mention")


def _print_emerging(
    result: "Report", limit: int | None, out: Path | None, force: bool, as_json: bool
) -> None:
    from mvtui.io.writers.tables import write_table
    from mvtui.views.report.messages import NO_EMERGING_TERMS, describe_comparison
    from mvtui.views.report.trends import render_emerging
    from mvtui.workflows.report.records import build_emerging_frame

    if result.latest_comparison is None:
        raise MvtuiError(
            "--emerging needs earlier reviews to compare with: use --file, or --by with two or more periods."
        )
    frame = build_emerging_frame(result)[:limit]
    print_stderr(describe_comparison(result, result.latest_comparison))
    if out is not None:
        write_table(out, [frame], inputs=result.input_paths, overwrite=force)
        print_stderr(f"Wrote {format_count(len(frame), 'term')} to {out}.")
    if as_json:
        print_json(frame.iter_rows(named=True))
    if frame.is_empty():
        print_stderr(NO_EMERGING_TERMS)
    elif out is None and not as_json:
        print_renderables(render_emerging(result, limit))


def _print_listed_count(listed_count: int, total: int, noun: str) -> None:
    hint = " --limit lists more." if listed_count < total else ""
    print_stderr(f"\n{listed_count:,} of {format_count(total, noun)}.{hint}")
