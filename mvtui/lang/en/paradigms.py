"""The paradigm of a lemma whose part of speech is known. `irregular_forms` replace the regular ones."""

import re
from collections.abc import Sequence

from mvtui.lang.en.stemming import SHORT_SYLLABLE

_CONSONANT_Y = re.compile("[^aeiou]y$")
_ADVERB_SUFFIXES = {"ic": "ically", "ble": "bly", "ll": "lly", "ly": "ly", "y": "ily", "": "ly"}


def inflect_adjective(lemma: str, irregular_forms: Sequence[str] = ()) -> list[str]:
    """Return the lemma, the adverb, and the degrees of a monosyllabic adjective."""
    suffix = next(filter(lemma.endswith, _ADVERB_SUFFIXES))
    forms = [lemma.removesuffix(suffix) + _ADVERB_SUFFIXES[suffix]]
    if len(re.findall("[aeiou]+", lemma.removesuffix("e"))) == 1:
        forms += [_add_vowel_suffix(lemma, "er"), _add_vowel_suffix(lemma, "est")]
    return [lemma, *(irregular_forms or forms)]


def inflect_noun(lemma: str, irregular_forms: Sequence[str] = ()) -> list[str]:
    return [lemma, _add_s(lemma), *irregular_forms]


def inflect_verb(lemma: str, irregular_forms: Sequence[str] = ()) -> list[str]:
    past_forms = irregular_forms or [_add_vowel_suffix(lemma, "ed")]
    return list(dict.fromkeys([lemma, _add_s(lemma), _add_vowel_suffix(lemma, "ing"), *past_forms]))


def _add_s(lemma: str) -> str:
    if _CONSONANT_Y.search(lemma):
        return lemma[:-1] + "ies"
    return lemma + ("es" if lemma.endswith(("s", "x", "z", "ch", "sh")) else "s")


def _add_vowel_suffix(lemma: str, suffix: str) -> str:
    if SHORT_SYLLABLE.fullmatch(lemma):
        return lemma + lemma[-1] + suffix
    if _CONSONANT_Y.search(lemma) and suffix != "ing":
        return lemma[:-1] + "i" + suffix
    if lemma.endswith("ee") and suffix == "ing":
        return lemma + suffix
    return lemma.removesuffix("e") + suffix
