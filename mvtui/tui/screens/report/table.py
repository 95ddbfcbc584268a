"""The theme table of the Report page. Its cursor selects one number."""

from collections.abc import Callable
from typing import Any, ClassVar

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType

from mvtui.lang.normalization import fold
from mvtui.tui.widgets.table import Column, VirtualTable
from mvtui.views.report import messages
from mvtui.views.report.terminal import render_balance_bar
from mvtui.views.report.trends import render_trend
from mvtui.views.text import truncate_line
from mvtui.workflows.report import Category, Proportion, Report, Section, Selection, ThemeStatistics
from mvtui.workflows.report.result import Side

Row = ThemeStatistics | Category | None
"""None is the row of the reviews that match no theme."""

SORT_KEYS: dict[str, Callable[[ThemeStatistics], Any] | None] = {
    "category": None,
    "complaints": lambda theme: -theme.negative.count,
    "praise": lambda theme: -theme.positive.count,
    "reviews": lambda theme: -theme.review_count,
    "stars": lambda theme: (theme.mean_stars is None, theme.mean_stars),
    "name": lambda theme: fold(theme.theme),
}

_MAX_NAME_WIDTH = 36
_MIN_BAR_WIDTH = 9
_MAX_TREND_WIDTH = 12
_WIDE_TABLE_WIDTH = 90


def get_theme_name(row: Row) -> str | None:
    return row.theme if isinstance(row, ThemeStatistics) else None


class ThemeTable(VirtualTable[Row]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "move_side(-1)", show=False),
        Binding("right", "move_side(1)", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.theme_order = "category"
        self._has_category_rows = False
        self._content: tuple[Report, Section] | None = None
        self._sides: list[Side] = ["all"]
        self._side: Side = "all"

    @property
    def selection(self) -> Selection:
        group = self._content[1].group if self._content else None
        return Selection(get_theme_name(self.current), self._side if self.current else "all", group)

    def is_selectable(self, item: Row) -> bool:
        return not isinstance(item, Category)

    def show_section(self, report: Report, section: Section, query: str, selected_name: str | None) -> None:
        """Show the themes that match `query`. The cursor goes to `selected_name`, or keeps its index."""
        self._content = (report, section)
        self._sides = ["all", "negative", "positive"]
        if report.ratings.labels:
            self._sides.append("hidden")
        if self._side not in self._sides:
            self._side = "all"
        rows = self._build_rows(section, fold(query).strip())
        self.set_items(rows, lambda row: selected_name is not None and get_theme_name(row) == selected_name)
        self._update_columns()

    def _build_rows(self, section: Section, query: str) -> list[Row]:
        themes = messages.get_mentioned_themes(section)
        if query:  # the best hit first
            hits = [theme for theme in themes if query in fold(f"{theme.theme} {theme.category or ''}")]
            return [
                *sorted(
                    hits,
                    key=lambda theme: (
                        not fold(theme.theme).startswith(query),
                        query not in fold(theme.theme),
                    ),
                )
            ]
        if sort_key := SORT_KEYS[self.theme_order]:
            return [*sorted(themes, key=sort_key), None]
        names = {theme.theme for theme in themes}
        rows: list[Row] = []
        for category in section.categories:
            members = [theme for theme in category.themes if theme.theme in names]
            rows += [category, *members] if category.name and members else members
        return [*rows, None]

    def on_resize(self) -> None:
        self._update_columns()

    def _render_name(self, row: Row) -> Text:
        if row is None:
            return Text("no theme", "dim italic")
        if isinstance(row, Category):
            return Text(truncate_line(row.name or ""), "bold blue")
        indent = "  " if row.category and self._has_category_rows else ""
        return Text.assemble(
            indent, ("! " * row.watch, "bold red"), (truncate_line(row.theme), "cyan" * row.tagged)
        )

    def _update_columns(self) -> None:
        if self._content is None:
            return
        report, section = self._content
        table_width = self.scrollable_content_region.width
        self._has_category_rows = any(isinstance(row, Category) for row in self.items)

        def for_themes(render_cell: Callable[[ThemeStatistics], str | Text]) -> Callable[[Row], str | Text]:
            return lambda row: render_cell(row) if isinstance(row, ThemeStatistics) else ""

        number_columns = [
            self._create_number_column(
                "all", "reviews", lambda row: f"{row.review_count if row else section.unmatched_count:,}"
            ),
            self._create_number_column("negative", "complaints", lambda row: _render_count(row, "negative")),
            self._create_number_column("positive", "    praise", lambda row: _render_count(row, "positive")),
        ]
        if report.ratings.labels:
            title = f"▼ in {truncate_line(messages.describe_good_reviews(report), 8)}"
            render_count = for_themes(lambda theme: f"{theme.hidden_complaint_count:,}")
            number_columns.append(self._create_number_column("hidden", title, render_count))
        if report.ratings.labels and table_width >= _WIDE_TABLE_WIDTH:
            render_stars = for_themes(lambda theme: messages.format_stars(report, theme.mean_stars))
            number_columns.append(
                Column(messages.get_rating_label(report).lower(), render_stars, 5, right_aligned=True)
            )
        if has_trend(report) and table_width >= _WIDE_TABLE_WIDTH:
            width = min(max(len(report.groups), 7), _MAX_TREND_WIDTH)
            render_line = for_themes(lambda theme: render_trend(report, theme.theme, "negative", width))
            number_columns.append(Column("▼ trend", render_line, width))

        free_width = table_width - sum(column.width + 1 for column in number_columns) - 3
        longest_name = max((self._render_name(row).cell_len for row in self.items), default=0)
        name_width = max(min(longest_name, _MAX_NAME_WIDTH, free_width - _MIN_BAR_WIDTH), 8)
        bar_width = max(free_width - name_width, _MIN_BAR_WIDTH)
        bar_title = "▼ │ ▲".center(bar_width - 1 + bar_width % 2)
        self.columns = [
            Column("theme", self._render_name, name_width),
            Column(
                bar_title, for_themes(lambda theme: render_balance_bar(theme, section, bar_width)), bar_width
            ),
            *number_columns,
        ]
        self.refresh_rows()

    def _create_number_column(
        self, side: Side, title: str, render_value: Callable[[Row], str | Text]
    ) -> Column[Row]:
        def render_cell(row: Row) -> Text:
            cell = Text.assemble(render_value(row))
            cell.align("right", len(title))
            if isinstance(row, Category):
                return Text(cell.plain, "dim")
            if row is self.current and side == self.selection.side:
                cell = Text.assemble((cell.plain, "reverse bold blue"))
            cell.stylize(Style(meta={"side": side}))
            return cell

        return Column(title, render_cell, len(title), right_aligned=True)

    def action_move_side(self, step: int) -> None:
        self._side = self._sides[(self._sides.index(self._side) + step) % len(self._sides)]
        self.refresh()
        self.post_message(self.CursorMoved(self))

    def on_click(self, event: events.Click) -> None:
        if side := event.style.meta.get("side"):
            self._side = side
            self.action_move_side(0)


def has_trend(report: Report) -> bool:
    return report.grouping is not None and report.grouping.period_count > 1


def _render_count(row: Row, side: str) -> Text:
    if row is None:
        return Text()
    if isinstance(row, Category):
        return Text(f"{row.negative_count if side == 'negative' else row.positive_count:,}     ")
    proportion: Proportion = row.get_proportion(side)
    colour = ("red" if side == "negative" else "green") if proportion.count else "dim"
    percent = f" {messages.format_percent(proportion.value):>4}" if proportion.count < 10_000 else ""
    return Text.assemble((f"{proportion.count:,}", colour), (percent, "dim"))
