"""Predictors: one stored model, or the bundled model of each row's language."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from mvtui import limits
from mvtui.data.batch import Batch
from mvtui.data.labels import Labels
from mvtui.errors import MvtuiError
from mvtui.hints import format_option
from mvtui.lang import LANGUAGES, UNDETERMINED, detect_languages, find_majority_language, resolve_languages
from mvtui.plugin.models import Explains, Sentiment
from mvtui.store.model_files import SavedModel
from mvtui.workflows.model_loading import load_bundled_model
from mvtui.workflows.sentiment.clause_scores import ClauseScores, combine_clause_scores
from mvtui.workflows.sentiment.explanation import Explanation
from mvtui.workflows.sentiment.scoring import LanguageCodes, ScoredBatch, score_batch

if TYPE_CHECKING:
    from mvtui.workflows.sentiment.encoder_head import EncoderHead

_LANGUAGE_CODES = np.array(LANGUAGES)


class Predictor:
    """Scores every row with one model. Instances are thread-safe, and picklable for Dask."""

    def __init__(self, saved: SavedModel, description: str | None = None) -> None:
        self._saved, self.description = saved, description or f"a {saved.name} model"

    @property
    def saved(self) -> SavedModel:
        return self._saved

    @property
    def model_name(self) -> str:
        return self.saved.name

    @property
    def labels(self) -> Labels:
        return cast(Labels, self.saved.labels)

    @property
    def can_explain(self) -> bool:
        return isinstance(self.saved.model, Explains)

    def get_model(self, language: str) -> SavedModel:
        """Return the model that scores rows in `language`."""
        return self.saved

    def detect_languages(self, batch: Batch) -> LanguageCodes:
        return _LANGUAGE_CODES[resolve_languages(detect_languages(batch.tokens()))]

    def score(self, batch: Batch, languages: LanguageCodes | None = None) -> ScoredBatch:
        """Score each row. `languages` has a code per row, and replaces detection."""
        scored = _score_with(self.saved, batch)
        return replace(scored, languages=self.detect_languages(batch) if languages is None else languages)

    def score_clauses(self, batch: Batch, languages: LanguageCodes) -> ClauseScores:
        """Score clauses with this model and the bundled ones together; see `combine_clause_scores`."""
        prior = self.score(Batch([""])).probabilities[0]
        bundled = self._bundled_predictor.score(batch, languages)
        return combine_clause_scores(self.score(batch, languages), prior, bundled)

    @cached_property
    def _bundled_predictor(self) -> "Predictor":
        return BundledPredictor(LANGUAGES, heads={})

    def score_texts(self, texts: Sequence[str]) -> ScoredBatch:
        return self.score(_create_batch(texts))

    def explain(self, text: str) -> Explanation:
        batch = _create_batch([text])
        explanation = Explanation(text, self.score(batch), root=None)
        model = self.get_model(explanation.language).model
        if self.can_explain and explanation.scored.answered[0] and len(batch.tokens().ids):
            return replace(explanation, root=cast(Explains, model).explain(batch))
        return explanation


class BundledPredictor(Predictor):
    """Scores each row with the bundled model of its language, which is loaded on first use.

    `languages` are the candidates. `heads` has an encoder head for each of them, or is empty.
    """

    def __init__(self, languages: Sequence[str], heads: dict[str, "EncoderHead"]) -> None:
        self._languages, self._heads = tuple(languages), heads
        self._models: dict[str, SavedModel] = {}
        self.description = f"the bundled {' and '.join(languages)} model{'s' * (len(languages) > 1)}"
        self.description += " with the pretrained encoder" if heads else ""

    def __getstate__(self) -> dict[str, Any]:
        # A Dask worker must use these models, not those of its own installation.
        return vars(self) | {"_models": {language: self.get_model(language) for language in self._languages}}

    @property
    def saved(self) -> SavedModel:
        """Any of the models: they have the same labels."""
        return self.get_model(next(iter([*self._models, *self._languages])))

    @property
    def can_explain(self) -> bool:
        return not self._heads and super().can_explain

    def get_model(self, language: str) -> SavedModel:
        if language not in self._models:
            saved = load_bundled_model(language)
            if self._models and saved.labels != self.labels:
                raise MvtuiError(
                    f"The bundled models have different labels. Choose one with {format_option('lang')}."
                )
            self._models[language] = saved
        return self._models[language]

    def detect_languages(self, batch: Batch) -> LanguageCodes:
        """An undetermined row takes the majority language, unless another model knows more of its words."""
        if len(self._languages) == 1:
            return np.full(len(batch), self._languages[0])
        indices = detect_languages(batch.tokens())
        majority = find_majority_language(indices)
        languages = _LANGUAGE_CODES[resolve_languages(indices, majority)]
        rows, best_coverage = np.flatnonzero(indices == UNDETERMINED), np.zeros(len(batch))
        for language in dict.fromkeys([majority, *self._languages]):
            if len(rows := rows[best_coverage[rows] < 1]):
                coverage = _score_with(self.get_model(language), batch.take(rows)).coverage
                languages[rows[coverage > best_coverage[rows]]] = language
                best_coverage[rows] = np.maximum(best_coverage[rows], coverage)
        return languages

    def score(self, batch: Batch, languages: LanguageCodes | None = None) -> ScoredBatch:
        languages = self.detect_languages(batch) if languages is None else languages
        groups = {language: np.flatnonzero(languages == language) for language in self._languages}
        majority, *others = sorted(groups, key=lambda language: -len(groups[language]))
        # Overwriting the few rows of another language is faster than copying the rest out of the batch.
        scored = _score_with(self.get_model(majority), batch)
        probabilities, coverage = scored.probabilities, scored.coverage
        for language in others:
            if len(rows := groups[language]):
                part = _score_with(self.get_model(language), batch.take(rows))
                probabilities[rows], coverage[rows] = part.probabilities, part.coverage
                scored = replace(scored, node_probabilities=None)
        for language, head in self._heads.items():
            if len(rows := np.flatnonzero((languages == language) & scored.answered)):
                probabilities[rows] = head.combine(probabilities[rows], [batch.texts[row] for row in rows])
        return replace(scored, languages=languages)

    def score_clauses(self, batch: Batch, languages: LanguageCodes) -> ClauseScores:
        """The bundled models are trained on phrases, so a clause needs no correction."""
        scored = self.score(batch, languages)
        return ClauseScores(scored.polarities, scored.scores)


def _score_with(saved: SavedModel, batch: Batch) -> ScoredBatch:
    return score_batch(saved.name, cast(Sentiment, saved.model), cast(Labels, saved.labels), batch)


def _create_batch(texts: Sequence[str]) -> Batch:
    limits.check_document_length(max(texts, key=len, default=""), "The text")
    return Batch(texts)
