"""The report of themes and their sentiment."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from mvtui.api.arguments import (
    ReadKeywords,
    RunLike,
    build_read_options,
    get_run_reference,
    resolve_sources,
)
from mvtui.api.sentiment import ModelLike
from mvtui.io.table import Source
from mvtui.store.database import Store
from mvtui.store.runs import Run
from mvtui.views.report.findings import Findings
from mvtui.workflows.report import build_report

__all__ = ["Findings", "report"]


def report(
    run: RunLike,
    data: Source | Sequence[Path] | None = None,
    *,
    sentiment: ModelLike = None,
    lang: str | None = None,
    pretrained: bool | None = None,
    by: str | None = None,
    tags_only: bool = False,
    scheduler: str | None = None,
    **reading: Unpack[ReadKeywords],
) -> Findings:
    """Report on a feature run's own reviews, or on `data` with the run's reviews as the baseline."""
    return Findings(
        build_report(
            Store(),
            get_run_reference(run),
            sources=() if data is None else resolve_sources(data),
            sentiment=sentiment.id if isinstance(sentiment, Run) else sentiment,
            language=lang,
            pretrained=pretrained,
            by=by,
            options=build_read_options(reading),
            include_untagged=not tags_only,
            scheduler=scheduler,
        )
    )
