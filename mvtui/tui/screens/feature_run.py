"""The base class of the Features and Report pages, which show the same selected feature run."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType

from mvtui.store import runs
from mvtui.store.runs import Run
from mvtui.tui.dialogs.choose import Choice, ChoiceDialog
from mvtui.tui.models import list_finished_runs
from mvtui.tui.screens.empty_state import EmptyStatePage
from mvtui.views.runs import format_primary_metric


class FeatureRunPage(EmptyStatePage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+r", "select_run", "Another run", tooltip="Choose among the analyses and feature runs"),
    ]

    def load_run(self, run_id: int) -> None:
        """Called whenever the page becomes active, since the run's themes may have changed."""
        raise NotImplementedError

    def on_screen_resume(self) -> None:
        selected_id = self.shell.feature_run_id

        def resolve_run_id() -> int | None:
            if selected_id is not None and runs.run_exists(self.store, selected_id):
                run = runs.get_run(self.store, selected_id)
                if (run.kind, run.status) == ("features", "done"):
                    return run.id
            return next((run.id for run in list_finished_runs(self.store, "features")), None)

        self.run_job("run", resolve_run_id, self._set_run_id, self.show_load_error, blocks_input=True)

    def _set_run_id(self, run_id: int | None) -> None:
        self.shell.feature_run_id = run_id
        self.set_empty(run_id is None)
        if run_id is not None:
            self.load_run(run_id)

    def show_target(self, target: Run) -> None:
        self.shell.select_feature_run(target.id)
        self.on_screen_resume()

    def update_trainings(self, started_or_ended: bool) -> None:
        if started_or_ended and self.has_class("-empty"):
            self.on_screen_resume()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "select_run":
            return self.shell.feature_run_id is not None
        return super().check_action(action, parameters)

    def choose_run(
        self, title: str, on_choice: Callable[[Run], object], excluded_id: int | None = None
    ) -> None:
        def open_dialog(feature_runs: list[Run]) -> None:
            choices = [
                Choice(run.name, f"{run.data}, {format_primary_metric(run)}", run)
                for run in feature_runs
                if run.id != excluded_id
            ]
            if choices:
                self.open_screen(ChoiceDialog(title, choices, on_choice))
            else:
                self.shell.show_message("There is no other feature run. ^o analyzes a file.")

        list_runs = partial(list_finished_runs, self.store, "features")
        self.run_job("choices", list_runs, open_dialog, blocks_input=True)

    def action_select_run(self) -> None:
        self.choose_run("Analyses and feature runs", self.show_target)
