"""The options of the Report page, and how much of the previous report a new one can reuse."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

from mvtui.store.database import Store
from mvtui.tui.models import ModelChoice
from mvtui.tui.widgets.fields import FormValues, parse_read_options, parse_sources
from mvtui.workflows.analysis.mention_store import load_mentions
from mvtui.workflows.report import Report, build_report
from mvtui.workflows.report.mention_index import MentionIndex
from mvtui.workflows.report.mention_reuse import ThemeSignatures, compute_theme_signatures, renumber_mentions
from mvtui.workflows.tags.editing import get_history


@dataclass(frozen=True)
class ReportRequest:
    """`file_form` holds the values of the form that names other reviews than the run's own."""

    run_id: int
    file_form: FormValues = field(default_factory=dict)
    model: ModelChoice | None = None
    by: str | None = None
    include_untagged: bool = True

    def remove_grouping(self) -> Self:
        return replace(self, by=None)


@dataclass(frozen=True)
class BuiltReport:
    """`history` and `signatures` record the state of the run's themes and answers that `report` reflects."""

    request: ReportRequest
    history: object
    signatures: ThemeSignatures
    report: Report


def build_requested_report(
    store: Store,
    request: ReportRequest,
    previous: BuiltReport | None,
    on_progress: Callable[[int, int], object],
) -> BuiltReport:
    """Return `previous` if neither the request nor the run has changed."""
    history = get_history(store, request.run_id)
    if previous and (previous.request, previous.history) == (request, history):
        return previous
    on_progress(0, 1)
    model, signatures = request.model, compute_theme_signatures(store, request.run_id)
    report = build_report(
        store,
        request.run_id,
        sources=parse_sources(request.file_form) if request.file_form else [],
        sentiment=model.name if model and model.run_id else None,
        language=model.language if model else None,
        pretrained=model.pretrained if model else None,
        by=request.by,
        options=parse_read_options(request.file_form),
        include_untagged=request.include_untagged,
        known_mentions=_find_known_mentions(store, request, previous, signatures),
        progress=on_progress,
    )
    return BuiltReport(request, history, signatures, report)


def _find_known_mentions(
    store: Store, request: ReportRequest, previous: BuiltReport | None, signatures: ThemeSignatures
) -> MentionIndex | None:
    """Return the mentions of the previous report, or else of the analysis, if they still hold."""
    if (
        previous
        and previous.request.remove_grouping() == request.remove_grouping()
        and request.include_untagged
    ):
        report = previous.report
        if index := renumber_mentions(report.index, report.theme_names, previous.signatures, signatures):
            return index
    has_default_options = request.remove_grouping() == ReportRequest(request.run_id)
    return load_mentions(store, request.run_id, request.run_id) if has_default_options else None
