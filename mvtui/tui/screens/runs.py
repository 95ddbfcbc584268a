"""The Runs page: sort, filter, open and compare the stored runs."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from mvtui.formatting import format_count
from mvtui.lang.normalization import fold
from mvtui.store import runs
from mvtui.store.runs import Run
from mvtui.tui.dialogs.form import FormDialog
from mvtui.tui.screens.empty_state import EmptyStatePage
from mvtui.tui.screens.run import RunDetail, RunScreen, load_run_detail, render_run_detail
from mvtui.tui.screens.run_commands import RunCommands
from mvtui.tui.widgets.curves import MARKERS
from mvtui.tui.widgets.fields import FileField, FormValues, TextField
from mvtui.tui.widgets.pane import Pane
from mvtui.tui.widgets.search import SearchInput
from mvtui.tui.widgets.table import Column, VirtualTable
from mvtui.views.runs import format_primary_metric, format_start_time, render_status

if TYPE_CHECKING:
    from mvtui.workflows.runs.bundles import BundleResult

_SORT_KEYS: dict[str, Callable[[Run], Any]] = {
    "started": lambda run: -run.id,
    "name": lambda run: fold(run.name),
    "model": lambda run: run.model,
    "status": lambda run: run.status,
    "result": lambda run: (run.metrics.get("kl", 0), -run.metrics.get("macro_f1", -1)),
    "data": lambda run: fold(run.data),
}


class RunsPage(RunCommands, EmptyStatePage):
    DESCRIPTION = "Every analysis and training is kept as a run. A click on a column's name sorts by it."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "Open", tooltip="Settings, curves, confusion matrix and worst errors"),
        Binding("slash", "filter", "Filter", tooltip="By name, model, status or data"),
        Binding("s", "sort", "Sort", tooltip="By the next column"),
        Binding("space", "mark", "Mark", tooltip="Mark runs to compare"),
        Binding("equals_sign", "overlay", "Compare", tooltip="The marked runs: curves and settings"),
        Binding("i", "import", "Import", tooltip="Add a run from an exported file"),
    ]

    def __init__(self) -> None:
        super().__init__("No runs yet", "Every analysis and every model that you train is kept here.")
        self.table: VirtualTable[Run] = VirtualTable(
            Column("", lambda run: Text("✓" if run.id in self._marked_ids else "", "bold yellow"), 1),
            Column("run", lambda run: str(run.id), 4, right_aligned=True),
            Column("name", lambda run: run.name),
            Column("model", lambda run: run.model, 14),
            Column("status", _render_status, 12),
            Column("result", format_primary_metric, 14),
            Column("data", lambda run: run.data, min_table_width=84),
            Column("started", format_start_time, 16, min_table_width=110),
        )
        self.search, self.preview = SearchInput(self.table), Pane(id="run-preview")
        self._runs: list[Run] = []
        self._marked_ids: set[int] = set()
        self._sort_column = "started"

    @property
    def run(self) -> Run | None:
        return self.table.current

    def compose_body(self) -> ComposeResult:
        yield self.search
        yield Horizontal(self.table, self.preview, classes="content")
        yield self.empty_pane

    def on_screen_resume(self) -> None:
        self.reload()

    def reload(self, _: object = None) -> None:
        work = partial(runs.list_runs, self.store)
        self.run_job("load", work, self._set_runs, self.show_load_error, blocks_input=True)

    def update_trainings(self, started_or_ended: bool) -> None:
        if started_or_ended:
            self.reload()
        else:
            running = {run.id: run for run in self.shell.running_trainings}
            self._runs = [running.get(run.id, run) for run in self._runs]
            self.table.items = [running.get(run.id, run) for run in self.table.items]
            self.table.refresh_rows()

    def handle_deletion(self, run: Run) -> None:
        super().handle_deletion(run)
        self.reload()

    def _set_runs(self, stored_runs: list[Run]) -> None:
        self._runs = stored_runs
        self._marked_ids &= {run.id for run in stored_runs}
        self.set_empty(not stored_runs)
        self._update_table(self.run)

    @on(SearchInput.Changed)
    def _apply_filter(self) -> None:
        query = fold(self.search.value)
        name_matches = (run for run in self._runs if query and fold(run.name).startswith(query))
        self._update_table(min(name_matches, key=lambda run: len(run.name), default=self.run))

    def _update_table(self, selected_run: Run | None) -> None:
        words = fold(self.search.value).split()

        def matches_filter(run: Run) -> bool:
            text = fold(f"{run.name} {run.model} {run.status} {run.data}")
            return all(word in text for word in words)

        matches = list(filter(matches_filter, self._runs)) if words else self._runs
        self.table.set_items(
            sorted(matches, key=_SORT_KEYS[self._sort_column]),
            lambda run: selected_run is not None and run.id == selected_run.id,
        )
        title = f"{len(matches):,} of " * bool(words) + format_count(len(self._runs), "run")
        self.table.set_title(title, f"by {self._sort_column}")

    @on(VirtualTable.CursorMoved)
    def _update_preview(self) -> None:
        def show_detail(detail: RunDetail) -> None:
            self.preview.set_title(detail.run.name)
            self.preview.show(render_run_detail(self.store, detail))

        if self.run and self.has_class("-wide"):
            work = partial(load_run_detail, self.store, self.run.id)
            self.run_job("preview", work, show_detail, self.preview.show_error)
        elif not self.run:
            self.preview.show("")
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_enabled = {
            "overlay": len(self._marked_ids) > 1,
            "analyze_example": not self._runs,
            **dict.fromkeys(("open", "mark"), self.run is not None),
            **dict.fromkeys(("filter", "sort"), bool(self._runs)),
        }
        return is_enabled.get(action, super().check_action(action, parameters))

    @on(VirtualTable.Activated)
    def action_open(self) -> None:
        self.open_screen(RunScreen(self.require_run()))

    def action_filter(self) -> None:
        self.search.activate()

    def action_sort(self) -> None:
        columns = list(_SORT_KEYS)
        self._sort_by(columns[(columns.index(self._sort_column) + 1) % len(columns)])

    @on(VirtualTable.HeaderClicked)
    def _sort_by_header(self, event: VirtualTable.HeaderClicked) -> None:
        self._sort_by(event.title if event.title in _SORT_KEYS else "started")

    def _sort_by(self, column: str) -> None:
        self._sort_column = column
        self._update_table(self.run)

    def action_mark(self) -> None:
        marked_ids = self._marked_ids ^ {self.require_run().id}
        if len(marked_ids) > len(MARKERS):
            self.shell.show_message(f"At most {len(MARKERS)} runs fit in one plot. Unmark one first.")
            return
        self._marked_ids = marked_ids
        self.table.refresh_rows()
        self.table.action_move_cursor(1)
        self.refresh_bindings()

    def action_overlay(self) -> None:
        from mvtui.tui.screens.overlay import RunOverlayScreen

        self.open_screen(
            RunOverlayScreen([run for run in reversed(self._runs) if run.id in self._marked_ids])
        )

    def action_import(self) -> None:
        def read_bundle(values: FormValues) -> "BundleResult":
            from mvtui.workflows.runs.bundles import import_run

            return import_run(self.store, Path(values["file"]), values["name"] or None)

        form_fields = [
            FileField("file", "File", help_text="An exported run."),
            TextField("name", "Name", placeholder="its own"),
        ]
        self.open_screen(
            FormDialog("Import a run", "Import", form_fields, read_bundle, self._select_imported_run)
        )

    def _select_imported_run(self, result: "BundleResult") -> None:
        self.shell.show_message(f"Imported run '{result.run.name}'. {result.description}")
        if result.run.kind == "features":
            self.shell.select_feature_run(result.run.id)
        self.search.action_clear()
        self._runs = [result.run, *(run for run in self._runs if run.id != result.run.id)]
        self._update_table(result.run)
        self.reload()


def _render_status(run: Run) -> Text:
    progress = run.progress if run.status == "running" else None
    return render_status(run) + (
        f" {progress.done / progress.total:.0%}" if progress and progress.total else ""
    )
