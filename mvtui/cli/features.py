"""`mvtui features`."""

import shlex
import shutil
import sys
from typing import Annotated

import typer

from mvtui.cli.options import Force, Json, Out, RunArgument
from mvtui.cli.output import create_console, print_json, print_renderables, print_stderr, print_stdout
from mvtui.errors import MvtuiError
from mvtui.formatting import format_count
from mvtui.store.database import Store
from mvtui.views.feature_lines import format_feature_lines
from mvtui.views.text import escape_control_characters, truncate_line
from mvtui.workflows.features import listing
from mvtui.workflows.features.export import TEXT_FORMATS, ExportFormat, export_features, iter_export_text
from mvtui.workflows.features.listing import FeatureOrder
from mvtui.workflows.tags import editing
from mvtui.workflows.tags.model import Theme, parse_feature_id

app = typer.Typer()

Top = Annotated[int, typer.Option("--top", metavar="N", min=1, help="Words per feature.")]
TargetArgument = Annotated[str, typer.Argument(metavar="ID-OR-TAG", help="A feature id, or a theme name.")]

_SHOWN_DOCUMENT_COUNT = 5
_TERMINAL_DOCUMENT_COUNT = 20
_PAGE_SIZE = 1000


def _parse_target(argument: str) -> int | str:
    feature = parse_feature_id(argument)
    return argument if feature is None else feature


@app.command("list")
def list_features(
    run: RunArgument,
    top: Top = 10,
    sort: Annotated[FeatureOrder, typer.Option("--sort", help="good and bad sort by mean label.")] = "id",
    search: Annotated[
        str, typer.Option("--search", metavar="WORD", help="Only features with this word or tag.")
    ] = "",
    as_json: Json = False,
) -> None:
    """Every feature with its words, tags, number of documents and mean label."""
    store = Store()
    features = listing.list_features(store, run, top=top, order=sort, search=search)
    if as_json:
        print_json(feature.to_record() for feature in features)
        return
    if not features:
        print_stderr(
            f"No feature has '{search}' among its words. Make a theme of it with `mvtui features define`."
        )
        return
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    header, *lines = format_feature_lines(features, width)
    typer.secho(header, bold=True)
    print_stdout("\n".join(lines))
    if names := [theme.name for theme in editing.list_tags(store, run) if theme.definition and theme.tagged]:
        print_stderr(f"Defined themes: {', '.join(names)}.")
    if untagged_count := sum(feature.untagged for feature in features):
        command = f"mvtui tags add {shlex.quote(run)} ID... TAG"
        print_stderr(f"Untagged: {untagged_count} of {len(features)}. Name them with: {command}")


@app.command("show")
def show_target(run: RunArgument, target: TargetArgument, top: Top = 15, as_json: Json = False) -> None:
    """A feature's or a theme's words, label statistics and best documents."""
    store, feature = Store(), parse_feature_id(target)
    if feature is None:
        print_theme(store, run, editing.get_theme(store, run, target), as_json)
    else:
        _print_feature(store, run, feature, top, as_json)


def _print_feature(store: Store, reference: str, feature_id: int, top: int, as_json: bool) -> None:
    from mvtui.workflows.themes.search import find_matching_documents, get_label_sample

    run = listing.get_feature_run(store, reference)
    feature, documents = listing.get_feature(store, run.id, feature_id, top=top), []
    if run.corpus_id is not None:
        documents = find_matching_documents(store, run.id, feature_id, limit=_SHOWN_DOCUMENT_COUNT)
    if as_json:
        print_json([feature.to_record() | {"best": [document.to_record() for document in documents]}])
        return
    from rich.text import Text

    from mvtui.views.features import render_document, render_label_statistics, render_word_bars
    from mvtui.views.scatter import render_cosine_plot

    width = min(create_console().width, 80)
    names = ", ".join([*feature.tags, *["(noise)"] * feature.noise])
    title = Text(escape_control_characters(f"Feature {feature_id}  {names}"), "bold")
    print_renderables(title, render_label_statistics(feature, run.mean_label))
    print_renderables("", render_word_bars(feature.words, width))
    if run.mean_label is not None:
        print_renderables(
            "", render_cosine_plot(*get_label_sample(store, run.id, feature_id), run.cutoff, width)
        )
    print_renderables(*[""] * bool(documents), *map(render_document, documents))


def print_theme(store: Store, reference: str, theme: Theme, as_json: bool) -> None:
    from mvtui.workflows.themes.search import compute_label_statistics, find_matching_documents
    from mvtui.workflows.themes.suggestions import preview_theme

    run = listing.get_feature_run(store, reference)
    record, preview, statistics, documents = theme.to_record(), None, None, []
    if run.corpus_id is not None:
        statistics = compute_label_statistics(store, run.id, theme.name)
        documents = find_matching_documents(store, run.id, theme.name, limit=_SHOWN_DOCUMENT_COUNT)
        record |= statistics.to_record() | {"best": [document.to_record() for document in documents]}
        if theme.definition:
            preview = preview_theme(store, run.id, theme.definition)
            record |= preview.to_record()
    if as_json:
        print_json([record])
        return
    from mvtui.views import features as view

    print_renderables(view.render_theme_title(theme))
    if statistics is not None and theme.features:
        print_renderables(view.render_label_statistics(statistics, run.mean_label))
    for feature in theme.features:
        words = listing.get_feature(store, run.id, feature, top=10).words
        print_stdout(f"Feature {feature}: {' '.join(word for word, _ in words)}")
    if preview is not None:
        print_renderables(view.render_theme_summary(preview, run.mean_label))
    elif theme.definition:
        print_stdout(f"Seeds: {', '.join(theme.definition.words)}")
    print_renderables(*[""] * bool(documents), *map(view.render_document, documents))


@app.command("docs")
def list_documents(
    run: RunArgument,
    target: TargetArgument,
    limit: Annotated[
        int | None,
        typer.Option("--top", "--limit", metavar="N", min=1, help="Default: 20 in a terminal, else all."),
    ] = None,
    show_all: Annotated[bool, typer.Option("--all", help="Every matching document.")] = False,
    as_json: Json = False,
) -> None:
    """The documents that match a feature or a theme, best first, with the matching words marked."""
    from mvtui.workflows.themes.search import compute_label_statistics, find_matching_documents

    store, search_target = Store(), _parse_target(target)
    total = compute_label_statistics(store, run, search_target).documents
    is_terminal = sys.stdout.isatty() and not as_json
    default_limit = _TERMINAL_DOCUMENT_COUNT if is_terminal else total
    shown_count = total if show_all else min(total, limit or default_limit)
    for offset in range(0, shown_count, _PAGE_SIZE):
        page_size = min(_PAGE_SIZE, shown_count - offset)
        page = find_matching_documents(store, run, search_target, offset=offset, limit=page_size)
        if as_json:
            print_json(document.to_record() for document in page)
            continue
        from mvtui.views.features import render_document

        console = create_console()
        for document in page:
            max_length = 400 if is_terminal else len(document.text)
            console.print(render_document(document, max_length), soft_wrap=not is_terminal)
    if shown_count < total:
        print_stderr(
            f"The best {shown_count:,} of {format_count(total, 'document')}. See the rest with --all."
        )
    elif not total:
        print_stderr(f"No document matches '{truncate_line(target)}'.")


@app.command("define")
def define_theme(
    run: RunArgument,
    tag: Annotated[
        str, typer.Argument(metavar="TAG", help="The theme's name. An existing theme is extended.")
    ],
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="WORD...", help='Words or "quoted phrases"; =word for one form, word* for a prefix.'
        ),
    ] = None,
    exclusions: Annotated[
        list[str] | None, typer.Option("--not", metavar="WORD", help="No match in a clause that has this.")
    ] = None,
    watch: Annotated[
        bool | None,
        typer.Option("--watch/--no-watch", help="List every hit in a report.", show_default=False),
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Drop the words that the theme had.")] = False,
    as_json: Json = False,
) -> None:
    """Make a theme from seed words or phrases, or edit any theme's. Their other forms match too."""
    from mvtui.workflows.themes import definition

    store = Store()
    theme = definition.define_theme(
        store, run, tag, words or (), exclusions or (), watch=watch, extend=not replace
    )
    print_theme(store, run, theme, as_json)
    if not as_json:
        print_stderr("To add a word, run this again with it; to exclude one, with --not WORD.")


@app.command("export")
def export_run(
    run: RunArgument,
    out: Out = None,
    format: Annotated[
        ExportFormat | None,
        typer.Option("--format", help="Default: table for a table's suffix, else the C tool's list."),
    ] = None,
    top: Top = 10,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write the features as a table, or word lists, documents and vectors as the C tool does."""
    store = Store()
    if out is not None:
        export_features(store, run, out, format=format, top=top, overwrite=force)
        print_stderr(f"Wrote {out}.")
    elif as_json and format is None:
        print_json(feature.to_record() for feature in listing.list_features(store, run, top=top))
    elif not as_json and (format or "list") in TEXT_FORMATS:
        sys.stdout.writelines(
            map(escape_control_characters, iter_export_text(store, run, format or "list", top))
        )
    else:
        raise MvtuiError(f"The format '{format}' is written to a file. Name one with --out.")
