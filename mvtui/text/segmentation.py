"""Clause segmentation.

Version 1, `breaks`, is frozen: saved models build their phrase trees and negation scopes from it. Version 2,
`find_fine_breaks`, refines it for reports.
"""

from collections.abc import Iterable
from enum import IntEnum
from functools import cache, partial
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from mvtui.arrays import Ints, Mask
from mvtui.lang import LANGUAGES, Language, detect_languages, resolve_languages
from mvtui.lang import clause_patterns as patterns
from mvtui.lang.en import clause_boundaries as en
from mvtui.lang.hbs import clause_boundaries as hbs
from mvtui.text.tokens import Tokens, is_emoji_or_emoticon
from mvtui.word_cache import WordCache


class Break(IntEnum):
    """The strength of the boundary before a token."""

    NONE = 0
    AND = 1
    COMMA = 2
    CONTRAST = 3
    SENTENCE = 4
    ROW = 5


_LEVEL_BEFORE = dict.fromkeys(hbs.CONJUNCTIONS | en.CONJUNCTIONS, Break.AND)
_LEVEL_BEFORE |= dict.fromkeys(hbs.CONTRAST_OPENERS | en.CONTRAST_OPENERS, Break.CONTRAST)
_LEVEL_AFTER = dict.fromkeys(",:-–—)", Break.COMMA) | dict.fromkeys(
    (".", "...", "!", "?", ";"), Break.SENTENCE
)
# One dictionary lookup per word gives its column in a table of all three roles. Column 0 is for other words.
_ROLE_COLUMNS = {
    word: column
    for column, word in enumerate(["", *{*_LEVEL_BEFORE, *_LEVEL_AFTER, *hbs.AMBIGUOUS_CONTRASTS}])
}
_ROLE_TABLE = np.array(
    [
        (_LEVEL_BEFORE.get(word, 0), _LEVEL_AFTER.get(word, 0), word in hbs.AMBIGUOUS_CONTRASTS)
        for word in _ROLE_COLUMNS
    ],
    np.uint8,
).T
_ROLE_CACHE = WordCache(lambda words: np.fromiter(map(_ROLE_COLUMNS.get, words, repeat(0)), np.uint8))
_SHORT_INTEGERS = WordCache(
    lambda words: np.array([len(word) <= 2 and word.isdigit() for word in words], bool)
)
_EMOJI = WordCache(lambda words: np.fromiter(map(is_emoji_or_emoticon, words), bool))


def _tag_words(language: Language, words: list[str]) -> NDArray[np.bytes_]:
    return np.array([patterns.tag_word(word, language) for word in words], "S1")


_TAGS = {language: WordCache(partial(_tag_words, language)) for language in LANGUAGES}


def breaks(tokens: Tokens) -> Ints:
    """Return the `Break` before each token. Punctuation and emoji stay with the clause that they close."""
    ids = tokens.ids
    level_before, level_after, is_ambiguous_contrast = _ROLE_TABLE[:, _ROLE_CACHE.look_up(tokens)]
    can_open_clause = np.strings.isalnum(tokens.initials) | (tokens.initials == "(")

    levels: Ints = level_before[ids]
    # A sequence of punctuation marks has the level of its strongest one.
    openers = np.flatnonzero(can_open_clause[ids])
    if len(openers) > 1:
        closing_levels = np.maximum.reduceat(level_after[ids], openers)[:-1]
        is_contrast = (closing_levels == Break.COMMA) & (is_ambiguous_contrast[ids[openers[1:]]] > 0)
        closing_levels[is_contrast] = Break.CONTRAST
        levels[openers[1:]] = np.maximum(levels[openers[1:]], closing_levels)
    row_starts = tokens.offsets[:-1][tokens.lengths > 0]
    # A row that starts with punctuation must not inherit the end of the previous row.
    first_openers = np.searchsorted(openers, row_starts)
    levels[openers[first_openers[first_openers < len(openers)]]] = Break.NONE
    levels[row_starts] = Break.ROW
    return levels


def find_fine_breaks(tokens: Tokens) -> Ints:
    """Return `breaks`, with the boundaries that punctuation omits and without those inside a number.

    A conjunction between clauses with different subjects gets `Break.COMMA`. A row's result does not depend
    on the other rows.
    """
    levels = breaks(tokens)
    languages = np.repeat(resolve_languages(detect_languages(tokens), "hr"), tokens.lengths)
    is_row_start = levels == Break.ROW

    def match_words(selected_words: Iterable[str]) -> Mask:
        return tokens.match_words(frozenset(selected_words))[tokens.ids]

    def shift_back(mask: Mask) -> Mask:
        """Return whether the next token of the same row is in `mask`."""
        return np.append((mask & ~is_row_start)[1:], False)[: len(mask)]

    def shift_forward(mask: Mask) -> Mask:
        """Return whether the previous token of the same row is in `mask`."""
        return np.where(is_row_start, False, np.roll(mask, 1))

    is_number, is_word = np.strings.isdigit(tokens.initials)[tokens.ids], tokens.is_word[tokens.ids]
    is_integer = _SHORT_INTEGERS.look_up(tokens)[tokens.ids]
    # `2, 5 h`, `20 - 30 minuta`, `19 : 30`
    levels[is_integer & shift_forward(match_words(set(",.:-–")) & shift_forward(is_integer))] = Break.NONE

    is_contrast = match_words(hbs.AMBIGUOUS_CONTRASTS) & (languages == LANGUAGES.index("hr"))
    is_contrast &= shift_forward(is_word) & shift_back(is_word & ~match_words(hbs.AFTER_FALSE_CONTRAST))
    is_contrast |= match_words({"samo"}) & shift_back(match_words(hbs.AFTER_EXCEPTIVE_SAMO))
    for level, mask in (
        (Break.COMMA, match_words({"("})),
        (Break.CONTRAST, is_contrast),
        (Break.SENTENCE, shift_forward(_EMOJI.look_up(tokens)[tokens.ids]) & (is_word | is_number)),
    ):
        levels[mask] = np.maximum(levels[mask], level)
    for index, language in enumerate(LANGUAGES):
        if len(positions := np.flatnonzero(languages == index)):
            conjunctions = _find_clause_conjunctions(
                tokens, tokens.ids[positions], levels[positions], language
            )
            levels[positions[conjunctions]] = Break.COMMA
    return levels


def _find_clause_conjunctions(tokens: Tokens, ids: Ints, levels: Ints, language: Language) -> Ints:
    """Return the positions in `ids` of the conjunctions that join two clauses with different subjects."""
    used_ids = np.flatnonzero(np.bincount(ids))
    word_tags = np.zeros(len(tokens.words), "S1")
    word_tags[used_ids] = _TAGS[language].look_up(tokens.select_words(used_ids))
    tags = word_tags[ids]
    clause_starts = np.append(np.flatnonzero(levels >= Break.COMMA), len(ids))

    @cache
    def find_tags(selected_tags: tuple[str, ...]) -> Ints:
        return np.flatnonzero(np.isin(word_tags, np.array(selected_tags, "S1"))[ids])

    def has_tag_before(positions: Ints, *selected_tags: str) -> Mask:
        """Return whether the clause has one of `selected_tags` before each of `positions`."""
        tag_positions = find_tags(selected_tags)
        starts = clause_starts[np.searchsorted(clause_starts, positions, "right") - 1]
        return np.searchsorted(tag_positions, positions) > np.searchsorted(tag_positions, starts)

    conjunctions = []
    for pattern in (patterns.FINITE_CLAUSE, patterns.VERBLESS_CLAUSE, patterns.NOUN_PHRASE_PAIR):
        spans = [(match.start(), match.end(1)) for match in pattern.finditer(tags.tobytes())]
        starts, ends = np.array(spans, np.int64).reshape(-1, 2).T
        is_in_one_clause = ends <= clause_starts[np.searchsorted(clause_starts, starts, "right")]
        starts = starts[is_in_one_clause & (levels[starts] == Break.AND)]
        has_verb = has_tag_before(starts, patterns.VERB, patterns.PLURAL_VERB)
        has_noun = has_tag_before(starts, patterns.NOUN, patterns.PLURAL_NOUN)
        is_fragment = has_noun & has_tag_before(starts, patterns.ADJECTIVE)
        # After a verb, both noun phrases are its objects, and share any negation.
        is_clause = (
            is_fragment & ~has_verb if pattern is patterns.NOUN_PHRASE_PAIR else is_fragment | has_verb
        )
        conjunctions.append(starts[is_clause])
    return np.concatenate(conjunctions)
