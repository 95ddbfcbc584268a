"""The entry points of training: from a dataset and settings to a model."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from mvtui.plugin import Context, Dataset, Ints, Mask, MemoryDataset, MvtuiError, format_setting, note
from mvtui_mvrnn import Settings
from mvtui_mvrnn.kernels.algebra import copy_aligned
from mvtui_mvrnn.kernels.forward import Weights
from mvtui_mvrnn.model import MVRNN
from mvtui_mvrnn.preprocessing.subwords import SubstringHasher, merge_sorted_unique, normalize_key
from mvtui_mvrnn.preprocessing.vocabulary import Vocabulary
from mvtui_mvrnn.training.distillation import Teacher
from mvtui_mvrnn.training.examples import build_corpus, build_vocabulary, count_keys
from mvtui_mvrnn.training.hyperparameters import select_hyperparameters
from mvtui_mvrnn.training.initialization import initialize_weights, set_word_vectors
from mvtui_mvrnn.training.loop import create_divergence_error
from mvtui_mvrnn.training.model_selection import Trainer
from mvtui_mvrnn.training.pruning import prune_features
from mvtui_mvrnn.training.warm_start import (
    copy_shared_weights,
    copy_word_weights,
    extend_vocabulary,
    select_pretrained,
)


def train(data: Dataset, settings: Settings, context: Context, vocabulary: Vocabulary | None = None) -> MVRNN:
    """Train on every row of `data`. A `vocabulary` is used as it is, instead of that of the data."""
    return _train_models(data, None, settings, context, vocabulary)[0]


def train_with_holdout(
    data: Dataset, is_held_out: Mask, settings: Settings, context: Context
) -> tuple[MVRNN, MVRNN]:
    """Return a model of every row, and one for evaluation that has not seen the held-out labels.

    They share the preprocessing and the cross-validation, which uses no held-out row.
    """
    model, evaluated_model = _train_models(data, is_held_out, settings, context, None)
    return model, evaluated_model


def _train_models(
    data: Dataset,
    is_held_out: Mask | None,
    settings: Settings,
    context: Context,
    vocabulary: Vocabulary | None,
) -> list[MVRNN]:
    if settings.method == "paper-pre" and not settings.vectors:
        raise MvtuiError(
            f"paper-pre starts from word vectors. Add {format_setting('vectors', 'SOURCE')}, "
            "where SOURCE is a corpus, a vector file or a run."
        )
    context.progress("Preparing", 0, 3)
    data, usable_rows = _select_usable_rows(data)
    assert data.labels is not None
    batch = data.whole()
    subsets = [np.arange(data.rows)]
    if is_held_out is not None:
        subsets.append(np.flatnonzero(~is_held_out[usable_rows]))
        if not len(subsets[-1]):
            raise MvtuiError("No labelled row outside the held-out rows has any words to learn from.")
    keys = list(map(normalize_key, batch.tokens().words))
    key_counts = count_keys(keys, batch.tokens().ids)
    context.progress("Preparing", 1, 3)
    pretrained = select_pretrained(key_counts, settings, context)
    hyperparameters = select_hyperparameters(data, settings, pretrained)
    if pretrained and hyperparameters.keep_vocabulary:
        vocabulary = extend_vocabulary(pretrained.model.vocabulary, key_counts)
    else:
        vocabulary = vocabulary or build_vocabulary(key_counts, hyperparameters, settings.matrices)
        vocabulary = vocabulary.merge(pretrained.model.vocabulary) if pretrained else vocabulary
    context.progress("Preparing", 2, 3)
    corpus = build_corpus(batch, keys, vocabulary, hyperparameters)

    initial = initialize_weights(corpus, data.labels, settings.dimensions, hyperparameters, context.seed)
    if pretrained:
        copy_word_weights(initial, corpus.vocabulary, pretrained.model, hyperparameters.pretrained_scale)
        if hyperparameters.keep_shared_weights:
            copy_shared_weights(initial, pretrained, data.labels, batch)
    if settings.vectors:
        word_vectors = context.vectors(settings.vectors, settings.dimensions)
        set_word_vectors(initial, corpus.vocabulary, word_vectors, settings.dimensions)
    teacher = None if settings.teacher == "none" else Teacher(settings.teacher, data, corpus, context)

    with ThreadPoolExecutor(context.threads) as executor:
        trainer = Trainer(data, data.labels, corpus, initial, hyperparameters, teacher, context, executor)
        trained_weights = trainer.train(trainer.cross_validate(subsets[-1]), subsets)

    models = []
    for rows, weights in zip(subsets, trained_weights, strict=True):
        vocabulary = corpus.vocabulary
        if len(rows) < data.rows:  # a word that only held-out rows have must count as unknown
            stems = [SubstringHasher(list(count_keys(keys, batch.tokens().take(rows).ids))).hash_stems()]
            stems += [pretrained.model.vocabulary.stems] if pretrained else []
            vocabulary = replace(vocabulary, stems=merge_sorted_unique(*stems))
        if settings.megabytes is not None:
            vocabulary, weights = prune_features(
                vocabulary, weights, corpus.feature_counts, keys, settings.megabytes
            )
        models.append(MVRNN(vocabulary, _round_as_stored(weights), hyperparameters.pool_from))
    return models


def _select_usable_rows(data: Dataset) -> tuple[Dataset, Ints]:
    """Return the rows that have tokens and a label, in memory, and their indices in `data`."""
    if data.labels is None or len(data.labels) < 2:
        raise MvtuiError("mvrnn needs texts with at least two different labels.")
    batch = data.whole()
    has_label = batch.classes >= 0 if batch.trees is None else True
    rows = np.flatnonzero((batch.tokens().lengths > 0) & has_label)
    if not len(rows):
        raise MvtuiError("No labelled row has any words to learn from.")
    if len(rows) < len(batch):
        note(f"{len(batch) - len(rows):,} rows have no words or no label, so mvrnn learns nothing from them.")
        batch = batch.take(rows)
    return MemoryDataset(batch, data.labels, data.kind), rows


def _round_as_stored(weights: Weights) -> Weights:
    """Round the tables to float16, as the file does, so that a loaded model gives identical results."""
    with np.errstate(over="ignore"):
        vectors, matrices = (copy_aligned(table.astype(np.float16)) for table in weights[:2])
    weights = weights._replace(vectors=vectors, matrices=matrices)
    if not all(np.isfinite(array).all() for array in weights):
        raise create_divergence_error()
    return weights
