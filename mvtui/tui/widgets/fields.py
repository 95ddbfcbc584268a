"""Labelled form fields. Every kind exposes its value as a string."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup
from textual.dom import DOMNode
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input, Label, Select

from mvtui.errors import MvtuiError
from mvtui.io.options import ReadOptions
from mvtui.lang.normalization import fold
from mvtui.plugin.settings import Setting
from mvtui.tui.widgets import paths
from mvtui.tui.widgets.inputs import Completer, TextInput
from mvtui.views.text import truncate_line

FormValues = dict[str, str]


class Field(HorizontalGroup):
    """`help_text` is shown while the field has the focus."""

    DEFAULT_CSS = """
    Field > Label { width: 14; color: $foreground 70%; text-wrap: nowrap; text-overflow: ellipsis; }
    Field.-focused > Label { color: $primary; text-style: bold; }
    Field > TextInput, Field > Select { width: 1fr; }
    """

    class Changed(Message):
        def __init__(self, field: "Field") -> None:
            super().__init__()
            self.field = field

    def __init__(self, key: str, label: str, editor: Widget, help_text: str) -> None:
        super().__init__()
        self.key, self.label, self.editor, self.help_text = key, label, editor, help_text

    def compose(self) -> ComposeResult:
        yield Label(Text(truncate_line(self.label)))
        yield self.editor

    @property
    def value(self) -> str:
        raise NotImplementedError

    def set_value(self, value: str) -> None:
        raise NotImplementedError


class TextField(Field):
    editor: TextInput

    def __init__(
        self,
        key: str,
        label: str,
        value: str = "",
        *,
        help_text: str = "",
        placeholder: str = "",
        completer: Completer | None = None,
    ) -> None:
        super().__init__(
            key, label, TextInput(value, placeholder=placeholder, completer=completer), help_text
        )

    @property
    def value(self) -> str:
        return self.editor.value.strip()

    def set_value(self, value: str) -> None:
        self.editor.set_text(value)

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self.post_message(self.Changed(self))


class FileField(TextField):
    """With `multiple`, parse the value with `paths.split_paths`."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+o", "browse", "Browse"),
        Binding("tab", "list_matches", show=False),
    ]

    def __init__(
        self,
        key: str,
        label: str,
        value: str = "",
        *,
        help_text: str = "",
        placeholder: str = "",
        multiple: bool = False,
    ) -> None:
        help_text += " Several: spaces between, or *.csv." * multiple + " Tab completes; ^o browses."
        completer = paths.complete_last_path if multiple else paths.complete_path
        super().__init__(
            key, label, value, help_text=help_text.strip(), placeholder=placeholder, completer=completer
        )
        self._multiple = multiple

    @property
    def value(self) -> str:
        return super().value if self._multiple else paths.normalize_path(super().value)

    def action_list_matches(self) -> None:
        """Keep the focus and name the candidates, if Tab could not complete an ambiguous prefix."""
        text = self.editor.value
        prefix = text if paths.list_matching_names(text) else text.rpartition(" ")[2]
        names = paths.list_matching_names(prefix)
        if len(names) < 2 or Path(prefix).name in names:
            raise SkipAction
        self.app.clear_notifications()
        self.notify(truncate_line("  ".join(names), 300), markup=False)

    def action_browse(self) -> None:
        from mvtui.tui.dialogs.choose import FileDialog

        typed_paths = paths.split_paths(self.value)
        kept_paths = [path for path in typed_paths if self._multiple and Path(path).is_file()]

        def add_path(path: Path) -> None:
            self.editor.set_text(paths.join_paths([*kept_paths, str(path)]) if kept_paths else str(path))

        self.app.push_screen(FileDialog(Path(*typed_paths[-1:]), add_path))


class ChoiceField(Field):
    """The choice "" is displayed as "auto"."""

    editor: Select[str]

    def __init__(
        self, key: str, label: str, choices: Sequence[str], value: str = "", *, help_text: str = ""
    ) -> None:
        self._selected_value = value or choices[0]
        select = Select(_create_options(choices), value=self._selected_value, allow_blank=False, compact=True)
        super().__init__(key, label, select, help_text)

    @property
    def value(self) -> str:
        return self._selected_value

    def set_value(self, value: str) -> None:
        self.editor.value = value

    def set_choices(self, choices: Sequence[str], value: str, auto_label: str = "auto") -> None:
        """Replace the choices and the value without posting `Changed`."""
        self._selected_value = value
        with self.editor.prevent(Select.Changed):
            self.editor.set_options(_create_options(choices, auto_label))
            self.editor.value = value
            # Select repaints its label only when the value changes.
            self.editor.mutate_reactive(Select.value)  # type: ignore[misc]

    def on_select_changed(self, event: Select.Changed) -> None:
        event.stop()
        if self.editor.value != self._selected_value:
            self._selected_value = str(self.editor.value)
            self.post_message(self.Changed(self))


def _create_options(choices: Sequence[str], auto_label: str = "auto") -> list[tuple[Text, str]]:
    return [
        (Text(truncate_line(choice or auto_label), no_wrap=True, overflow="ellipsis"), choice)
        for choice in choices
    ]


def create_sources_field(help_text: str, placeholder: str = "") -> FileField:
    return FileField("file", "Files", help_text=help_text, placeholder=placeholder, multiple=True)


def parse_sources(values: FormValues) -> list[str]:
    """Return the paths in the field of `create_sources_field`."""
    if sources := paths.split_paths(values["file"]):
        return sources
    raise MvtuiError("Name a file first. ^o browses.")


def create_overwrite_field() -> ChoiceField:
    return ChoiceField(
        "replace", "Replace", ["no", "yes"], help_text="Whether to replace a file that exists."
    )


def _create_auto_field(key: str, label: str, help_text: str) -> TextField:
    return TextField(key, label, placeholder="auto", help_text=help_text)


def create_label_fields() -> list[TextField]:
    return [
        _create_auto_field("label_order", "Label order", "The labels with commas between, worst first."),
        _create_auto_field("scale", "Scale", "The lowest and highest possible rating, such as 1-5 or 0-10."),
    ]


def create_format_fields() -> list[TextField]:
    return [
        _create_auto_field("encoding", "Encoding", "The file's encoding, such as cp1250."),
        _create_auto_field("sheet", "Sheet", "The workbook's sheet."),
    ]


def create_read_option_fields(*, labelled: bool, dated: bool = False) -> list[TextField]:
    text = _create_auto_field("text", "Text column", "The column with the text, or several with + between.")
    label = _create_auto_field("label", "Label column", "The column with stars or classes.")
    date_fields = [
        _create_auto_field("date", "Date column", "The column with each review's date."),
        _create_auto_field("date_order", "Date order", "For dates such as 3/4/2027: dmy or mdy."),
    ]
    label_fields = [label, *create_label_fields()] if labelled else []
    return [text, *label_fields, *(date_fields if dated else []), *create_format_fields()]


def get_field_values(form: DOMNode) -> FormValues:
    return {field.key: field.value for field in form.query(Field)}


def parse_read_options(values: FormValues) -> ReadOptions:
    text_columns = [name.strip() for name in values.get("text", "").split(" + ")]
    return ReadOptions.from_mapping(
        values | {"text": text_columns if len(text_columns) > 1 else text_columns[0]}
    )


def parse_number[T: (int, float)](values: FormValues, key: str, number_type: type[T]) -> T | None:
    """Return None for an empty field."""
    number: T | None = Setting(key, number_type, None, True, ()).parse(values[key])
    return number


def filter_by_prefix(names: Sequence[str], prefix: str) -> list[str]:
    return [name for name in names if fold(name).startswith(fold(prefix))]


def complete_name(names: Sequence[str], prefix: str) -> str | None:
    return next(iter(filter_by_prefix(names, prefix)), None)


def split_commas(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def get_field_help(focused: Widget | None) -> str:
    fields = (node for node in (focused.ancestors if focused else []) if isinstance(node, Field))
    return next((field.help_text for field in fields), "")
