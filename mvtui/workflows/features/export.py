"""Exporting a run's features as a table, or in the formats of the doc2feat author's C tool."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import numpy as np

from mvtui.atomic_write import write_atomically
from mvtui.data.word_vectors import WordVectors
from mvtui.errors import MvtuiError
from mvtui.hints import format_option
from mvtui.plugin.models import HasCentres, HasVectors
from mvtui.store.database import Store
from mvtui.store.runs import RunRef
from mvtui.workflows.features.listing import list_features

ExportFormat = Literal["table", "list", "dense", "sparse", "space", "centres"]

TEXT_FORMATS = ("list", "dense", "sparse")


def get_default_format(out: str | Path) -> ExportFormat:
    from mvtui.io.writers.tables import TABLE_SUFFIXES

    return "table" if Path(out).suffix.lower() in TABLE_SUFFIXES else "list"


def export_features(
    store: Store,
    reference: RunRef,
    out: str | Path,
    *,
    format: ExportFormat | None = None,
    top: int = 10,
    overwrite: bool = False,
) -> None:
    """Write `format` to `out`. Vectors use word2vec's text format, or its binary one for `.bin`."""
    from mvtui.io.word2vec_format import write_vectors
    from mvtui.io.writers.tables import check_output_path

    out, format = Path(out).expanduser(), format or get_default_format(out)
    if format == "table":
        _write_feature_table(store, reference, out, top, overwrite)
        return
    check_output_path(out, overwrite=overwrite, suffixes=())
    if format in TEXT_FORMATS:
        with write_atomically(out) as path, path.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(iter_export_text(store, reference, format, top))
    else:
        write_vectors(out, _get_vectors(store, reference, format), binary=out.suffix.lower() == ".bin")


def _get_vectors(store: Store, reference: RunRef, format: ExportFormat) -> WordVectors:
    from mvtui.workflows.features.model import load_feature_model

    saved = load_feature_model(store, reference).saved
    if format == "space" and isinstance(saved.model, HasVectors):
        return saved.model.word_vectors()
    if format == "centres" and isinstance(saved.model, HasCentres):
        centres = saved.model.get_centres()
        return WordVectors([str(feature) for feature in range(len(centres))], centres)
    missing = "word vectors" if format == "space" else "centres"
    raise MvtuiError(
        f"A {saved.name} model has no {missing} to export. Choose another {format_option('format')}."
    )


def _write_feature_table(store: Store, reference: RunRef, out: Path, top: int, overwrite: bool) -> None:
    import polars as pl

    from mvtui.io.writers.tables import write_table

    rows = [
        feature.to_record()
        | {
            "words": ", ".join(word for word, _ in feature.words),
            "tags": "; ".join(feature.tags),
            "cosines": ", ".join(f"{cosine:.3f}" for _, cosine in feature.words),
        }
        for feature in list_features(store, reference, top=top)
    ]
    nullable_columns = dict.fromkeys(("mean_label", "positive", "negative"), pl.Float64)
    write_table(out, [pl.DataFrame(rows, schema_overrides=nullable_columns)], overwrite=overwrite)


def iter_export_text(store: Store, reference: RunRef, format: ExportFormat, top: int = 10) -> Iterator[str]:
    """Yield the text of one of `TEXT_FORMATS`. Documents are the run's own, counted from 0."""
    if format == "list":
        for feature in list_features(store, reference, top=top):
            lines = "".join(f"{word} {cosine:f}\n" for word, cosine in feature.words)
            yield f"\nFeature {feature.id}\n{lines}"
        return
    import polars as pl

    from mvtui.workflows.features.corpus import open_stored_corpus
    from mvtui.workflows.features.model import load_feature_model
    from mvtui.workflows.parallel import map_chunks

    corpus, model = open_stored_corpus(store, reference), load_feature_model(store, reference)
    blocks = (values for _, values in map_chunks(model.compute_values, corpus.iter_chunks()))
    if format == "dense":
        for block in blocks:
            frame = pl.DataFrame(block, orient="row")
            yield frame.write_csv(include_header=False, separator=";", float_precision=6)
        return
    for document, row in enumerate(row for block in blocks for row in block):
        # The C tool also lists strongly negative cosines.
        pairs = (f" {feature} {row[feature]:f}" for feature in np.flatnonzero(abs(row) >= model.cutoff))
        yield f"Document {document}\n{''.join(pairs)}\n"
