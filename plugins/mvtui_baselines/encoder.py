"""A stack of a regression on a sentence encoder's vectors, the TF-IDF regression and lexicon counts."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from mvtui.plugin import (
    Batch,
    Context,
    Dataset,
    Floats,
    Ints,
    Mask,
    Predictions,
    TextEncoder,
    Tokens,
    load_encoder,
    load_state,
    row_sums,
    save_state,
)
from mvtui_baselines import EncoderSettings
from mvtui_baselines.lexicon import Lexicon, select_bundled_lexicon
from mvtui_baselines.linear.design import Design, apply_affine
from mvtui_baselines.linear.features import NgramCounts
from mvtui_baselines.linear.logistic import softmax
from mvtui_baselines.linear.objective import Objective
from mvtui_baselines.linear.regression import NgramRegression
from mvtui_baselines.linear.stacking import train_stacked
from mvtui_baselines.negation import DEFAULT_NEGATORS, find_negated_tokens
from mvtui_baselines.ngrams import WordHasher

_FILE_NAME = "encoder.npz"
_STANDARDIZED_NORM = 0.6


@dataclass(frozen=True)
class _BaseModels:
    regression: NgramRegression
    head_weights: Floats
    """From a text's vector to logits."""

    def compute_outputs(self, counts: NgramCounts, vectors: Floats, lexicon_features: Floats) -> Floats:
        logits = self.regression.compute_logits(counts), apply_affine(vectors, self.head_weights)
        return np.hstack([*logits, lexicon_features])


@dataclass(frozen=True)
class EncoderModel:
    encoder: TextEncoder
    lexicon: Lexicon
    base_models: _BaseModels
    stacking_weights: Floats

    def predict(self, batch: Batch) -> Predictions:
        tokens, regression = batch.tokens(), self.base_models.regression
        counts, signs = (
            NgramCounts.from_tokens(tokens, regression.negators),
            self.lexicon.get_signs(tokens.words),
        )
        outputs = self.base_models.compute_outputs(
            counts,
            self.encoder.encode(batch.texts, "both"),
            _count_signed_words(tokens, signs, regression.negators),
        )
        is_known = regression.vocabulary.find_known_words(counts) | ~np.isnan(signs)
        return Predictions(softmax(apply_affine(outputs, self.stacking_weights)), tokens.coverage(is_known))

    def save(self, directory: Path) -> None:
        save_state(
            directory / _FILE_NAME,
            source=[self.encoder.name, self.encoder.version],
            head=self.base_models.head_weights,
            blend=self.stacking_weights,
            **self.lexicon.to_state(),
            **self.base_models.regression.to_state(),
        )


def load_model(directory: Path) -> EncoderModel:
    state = load_state(directory / _FILE_NAME)
    base_models = _BaseModels(NgramRegression.from_state(state), state["head"])
    return EncoderModel(
        load_encoder(*state["source"]), Lexicon.from_state(state), base_models, state["blend"]
    )


def train_model(data: Dataset, settings: EncoderSettings, context: Context) -> EncoderModel:
    return train_with_holdout(data, None, settings, context)[0]


def train_with_holdout(
    data: Dataset, holdout_mask: Mask | None, settings: EncoderSettings, context: Context
) -> tuple[EncoderModel, EncoderModel]:
    """Return the model of all rows, and the model of the rows outside `holdout_mask`."""
    context.progress("loading the encoder", 0, 0)
    encoder = load_encoder(settings.model, cache_directory=context.cache)
    batch = data.whole()
    vectors, tokens = (
        encoder.encode(batch.texts, "both", partial(context.progress, "embedding")),
        batch.tokens(),
    )
    counts, lexicon = NgramCounts.from_tokens(tokens, DEFAULT_NEGATORS), select_bundled_lexicon(tokens)
    lexicon_features = _count_signed_words(tokens, lexicon.get_signs(tokens.words), DEFAULT_NEGATORS)
    objective = Objective(batch, data.kind, settings, context)
    final, trial = train_stacked(
        objective,
        lambda rows: _BaseModels(
            NgramRegression.fit(counts, rows, objective), _fit_head(vectors, rows, objective)
        ),
        lambda models, rows: models.compute_outputs(
            counts.take_rows(rows), vectors[rows], lexicon_features[rows]
        ),
        holdout_mask,
        model_count=2,
        extra_column_count=lexicon_features.shape[1],
    )
    return EncoderModel(encoder, lexicon, *final), EncoderModel(encoder, lexicon, *trial)


def _fit_head(vectors: Floats, rows: Ints, objective: Objective) -> Floats:
    """Fit on standardized `vectors[rows]`, and return the weights for unstandardized vectors."""
    standardized = vectors[rows]
    standardized -= (mean := standardized.mean(axis=0))
    scales = _STANDARDIZED_NORM / (standardized.std(axis=0).clip(min=1e-4) * len(mean) ** 0.5)
    standardized *= scales
    weights = objective.fit_weights(Design([[standardized]]), rows)
    weights[:-1] *= scales[:, None]
    weights[-1] -= mean @ weights[:-1]
    return weights


def _count_signed_words(tokens: Tokens, signs: Floats, negators: list[str]) -> Floats:
    """Return each row's counts of positive and negative words, plain and negated, in two scalings."""
    is_negated = find_negated_tokens(tokens, WordHasher.from_words(tokens.words).word_keys, negators)
    masks = [(signs[tokens.ids] == sign) & (is_negated == flag) for sign in (1, -1) for flag in (False, True)]
    counts = np.column_stack([row_sums(mask, tokens.offsets) for mask in masks])
    return np.hstack([np.log1p(counts), counts / np.sqrt(tokens.lengths.clip(min=1))[:, None]])
