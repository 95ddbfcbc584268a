"""Running an analysis: read the reviews, store a run, find its themes and build the report."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mvtui.errors import Cancelled, MvtuiError
from mvtui.io.file_dataset import FileDataset
from mvtui.notifications import note
from mvtui.store import runs
from mvtui.store.annotations import edit_annotations
from mvtui.store.database import Store
from mvtui.store.runs import Progress, Run
from mvtui.workflows.analysis import extension
from mvtui.workflows.analysis.mention_store import load_mentions, save_mentions
from mvtui.workflows.analysis.request import AnalysisRequest as AnalysisRequest
from mvtui.workflows.catalogs.selection import AUTO, validate_catalog_choice
from mvtui.workflows.datasets.loading import load_dataset
from mvtui.workflows.features.listing import get_feature_run
from mvtui.workflows.report import Report, build_report
from mvtui.workflows.report.grouping import resolve_grouping
from mvtui.workflows.tags.model import replace_annotation
from mvtui.workflows.themes.options import AnalysisOptions, get_analysis_options

ProgressCallback = Callable[[Progress], object]
StartCallback = Callable[[int], object]

_FEATURE_MODEL = "doc2feat"
# Below this many reviews, too few words occur twice to train the feature model.
_MIN_ROW_COUNT_FOR_DEFAULTS = 100
_MAX_DEFAULT_NAME_LENGTH = 40


@dataclass(frozen=True)
class Analysis:
    run: Run
    report: Report


def analyze(
    store: Store,
    request: AnalysisRequest,
    watch: ProgressCallback | None = None,
    started: StartCallback | None = None,
) -> Analysis:
    """Store a feature run with named themes, and report on it. A failed or cancelled analysis leaves no run.

    `watch` gets the progress and may raise `Cancelled`. `started` gets the run's id once it exists.
    """
    if request.name is not None:
        runs.validate_name(store, request.name)
    validate_catalog_choice(request.catalog or AUTO)
    on_progress, run_ids = watch or (lambda progress: None), []

    def on_start(run_id: int) -> None:
        run_ids.append(run_id)
        if started:
            started(run_id)

    try:
        on_progress(Progress("Reading reviews"))
        create_run = _create_run if request.from_run is None else _extend_run
        run_id = create_run(store, request, on_progress, on_start)
        return Analysis(runs.get_run(store, run_id), _build_report(store, run_id, request, on_progress))
    except BaseException as error:
        for run_id in run_ids:
            with suppress(MvtuiError, OSError):  # the first error is the one to report
                runs.delete_run(store, run_id)
        if isinstance(error, Cancelled | KeyboardInterrupt):
            raise Cancelled("Cancelled. No run was stored.") from None
        raise


def _create_run(
    store: Store, request: AnalysisRequest, on_progress: ProgressCallback, on_start: StartCallback
) -> int:
    from mvtui.workflows.analysis.themes import generate_themes
    from mvtui.workflows.training.request import TrainingData, TrainRequest
    from mvtui.workflows.training.trainer import train_model

    data = load_dataset(request.sources, request.options, labelled=False)
    if request.by:  # refuse an unknown column before the training
        resolve_grouping(next(data.iter_chunks()).frame, data.text_column, request.by, request.options)
    options = AnalysisOptions(request.catalog or AUTO, (), bool(request.pretrained), request.by)
    settings: dict[str, object] = {"space": "pretrained"} if options.pretrained else {}
    if data.rows < _MIN_ROW_COUNT_FOR_DEFAULTS:
        settings |= {"min_count": 1, "features": 2}
    name = request.name or _generate_name(store, data)
    training = TrainRequest(
        _FEATURE_MODEL, request.sources, name=name, settings=settings, options=request.options
    )
    run = train_model(store, training, on_progress, data=TrainingData(data, data), on_start=on_start)
    on_progress(Progress("Finding themes"))
    _store_options(store, run.id, replace(options, catalog_names=generate_themes(store, run.id, options)))
    return run.id


def _extend_run(
    store: Store, request: AnalysisRequest, on_progress: ProgressCallback, on_start: StartCallback
) -> int:
    assert request.from_run is not None
    base_run = get_feature_run(store, request.from_run)
    base_options = get_analysis_options(store, base_run.id)
    addition = extension.load_addition(store, base_run, request.sources, request.options)
    options = AnalysisOptions(
        request.catalog or base_options.catalog,
        base_options.catalog_names,
        base_options.pretrained if request.pretrained is None else request.pretrained,
        base_options.by if request.by is None else request.by,
        base_run.row_count,
        base_run.name,
    )
    name = request.name or _generate_name(store, addition.data)
    run_id = extension.create_extended_run(store, base_run, addition, name, on_progress, on_start)
    if request.catalog or extension.needs_new_themes(store, base_run, addition):
        from mvtui.workflows.analysis.themes import extend_themes

        on_progress(Progress("Finding themes"))
        catalog_names = extend_themes(store, run_id, base_run, options, is_new_catalog=bool(request.catalog))
        options = replace(options, catalog_names=catalog_names)
    _store_options(store, run_id, options)
    note(f"Added {addition.row_count:,} to the {base_run.row_count:,} reviews of '{base_run.name}'.")
    return run_id


def _generate_name(store: Store, data: FileDataset) -> str:
    """Return an unused run name, from the first file's name if that is a valid one."""
    path = next((table.path for table in data.tables if table.path), None)
    stem = Path(path).name.partition(".")[0].strip()[:_MAX_DEFAULT_NAME_LENGTH] if path else ""
    is_valid = stem.isprintable() and any(map(str.isalpha, stem))
    return runs.generate_unique_name(store, stem if is_valid else "analysis")


def _store_options(store: Store, run_id: int, options: AnalysisOptions) -> None:
    with edit_annotations(store, run_id, None) as annotations:
        replace_annotation(annotations, options.to_annotation())


def _build_report(
    store: Store, run_id: int, request: AnalysisRequest, on_progress: ProgressCallback
) -> Report:
    base_id = None if request.from_run is None else runs.get_run(store, request.from_run).id
    start_time = time.monotonic()

    def report_progress(done: int, total: int) -> None:
        seconds = time.monotonic() - start_time
        on_progress(Progress("Scoring reviews", done, total, seconds, done / seconds if seconds else None))

    report = build_report(
        store,
        run_id,
        by=request.by,
        known_mentions=None if base_id is None else load_mentions(store, base_id, run_id),
        scheduler=request.scheduler,
        progress=report_progress,
    )
    save_mentions(store, run_id, report.index)
    return report
