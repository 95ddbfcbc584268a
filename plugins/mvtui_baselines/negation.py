"""Negation scopes."""

import numpy as np

from mvtui.plugin import LANGUAGES, Break, Ints, Mask, Tokens, breaks, get_rules
from mvtui_baselines.ngrams import WordHasher

DEFAULT_NEGATORS = sorted({word for language in LANGUAGES for word in get_rules(language).negators})
UNSTORED_NEGATORS = (
    "ne ni niti nije nisam nisi nismo niste nisu nema nemam nemamo nemaju nemoj nemojte necu nece necemo "
    "nikad nikada nimalo nikako bez not n't no never without"
)
"""The negators of a model file that has no list of its own."""

_MAX_SCOPE_LENGTH = 6


def find_negated_tokens(tokens: Tokens, word_keys: Ints, negators: list[str]) -> Mask:
    """Return a mask of the words that follow one of `negators` closely, within its clause."""
    positions = np.arange(len(tokens.ids), dtype=np.int32)
    is_negator = np.isin(word_keys, WordHasher.from_words(negators).word_keys)[tokens.ids]
    last_negators = np.maximum.accumulate(np.where(is_negator, positions, -1))
    clause_starts = np.maximum.accumulate(np.where(breaks(tokens) >= Break.COMMA, positions, 0))
    is_in_scope: Mask = (clause_starts <= last_negators) & (positions <= last_negators + _MAX_SCOPE_LENGTH)
    return is_in_scope & ~is_negator & tokens.is_word[tokens.ids]
