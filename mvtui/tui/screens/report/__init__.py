"""The Report page: complaints and praise by theme, with the reviews behind each number."""

from mvtui.tui.screens.report.page import ReportPage

__all__ = ["ReportPage"]
