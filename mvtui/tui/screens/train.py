"""The Train page: trains any plugin's model, with fields generated from its settings class."""

from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.widgets import Button, Label

from mvtui.plugin import registry
from mvtui.plugin.settings import Setting, describe_settings
from mvtui.store.runs import Run
from mvtui.tui.base import ignore
from mvtui.tui.screens.data_form import DataForm
from mvtui.tui.screens.run import RunScreen
from mvtui.tui.widgets.fields import (
    ChoiceField,
    Field,
    FormValues,
    TextField,
    parse_number,
    parse_read_options,
)
from mvtui.tui.wording import format_hint
from mvtui.workflows.training.background import train_in_background
from mvtui.workflows.training.request import DEFAULT_HOLDOUT, TrainRequest

if TYPE_CHECKING:
    from mvtui.workflows.datasets.validation import ValidationResult

_SETTING_PREFIX = "setting "


class TrainPage(DataForm):
    DESCRIPTION = (
        "A sentiment model learns from labelled texts; a features model finds word clusters and needs no "
        "labels. Training runs in its own process: you can quit, and find it under Runs when you come back."
    )

    def __init__(self) -> None:
        super().__init__()
        self.specs = specs = registry.get_model_specs()
        # A model with bundled weights is its plugin's flagship, so it is the default.
        self._model_names = sorted(specs, key=lambda name: (not specs[name].bundled, specs[name].kind))
        self.model_field = ChoiceField("model", "Model", self._model_names or [""]).add_class("spaced")
        self.preset_field = ChoiceField("preset", "Preset", [""], help_text="A named group of settings.")
        self._user_chose_model = self._is_starting = False

    def compose_fields(self) -> ComposeResult:
        yield from (self.model_field, self.preset_field)
        yield TextField("name", "Name", placeholder="auto", help_text="A name for the run.")
        yield Button("Train", "primary", compact=True)
        yield VerticalGroup(id="settings")
        yield Label("More", classes="section")
        help_text = (
            "Without a test file, a sentiment model is measured on this share of the rows: 0.1 is 10%."
        )
        yield TextField("holdout", "Test share", str(DEFAULT_HOLDOUT), help_text=help_text)

    def on_mount(self) -> None:
        self.call_next(self._update_model_fields)

    @on(Field.Changed)
    async def _handle_choice(self, event: Field.Changed) -> None:
        if event.field is self.model_field:
            self._user_chose_model = True
            await self._update_model_fields()
            self.on_descendant_focus()
        elif event.field is self.preset_field:
            await self._update_setting_fields()

    def handle_validation(self, validation: "ValidationResult") -> None:
        kind = "sentiment" if validation.label_counts or validation.problem else "features"
        model_name = next((name for name in self._model_names if self.specs[name].kind == kind), None)
        if not self._user_chose_model and model_name and model_name != self.model_field.value:
            self.model_field.set_choices(self._model_names, model_name)
            self.call_later(self._update_model_fields)

    async def _update_model_fields(self) -> None:
        if spec := self.specs.get(self.model_field.value):
            self.model_field.help_text = f"{spec.summary}." + (
                f" It needs {spec.needs}." if spec.needs else ""
            )
            self.preset_field.set_choices(["", *spec.presets], "", "none")
            self.preset_field.display = bool(spec.presets)
            await self._update_setting_fields()

    async def _update_setting_fields(self) -> None:
        spec, container = self.specs[self.model_field.value], self.query_one("#settings")
        defaults = spec.configure(self.preset_field.value or None)
        fields = [
            _create_setting_field(setting, getattr(defaults, setting.name))
            for setting in describe_settings(spec.settings)
        ]
        async with container.batch():
            await container.remove_children()
            await container.mount_all([Label("Settings", classes="section"), *fields] if fields else [])

    def start_task(self, sources: list[str], values: FormValues) -> None:
        if self._is_starting:
            return
        holdout = parse_number(values, "holdout", float)
        request = TrainRequest(
            values["model"],
            sources,
            values["test"] or None,
            values["name"] or None,
            parse_number(values, "seed", int) or 0,
            values["preset"] or None,
            {
                key.removeprefix(_SETTING_PREFIX): values[key]
                for key in values
                if key.startswith(_SETTING_PREFIX)
            },
            parse_read_options(values),
            DEFAULT_HOLDOUT if holdout is None else holdout,
        )
        self._is_starting = True
        self.message.show(Text("Reading the file and starting…", "cyan"))
        work = partial(train_in_background, self.store, request)
        # The run stores its warnings, and the run screen shows them.
        self.run_job("start", work, self._open_run, self.show_error, on_warning=ignore)

    def _open_run(self, run: Run) -> None:
        self._is_starting = False
        self.message.show(format_hint("The last run is under Runs, `F4`."))
        self.open_screen(RunScreen(run))

    def show_error(self, error: BaseException) -> None:
        self._is_starting = False
        super().show_error(error)


def _create_setting_field(setting: Setting, default: object) -> Field:
    key, label, help_text = _SETTING_PREFIX + setting.name, setting.name.replace("_", " "), f"{setting.help}."
    value = "" if default is None else str(default).lower() if setting.type is bool else str(default)
    if choices := ("true", "false") if setting.type is bool else setting.choices:
        return ChoiceField(key, label, [""] * setting.optional + list(choices), value, help_text=help_text)
    return TextField(key, label, value, help_text=help_text, placeholder="auto" if setting.optional else "")
