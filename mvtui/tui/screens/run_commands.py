"""The actions on a run, shared by the run list and the run screen."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual.binding import Binding, BindingType

from mvtui.formatting import format_count
from mvtui.store.runs import Run
from mvtui.tui.base import Page, ignore
from mvtui.tui.dialogs.dialog import ConfirmDialog, StopDialog, TextDialog
from mvtui.tui.dialogs.form import FormDialog
from mvtui.tui.models import ModelChoice, open_score_file_form
from mvtui.tui.widgets import fields
from mvtui.tui.widgets.fields import FormValues
from mvtui.views.evaluation import render_evaluation
from mvtui.workflows.runs import lifecycle
from mvtui.workflows.training.background import resume_in_background

if TYPE_CHECKING:
    from mvtui.workflows.sentiment.evaluation import Evaluation


class RunCommands(Page):
    CSS_PATH = Path(__file__).with_name("screens.tcss")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("u", "use", "Use", tooltip="Predict with it, or open its report"),
        Binding("c", "cancel", "Cancel", tooltip="Stop the training, after asking; it can be resumed"),
        Binding("g", "resume", "Resume", tooltip="Go on with a training that was stopped"),
        Binding("r", "rename", "Rename", tooltip="Give the run another name"),
        Binding("d,delete", "delete", "Delete", tooltip="The run and its model; asks first"),
        Binding("v", "evaluate", "Evaluate", tooltip="Measure it on a labelled file"),
        Binding("o", "score_file", "Score a file", tooltip="Write every row with its sentiment"),
        Binding("x", "export", "Export", tooltip="Write the run to one file, to share or keep"),
    ]

    @property
    def run(self) -> Run | None:
        raise NotImplementedError

    def reload(self, _: object = None) -> None:
        raise NotImplementedError

    def handle_deletion(self, run: Run) -> None:
        self.shell.show_message(f"Deleted run '{run.name}'.")

    def require_run(self) -> Run:
        assert self.run is not None
        return self.run

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        status, kind = (self.run.status, self.run.kind) if self.run else (None, None)
        is_enabled = {
            **dict.fromkeys(("use", "export"), status == "done"),
            **dict.fromkeys(("evaluate", "score_file"), (status, kind) == ("done", "sentiment")),
            "cancel": status == "running",
            "resume": status in ("failed", "cancelled", "interrupted"),
            "rename": status is not None,
            "delete": status not in (None, "running"),
        }
        return is_enabled.get(action, True)

    def action_use(self) -> None:
        run = self.require_run()
        self.navigate_to("predict" if run.kind == "sentiment" else "report", run)

    def action_cancel(self) -> None:
        run = self.require_run()
        work = partial(lifecycle.cancel_run, self.store, run.id)
        cancel_run = partial(self.run_job, "change", work, self.reload, is_write=True)
        message = f"Run '{run.name}' is still training. If you stop it, g resumes it later."
        self.open_screen(StopDialog("Stop the training", message, cancel_run))

    def action_resume(self) -> None:
        run = self.require_run()
        self.shell.show_message(f"Resuming '{run.name}'…")
        work = partial(resume_in_background, self.store, run.id)
        self.run_job("change", work, self.reload, on_warning=ignore, is_write=True)

    def action_rename(self) -> None:
        run = self.require_run()

        def rename_run(values: FormValues) -> Run:
            return lifecycle.rename_run(self.store, run.id, values["name"])

        name_field = fields.TextField("name", "Name", run.name)
        self.open_screen(FormDialog(f"Rename {run.name}", "Rename", [name_field], rename_run, self.reload))

    def action_delete(self) -> None:
        run = self.require_run()
        work = partial(lifecycle.delete_run, self.store, run.id)
        delete_run = partial(
            self.run_job, "change", work, self.handle_deletion, is_write=True, blocks_input=True
        )

        def confirm_deletion(warnings: list[str]) -> None:
            message = " ".join([f"Run '{run.name}' will be deleted for good.", *warnings])
            self.open_screen(ConfirmDialog("Delete", message, delete_run))

        get_warnings = partial(lifecycle.get_deletion_warnings, self.store, run)
        self.run_job("warnings", get_warnings, confirm_deletion, blocks_input=True)

    def action_score_file(self) -> None:
        open_score_file_form(self, ModelChoice.from_run(self.require_run()))

    def action_evaluate(self) -> None:
        model = ModelChoice.from_run(self.require_run())

        def evaluate_model(values: FormValues) -> "Evaluation":
            from mvtui.workflows.sentiment.evaluation import evaluate_source

            predictor = model.load_predictor(self.store)
            return evaluate_source(predictor, fields.parse_sources(values), fields.parse_read_options(values))

        def show_evaluation(evaluation: "Evaluation") -> None:
            title = f"{model.name} on {format_count(evaluation.rows, 'row')}"
            self.open_screen(TextDialog(title, render_evaluation(evaluation)))

        form_fields = [
            fields.create_sources_field("Labelled texts."),
            *fields.create_read_option_fields(labelled=True),
        ]
        self.open_screen(
            FormDialog(f"Evaluate {model.name}", "Evaluate", form_fields, evaluate_model, show_evaluation)
        )

    def action_export(self) -> None:
        run = self.require_run()

        def write_bundle(values: FormValues) -> str:
            from mvtui.workflows.runs.bundles import export_run

            with_text, overwrite = values["texts"] == "yes", values["replace"] == "yes"
            result = export_run(
                self.store, run.id, Path(values["out"]), with_text=with_text, overwrite=overwrite
            )
            return f"Wrote run '{run.name}' to {values['out']}. {result.description}"

        help_text = "Include the reviews themselves, which Features and Report show."
        form_fields = [
            fields.FileField("out", "Write to", f"run-{run.id}.mvtui"),
            fields.create_overwrite_field(),
            fields.ChoiceField("texts", "With texts", ["no", "yes"], help_text=help_text),
        ]
        self.open_screen(
            FormDialog(f"Export {run.name}", "Export", form_fields, write_bundle, self.shell.show_message)
        )
