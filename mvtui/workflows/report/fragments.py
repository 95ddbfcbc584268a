"""Completion of fragments that a comma cuts off from their predicate.

In "the service, however, was great" or "volimo hranu, piće i atmosferu", a theme's segment is neutral alone.
It is rejoined only where grammar links it to its neighbour, so that no sign is borrowed from another
statement: "odlična pizza, dlaka u juhi" stays two clauses.
"""

from collections.abc import Iterable

import numpy as np

from mvtui.arrays import Ints, Mask, row_sums
from mvtui.lang import LANGUAGES, get_rules
from mvtui.lang.dependent_clauses import MODIFIER_OPENERS, RESUMPTIVE_PRONOUNS
from mvtui.text.segmentation import Break
from mvtui.workflows.report.clause_sentiment import Clauses

_MAX_ITEM_LENGTH, _MAX_LIST_TAIL_LENGTH = 2, 6


def find_complete_spans(clauses: Clauses) -> tuple[Ints, Ints]:
    """Return the start and end token of each clause, with the segments that complete it.

    A leading contrast word is left out.
    """
    tokens, rules = clauses.tokens, [get_rules(language) for language in LANGUAGES]

    def mark_words(word_sets: Iterable[frozenset[str]]) -> Mask:
        return tokens.match_words(frozenset[str]().union(*word_sets), folded=True)

    is_auxiliary, first_words = (
        mark_words(rule.auxiliaries for rule in rules),
        tokens.ids[tokens.offsets[:-1]],
    )
    is_conjunction = mark_words(rule.conjunctions for rule in rules)
    word_counts = row_sums(tokens.is_word[tokens.ids], tokens.offsets)
    is_verbless = row_sums(is_auxiliary[tokens.ids], tokens.offsets) == 0
    is_item = is_verbless & (word_counts <= _MAX_ITEM_LENGTH)
    is_list_tail = is_verbless & (word_counts <= _MAX_LIST_TAIL_LENGTH) & ~is_conjunction[first_words]
    is_list_tail &= row_sums(is_conjunction[tokens.ids], tokens.offsets) > 0
    is_modifier = mark_words(MODIFIER_OPENERS.values())[first_words]
    is_predicate = (is_auxiliary | mark_words(RESUMPTIVE_PRONOUNS.values()))[first_words]

    # Entry `c` of each mask concerns the boundary before clause `c`.
    is_comma = clauses.levels < Break.CONTRAST
    # An item is the middle of a list only if the list goes on: a last bare noun is a statement of its own.
    is_list_item = is_item & np.roll(is_comma & (is_item | is_list_tail), -1)
    needs_previous = is_comma & (is_modifier | is_list_tail | is_list_item)
    completes_previous = is_comma & (
        is_modifier | is_predicate | np.roll(is_item | (is_modifier & ~is_comma), 1)
    )
    first_clauses = np.flatnonzero(~needs_previous)[np.cumsum(~needs_previous) - 1]
    last_clauses = np.flatnonzero(np.append(~completes_previous[1:], True))[
        np.cumsum(~completes_previous) - 1
    ]
    # The model discounts what follows "although", in favour of a main clause that is not in this span.
    has_opener = mark_words(rule.contrast_words for rule in rules)[first_words] & (tokens.lengths > 1)
    has_opener &= ~mark_words(rule.negators for rule in rules)[first_words]
    return (clauses.starts + has_opener)[first_clauses], clauses.ends[last_clauses]
