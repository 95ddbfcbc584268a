"""The Report page's actions on the whole report: its options, its other views, and saving."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType

from mvtui.io.schema.dates import is_date_column
from mvtui.io.table_set import open_tables
from mvtui.plugin.formats import get_export_suffixes
from mvtui.tui.base import Page
from mvtui.tui.dialogs.choose import Choice, ChoiceDialog
from mvtui.tui.dialogs.dialog import TextDialog
from mvtui.tui.dialogs.form import FormDialog
from mvtui.tui.dialogs.save import open_save_form
from mvtui.tui.models import choose_model
from mvtui.tui.screens.analysis import open_analysis_form
from mvtui.tui.screens.feature_run import FeatureRunPage
from mvtui.tui.screens.report import panels
from mvtui.tui.screens.report.catalogs import choose_catalog
from mvtui.tui.screens.report.emerging import EmergingScreen
from mvtui.tui.screens.report.request import BuiltReport, ReportRequest
from mvtui.tui.screens.report.trends import TrendsScreen
from mvtui.tui.screens.themes.listing import ThemeListScreen
from mvtui.tui.widgets import fields
from mvtui.views.report.export import write_report
from mvtui.workflows.report import Report

_PERIODS = ("month", "week", "quarter")


class ReportCommands(FeatureRunPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("l", "label", "Teach", tooltip="Answer yes or no about a few reviews; the theme learns"),
        Binding("o", "show_overview", "Overview", tooltip="The main complaints and praises, in full"),
        Binding("n", "show_emerging", "New and rising", tooltip="Words that are new or more frequent"),
        Binding("h,c", "show_trends", "Heatmap", tooltip="What changed, by theme and group"),
        Binding("a", "add_reviews", "Add reviews", tooltip="Such as next month's; keeps themes and answers"),
        Binding("b", "select_grouping", "Group by", tooltip="A column, or weeks, months or quarters"),
        Binding("g", "list_themes", "All themes", tooltip="With their words, and those that you have hidden"),
        Binding("C", "apply_catalog", "Catalog", tooltip="Add ready themes for a kind of business"),
        Binding("f", "select_files", "Other files", tooltip="Report on other reviews, without storing them"),
        Binding("M", "select_model", "Model", tooltip="The sentiment model"),
        Binding("t", "toggle_untagged", "Own themes", tooltip="Only those that you made or edited, or all"),
        Binding("i", "show_notes", "Notes", tooltip="What the numbers mean and what they leave out"),
    ]

    request: ReportRequest | None = None
    built: BuiltReport | None = None
    group: str | None = None
    analysis_warnings: list[str]

    @property
    def report(self) -> Report:
        assert self.built is not None
        return self.built.report

    @property
    def run_id(self) -> int:
        assert self.request is not None
        return self.request.run_id

    def update_request(self, on_built: Callable[[], object] | None = None, **changes: object) -> None:
        """Build the report with `changes` to the fields of `request`."""
        raise NotImplementedError

    def handle_theme_change(self, message: str, selected_name: str | None) -> None:
        raise NotImplementedError

    def action_show_overview(self) -> None:
        work = partial(panels.render_overview, self.report, self.report.get_section(self.group))
        self.run_job(
            "overview",
            work,
            lambda content: self.open_screen(TextDialog("Overview", content)),
            blocks_input=True,
        )

    def action_show_notes(self) -> None:
        self.open_screen(
            TextDialog("About these numbers", panels.render_notes(self.report, self.analysis_warnings))
        )

    def action_show_emerging(self) -> None:
        self._open_with_comparison(lambda: EmergingScreen(self.report, self.run_id, self.handle_theme_change))

    def action_show_trends(self) -> None:
        self._open_with_comparison(lambda: TrendsScreen(self.report))

    def _open_with_comparison(self, create_screen: Callable[[], Page]) -> None:
        """Open a screen that compares reviews. A report that compares none is first grouped by month."""

        def open_screen() -> None:
            self.open_screen(create_screen())

        def group_by_month(choices: list[Choice]) -> None:
            if choices and choices[0].value.endswith(":month"):
                self.update_request(open_screen, by=choices[0].value)
            else:
                open_screen()

        if self.report.groups or self.report.latest_comparison:
            open_screen()
        else:
            self.run_job(
                "choices", partial(_list_grouping_choices, self.report), group_by_month, blocks_input=True
            )

    def action_list_themes(self) -> None:
        self.open_screen(ThemeListScreen(self.run_id))

    def action_add_reviews(self) -> None:
        open_analysis_form(self, self.run_id)

    def action_apply_catalog(self) -> None:
        choose_catalog(self, self.run_id, lambda message: self.handle_theme_change(message, None))

    def action_select_model(self) -> None:
        choose_model(self, "Read the sentiment with", lambda model: self.update_request(model=model))

    def action_toggle_untagged(self) -> None:
        self.update_request(include_untagged=not (self.request and self.request.include_untagged))

    def action_select_grouping(self) -> None:
        def open_dialog(choices: list[Choice]) -> None:
            if choices:
                self.open_screen(ChoiceDialog("Group by", choices, lambda by: self.update_request(by=by)))
            else:
                self.shell.show_message("These reviews have no other column to group them by.")

        self.run_job("choices", partial(_list_grouping_choices, self.report), open_dialog, blocks_input=True)

    def action_select_files(self) -> None:
        def validate_form(values: fields.FormValues) -> fields.FormValues:
            if not values["file"]:
                return {}
            open_tables(fields.parse_sources(values), fields.parse_read_options(values), labels="ignore")
            return values

        def use_files(values: fields.FormValues) -> None:
            if self.built:  # a file may have changed under the same name
                self.built = replace(self.built, history=None)
            self.update_request(file_form=values, by=None)

        form_fields = [
            fields.create_sources_field("Other reviews, to compare with the run's.", "the run's own reviews"),
            *fields.create_read_option_fields(labelled=True, dated=True),
        ]
        initial_values = self.request.file_form if self.request else None
        self.open_screen(
            FormDialog(
                "Report on other files",
                "Report",
                form_fields,
                validate_form,
                use_files,
                initial_values=initial_values,
            )
        )

    def action_save(self) -> None:
        help_text = f"The suffix picks the format: {', '.join(get_export_suffixes())}."
        open_save_form(
            self, "Save the report", "report.html", partial(write_report, self.report), help_text=help_text
        )


def _list_grouping_choices(report: Report) -> list[Choice]:
    frame = next(iter(report.review_source.iter_frames()))
    periods: list[Choice] = []
    columns: list[Choice] = []
    for name in report.columns:
        if name == report.text_column:
            continue
        if is_date_column(frame[name]):
            periods += (Choice(period, f"from the column {name}", f"{name}:{period}") for period in _PERIODS)
        else:
            examples = frame[name].drop_nulls().unique(maintain_order=True).head(3)
            columns.append(Choice(name, ", ".join(map(str, examples)), name))
    return periods + columns + [Choice("nothing", "all the reviews as one", "")] * bool(report.by)
