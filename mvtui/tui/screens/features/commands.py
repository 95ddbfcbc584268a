"""The less frequent actions of the Features page. Each opens a screen or a dialog."""

import time
from functools import partial
from pathlib import Path
from typing import ClassVar, cast, get_args

from rich.text import Text
from textual.binding import Binding, BindingType

from mvtui.errors import MvtuiError
from mvtui.formatting import format_count
from mvtui.store.annotations import Change
from mvtui.store.runs import Run
from mvtui.tui.dialogs.dialog import TextDialog
from mvtui.tui.dialogs.form import FormDialog
from mvtui.tui.dialogs.save import offer_to_open, open_save_form
from mvtui.tui.screens.feature_run import FeatureRunPage
from mvtui.tui.screens.features.listing import FeatureListing
from mvtui.tui.screens.features.review import TagReviewScreen
from mvtui.tui.screens.themes.listing import ThemeListScreen
from mvtui.tui.widgets import fields
from mvtui.tui.widgets.fields import ChoiceField, FileField, FormValues
from mvtui.views.review import format_carry_summary
from mvtui.views.tables import render_key_values
from mvtui.views.text import truncate_line
from mvtui.workflows.features.listing import FeatureRun
from mvtui.workflows.tags.editing import get_history

_MAX_HISTORY_LENGTH = 1000


class FeatureCommands(FeatureRunPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("v", "review_tags", "Review", tooltip="Tags from an older run that need your decision"),
        Binding("c", "carry_tags", "Carry tags", tooltip="Bring an older run's tags to this one"),
        Binding("h", "show_history", "History", tooltip="Every change to the tags, newest first"),
        Binding("a", "annotate", "Annotate a file", tooltip="Write its rows as feature vectors"),
        Binding("w", "export_features", "Export features", tooltip="Write the word lists"),
        Binding("W", "export_tags", "Export tags", tooltip="Write the tags to a file"),
        Binding("I", "import_tags", "Import tags", tooltip="Read them from a file"),
    ]

    listing: FeatureListing | None = None

    @property
    def run(self) -> FeatureRun:
        assert self.listing is not None
        return self.listing.run

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "review_tags" and not (self.listing and self.listing.review_item_count):
            return False
        is_ready = self.listing is not None or action in ("analyze_example", "select_run")
        return is_ready and super().check_action(action, parameters)

    def show_status(self, message: Text) -> None:
        raise NotImplementedError

    def action_list_themes(self) -> None:
        self.open_screen(ThemeListScreen(self.run.id))

    def action_show_history(self) -> None:
        def open_dialog(changes: list[Change]) -> None:
            rows = [
                (
                    time.strftime("%Y-%m-%d %H:%M", time.localtime(change.time)),
                    Text.assemble(truncate_line(change.summary), (" (undone)" * change.undone, "yellow")),
                )
                for change in changes[:_MAX_HISTORY_LENGTH]
            ]
            title = f"Tag history: {format_count(len(changes), 'change')}"
            self.open_screen(
                TextDialog(title, render_key_values(rows) if rows else "Nothing has been tagged yet.")
            )

        self.run_job("history", partial(get_history, self.store, self.run.id), open_dialog, blocks_input=True)

    def action_review_tags(self) -> None:
        self.open_screen(TagReviewScreen(self.run.id))

    def action_carry_tags(self) -> None:
        from mvtui.workflows.tags.transfer import CarryOutcome, carry_tags

        def start_carry(source_run: Run) -> None:
            self.show_status(
                Text(f"Matching the features of '{truncate_line(source_run.name, 30)}'…", "cyan")
            )
            work = partial(carry_tags, self.store, source_run.id, self.run.id)
            self.run_job("carry", work, show_outcomes, show_error, is_write=True, blocks_input=True)

        def show_error(error: BaseException) -> None:
            self.show_status(Text())
            self.shell.show_error(error)

        def show_outcomes(outcomes: list[CarryOutcome]) -> None:
            self.show_status(Text())
            self.shell.show_message(format_carry_summary(outcomes))
            self.load_run(self.run.id)
            if any(outcome.outcome == "review" for outcome in outcomes):
                self.action_review_tags()

        self.choose_run("Carry the tags of", start_carry, excluded_id=self.run.id)

    def action_annotate(self) -> None:
        def write_annotations(values: FormValues) -> tuple[Path, str]:
            from mvtui.workflows.themes.annotation import annotate_file

            result = annotate_file(
                self.store,
                self.run.id,
                fields.parse_sources(values),
                output_path := Path(values["out"]),
                fields.parse_read_options(values),
                by_tag=values["columns"] == "a column per tag",
                sparse=values["values"] != "every cosine",
                overwrite=values["replace"] == "yes",
            )
            row_count = format_count(result.rows, "row")
            return output_path, f"Wrote {row_count} to {output_path}; {result.matched:,} match something."

        form_fields = [
            fields.create_sources_field("A table, or one text a line."),
            FileField(
                "out",
                "Write to",
                "annotated.csv",
                help_text="As .csv, .tsv, .xlsx, .jsonl, .parquet, .npy or .npz.",
            ),
            fields.create_overwrite_field(),
            ChoiceField("columns", "Columns", ["a column per feature", "a column per tag"]),
            ChoiceField("values", "Values", ["every cosine", "zero below the cut-off"]),
            *fields.create_read_option_fields(labelled=False),
        ]
        self.open_screen(
            FormDialog(
                "Annotate a file",
                "Annotate",
                form_fields,
                write_annotations,
                lambda result: offer_to_open(self, *result),
            )
        )

    def action_export_features(self) -> None:
        from mvtui.workflows.features.export import ExportFormat, export_features

        def write_features(output_path: Path, overwrite: bool) -> None:
            export_format = cast("ExportFormat | None", format_field.value or None)
            word_count = fields.parse_number({"words": words_field.value}, "words", int)
            if word_count is None or word_count < 1:
                raise MvtuiError("“Words” must be at least 1.")
            export_features(
                self.store,
                self.run.id,
                output_path,
                format=export_format,
                top=word_count,
                overwrite=overwrite,
            )

        help_text = "A table or a list, by the suffix; the rest are the formats of doc2feat's C tool."
        format_field = ChoiceField("format", "Format", ["", *get_args(ExportFormat)], help_text=help_text)
        words_field = fields.TextField("words", "Words", "10", help_text="How many words of each feature.")
        open_save_form(self, "Export features", "features.csv", write_features, format_field, words_field)

    def action_export_tags(self) -> None:
        from mvtui.workflows.tags.serialization import export_tags

        open_save_form(self, "Export tags", "tags.json", partial(export_tags, self.store, self.run.id))

    def action_import_tags(self) -> None:
        from mvtui.workflows.tags.serialization import import_tags

        def read_tags(values: FormValues) -> str:
            added_count = import_tags(self.store, self.run.id, Path(values["file"]))
            return f"Imported {format_count(added_count, 'new annotation')}."

        self.open_screen(
            FormDialog(
                "Import tags", "Import", [FileField("file", "File")], read_tags, self.shell.show_message
            )
        )
