"""The trends screen: significant changes, then the themes × groups heatmap with a trend line per theme."""

from functools import partial
from typing import ClassVar

from rich.console import Group, RenderableType
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from mvtui.tui.base import Page
from mvtui.tui.widgets.pane import Pane, stack_renderables
from mvtui.tui.wording import format_heading, format_hint
from mvtui.views.report import messages
from mvtui.views.report.trends import render_changes, render_group_differences, render_heatmap
from mvtui.workflows.report import Report

_MAX_DIFFERENCE_COUNT = 200


class TrendsScreen(Page):
    DESCRIPTION = "A period is compared with the earlier periods, and any other group with the rest."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Back"),
        Binding("s", "toggle_side", "Complaints or praise", tooltip="What the heatmap shows"),
    ]

    def __init__(self, report: Report) -> None:
        super().__init__()
        self._report, self._side, self.pane = report, "negative", Pane()

    def compose_body(self) -> ComposeResult:
        yield self.pane

    def on_mount(self) -> None:
        self.pane.set_title(f"Changes and trends: {self._report.source}")
        self.pane.show(partial(_render_trends, self._report, self._side))

    def action_toggle_side(self) -> None:
        self._side = "positive" if self._side == "negative" else "negative"
        self.pane.show(partial(_render_trends, self._report, self._side), keep_scroll=True)


def _render_trends(report: Report, side: str, width: int) -> RenderableType:
    parts: list[RenderableType] = []
    if section := report.latest_comparison:
        heading = format_heading("What changed", messages.describe_comparison(report, section))
        parts.append(Group(heading, render_changes(section)))
    if not report.groups:
        return stack_renderables(
            *parts, format_hint("For a heatmap, go back and group the reviews with `b`.")
        )
    heading = format_heading(f"{'Complaints' if side == 'negative' else 'Praise'} by {report.by}")
    parts.append(Group(heading, render_heatmap(report, width, side)))
    if differences := render_group_differences(report, _MAX_DIFFERENCE_COUNT):
        parts.append(Group(format_heading("Groups that stand out"), differences))
    return stack_renderables(*parts)
