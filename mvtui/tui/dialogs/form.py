"""A dialog with fields and one job. An error appears under the fields, which keep their values."""

from collections.abc import Callable, Sequence
from functools import partial

from rich.text import Text
from textual.app import ComposeResult

from mvtui.tui.dialogs.dialog import Dialog, create_buttons
from mvtui.tui.widgets.fields import Field, FormValues, get_field_help, get_field_values
from mvtui.tui.widgets.line import MessageText
from mvtui.tui.wording import format_error
from mvtui.views.text import escape_control_characters


class FormDialog(Dialog):
    KEY_HINTS = "enter go on · tab next field · esc close"
    AUTO_FOCUS = "TextInput, Select"

    def __init__[T](
        self,
        title: str,
        verb: str,
        fields: Sequence[Field],
        work: Callable[[FormValues], T],
        on_success: Callable[[T], object],
        *,
        initial_values: FormValues | None = None,
        on_warning: Callable[[str], object] | None = None,
    ) -> None:
        super().__init__(title)
        self._verb, self._fields, self._work = verb, fields, work
        self._on_success, self._on_warning = on_success, on_warning
        self._initial_values = initial_values or {}
        self._is_working = self._has_failed = False
        self.message = MessageText(id="message")

    def compose_body(self) -> ComposeResult:
        yield from self._fields
        yield self.message
        yield create_buttons(self._verb)

    def on_mount(self) -> None:
        for field in self._fields:
            if field.key in self._initial_values:
                field.set_value(self._initial_values[field.key])

    def on_descendant_focus(self) -> None:
        if not self._is_working and not self._has_failed:
            self.message.show(Text(escape_control_characters(get_field_help(self.focused)), "dim"))

    def on_input_submitted(self) -> None:
        self.action_accept()

    def action_accept(self) -> None:
        if not self._is_working:
            self._is_working = True
            self.message.show(Text("Working…", "cyan"))
            self.run_job(
                "submit",
                partial(self._work, get_field_values(self)),
                partial(self.close_with, self._on_success),
                self._show_error,
                on_warning=self._on_warning,
                is_write=True,
                blocks_input=True,
            )

    def _show_error(self, error: BaseException) -> None:
        self._is_working, self._has_failed = False, True
        self.message.show(format_error(error))
