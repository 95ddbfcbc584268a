"""Language rules. `hbs` (Croatian, Bosnian and Serbian) and `en` have the same modules."""

from mvtui.lang.codes import LANGUAGES, STORED_LANGUAGE_NAMES, Language, parse_language
from mvtui.lang.detection import (
    UNDETERMINED,
    detect_corpus_language,
    detect_languages,
    find_majority_language,
    resolve_languages,
)
from mvtui.lang.rules import LanguageRules, get_rules, is_content_word, is_generic_sentiment_word
from mvtui.lang.stemming import STEMMER_VERSION, find_stem_candidates, stem_vocabulary, stem_word

__all__ = [
    "LANGUAGES", "STEMMER_VERSION", "STORED_LANGUAGE_NAMES", "UNDETERMINED", "Language", "LanguageRules",
    "detect_corpus_language", "detect_languages", "find_majority_language", "find_stem_candidates",
    "get_rules", "is_content_word", "is_generic_sentiment_word", "parse_language", "resolve_languages",
    "stem_vocabulary", "stem_word",
]  # fmt: skip
