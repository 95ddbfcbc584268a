"""`mvtui catalogs`."""

import shutil
from typing import Annotated

import typer

from mvtui.atomic_write import write_atomically
from mvtui.cli.options import Force, Json, Out, RunArgument
from mvtui.cli.output import print_json, print_renderables, print_stderr, print_stdout
from mvtui.formatting import format_count
from mvtui.lang import Language
from mvtui.workflows.catalogs.loading import list_catalogs, load_catalog

app = typer.Typer()

CatalogArgument = Annotated[str, typer.Argument(metavar="NAME-OR-FILE", help="A catalog's name or file.")]


@app.command("list")
def print_catalogs(as_json: Json = False) -> None:
    """List the installed catalogs."""
    records = [catalog.to_record() for catalog in list_catalogs()]
    if as_json:
        return print_json(records)
    from mvtui.views.tables import render_table

    rows = [(item["catalog"], item["title"], str(item["themes"]), item["credit"]) for item in records]
    print_renderables(render_table(("Catalog", "For", "Themes", "Credit"), rows, right_aligned=["Themes"]))


@app.command("show")
def show_catalog(
    reference: CatalogArgument,
    language: Annotated[Language, typer.Option("--lang", help="The language of names and seeds.")] = "en",
    output_path: Out = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Show a catalog's themes and seeds. With --out, copy its file for editing."""
    catalog = load_catalog(reference)
    if output_path is not None:
        from mvtui.io.writers.tables import check_output_path

        check_output_path(output_path, inputs=[catalog.path], overwrite=force, suffixes=[".toml"])
        with write_atomically(output_path) as temporary_path:
            shutil.copyfile(catalog.path, temporary_path)
        return print_stderr(f"Copied the catalog to {output_path}. Pass that file to --catalog.")
    records = catalog.to_theme_records(language)
    if as_json:
        return print_json(records)
    from mvtui.views.tables import render_table

    rows = [(item["category"] or "", item["theme"], ", ".join(item["words"])) for item in records]
    print_renderables(render_table(("Category", "Theme", "Seeds"), rows, wrap=["Theme", "Seeds"]))
    print_stderr(f"{catalog.credit} To edit it, make a copy with --out FILE.toml.".strip())


@app.command("apply")
def apply_catalog(run: RunArgument, reference: CatalogArgument, as_json: Json = False) -> None:
    """Add a catalog's themes to a run, except for those that its reviews do not mention."""
    from mvtui.store.database import Store
    from mvtui.workflows.catalogs import selection

    names = selection.apply_catalog(Store(), run, reference)
    if as_json:
        return print_json({"theme": name} for name in names)
    print_stdout(f"Added {format_count(len(names), 'theme')}: {'; '.join(names)}.")
    print_stderr("`mvtui tags undo` removes them.")
