"""The Report page. It builds the report in a job, and again after a change to the themes or the options."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical

from mvtui.errors import Cancelled
from mvtui.formatting import format_count
from mvtui.lang.normalization import fold
from mvtui.store.runs import Run
from mvtui.tui.base import ignore
from mvtui.tui.dialogs.choose import Choice
from mvtui.tui.screens.analysis import AnalysisResult
from mvtui.tui.screens.report import panels
from mvtui.tui.screens.report.commands import ReportCommands
from mvtui.tui.screens.report.request import BuiltReport, ReportRequest, build_requested_report
from mvtui.tui.screens.report.table import SORT_KEYS, ThemeTable, get_theme_name
from mvtui.tui.screens.themes.commands import THEME_ACTIONS, ThemeCommands
from mvtui.tui.widgets.line import StatusLine
from mvtui.tui.widgets.pane import Pane, PaneContent
from mvtui.tui.widgets.search import SearchInput
from mvtui.tui.widgets.table import VirtualTable
from mvtui.tui.wording import format_hint
from mvtui.views.report import messages
from mvtui.views.text import truncate_line

_KEY_HINT = "`o` overview · `n` new and rising · `h` heatmap · `a` add reviews · `i` notes"
_ACTIONS_WITHOUT_REPORT = (
    *("analyze_example", "select_run", "select_files", "select_model", "toggle_untagged"),
    *("undo", "redo", "define", "list_themes", "apply_catalog"),
)


class ReportPage(ReportCommands, ThemeCommands):
    DESCRIPTION = (
        "Each clause of a review counts as a complaint (▼) or as praise (▲) for its own theme, whatever the "
        "review's stars. Move to a number with the arrows, and `enter` opens the reviews behind it. There, "
        "one key corrects a wrong theme or sign."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "read", "Read", tooltip="The reviews behind the number; ← → picks the number"),
        Binding("w", "save", "Save", tooltip="As a web page, a workbook or a table"),
        *ThemeCommands.BINDINGS[:4],  # the footer has room for the first few keys only
        Binding("slash", "search", "Search", tooltip="Themes and categories"),
        Binding("s", "sort", "Sort", tooltip="By category, complaints, praise, reviews, stars or name"),
        Binding(
            "right_square_bracket",
            "move_group(1)",
            "Group",
            key_display="[ ]",
            show=False,
            tooltip="Previous and next",
        ),
        Binding("left_square_bracket", "move_group(-1)", show=False),
    ]

    def __init__(self) -> None:
        super().__init__(
            "No report yet", "A report shows what people praise and complain about, theme by theme."
        )
        self.summary, self.table, self.detail = Pane(id="summary"), ThemeTable(), Pane(id="theme")
        self.search, self.status = SearchInput(self.table), StatusLine(classes="content")
        self._name_to_select: str | None = None

    def compose_body(self) -> ComposeResult:
        with Vertical(classes="content"):
            yield self.summary
            yield self.search
            yield Container(self.table, self.detail, id="themes")
        yield self.status
        yield self.empty_pane

    @property
    def theme_name(self) -> str | None:
        return get_theme_name(self.table.current)

    def list_theme_choices(self) -> list[Choice]:
        return [
            Choice(theme.theme, theme.category or "", theme.theme) for theme in self.report.overall.themes
        ]

    def show_target(self, target: Run | AnalysisResult) -> None:
        if isinstance(target, Run):
            super().show_target(target)
            return
        self._reset(target.run.id)
        self.analysis_warnings = target.warnings
        self.status.show(format_hint(_KEY_HINT + f" ({len(target.warnings)})" * bool(target.warnings)))
        super().show_target(target.run)

    def _reset(self, run_id: int) -> None:
        self.request, self.built, self.group, self.analysis_warnings = ReportRequest(run_id), None, None, []
        self.table.set_items([])
        self.search.action_clear()
        self.summary.set_title("")
        self.summary.show(Text("Reading the reviews…", "cyan"))
        self.status.show(format_hint(_KEY_HINT))

    def load_run(self, run_id: int) -> None:
        if self.request is None or self.request.run_id != run_id:
            self._reset(run_id)
        self.update_request()

    def update_request(self, on_built: Callable[[], object] | None = None, **changes: object) -> None:
        if self.request is None:
            return
        request = self.request = replace(self.request, **changes)  # type: ignore[arg-type]

        def report_progress(done: int, total: int) -> None:
            if self.request is not request:
                raise Cancelled
            self.call_later(
                self.table.set_title,
                "Themes",
                Text(f"reading the reviews… {done / max(total, 1):.0%}", "cyan"),
            )

        work = partial(build_requested_report, self.store, request, self.built, report_progress)
        # The report's notes repeat its warnings. Keys wait, or they would act on a theme that is gone.
        self.run_job(
            "report",
            work,
            partial(self._set_report, on_built),
            self._show_build_error,
            on_warning=ignore,
            blocks_input=True,
        )

    def handle_theme_change(self, message: str, selected_name: str | None) -> None:
        self._name_to_select = selected_name
        if selected_name and fold(self.search.value) not in fold(selected_name):
            self.search.action_clear()
        hint = format_hint(" `u` undoes." * (not message.startswith("Undone")))
        self.status.show(Text(truncate_line(message)) + hint)
        self.update_request()

    def _set_report(self, on_built: Callable[[], object] | None, built: BuiltReport) -> None:
        self.built = built
        if self.group not in (section.group for section in built.report.groups):
            self.group = None
        self._show_report()
        if on_built:
            on_built()

    def _show_build_error(self, error: BaseException) -> None:
        """If an option caused `error`, the previous report stays."""
        if self.built and self.built.request != self.request:
            self.request = self.built.request
            self.shell.show_error(error)
            self._show_report()
            return
        self.built = None
        self.table.set_items([])
        self.table.set_title("")
        self.summary.set_title("")
        self.summary.show_error(error)
        self.summary.fit_height()
        self.refresh_bindings()

    def _show_report(self) -> None:
        report, section = self.report, self.report.get_section(self.group)
        name, subtitle = report.source, ""
        if report.groups:
            name = f"{report.by} {section.group}" if section.group is not None else name
            subtitle = f"[ ] moves through {format_count(len(report.groups), 'group')} by {report.by}"
        self.summary.set_title(f"{name}: {messages.describe_section(report, section)}", subtitle)
        self._show_table(self._name_to_select or self.theme_name)
        self._name_to_select = None
        self._show_summary()
        self.refresh_bindings()

    def _show_table(self, selected_name: str | None) -> None:
        self.table.set_title(
            f"Themes by {self.table.theme_order}", f"▼ ▲ per clause, by {self.report.predictor.description}"
        )
        self.table.show_section(
            self.report, self.report.get_section(self.group), self.search.value, selected_name
        )
        # In the narrow layout, the quotes get the height that a short table does not need.
        self.table.styles.max_height = None if self.has_class("-wide") else len(self.table.items) + 3

    def _show_summary(self) -> None:
        def show_content(content: PaneContent) -> None:
            self.summary.show(content)
            self.summary.fit_height()

        work = partial(panels.render_summary, self.report, self.report.get_section(self.group), self.size)
        self.run_job("summary", work, show_content, self.summary.show_error)

    def on_resize(self) -> None:
        if self.built:
            self.call_after_refresh(self._show_report)

    @on(VirtualTable.CursorMoved)
    def _show_detail(self) -> None:
        self.refresh_bindings()
        if self.built is None or not self.table.items:
            self.detail.set_title("")
            self.detail.show("")
            return
        report, selection, is_wide = self.report, self.table.selection, self.has_class("-wide")

        def render_detail() -> tuple[int, RenderableType]:
            return report.count_reviews(selection), panels.render_detail(report, selection, is_wide)

        def show_detail(result: tuple[int, RenderableType]) -> None:
            reviews = f"{result[0]:,} {panels.describe_selection(report, selection)}"
            self.detail.set_title(selection.theme or "No theme", f"enter reads the {reviews}")
            self.detail.show(result[1])

        self.run_job("detail", render_detail, show_detail)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action not in _ACTIONS_WITHOUT_REPORT:
            if self.built is None or (action in (*THEME_ACTIONS, "label") and self.theme_name is None):
                return False
            if action == "move_group" and not self.report.groups:
                return False
        return super().check_action(action, parameters)

    @on(VirtualTable.Activated)
    def action_read(self) -> None:
        if self.table.items:
            self.open_screen(panels.create_review_list(self.report, self.table.selection, self.run_id))

    def action_label(self) -> None:
        from mvtui.tui.screens.labelling import LabellingScreen

        self.open_screen(LabellingScreen(self.run_id, self.theme_name or ""))

    def action_move_group(self, step: int) -> None:
        groups = [None, *(section.group for section in self.report.groups)]
        self.group = groups[(groups.index(self.group) + step) % len(groups)]
        self._show_report()

    def action_search(self) -> None:
        self.search.activate()

    @on(SearchInput.Changed)
    def _apply_search(self) -> None:
        if self.built:
            self._show_table(self.theme_name)
            if fold(self.search.value).strip():
                self.table.move_to(0)

    def action_sort(self) -> None:
        orders = [order for order in SORT_KEYS if order != "stars" or self.report.ratings.labels]
        index = orders.index(self.table.theme_order) if self.table.theme_order in orders else -1
        self._sort_by(orders[(index + 1) % len(orders)])

    @on(VirtualTable.HeaderClicked)
    def _sort_by_header(self, event: VirtualTable.HeaderClicked) -> None:
        if self.built:
            self._sort_by(event.title.strip() if event.title.strip() in SORT_KEYS else "category")

    def _sort_by(self, order: str) -> None:
        self.table.theme_order = order
        self._show_table(None)
        self.table.move_to(0)
