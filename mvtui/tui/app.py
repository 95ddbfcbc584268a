"""The application shell: page switching, the command palette, error handling and training status."""

import traceback
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from textual import events
from textual.app import SystemCommand
from textual.binding import Binding, BindingType
from textual.dom import DOMNode, NoScreen
from textual.markup import escape
from textual.screen import Screen

from mvtui import notifications
from mvtui.errors import Cancelled, MvtuiError, format_error
from mvtui.hints import use_hint_formatter
from mvtui.store.database import Store
from mvtui.tui import pages, themes
from mvtui.tui.base import WIDE_LAYOUT_COLUMNS, Page
from mvtui.tui.jobs import FIRST_PAINT_SECONDS, Job, JobScheduler
from mvtui.tui.key_queue import KeyQueue
from mvtui.tui.preferences import load_preference, save_preference
from mvtui.tui.textual_compat import FaultTolerantApp
from mvtui.tui.widgets.key_bar import get_described_bindings
from mvtui.tui.wording import AppHintFormatter
from mvtui.views.text import escape_control_characters

if TYPE_CHECKING:
    from mvtui.store.runs import Run

_POLL_INTERVAL_SECONDS = 1


class MvtuiApp(FaultTolerantApp):
    TITLE = "mvtui"
    CSS_PATH = "app.tcss"
    DEFAULT_MODE = "predict"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE_LAYOUT_COLUMNS, "-wide")]  # noqa: RUF012 (as in Textual)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f1,question_mark", "help", "Help", key_display="F1", tooltip="The keys of this page"),
        *(Binding(key, f"press_page_key('{key}')", show=False) for key in pages.PAGE_KEYS),
        Binding("ctrl+o", "analyze", "Open reviews", show=False, tooltip="Analyze one or several files"),
        Binding("ctrl+n", "next_page", "Next page", show=False, tooltip="For terminals that keep the F keys"),
        Binding("ctrl+l", "toggle_theme", "Light or dark", show=False, tooltip="Remembered for next time"),
        Binding("ctrl+p", "command_palette", "Commands", priority=True, tooltip="Find any of them by name"),
        Binding("ctrl+q", "quit", "Quit", priority=True, tooltip="Trainings go on"),
    ]

    def __init__(self, store: Store | None = None) -> None:
        super().__init__()
        self.store = store or Store()
        self.jobs = JobScheduler(self.store)
        self.key_queue = KeyQueue(self, self._is_input_blocked, {*pages.PAGE_KEYS, "ctrl+n", "ctrl+q"})
        self.pages: dict[str, pages.PageEntry] = {}
        self.running_trainings: list[Run] = []
        self.unexpected_errors: list[BaseException] = []
        saved_run_id = load_preference(self.store, "selected-run")
        self.feature_run_id = int(saved_run_id) if saved_run_id.isdecimal() else None
        self._exit_stack = ExitStack()
        self._add_pages(pages.get_built_in_pages())
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        self.ansi_theme_dark = themes.create_ansi_theme(themes.DARK)
        self.ansi_theme_light = themes.create_ansi_theme(themes.LIGHT)
        saved_theme = load_preference(self.store, "theme")
        self.theme = saved_theme if saved_theme in self.available_themes else themes.DARK.name
        self.stylesheet.set_variables(self.get_css_variables())

    def on_mount(self) -> None:
        self._exit_stack.enter_context(notifications.subscribe(self.jobs.route_warning))
        self._exit_stack.enter_context(use_hint_formatter(AppHintFormatter()))
        self.watch(self, "theme", lambda name: save_preference(self.store, "theme", name), init=False)

    def on_ready(self) -> None:
        self.set_timer(FIRST_PAINT_SECONDS, self._start_background_work)

    def _start_background_work(self) -> None:
        job = Job(self, pages.load_plugin_pages, self._add_pages, self.handle_error, self.show_message)
        self.jobs.submit("plugins", job)
        self.poll_trainings()
        self.set_interval(_POLL_INTERVAL_SECONDS, self.poll_trainings)

    def on_unmount(self) -> None:
        self.key_queue.close()
        self._exit_stack.close()
        self.store.close()

    async def on_event(self, event: events.Event) -> None:
        if not self.key_queue.intercept(event):
            await super().on_event(event)

    def _is_input_blocked(self) -> bool:
        return any(map(self.jobs.has_blocking_job, self.screen_stack[-1:]))

    def _add_pages(self, entries: dict[str, pages.PageEntry]) -> None:
        self.pages |= entries
        for name, entry in entries.items():
            self.add_mode(name, entry.create)
        if self.is_running:
            self.screen.query("Navigation").refresh()

    def get_page_stacks(self) -> dict[str, list[Screen[Any]]]:
        """Return the screen stack of each page that has been opened."""
        stacks = {}
        for name in self.pages:
            with suppress(KeyError):
                stacks[name] = self.get_screen_stack(name)
        return stacks

    def select_feature_run(self, run_id: int) -> None:
        """Make `run_id` the run of the Features and Report pages, now and at the next start."""
        self.feature_run_id = run_id
        save_preference(self.store, "selected-run", str(run_id))

    async def switch_page(self, name: str, target: object = None) -> None:
        """Open the page `name` as it was left or, with a `target` such as a run, at its root screen."""
        await self.switch_mode(name)
        if target is not None:
            while len(self.screen_stack) > 1:
                await self.pop_screen()
            if isinstance(self.screen, Page):
                self.screen.call_later(self.screen.show_target, target)

    async def action_press_page_key(self, key: str) -> None:
        if name := next((name for name, entry in self.pages.items() if entry.key == key), None):
            await self.switch_page(name)

    async def action_next_page(self) -> None:
        names = list(self.pages)
        await self.switch_page(names[(names.index(self.current_mode) + 1) % len(names)])

    def action_analyze(self) -> None:
        from mvtui.tui.screens.analysis import open_analysis_form

        if isinstance(self.screen, Page):
            open_analysis_form(self.screen)

    def action_help(self) -> None:
        from mvtui.tui.dialogs.help import create_help_dialog

        if isinstance(self.screen, Page):
            self.push_screen(create_help_dialog(self.screen))

    def action_toggle_theme(self) -> None:
        self.theme = (themes.LIGHT if self.current_theme.dark else themes.DARK).name

    async def action_quit(self) -> None:
        from mvtui.tui.quitting import quit_app

        quit_app(self)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for owner in (screen, self):
            for binding in get_described_bindings(owner):
                if owner.check_action(binding.action, ()) and binding.action != "command_palette":
                    help_text = f"{binding.tooltip} ({self.get_key_display(binding)})".strip()
                    callback = partial(self.run_action, binding.action, owner)
                    yield SystemCommand(binding.description, help_text, callback)
        for name, entry in self.pages.items():
            open_page = partial(self.switch_page, name)
            yield SystemCommand(escape(f"Go to {entry.title}"), escape(entry.summary), open_page)
        yield SystemCommand("Colours", "Pick another colour scheme", self.action_change_theme)

    def poll_trainings(self) -> None:
        def list_trainings() -> "list[Run]":
            from mvtui.store import runs

            return runs.list_running_runs(self.store) if self.store.path.exists() else []

        # An unreadable store is reported by the page that needs it, not at every poll.
        job = Job(self, list_trainings, self._set_trainings, lambda _: None, self.show_message)
        self.jobs.submit("poll", job)

    def _set_trainings(self, trainings: "list[Run]") -> None:
        previous_ids, current_ids = ({run.id for run in runs} for runs in (self.running_trainings, trainings))
        self.running_trainings = trainings
        if (previous_ids or current_ids) and isinstance(page := self.screen, Page):
            page.query("Navigation").refresh()
            page.call_later(page.update_trainings, previous_ids != current_ids)

    def show_message(self, text: str) -> None:
        self.notify(escape_control_characters(text), markup=False)

    def show_error(self, error: BaseException) -> None:
        message = escape_control_characters(format_error(error))
        self.notify(message, title="✗ Not done", severity="error", timeout=10, markup=False)

    def log_error(self, error: BaseException) -> None:
        """Write the traceback of `error` to app-error.log, unless it is a user or system error."""
        if not isinstance(error, MvtuiError | OSError | Cancelled):
            self.unexpected_errors.append(error)
            with suppress(MvtuiError, OSError):
                log_path = self.store.ensure_directory() / "app-error.log"
                log_path.write_text("".join(traceback.format_exception(error)), "utf-8", errors="replace")

    def handle_error(self, error: BaseException) -> None:
        self.log_error(error)
        self.show_error(error)

    async def run_action(self, *arguments: Any, **options: Any) -> bool:
        try:
            return await super().run_action(*arguments, **options)
        except (Exception, SystemExit) as error:
            self.handle_error(error)
            return True

    def handle_widget_error(self, widget: DOMNode, error: BaseException) -> None:
        """Replace the page of `widget` with an error page. The other pages are unaffected."""
        from mvtui.tui.screens.hosted import replace_failed_page

        self.log_error(error)
        # A timer can raise again while its page is being removed.
        with suppress(NoScreen):
            for name, stack in self.get_page_stacks().items():
                if widget.screen in stack:
                    self.call_later(replace_failed_page, self, name, widget.screen, error)
