"""Loading sentiment models, and predicting, explaining and evaluating with them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import polars as pl

from mvtui.api.arguments import (
    ReadKeywords,
    RunLike,
    build_read_options,
    get_run_reference,
    resolve_sources,
    resolve_text_source,
)
from mvtui.io.table import Source
from mvtui.store.database import Store
from mvtui.workflows.sentiment.evaluation import Evaluation, evaluate_source
from mvtui.workflows.sentiment.explanation import Explanation
from mvtui.workflows.sentiment.prediction import build_result_frame, load_predictor, predict_tables
from mvtui.workflows.sentiment.predictors import Predictor

ModelLike = Predictor | RunLike | Path | None


def load(run: ModelLike = None, *, lang: str | None = None, pretrained: bool = False) -> Predictor:
    """Load a run's model, a model directory or the bundled models. Pass the result as `run` to reuse it.

    `lang` is "auto" (the default: a bundled model per row), "hr" or "en". `pretrained` joins the bundled
    models with the pretrained encoder.
    """
    if isinstance(run, Predictor):
        return run
    reference = run if run is None or isinstance(run, Path) else get_run_reference(run)
    return load_predictor(Store(), reference, lang, pretrained=pretrained)


def predict(
    texts: Source | Sequence[Source],
    run: ModelLike = None,
    *,
    lang: str | None = None,
    pretrained: bool = False,
    scheduler: str | None = None,
    **read_keywords: Unpack[ReadKeywords],
) -> pl.DataFrame:
    """Return the input's columns, then label, polarity, score, coverage, the probabilities and language."""
    predictor = load(run, lang=lang, pretrained=pretrained)
    sources = resolve_sources(resolve_text_source(texts) if isinstance(texts, str) else texts)
    results = predict_tables(predictor, sources, build_read_options(read_keywords), scheduler)
    frames = [build_result_frame(*result) for result in results]
    return pl.concat(frames) if frames else predict([""], predictor).clear()


def explain(text: str, run: ModelLike = None, *, lang: str | None = None) -> Explanation:
    """Return the phrase tree behind the prediction for `text`; its `records()` lists the nodes."""
    return load(run, lang=lang).explain(text)


def evaluate(
    run: ModelLike, data: Source | Sequence[Source], **read_keywords: Unpack[ReadKeywords]
) -> Evaluation:
    """Return the metrics, confusion matrix and worst errors on a labelled file or data frame."""
    return evaluate_source(load(run), resolve_sources(data), build_read_options(read_keywords))
