"""The dialog that applies a theme catalog to a run."""

from collections.abc import Callable
from functools import partial

from mvtui.formatting import format_count
from mvtui.tui.base import Page
from mvtui.tui.dialogs.choose import Choice, ChoiceDialog
from mvtui.tui.dialogs.form import FormDialog
from mvtui.tui.widgets.fields import FileField
from mvtui.workflows.catalogs.loading import list_catalogs
from mvtui.workflows.catalogs.model import get_name
from mvtui.workflows.catalogs.selection import apply_catalog


def choose_catalog(page: Page, run_id: int, on_applied: Callable[[str], object]) -> None:
    """Ask for an installed catalog or a file, apply it, and pass a summary to `on_applied`."""

    def list_choices() -> list[Choice]:
        catalogs = [
            Choice(catalog.name, get_name(catalog.titles, "en") if catalog.titles else "", catalog.name)
            for catalog in list_catalogs()
        ]
        return [
            Choice("auto", "those that fit these reviews", "auto"),
            *catalogs,
            Choice("a file…", "your own catalog", None),
        ]

    def add_themes(catalog: str) -> str:
        names = apply_catalog(page.store, run_id, catalog)
        return f"Applied {format_count(len(names), 'theme')} that these reviews mention."

    def handle_choice(catalog: str | None) -> None:
        if catalog is None:
            field = FileField("file", "File", help_text="A catalog file.")
            page.open_screen(
                FormDialog(
                    "Apply a catalog", "Apply", [field], lambda values: add_themes(values["file"]), on_applied
                )
            )
        else:
            page.run_job("change", partial(add_themes, catalog), on_applied, is_write=True, blocks_input=True)

    page.run_job(
        "choices",
        list_choices,
        lambda choices: page.open_screen(ChoiceDialog("Apply a catalog", choices, handle_choice)),
        blocks_input=True,
    )
