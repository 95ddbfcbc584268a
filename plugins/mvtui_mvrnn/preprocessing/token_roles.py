"""Token roles. Models store the role of each word, so a change to these lists affects new models only.

An operator acts on what follows it: its role shapes the tree, and its effect is learned. A `CLAUSAL`
operator (`wish`, `used to`) takes the rest of its clause. `NATIVE` and `FOREIGN` words identify the language.
"""

from collections.abc import Mapping
from functools import cache

import numpy as np

from mvtui.plugin import LANGUAGES, Ints, Language, Mask, Tokens, get_rules, row_sums
from mvtui_mvrnn.preprocessing.subwords import normalize_key

PLAIN, DEGREE, NEGATION, CONTRAST, MARK, NATIVE, FOREIGN, CLAUSAL = range(8)
OPERATORS = (DEGREE, NEGATION, CONTRAST, CLAUSAL)
MIN_LANGUAGE_SHARE = 0.05
"""A language with a smaller share of the training data is foreign to the model..."""
MIN_ROWS_TO_LEARN_LANGUAGE = 40
"""...unless this many rows are written in it."""

# These count as degree words, because pooling cannot tell "visoke cijene" from "visoka kvaliteta".
_SIZE_WORDS = {
    "hr": """mali mala male velik veliki velika velike veliko visok visoka visoke nizak niska niske duga dugo
        kratko prije pre""",
    "en": "small big huge high low long short than",
}


@cache
def get_language_roles(language: Language) -> Mapping[str, int]:
    rules = get_rules(language)
    words_by_role = {
        NEGATION: rules.negators,
        DEGREE: rules.degree_words.union(_SIZE_WORDS[language].split()),
        CONTRAST: rules.contrast_words,
        NATIVE: rules.marker_words,
    }
    return {normalize_key(word): role for role, words in words_by_role.items() for word in sorted(words)}


def select_roles(key_counts: Mapping[str, int]) -> dict[str, int]:
    """Return the roles of both languages. Where they conflict, as on "no", the majority language wins."""

    def count_markers(roles: Mapping[str, int]) -> int:
        return sum(key_counts.get(word, 0) for word, role in roles.items() if role == NATIVE)

    def count_uses(roles: Mapping[str, int]) -> int:
        return sum(key_counts.get(word, 0) for word in roles)

    minority, majority = sorted(map(get_language_roles, LANGUAGES), key=count_uses)
    if count_markers(minority) < MIN_LANGUAGE_SHARE * count_markers(majority):
        minority = {word: FOREIGN if role == NATIVE else role for word, role in minority.items()}
    return {**minority, **majority}


def find_foreign_rows(tokens: Tokens, roles: Ints) -> Mask:
    """Return a flag per row. `roles` has an entry for each of `tokens.words`."""
    if not (roles == FOREIGN).any():
        return np.zeros(len(tokens), bool)
    foreign, native = (row_sums((roles == role)[tokens.ids], tokens.offsets) for role in (FOREIGN, NATIVE))
    return (foreign > 2 * native) & (foreign >= tokens.lengths / 10)


def mark_foreign_as_native(roles: Mapping[str, int]) -> dict[str, int]:
    return {word: NATIVE if role == FOREIGN else role for word, role in roles.items()}


def get_role(key: str, roles: Mapping[str, int]) -> int:
    """Punctuation and emoji are marks. Quotes and brackets are not, so that `nije "dobro"` stays a phrase."""
    if key[:1].isalnum() or key[:1] in "\"'„“”«»([*":
        return roles.get(key, PLAIN)
    return MARK
