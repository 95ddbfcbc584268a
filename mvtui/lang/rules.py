"""The word lists of each language, behind one type."""

import re
from dataclasses import dataclass

from mvtui.lang.codes import LANGUAGES, Language
from mvtui.lang.en import clause_boundaries as en_boundaries
from mvtui.lang.en import sentiment_words as en_sentiment
from mvtui.lang.en import stop_words as en_stop_words
from mvtui.lang.en import valence_shifters as en_shifters
from mvtui.lang.hbs import clause_boundaries as hbs_boundaries
from mvtui.lang.hbs import sentiment_words as hbs_sentiment
from mvtui.lang.hbs import stop_words as hbs_stop_words
from mvtui.lang.hbs import valence_shifters as hbs_shifters
from mvtui.lang.normalization import fold


@dataclass(frozen=True)
class LanguageRules:
    """Folded words by role. A model that applies a list when it predicts must save its own copy."""

    stop_words: frozenset[str]
    marker_words: frozenset[str]
    """Frequent stop words that the other language does not have."""
    auxiliaries: frozenset[str]
    conjunctions: frozenset[str]
    negators: frozenset[str]
    degree_words: frozenset[str]
    contrast_words: frozenset[str]
    generic_sentiment_pattern: str


_RULES: dict[Language, LanguageRules] = {
    language: LanguageRules(
        stop_words.STOP_WORDS,
        stop_words.MARKER_WORDS,
        stop_words.AUXILIARIES,
        boundaries.CONJUNCTIONS,
        shifters.NEGATORS,
        shifters.DEGREE_WORDS,
        shifters.CONTRAST_WORDS,
        sentiment.GENERIC_SENTIMENT_PATTERN,
    )
    for language, (boundaries, stop_words, shifters, sentiment) in zip(
        LANGUAGES,
        [
            (hbs_boundaries, hbs_stop_words, hbs_shifters, hbs_sentiment),
            (en_boundaries, en_stop_words, en_shifters, en_sentiment),
        ],
        strict=True,
    )
}


def get_rules(language: Language) -> LanguageRules:
    return _RULES[language]


def is_generic_sentiment_word(word: str, language: Language | None = None) -> bool:
    """Return whether `word` evaluates any subject, as `odlično` does and `hladno` does not.

    With `language=None`, the rules of every language apply.
    """
    folded = fold(word)
    return any(
        re.fullmatch(rules.generic_sentiment_pattern, folded, re.VERBOSE) for rules in _select_rules(language)
    )


def is_content_word(word: str, language: Language | None = None) -> bool:
    """Return whether `word` is not a stop word, a valence shifter or a generic sentiment word."""
    folded = fold(word)
    is_listed = any(
        folded in words
        for rules in _select_rules(language)
        for words in (rules.stop_words, rules.negators, rules.degree_words, rules.contrast_words)
    )
    return (
        len(folded) > 1
        and folded[0].isalpha()
        and not (is_listed or is_generic_sentiment_word(word, language))
    )


def _select_rules(language: Language | None) -> list[LanguageRules]:
    return [_RULES[language]] if language else list(_RULES.values())
