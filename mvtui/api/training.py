"""Training and comparing models."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Unpack

from mvtui.api.arguments import ReadKeywords, build_read_options, resolve_sources
from mvtui.io.table import Source
from mvtui.store.database import Store
from mvtui.store.runs import Run, list_runs
from mvtui.workflows.comparison import runner
from mvtui.workflows.comparison.ranking import Comparison
from mvtui.workflows.training.request import DEFAULT_HOLDOUT, TrainRequest
from mvtui.workflows.training.supervisor import ProgressCallback
from mvtui.workflows.training.trainer import train_model


def train(
    model: str,
    data: Source | Sequence[Path],
    labels: Sequence[object] | None = None,
    *,
    test: Source | Sequence[Path] | None = None,
    holdout: float = DEFAULT_HOLDOUT,
    name: str | None = None,
    seed: int = 0,
    preset: str | None = None,
    settings: Mapping[str, object] | None = None,
    progress: ProgressCallback | None = None,
    **read_keywords: Unpack[ReadKeywords],
) -> Run:
    """Train on a file, a data frame, or a list of texts with their `labels`, and store the run."""
    request = TrainRequest(
        model,
        resolve_sources(data, labels),
        test,
        name,
        seed,
        preset,
        settings or {},
        build_read_options(read_keywords),
        holdout,
    )
    return train_model(Store(), request, progress)


def compare(
    data: Source | Sequence[Path],
    labels: Sequence[object] | None = None,
    *,
    test: Source | Sequence[Path] | None = None,
    folds: int | None = None,
    models: Sequence[str] = (),
    settings: Mapping[str, Mapping[str, object]] | None = None,
    seed: int = 0,
    **read_keywords: Unpack[ReadKeywords],
) -> Comparison:
    """Train every sentiment model, or those named, on one split; `entries` holds them best first."""
    request = runner.CompareRequest(
        resolve_sources(data, labels),
        test,
        folds,
        tuple(models),
        settings or {},
        seed,
        build_read_options(read_keywords),
    )
    return runner.compare_models(Store(), request)


def runs() -> list[Run]:
    """Return every stored run, newest first."""
    return list_runs(Store())
