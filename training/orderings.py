"""Measures composition: the share of expected orderings that hold on pairs that the generator holds out."""

from collections.abc import Callable, Iterator

import numpy as np

from mvtui.plugin import Floats, Mask
from mvtui.workflows.sentiment.predictors import Predictor
from training.clauses import ANY_NEGATION, is_held_out
from training.language import Language
from training.phrases import AGREEMENTS
from training.ratings import NEUTRAL

MIN_RATING_DISTANCE = 1.5
OPERATORS = {
    "hr": {
        "intensifier": ("vrlo", "jako", "veoma", "izuzetno", "stvarno", "krajnje"),
        "grim intensifier": ("užasno", "strašno"),
        "downtoner": ("pomalo", "donekle", "relativno"),
        "negation": ("nije", "nisu", "ne", "nije baš", "nije bilo", "nimalo"),
    },
    "en": {
        "intensifier": ("very", "really", "extremely", "so", "incredibly"),
        "grim intensifier": ("terribly", "awfully"),
        "downtoner": ("somewhat", "slightly", "fairly"),
        "negation": ("not", "isn't", "was not", "not very", "never"),
    },
}
# Both scores are multiplied by the adjective's sign.
ORDERINGS: dict[str, Callable[[Floats, Floats], Mask]] = {
    "intensifier": lambda word, phrase: phrase > word,
    "grim intensifier": lambda word, phrase: phrase > word,
    "downtoner": lambda word, phrase: (phrase > 0) & (phrase < word),
    "negation": lambda word, phrase: (phrase < 0) & (word > 0),
}


def generate_held_out_pairs(language: Language, kind: str) -> Iterator[tuple[str, str, int]]:
    """Yield a polar adjective in each gender and number, the same after an operator, and its sign."""
    review_text = " ".join(review.text for review in language.reviews).lower()
    for lemma in language.get_entries("adjective"):
        if abs(lemma.rating - NEUTRAL) < MIN_RATING_DISTANCE:
            continue
        forms = {language.agree_adjective(lemma.name, subject) for subject in AGREEMENTS} & {*lemma.forms}
        for operator in OPERATORS[language.code][kind]:
            if (operator, lemma.name) in language.grid:
                continue
            if is_held_out(ANY_NEGATION if kind == "negation" else operator, lemma.name):
                for form in sorted(forms):
                    if f"{operator} {form}" not in review_text:
                        yield form, f"{operator} {form}", 1 if lemma.rating > NEUTRAL else -1


def measure_orderings(language: Language, predictor: Predictor) -> dict[str, tuple[float, int]]:
    """Return, per kind of operator, the share of orderings that hold and the number of phrases."""
    results = {}
    for kind, check_ordering in ORDERINGS.items():
        words, phrases, signs = map(list, zip(*generate_held_out_pairs(language, kind), strict=True))
        word_scores, phrase_scores = (
            predictor.score_texts(texts).scores * signs for texts in (words, phrases)
        )
        results[kind] = float(np.mean(check_ordering(word_scores, phrase_scores))), len(words)
    return results
