"""The base class of the Train and Compare pages: a form that starts with files, beside their preview."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.timer import Timer
from textual.widgets import Button, Input

from mvtui import example
from mvtui.errors import MvtuiError
from mvtui.io.options import READ_OPTION_HELP
from mvtui.tui.base import Page
from mvtui.tui.screens.table_preview import TablePreview, load_table_preview, render_table_preview
from mvtui.tui.widgets import fields
from mvtui.tui.widgets.fields import ChoiceField, Field, FileField, FormValues, TextField
from mvtui.tui.widgets.line import MessageText
from mvtui.tui.widgets.pane import Pane
from mvtui.tui.widgets.paths import split_paths
from mvtui.tui.wording import format_error, format_hint
from mvtui.views.text import escape_control_characters

if TYPE_CHECKING:
    from mvtui.workflows.datasets.validation import ValidationResult

_DEBOUNCE_SECONDS = 0.3
_NO_FILE_HINT = (
    "Name a file of reviews: CSV, TSV, Excel, JSON, Parquet, plain text, or a directory of them.\n\n"
    "`^o`  browse for one\n`^t`  try the model-written example"
)


class DataForm(Page):
    CSS_PATH = Path(__file__).with_name("screens.tcss")
    AUTO_FOCUS = "TextInput"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "start", "Start"),
        Binding("ctrl+o", "browse", "Browse", tooltip="Pick a file from a list"),
        Binding("ctrl+t", "use_example", "Example", tooltip="300 model-written Croatian reviews"),
        Binding("up", "app.focus_previous", show=False),
        Binding("down", "app.focus_next", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.file_field = fields.create_sources_field("The reviews.")
        self.text_field = ChoiceField("text", "Text column", [""], help_text="The column with the text.")
        self.label_field = ChoiceField(
            "label", "Label column", [""], help_text="The column with stars or classes."
        )
        self.preview = Pane(format_hint(_NO_FILE_HINT), id="preview")
        self.message = MessageText(id="message")
        self._debounce_timer: Timer | None = None

    def compose_body(self) -> ComposeResult:
        with Horizontal():
            with VerticalScroll(id="form", classes="frame", can_focus=False) as form:
                form.border_title = self.shell.pages[self.shell.current_mode].summary
                yield from (self.file_field, self.text_field, self.label_field)
                yield from self.compose_fields()
                yield FileField(
                    "test", "Test file", placeholder="none", help_text="Measure on this file instead."
                )
                yield TextField("seed", "Seed", "0", help_text="The same seed gives the same result.")
                help_text = "Other text columns, with + between. They are joined to “Text column”."
                yield TextField("more_text", "More text", placeholder="none", help_text=help_text)
                yield from (*fields.create_label_fields(), *fields.create_format_fields())
            yield self.preview
        yield self.message

    def compose_fields(self) -> ComposeResult:
        raise NotImplementedError

    def start_task(self, sources: list[str], values: FormValues) -> None:
        """May raise `MvtuiError`."""
        raise NotImplementedError

    def handle_validation(self, validation: "ValidationResult") -> None:
        """Called after the first file has been read for the preview."""

    def on_mount(self) -> None:
        self.preview.set_title("Preview")

    def action_use_example(self) -> None:
        self.file_field.editor.set_text(str(example.REVIEWS))

    def action_browse(self) -> None:
        self.file_field.action_browse()

    def _get_values(self) -> FormValues:
        values = fields.get_field_values(self)
        return values | {"text": " + ".join(filter(None, (values["text"], values["more_text"])))}

    @on(Button.Pressed)
    def action_start(self) -> None:
        try:
            if not self.file_field.value:
                self.file_field.editor.focus()
                raise MvtuiError("Name a file first, or press ^t for the example.")
            self.start_task(split_paths(self.file_field.value), self._get_values())
        except MvtuiError as error:
            self.show_error(error)

    def show_error(self, error: BaseException) -> None:
        self.message.show(format_error(error))

    def on_descendant_focus(self) -> None:
        self.message.show(Text(escape_control_characters(fields.get_field_help(self.focused)), "dim"))

    @on(Input.Submitted)
    def _focus_next_field(self) -> None:
        self.focus_next()

    @on(Field.Changed)
    def _schedule_preview(self, event: Field.Changed) -> None:
        if event.field is self.file_field:
            for field in (self.text_field, self.label_field):
                field.set_choices([""], "")
        if event.field.key in ("file", "more_text", *READ_OPTION_HELP):
            if self._debounce_timer:
                self._debounce_timer.stop()
            self._debounce_timer = self.set_timer(_DEBOUNCE_SECONDS, self._load_preview)

    def _load_preview(self) -> None:
        paths, values = split_paths(self.file_field.value), self._get_values()
        if not paths:
            self.preview.set_title("Preview")
            self.run_job("preview", lambda: format_hint(_NO_FILE_HINT), self.preview.show)
            return
        warnings: list[str] = []
        title = Path(paths[0]).name + f", the first of {len(paths)} files" * (len(paths) > 1)
        self.preview.set_title(title, "reading…")

        def show_error(error: BaseException) -> None:
            self.preview.set_title(title)
            self.preview.show_error(error)

        self.run_job(
            "preview",
            lambda: load_table_preview(paths[0], fields.parse_read_options(values)),
            partial(self._show_preview, title, warnings),
            show_error,
            on_warning=warnings.append,
        )

    def _show_preview(self, title: str, warnings: list[str], preview: TablePreview) -> None:
        sample = preview.sample
        for field, column in (
            (self.text_field, " + ".join(sample.text_columns)),
            (self.label_field, sample.label_column),
        ):
            auto_label = "auto" if field.value else f"auto: {column or 'none'}"
            field.set_choices(["", *sample.columns], field.value, auto_label)
        self.preview.set_title(title, "model-written" if Path(preview.path) == example.REVIEWS else "")
        self.preview.show(partial(render_table_preview, preview, warnings))
        if preview.validation:
            self.handle_validation(preview.validation)
