"""The theme editor. The matching reviews update as words are added or excluded."""

from collections.abc import Callable
from pathlib import Path
from typing import ClassVar, NamedTuple

from rich.console import Group
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalGroup
from textual.widgets import Input

from mvtui.errors import MvtuiError
from mvtui.tui.base import Page
from mvtui.tui.dialogs.dialog import ConfirmDialog
from mvtui.tui.screens.documents import DocumentLines
from mvtui.tui.widgets.fields import (
    ChoiceField,
    Field,
    TextField,
    get_field_help,
    get_field_values,
    split_commas,
)
from mvtui.tui.widgets.line import StatusLine
from mvtui.tui.widgets.pane import Pane
from mvtui.tui.widgets.table import Column, VirtualTable
from mvtui.tui.wording import format_error, format_hint, format_warning
from mvtui.views.features import render_label_statistics
from mvtui.views.text import truncate_line
from mvtui.workflows.tags.editing import list_tags
from mvtui.workflows.tags.model import Theme, normalize_tag_name
from mvtui.workflows.themes.definition import create_definition, define_theme
from mvtui.workflows.themes.search import Document, find_matching_documents
from mvtui.workflows.themes.suggestions import ThemePreview, preview_theme

_MAX_DOCUMENT_COUNT = 40
_NO_WORDS_HINT = (
    "Type a few words or phrases, with commas between, such as `cold, lukewarm`. Their other forms match too."
)


class Suggestion(NamedTuple):
    kind: str
    word: str
    frequency: int


class ThemeEditorScreen(Page):
    CSS_PATH = Path(__file__).parent.with_name("screens.tcss")
    AUTO_FOCUS = "TextInput"
    DESCRIPTION = (
        "A theme matches the reviews that have one of its words or phrases, however rare, in any form. "
        "It is carried whole to a new run."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "save", "Save", tooltip="Store the theme"),
        Binding("escape", "leave", "Back"),
        Binding("a,enter", "add_suggestion('words')", "Add the word", tooltip="From the list of words"),
        Binding("x", "add_suggestion('exclusions')", "Exclude it", tooltip="From the list of words"),
        Binding("up", "app.focus_previous", show=False),
        Binding("down", "app.focus_next", show=False),
    ]

    def __init__(self, run_id: int, theme: Theme | None, on_save: Callable[[Theme], object]) -> None:
        super().__init__()
        self._run_id, self._theme, self._on_save = run_id, theme, on_save
        definition = theme and theme.definition
        self._word_fields = [
            TextField(
                "words",
                "Words",
                ", ".join(definition.words if definition else ()),
                help_text="Words or phrases, with commas between; =word is one form, word* a prefix.",
            ),
            TextField(
                "exclusions",
                "Not",
                ", ".join(definition.exclusions if definition else ()),
                help_text="Words or phrases that cancel a match.",
            ),
        ]
        self._word_fields[0].editor.select_on_focus = False  # one key must not replace a long list
        self.suggestions: VirtualTable[Suggestion] = VirtualTable(
            Column("", lambda item: Text(item.kind, "green" if item.kind == "matches" else "dim"), 7),
            Column("", lambda item: item.word),
            Column("", lambda item: Text(f"{item.frequency:,}", "dim"), 5, right_aligned=True),
        )
        self.pane, self.status = Pane(format_hint(_NO_WORDS_HINT)), StatusLine()

    def compose_body(self) -> ComposeResult:
        theme = self._theme
        with VerticalGroup(classes="frame") as form:
            form.border_title = "Edit the theme" if theme else "A theme of your own"
            yield TextField(
                "name", "Name", theme.name if theme else "", help_text="The theme's name in reports."
            )
            yield from self._word_fields
            help_text = "A report lists every hit of a watched theme, whatever the stars."
            yield ChoiceField(
                "watch", "Watch", ["no", "yes"], "yes" if theme and theme.watch else "no", help_text=help_text
            )
        yield Horizontal(self.suggestions, self.pane)
        yield self.status

    def on_mount(self) -> None:
        self._initial_values = get_field_values(self)
        self.suggestions.set_title("Words", "a adds · x excludes")
        self._load_preview()

    def on_descendant_focus(self) -> None:
        self.status.show(Text(get_field_help(self.focused), "dim"))

    @on(Input.Submitted)
    def _focus_next_field(self) -> None:
        self.focus_next()

    @on(Field.Changed)
    def _handle_field_change(self, event: Field.Changed) -> None:
        if event.field in self._word_fields:
            self._load_preview()

    def _load_preview(self) -> None:
        words, exclusions = (split_commas(field.value) for field in self._word_fields)

        def find_matches() -> tuple[ThemePreview, list[Document]] | None:
            if not words:
                return None
            definition = create_definition(self.store, self._run_id, words, exclusions)
            documents = find_matching_documents(
                self.store, self._run_id, definition, limit=_MAX_DOCUMENT_COUNT
            )
            return preview_theme(self.store, self._run_id, definition), documents

        self.run_job("preview", find_matches, self._show_preview, self.pane.show_error)

    def _show_preview(self, result: tuple[ThemePreview, list[Document]] | None) -> None:
        features = self._theme.features if self._theme else ()
        self.pane.set_title(
            "Matches", f"it also has feature {', '.join(map(str, features))}" * bool(features)
        )
        if result is None:
            self.suggestions.set_items([])
            self.pane.show(format_hint(_NO_WORDS_HINT))
            return
        preview, documents = result
        by_kind = {"matches": preview.forms, "related": preview.relatives, "near": preview.near}
        self.suggestions.set_items(
            [Suggestion(kind, *pair) for kind, pairs in by_kind.items() for pair in pairs]
        )
        # Only the new words: a catalog's theme has many that no one corpus uses.
        stored_words = self._theme.definition.words if self._theme and self._theme.definition else ()
        unmatched_words = truncate_line(
            ", ".join(word for word in preview.unseen if word not in stored_words), 80
        )
        warnings = [format_warning(f"Nothing matches {unmatched_words}")] if unmatched_words else []
        self.pane.show(
            Group(render_label_statistics(preview.label_statistics), *warnings, "", DocumentLines(documents))
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "add_suggestion" or self.focused is self.suggestions

    @on(VirtualTable.Activated)
    def _add_clicked_suggestion(self) -> None:
        self.action_add_suggestion("words")

    def action_add_suggestion(self, field_key: str) -> None:
        if suggestion := self.suggestions.current:
            for field in self._word_fields:
                words = [word for word in split_commas(field.value) if word != suggestion.word]
                field.editor.set_text(
                    ", ".join([*words, suggestion.word] if field.key == field_key else words)
                )

    def action_save(self) -> None:
        values = get_field_values(self)
        words, exclusions = split_commas(values["words"]), split_commas(values["exclusions"])

        def save_theme() -> Theme:
            old_name, name = self._theme.name if self._theme else None, values["name"] or "".join(words[:1])
            name = normalize_tag_name(name)
            if name != old_name and any(
                theme.name == name and theme.definition for theme in list_tags(self.store, self._run_id)
            ):
                raise MvtuiError(f"There is already a theme '{name}'. Choose another name.")
            return define_theme(
                self.store,
                self._run_id,
                name,
                words,
                exclusions,
                watch=values["watch"] == "yes",
                old_name=old_name,
            )

        self.run_job(
            "save",
            save_theme,
            lambda theme: self.close_with(self._on_save, theme),
            lambda error: self.status.show(format_error(error)),
            is_write=True,
            blocks_input=True,
        )

    def action_leave(self) -> None:
        if get_field_values(self) == self._initial_values:
            self.action_back()
        else:
            message = "The theme is not saved. To keep it, answer no and press ^s."
            self.open_screen(ConfirmDialog("Discard", message, self.action_back))
