"""Converting a file's rows into feature or theme vectors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from mvtui.arrays import Floats
from mvtui.atomic_write import write_atomically
from mvtui.data.batch import Batch
from mvtui.errors import MvtuiError
from mvtui.hints import format_command, format_option
from mvtui.io.options import ReadOptions
from mvtui.io.table import Chunk, Source
from mvtui.io.table_set import open_tables
from mvtui.io.writers.arrays import write_dense, write_sparse
from mvtui.io.writers.tables import TABLE_SUFFIXES, append_result_columns, check_output_path, write_table
from mvtui.store.database import Store
from mvtui.store.runs import RunRef
from mvtui.workflows.features.model import FeatureModel, load_feature_model
from mvtui.workflows.parallel import map_chunks
from mvtui.workflows.themes.matcher import ThemeMatcher, load_theme_matcher

_ARRAY_WRITERS = {".npy": write_dense, ".npz": write_sparse}
_DECIMALS = 5
_DEFAULT_OPTIONS = ReadOptions()


@dataclass(frozen=True)
class Annotator:
    """With `sparse`, values below the run's cut-off are zero. It is picklable, for Dask."""

    columns: list[str]
    model: FeatureModel | ThemeMatcher
    sparse: bool = False

    @classmethod
    def from_features(cls, model: FeatureModel, sparse: bool = False) -> "Annotator":
        return cls([f"feature_{feature}" for feature in range(model.model.size)], model, sparse)

    def compute_values(self, batch: Batch) -> Floats:
        values = self.model.compute_values(batch)
        return np.where(values >= self.model.cutoff, values, np.float32(0)) if self.sparse else values

    def iter_values(
        self, sources: Sequence[Source], options: ReadOptions = _DEFAULT_OPTIONS, scheduler: str | None = None
    ) -> Iterator[tuple[Chunk, Floats]]:
        """Yield each chunk of `sources` with its values, in order."""
        chunks = open_tables(sources, options, labels="ignore").iter_chunks()
        return map_chunks(self.compute_values, chunks, scheduler)

    def compute_matrix(
        self, sources: Sequence[Source], options: ReadOptions = _DEFAULT_OPTIONS, scheduler: str | None = None
    ) -> Floats:
        """Return the values of all rows of `sources` as one array."""
        blocks = [values for _, values in self.iter_values(sources, options, scheduler)]
        return np.concatenate([np.empty((0, len(self.columns)), np.float32), *blocks])

    def build_frame(self, chunk: Chunk, values: Floats) -> pl.DataFrame:
        """Return the input's columns followed by `values`, which are null for a row without text."""
        columns = np.ascontiguousarray(values.T).round(_DECIMALS) + np.float32(0)  # turns −0.0 into 0.0
        columns[:, chunk.batch.is_empty] = np.nan
        return append_result_columns(chunk.frame, dict(zip(self.columns, columns, strict=True)))


@dataclass(frozen=True)
class AnnotationResult:
    """`matched` is the number of rows that reach the cut-off in some column."""

    rows: int
    matched: int
    columns: list[str]

    def to_record(self) -> dict[str, Any]:
        return {"rows": self.rows, "matched": self.matched, "columns": self.columns}


def load_annotator(
    store: Store, reference: RunRef, *, by_tag: bool = False, sparse: bool = False
) -> Annotator:
    if not by_tag:
        return Annotator.from_features(load_feature_model(store, reference), sparse)
    matcher = load_theme_matcher(store, reference, untagged=False)
    if not matcher.themes:
        raise MvtuiError(
            f"Run '{reference}' has no tags yet. "
            f"Add one with {format_command('tags add')}, or leave out {format_option('by_tag')}."
        )
    return Annotator([theme.name for theme in matcher.themes], matcher, sparse)


def annotate_file(
    store: Store,
    reference: RunRef,
    sources: Sequence[Source],
    out: str | Path,
    options: ReadOptions = _DEFAULT_OPTIONS,
    *,
    by_tag: bool = False,
    sparse: bool = False,
    overwrite: bool = False,
    scheduler: str | None = None,
) -> AnnotationResult:
    """Write a vector for each row of `sources` to the table or array file `out`."""
    out = Path(out).expanduser()
    suffix = out.suffix.lower()

    def check_output() -> None:
        check_output_path(
            out, inputs=sources, overwrite=overwrite, suffixes=(*TABLE_SUFFIXES, *_ARRAY_WRITERS)
        )

    check_output()
    annotator = load_annotator(store, reference, by_tag=by_tag, sparse=sparse or suffix == ".npz")
    results = annotator.iter_values(sources, options, scheduler)
    row_count = matched_count = 0

    def count_results() -> Iterator[tuple[Chunk, Floats]]:
        nonlocal row_count, matched_count
        for chunk, values in results:
            row_count += len(values)
            matched_count += int((values.max(axis=1) >= annotator.model.cutoff).sum())
            yield chunk, values

    if suffix in _ARRAY_WRITERS:
        with write_atomically(out) as temporary_path:
            blocks = (values for _, values in count_results())
            _ARRAY_WRITERS[suffix](temporary_path, blocks, len(annotator.columns))
            check_output()  # another program may have created the file meanwhile
    else:
        frames = (annotator.build_frame(*result) for result in count_results())
        write_table(out, frames, inputs=sources, overwrite=overwrite)
    return AnnotationResult(row_count, matched_count, annotator.columns)
