"""Extending a run with more reviews. Its model, its stored blocks and its annotations are reused."""

import hashlib
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from unicodedata import normalize

import numpy as np

from mvtui.arrays import Ints
from mvtui.errors import MvtuiError
from mvtui.formatting import format_count
from mvtui.hints import format_command, format_option
from mvtui.io.file_dataset import FileDataset
from mvtui.io.input_file import STDIN
from mvtui.io.options import ReadOptions
from mvtui.io.table import Chunk, Source, wrap_frame
from mvtui.io.table_set import TableSet, open_tables
from mvtui.notifications import note
from mvtui.store import documents, runs
from mvtui.store.annotations import edit_annotations, get_annotations
from mvtui.store.database import Store
from mvtui.store.runs import Progress
from mvtui.workflows.datasets.loading import load_dataset
from mvtui.workflows.features.corpus import open_stored_corpus
from mvtui.workflows.features.indexing import index_corpus
from mvtui.workflows.features.listing import FeatureRun
from mvtui.workflows.features.model import load_feature_model
from mvtui.workflows.tags.model import has_generated_themes
from mvtui.workflows.tags.review_queue import collect_review_items

# So many of the last stored rows show the reader what the stored columns hold.
_CONTEXT_ROW_COUNT = 1000
# A larger run already has the themes that a small addition could support.
_MAX_GROWING_ROW_COUNT, _MIN_GROWTH = 20_000, 0.25


@dataclass(frozen=True)
class Addition:
    """The first source of `data` holds stored rows, against which the other sources were deduplicated."""

    data: FileDataset
    row_count: int
    options: ReadOptions

    def iter_chunks(self) -> Iterator[Chunk]:
        return (chunk for chunk in self.data.iter_chunks() if chunk.source_index > 0)


def load_addition(
    store: Store, base_run: FeatureRun, sources: Sequence[Source], options: ReadOptions
) -> Addition:
    """Return the rows of `sources` that `base_run` lacks, with their columns joined to its columns."""
    corpus = open_stored_corpus(store, base_run.id)
    metadata, base_options = (
        corpus.metadata,
        ReadOptions.from_mapping(runs.get_run(store, base_run.id).request["options"]),
    )
    tables = _open_like_base(sources, options, base_options)
    if not options.text and tables.text_column in set(metadata.columns) - {metadata.text_column}:
        raise MvtuiError(
            f"{tables.name} lacks the text column '{metadata.text_column}' of run '{base_run.name}'. "
            f"Name its text column with {format_option('text')}."
        )
    if metadata.labels is None and tables.label_column:
        note(
            f"Run '{base_run.name}' has no ratings, so '{tables.label_column}' is kept as an ordinary column."
        )
        for table in tables.tables:
            table.label_column = None
    hashes: list[Ints] = [np.zeros(0, np.int64)]
    for chunk in tables.iter_chunks():
        texts = {*chunk.batch.texts, *(normalize("NFC", text.strip()) for text in chunk.batch.texts)}
        hashes.append(documents.hash_texts(list(texts)))
    is_relevant = np.isin(documents.get_text_hashes(store, metadata.id), np.concatenate(hashes))
    is_relevant[-_CONTEXT_ROW_COUNT:] = True
    stored = corpus.read_rows(np.flatnonzero(is_relevant).tolist())
    name = f"run '{base_run.name}'"
    stored_table = wrap_frame(
        stored.frame, name, metadata.text_column, metadata.label_column, stored.line_numbers
    )
    data = load_dataset([stored_table, *tables.tables], options, labelled=False, labels=metadata.labels)
    addition = Addition(data, data.rows - len(stored.frame), options.merge_defaults(base_options))
    if all(chunk.batch.is_empty.all() for chunk in addition.iter_chunks()):
        raise MvtuiError(f"{tables.name} has no review that {name} lacks.")
    return addition


def _open_like_base(sources: Sequence[Source], options: ReadOptions, base_options: ReadOptions) -> TableSet:
    """Open `sources` with the text and label columns that were chosen for the base run, if they have them."""
    inherited = options.merge_defaults(ReadOptions(text=base_options.text, label=base_options.label))
    if inherited != options and not any(isinstance(source, str) and source == STDIN for source in sources):
        with suppress(MvtuiError):
            return open_tables(sources, inherited, stores_text=True)
    return open_tables(sources, options, stores_text=True)


def needs_new_themes(store: Store, base_run: FeatureRun, addition: Addition) -> bool:
    """Return whether the added reviews may support themes that `base_run` lacks."""
    is_growing = (
        base_run.row_count <= _MAX_GROWING_ROW_COUNT or addition.row_count >= _MIN_GROWTH * base_run.row_count
    )
    return is_growing or not has_generated_themes(get_annotations(store, base_run.id))


def create_extended_run(
    store: Store,
    base_run: FeatureRun,
    addition: Addition,
    name: str,
    on_progress: Callable[[Progress], object],
    on_start: Callable[[int], object],
) -> int:
    """Store a run with the rows of `base_run` followed by those of `addition`, and return its id."""
    start_time, base, data = time.monotonic(), runs.get_run(store, base_run.id), addition.data
    base_corpus, model = open_stored_corpus(store, base.id).metadata, load_feature_model(store, base.id).model
    added_columns = [
        column for column in data.columns if column not in (data.text_column, *base_corpus.columns)
    ]
    corpus = replace(
        base_corpus,
        fingerprint=hashlib.sha256(f"{base_corpus.fingerprint} {data.fingerprint}".encode()).hexdigest()[:32],
        rows=base_run.row_count + addition.row_count,
        columns=base_corpus.columns + added_columns,
    )
    with runs.create_run(
        store,
        name,
        model=base.model,
        kind=base.kind,
        package=base.package,
        seed=base.seed,
        data=", ".join([base.name, *(Path(table.name).name for table in data.tables[1:])]),
        fingerprint=corpus.fingerprint,
        rows=corpus.rows,
        settings=base.settings,
        request=base.request | {"options": addition.options.to_json()},
        versions=base.versions,
    ) as run_id:
        on_start(run_id)
        shutil.copytree(runs.get_model_directory(store, base.id), runs.get_model_directory(store, run_id))

        def report_progress(stage: str, done: int, total: int) -> None:
            on_progress(Progress(stage, done, total))

        metrics = index_corpus(store, run_id, model, corpus, addition.iter_chunks, report_progress, base_run)
        with edit_annotations(store, run_id, None) as annotations:
            annotations |= get_annotations(store, base.id)
        runs.update_run(store, run_id, status="done", metrics=metrics, seconds=time.monotonic() - start_time)
    if items := collect_review_items(annotations):
        note(
            f"{format_count(len(items), 'carried tag')} still to review, so the counts of "
            f"{'; '.join(dict.fromkeys(item.title for item in items))} may be too low. "
            f"Resolve them with {format_command('tags review', name)}."
        )
    return run_id
