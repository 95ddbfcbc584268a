"""The mentions of an analysis, kept so that a run which extends it scores only the added reviews."""

import hashlib
import json
import zipfile
from importlib.metadata import version
from pathlib import Path

import numpy as np
import polars as pl

from mvtui.atomic_write import write_atomically
from mvtui.store.annotations import get_annotations
from mvtui.store.database import Store
from mvtui.store.model_files import MANIFEST_NAME
from mvtui.store.runs import get_run_directory
from mvtui.workflows.model_loading import get_bundled_directories
from mvtui.workflows.report.mention_index import MentionIndex
from mvtui.workflows.themes.options import get_analysis_options


def save_mentions(store: Store, run_id: int, index: MentionIndex) -> None:
    with write_atomically(_get_path(store, run_id)) as temporary_path, temporary_path.open("wb") as file:
        np.savez(file, allow_pickle=False, key=_compute_key(store, run_id), **index.to_arrays())


def load_mentions(store: Store, base_run_id: int, run_id: int) -> MentionIndex | None:
    """Return the saved mentions of `base_run_id`, or None unless the run `run_id` would find the same."""
    try:
        with np.load(_get_path(store, base_run_id)) as arrays:
            return MentionIndex.from_arrays(arrays) if arrays["key"] == _compute_key(store, run_id) else None
    except (OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile):
        return None


def _get_path(store: Store, run_id: int) -> Path:
    return get_run_directory(store, run_id) / "mentions.npz"


def _compute_key(store: Store, run_id: int) -> str:
    """Hash what the mentions depend on: the themes and answers, the sentiment models and the code."""
    annotations = sorted(
        item for item in get_annotations(store, run_id) if item.kind not in ("analysis", "review")
    )
    manifests = [
        (directory / MANIFEST_NAME).read_text("utf-8") for directory in get_bundled_directories().values()
    ]
    inputs = [
        annotations,
        manifests,
        get_analysis_options(store, run_id).pretrained,
        version("mvtui"),
        pl.__version__,
    ]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()
