"""Loading a predictor, and scoring a table with it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mvtui.arrays import Floats, Ints
from mvtui.data.labels import POLARITIES
from mvtui.errors import MvtuiError, create_unknown_name_error
from mvtui.hints import format_option
from mvtui.io.options import ReadOptions
from mvtui.lang import LANGUAGES
from mvtui.notifications import note
from mvtui.plugin.models import Sentiment
from mvtui.store.database import Store
from mvtui.store.model_files import load_model
from mvtui.store.runs import RunRef
from mvtui.workflows import model_loading
from mvtui.workflows.sentiment.explanation import Explanation
from mvtui.workflows.sentiment.predictors import BundledPredictor, Predictor
from mvtui.workflows.sentiment.scoring import ScoredBatch

if TYPE_CHECKING:
    import polars as pl

    from mvtui.io.table import Chunk, Source

__all__ = [
    "Explanation", "Predictor", "build_result_frame", "load_predictor", "predict_tables", "predict_to_file",
]  # fmt: skip

AUTO_LANGUAGE = "auto"
_MIN_ROWS_FOR_ABSTENTION_NOTE = 5


def load_predictor(
    store: Store, run: RunRef | Path | None = None, language: str | None = None, *, pretrained: bool = False
) -> Predictor:
    """Load the model of `run`, which may be a model directory, or else the bundled models.

    `language` selects one bundled model; None or "auto" selects one per row. `pretrained` adds the encoder.
    """
    language = None if language == AUTO_LANGUAGE else language
    if run is None:
        return _load_bundled_predictor(store, language, pretrained)
    if language is not None or pretrained:
        option = format_option("pretrained" if language is None else "lang")
        raise MvtuiError(f"{option} applies to the bundled models, not to a run. Give one of the two.")
    if model_loading.is_model_directory(store, run):
        saved = load_model(Path(str(run)))
    else:
        saved = model_loading.load_run_model(store, str(run), "sentiment")
    if not isinstance(saved.model, Sentiment):
        raise MvtuiError(f"{run} holds a {saved.name} model, which gives no sentiment.")
    return Predictor(saved, f"the model '{run}'")


def _load_bundled_predictor(store: Store, language: str | None, pretrained: bool) -> Predictor:
    directories = model_loading.get_bundled_directories()
    languages: Sequence[str] = LANGUAGES if language is None else [language]
    for code in languages:
        if code not in directories:
            raise create_unknown_name_error("language", code, [AUTO_LANGUAGE, *directories])
    if not pretrained:
        return BundledPredictor(languages, heads={})
    from mvtui.workflows.sentiment.encoder_head import load_encoder_heads

    heads = load_encoder_heads(
        {code: directories[code] for code in languages}, store.ensure_directory("cache")
    )
    return BundledPredictor(languages, heads)


def predict_tables(
    predictor: Predictor, sources: Sequence["Source"], options: ReadOptions, scheduler: str | None = None
) -> Iterator[tuple["Chunk", ScoredBatch]]:
    """Yield each chunk of `sources` with its results, in order."""
    from mvtui.io.table_set import open_tables
    from mvtui.workflows.parallel import map_chunks

    chunks = open_tables(sources, options, labels="ignore").iter_chunks()
    text_count = answer_count = 0
    for chunk, scored in map_chunks(predictor.score, chunks, scheduler):
        text_count += int((~chunk.batch.is_empty).sum())
        answer_count += int(scored.answered.sum())
        yield chunk, scored
    if text_count >= _MIN_ROWS_FOR_ABSTENTION_NOTE and answer_count < text_count / 2:
        note(
            f"{text_count - answer_count:,} of {text_count:,} texts got no answer: most of their words are "
            f"unknown to {predictor.description}. Check the language and the text column. Without "
            f"{format_option('run')} and {format_option('lang')}, Croatian and English are both read."
        )


def build_result_frame(chunk: "Chunk", scored: ScoredBatch) -> "pl.DataFrame":
    """Return the chunk's columns followed by the result columns, which are null for an abstention."""
    import polars as pl

    from mvtui.io.writers.tables import append_result_columns

    def create_name_column(names: Sequence[str], indices: Ints) -> pl.Series:
        return pl.Series([*names, None], dtype=pl.String).gather(np.where(indices < 0, len(names), indices))

    def create_number_column(values: Floats) -> pl.Series:
        return pl.Series(np.where(scored.answered, values.round(4), np.nan), nan_to_null=True)

    names = scored.labels.names
    columns = {
        "label": create_name_column(names, scored.classes),
        "polarity": create_name_column(POLARITIES, scored.polarities),
        "score": create_number_column(scored.scores),
        "coverage": pl.Series(scored.coverage.round(4)),
    }
    for name, probabilities in zip(names, scored.probabilities.T, strict=True):
        columns[f"p_{name}"] = create_number_column(probabilities)
    columns["language"] = pl.Series(scored.languages, dtype=pl.String)
    return append_result_columns(chunk.frame, columns)


def predict_to_file(
    predictor: Predictor,
    sources: Sequence["Source"],
    output_path: Path,
    options: ReadOptions,
    *,
    overwrite: bool = False,
    scheduler: str | None = None,
) -> dict[str, int]:
    """Write the results to `output_path`, and return the row count of each polarity and of `abstained`."""
    from mvtui.io.writers.tables import check_output_path, write_table

    check_output_path(output_path, inputs=sources, overwrite=overwrite)
    counts = np.zeros(4, np.int64)

    def iter_frames() -> Iterator["pl.DataFrame"]:
        for chunk, scored in predict_tables(predictor, sources, options, scheduler):
            counts[:] += np.bincount(scored.polarities % 4, minlength=4)
            yield build_result_frame(chunk, scored)

    write_table(output_path, iter_frames(), inputs=sources, overwrite=overwrite)
    return dict(zip((*POLARITIES, "abstained"), counts.tolist(), strict=True))
