"""The actions on the theme under the cursor. Each stores one undoable change."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.binding import Binding, BindingType

from mvtui.tui.base import Page
from mvtui.tui.dialogs.choose import Choice, ChoiceDialog
from mvtui.tui.dialogs.form import FormDialog
from mvtui.tui.screens.themes.editor import ThemeEditorScreen
from mvtui.tui.screens.themes.split import ThemeSplitScreen
from mvtui.tui.widgets.fields import FormValues, TextField, complete_name
from mvtui.workflows.tags import editing
from mvtui.workflows.tags.model import Theme, normalize_tag_name

THEME_ACTIONS = ("rename", "merge", "split", "edit", "toggle_hidden", "set_category", "toggle_watch")
"""The actions that need a theme under the cursor."""


class ThemeCommands(Page):
    CSS_PATH = Path(__file__).parent.with_name("screens.tcss")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "rename", "Rename", tooltip="Give the theme another name"),
        Binding("m", "merge", "Merge", tooltip="Into another theme"),
        Binding("x", "toggle_hidden", "Hide", tooltip="Leave the theme out of reports, or show it again"),
        Binding("u", "undo", "Undo", tooltip="The last change to the themes, even after a restart"),
        Binding("e", "edit", "Edit", tooltip="The words that the theme matches"),
        Binding("p", "split", "Split", tooltip="Move some of its words to a new theme"),
        Binding("d", "define", "New theme", tooltip="A theme of your own, from a few words"),
        Binding("K", "set_category", "Category", tooltip="Put the theme under another category"),
        Binding("exclamation_mark", "toggle_watch", "Watch", tooltip="Reports list every hit of it"),
        Binding("U", "redo", "Redo", tooltip="The change that was undone last"),
    ]

    @property
    def run_id(self) -> int:
        raise NotImplementedError

    @property
    def theme_name(self) -> str | None:
        """The name of the theme under the cursor."""
        raise NotImplementedError

    def list_theme_choices(self) -> list[Choice]:
        """Return every theme, with its name as the value."""
        raise NotImplementedError

    def handle_theme_change(self, message: str, selected_name: str | None) -> None:
        """Show `message` and reload. The cursor should move to `selected_name`."""
        raise NotImplementedError

    def store_change(self, change: Callable[[], tuple[str, str | None]]) -> None:
        """Run `change`, which returns the arguments of `handle_theme_change`."""
        self.run_job("change", change, self._handle_result, is_write=True, blocks_input=True)

    def _handle_result(self, result: tuple[str, str | None]) -> None:
        self.handle_theme_change(*result)

    def _load_theme(self, callback: Callable[[Theme], object]) -> None:
        work = partial(editing.get_theme, self.store, self.run_id, self.theme_name or "")
        self.run_job("theme", work, callback, blocks_input=True)

    def action_rename(self) -> None:
        run_id, old_name = self.run_id, self.theme_name or ""

        def rename_theme(values: FormValues) -> tuple[str, str]:
            new_name = normalize_tag_name(values["name"])
            if editing.rename_tag(self.store, run_id, old_name, new_name):
                return f"Merged “{old_name}” into “{new_name}”.", new_name
            return f"Renamed “{old_name}” to “{new_name}”.", new_name

        other_names = [choice.value for choice in self.list_theme_choices() if choice.value != old_name]
        help_text = "The name of another theme merges the two."
        field = TextField(
            "name", "New name", old_name, help_text=help_text, completer=partial(complete_name, other_names)
        )
        self.open_screen(
            FormDialog(f"Rename {old_name}", "Rename", [field], rename_theme, self._handle_result)
        )

    def action_merge(self) -> None:
        run_id, name = self.run_id, self.theme_name or ""

        def merge_theme(target_name: str) -> tuple[str, str]:
            editing.merge_themes(self.store, run_id, [name], target_name)
            return f"Merged “{name}” into “{target_name}”.", target_name

        choices = [choice for choice in self.list_theme_choices() if choice.value != name]
        title = f"Merge {name} into"
        self.open_screen(
            ChoiceDialog(title, choices, lambda target: self.store_change(partial(merge_theme, target)))
        )

    def action_toggle_hidden(self) -> None:
        run_id, name = self.run_id, self.theme_name or ""

        def toggle_hidden() -> tuple[str, None]:
            hidden = not editing.get_theme(self.store, run_id, name).hidden
            editing.set_hidden(self.store, run_id, name, hidden)
            return f"“{name}” is {'left out of reports' if hidden else 'in reports again'}.", None

        self.store_change(toggle_hidden)

    def action_toggle_watch(self) -> None:
        run_id, name = self.run_id, self.theme_name or ""

        def toggle_watch() -> tuple[str, str]:
            watch = not editing.get_theme(self.store, run_id, name).watch
            editing.set_watch(self.store, run_id, name, watch)
            return f"{'Watching' if watch else 'No longer watching'} “{name}”.", name

        self.store_change(toggle_watch)

    def action_set_category(self) -> None:
        def open_form(theme: Theme) -> None:
            def set_category(values: FormValues) -> tuple[str, str]:
                editing.set_category(self.store, self.run_id, theme.name, values["category"] or None)
                return f"“{theme.name}” is under {values['category'] or 'no category'}.", theme.name

            completer = partial(complete_name, [choice.description for choice in self.list_theme_choices()])
            field = TextField(
                "category", "Category", theme.category or "", placeholder="none", completer=completer
            )
            self.open_screen(
                FormDialog(f"Category of {theme.name}", "Move", [field], set_category, self._handle_result)
            )

        self._load_theme(open_form)

    def action_edit(self) -> None:
        self._load_theme(self._open_editor)

    def action_define(self) -> None:
        self._open_editor(None)

    def _open_editor(self, theme: Theme | None) -> None:
        def report_saved_theme(saved: Theme) -> None:
            self.handle_theme_change(f"Saved “{saved.name}”.", saved.name)

        self.open_screen(ThemeEditorScreen(self.run_id, theme, report_saved_theme))

    def action_split(self) -> None:
        def open_split_screen(theme: Theme) -> None:
            def report_split(new_name: str) -> None:
                self.handle_theme_change(f"Split “{new_name}” from “{theme.name}”.", new_name)

            self.open_screen(ThemeSplitScreen(self.run_id, theme, report_split))

        self._load_theme(open_split_screen)

    def action_undo(self) -> None:
        self.store_change(
            lambda: (f"Undone: {editing.undo_last_change(self.store, self.run_id).summary}.", None)
        )

    def action_redo(self) -> None:
        self.store_change(
            lambda: (f"Redone: {editing.redo_last_change(self.store, self.run_id).summary}.", None)
        )
