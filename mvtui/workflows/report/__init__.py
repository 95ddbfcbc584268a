"""Praise and complaints per theme, from clause-level theme assignment and sentiment."""

from mvtui.workflows.report.aggregation import Category, Section, ThemeStatistics
from mvtui.workflows.report.builder import build_report
from mvtui.workflows.report.emerging import EmergingSubject, EmergingTerm
from mvtui.workflows.report.phrases import Phrase
from mvtui.workflows.report.quotes import Quote
from mvtui.workflows.report.result import SIDES, Highlight, Report, Selection, Side
from mvtui.workflows.report.statistics import Estimate, Proportion, ProportionChange

__all__ = [
    "SIDES",
    "Category",
    "EmergingSubject",
    "EmergingTerm",
    "Estimate",
    "Highlight",
    "Phrase",
    "Proportion",
    "ProportionChange",
    "Quote",
    "Report",
    "Section",
    "Selection",
    "Side",
    "ThemeStatistics",
    "build_report",
]
