"""The Compare page: the form that starts a comparison of sentiment models."""

from textual.app import ComposeResult
from textual.widgets import Button, Label

from mvtui.tui.screens.data_form import DataForm
from mvtui.tui.widgets.fields import FormValues, TextField, parse_number, parse_read_options, split_commas


class ComparePage(DataForm):
    DESCRIPTION = (
        "Trains every installed sentiment model on the same rows and measures each on the same test rows. "
        "Each is stored as a run. To overlay runs that you already have, mark them under Runs."
    )

    def compose_fields(self) -> ComposeResult:
        help_text = (
            "Only these, with commas between. One that needs a download or vectors runs only if named."
        )
        yield TextField("models", "Models", placeholder="all", help_text=help_text).add_class("spaced")
        help_text = "Cross-validate with this many folds. Empty tests on a fifth of the rows."
        yield TextField("folds", "Folds", placeholder="one split", help_text=help_text)
        yield Button("Compare", "primary", compact=True)
        yield Label("More", classes="section")

    def start_task(self, sources: list[str], values: FormValues) -> None:
        from mvtui.tui.screens.comparison import ComparisonScreen
        from mvtui.workflows.comparison.runner import CompareRequest

        request = CompareRequest(
            sources,
            values["test"] or None,
            parse_number(values, "folds", int),
            split_commas(values["models"]),
            seed=parse_number(values, "seed", int) or 0,
            options=parse_read_options(values),
        )
        self.open_screen(ComparisonScreen(request))
