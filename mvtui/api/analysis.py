"""From reviews to a report in one call."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Unpack

from mvtui.api.arguments import ReadKeywords, RunLike, build_read_options, get_run_reference, resolve_sources
from mvtui.io.table import Source
from mvtui.store.database import Store
from mvtui.store.runs import Progress
from mvtui.views.report.findings import Findings
from mvtui.workflows.analysis import runner


def analyze(
    data: Source | Sequence[Path],
    *,
    name: str | None = None,
    catalog: str | Path | None = None,
    pretrained: bool | None = None,
    from_run: RunLike | None = None,
    by: str | None = None,
    scheduler: str | None = None,
    progress: Callable[[Progress], object] | None = None,
    **reading: Unpack[ReadKeywords],
) -> Findings:
    """Find the themes of `data`, store them as a run, and return its report, whose `run` is the run's name.

    With `from_run`, the reviews are added to that run's, and its themes and options are kept.
    """
    request = runner.AnalysisRequest(
        resolve_sources(data),
        name,
        None if catalog is None else str(catalog),
        pretrained,
        None if from_run is None else get_run_reference(from_run),
        by,
        build_read_options(reading),
        scheduler,
    )
    return Findings(runner.analyze(Store(), request, progress).report)
