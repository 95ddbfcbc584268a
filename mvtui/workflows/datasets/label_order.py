"""Checking numeric labels against a bundled model's reading of their texts."""

from itertools import combinations

import numpy as np

from mvtui.arrays import Floats
from mvtui.data.batch import Batch
from mvtui.data.dataset import Dataset
from mvtui.hints import format_option
from mvtui.io.schema.errors import UnknownOrder
from mvtui.lang import LANGUAGES

_TEXTS_PER_CLASS = 30
_MAX_CHARACTERS = 300
_MIN_SCORED_TEXTS = 2
# A lower class must outscore a higher one by this much, and by this many standard errors.
_MIN_GAP = 0.2
_MIN_STANDARD_ERRORS = 3
# Two or three texts may have nearly equal scores by chance.
_MIN_VARIANCE = 0.05


def _score_texts(texts: list[str]) -> Floats:
    """Return the bundled models' score of each text, or NaN where they abstain."""
    from mvtui.workflows import model_loading
    from mvtui.workflows.sentiment.predictors import BundledPredictor

    if not texts or not model_loading.get_bundled_directories():
        return np.full(len(texts), np.nan)
    scored = BundledPredictor(LANGUAGES, {}).score(Batch([text[:_MAX_CHARACTERS] for text in texts]))
    return np.where(scored.answered, scored.scores, np.nan)


def estimate_sentiment(texts: list[str]) -> float | None:
    """Return the mean score of `texts`, or None if too few of them can be read."""
    scores = _score_texts(texts)
    scores = scores[~np.isnan(scores)]
    return float(scores.mean()) if len(scores) >= max(_MIN_SCORED_TEXTS, len(texts) / 2) else None


def check_label_order(data: Dataset) -> None:
    """Refuse an assumed order that the texts clearly contradict, as with 0 for good and 2 for bad."""
    assert data.labels is not None
    names = data.labels.names
    samples: list[list[str]] = [[] for _ in names]
    for batch in data.batches():
        classes = batch.classes
        for index, sample in enumerate(samples):
            sample += (
                batch.texts[row] for row in np.flatnonzero(classes == index)[: _TEXTS_PER_CLASS - len(sample)]
            )
        if all(len(sample) == _TEXTS_PER_CLASS for sample in samples):
            break
    classes = np.repeat(np.arange(len(names)), [len(sample) for sample in samples])
    all_scores = _score_texts([text for sample in samples for text in sample])
    scores = {
        name: all_scores[(classes == index) & ~np.isnan(all_scores)] for index, name in enumerate(names)
    }
    scores = {name: values for name, values in scores.items() if len(values) >= _MIN_SCORED_TEXTS}
    for (lower_name, lower), (higher_name, higher) in combinations(scores.items(), 2):
        standard_error = np.sqrt(
            sum(max(side.var(ddof=1), _MIN_VARIANCE) / len(side) for side in (lower, higher))
        )
        if lower.mean() - higher.mean() > max(_MIN_GAP, _MIN_STANDARD_ERRORS * standard_error):
            likely_order = sorted(names, key=lambda name: scores[name].mean() if name in scores else 0)
            raise UnknownOrder(
                f"The texts labelled {lower_name} are more positive than those labelled {higher_name}, so "
                "the numbers may be codes.\nGive their order, worst first, for example: "
                f"{format_option('label_order', ','.join(likely_order))}",
                likely_order,
            )
