"""Coarse word tags, and the tag sequences in which a conjunction joins two clauses.

A tag is one character, so that a regular expression can match a batch's whole tag string.
"""

import re
from functools import lru_cache

from mvtui.lang.codes import Language
from mvtui.lang.en import word_tags as en
from mvtui.lang.hbs import word_tags as hbs
from mvtui.lang.normalization import fold_cached
from mvtui.lang.rules import get_rules, is_generic_sentiment_word

CONJUNCTION, DETERMINER, ADVERB, ADJECTIVE, NOUN, PLURAL_NOUN, VERB, PLURAL_VERB, OTHER = "cdranNvVx"

# A pronoun is no new subject (`and it was cold`). A plural verb after a singular noun has a coordinated
# subject (`food and service were good`).
FINITE_CLAUSE = re.compile(rb"c(?=(d?r*a*(?:n{0,2}Nr*[vV]|n{1,3}r*v)))")
"""`and the delivery was late`"""
VERBLESS_CLAUSE = re.compile(rb"(?<=a)c(?=(d?[nN]{1,2}r*a(?![nN])))")
"""`hrana odlična i dostava spora`"""
NOUN_PHRASE_PAIR = re.compile(rb"(?<=a[nN])c(?=(d?r*a+[nN]))")
"""`great food and slow service`"""


@lru_cache(maxsize=1 << 17)
def tag_word(word: str, language: Language) -> str:
    """Return the most likely tag of `word`. A content word with no other evidence is a noun."""
    word, rules, tags = fold_cached(word), get_rules(language), en if language == "en" else hbs
    if word in rules.conjunctions:
        return CONJUNCTION
    if word in tags.PLURAL_VERBS:
        return PLURAL_VERB
    if word in rules.auxiliaries or word in tags.VERBS:
        return VERB
    if word in tags.DETERMINERS:
        return DETERMINER
    if word in rules.degree_words or word in rules.negators or word in tags.ADVERBS:
        return ADVERB
    if word in rules.stop_words or not word.isalpha():
        return OTHER
    if word not in tags.NOUN_EXCEPTIONS:
        if re.fullmatch(tags.ADJECTIVE_PATTERN, word, re.VERBOSE) or is_generic_sentiment_word(
            word, language
        ):
            return ADJECTIVE
        if re.fullmatch(tags.VERB_PATTERN, word):
            return VERB
        if re.fullmatch(tags.NON_SUBJECT_PATTERN, word):
            return OTHER
    return PLURAL_NOUN if re.fullmatch(tags.PLURAL_PATTERN, word) else NOUN
