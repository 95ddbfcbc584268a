"""The paradigm of a lemma whose part of speech is known, with diacritics.

The rules overgenerate rather than miss a common form. `irregular_forms` are added to the result; for an
adjective with an irregular stem, the first is the feminine nominative.
"""

import re
from collections.abc import Iterable, Sequence

from mvtui.lang.hbs.morphology import IOTATIONS, SIBILARIZATIONS, join_consonants, replace_suffix

_PALATALS = ("č", "ć", "đ", "š", "ž", "j", "št")
_HARD_SUFFIXES = ("i", "a", "o", "e", "u", "og", "oga", "om", "ome", "oj", "im", "ima", "ih")
_SOFT_SUFFIXES = ("i", "a", "e", "u", "eg", "ega", "em", "om", "oj", "im", "ima", "ih")
# Passive participles have no fleeting a: režiran, pohovan, kuhan, očekivan.
_PARTICIPLE = re.compile(r"(iran|ovan|[uo]han|uvan|avan|(čeki|rađi|zni)van|zasnivan)$")


def agree_adjective(lemma: str, gender: str, number: str, irregular_forms: Sequence[str] = ()) -> str:
    """Return the nominative for `gender` (m, f, n) and `number` (sg, pl)."""
    stem = _find_adjective_stem(lemma, irregular_forms)
    if number == "pl":
        return stem + {"m": "i", "f": "e", "n": "a"}[gender]
    return {"m": lemma, "f": stem + "a", "n": stem + ("e" if stem.endswith(_PALATALS) else "o")}[gender]


def inflect_adjective(lemma: str, irregular_forms: Sequence[str] = ()) -> list[str]:
    """Return every gender and case, the adverb, the comparative and the superlative."""
    stem = _find_adjective_stem(lemma, irregular_forms)
    forms = _add_suffixes(stem, _SOFT_SUFFIXES if stem.endswith(_PALATALS) else _HARD_SUFFIXES)
    if not lemma.endswith("i"):
        for degree in (f"{stem}ij", f"naj{stem}ij"):
            forms += _add_suffixes(degree, ("i", "a", "e", "u", "eg", "em", "ih", "im"))
    return list(dict.fromkeys([lemma, *forms, *irregular_forms]))


def inflect_noun(lemma: str, irregular_forms: Sequence[str] = ()) -> list[str]:
    """Return every case in both numbers. The declension is inferred from the suffix."""
    stem = lemma[:-1]
    if lemma.endswith("a"):
        forms = [
            *_add_suffixes(stem, ("e", "i", "u", "om", "ama")),
            replace_suffix(stem, SIBILARIZATIONS) + "i",
        ]
    elif lemma.endswith(("ao", "io", "eo", "i", "u")):
        forms = []
    elif lemma.endswith(("o", "e")):
        forms = _add_suffixes(stem, ("a", "u", lemma[-1] + "m", "ima"))
    elif lemma.endswith("ost") and len(lemma) > 4:
        forms = [*_add_suffixes(lemma, ("i", "ima")), lemma[:-2] + "šću"]
    else:
        forms = _decline_masculine(lemma)
        if re.search(r"[aeiour].*(ac|ak|zam)$", lemma):
            oblique_stem = join_consonants(lemma[:-2], lemma[-1])
            forms += _decline_masculine(oblique_stem)
            # Both spellings occur: dodatci, dodaci.
            forms += _add_suffixes(re.sub("[td][kc]$", "c", oblique_stem), ("i", "ima"))
    return list(dict.fromkeys([lemma, *forms, *irregular_forms]))


def inflect_verb(lemma: str, irregular_forms: Sequence[str] = ()) -> list[str]:
    """Return the present, plural imperative, short infinitive, l-participles and passive participle."""
    # These classes change their stem.
    if lemma.endswith(("ći", "ijeti", "asti", "esti", "risti")) or lemma == "biti":
        return list(dict.fromkeys([lemma, *irregular_forms]))
    base = lemma[:-2]
    forms = [lemma[:-1], *_add_suffixes(base, ("o", "la", "lo", "li", "le"))]
    if base.endswith("je"):
        forms.append(base[:-2] + "io")
    if base.endswith("a"):
        present, passive = _conjugate_present(base[:-1], "a"), base + "n"
        if base.endswith(("ova", "iva")):
            present += _conjugate_present(base[:-3] + "uj", "e")
        elif base.endswith("isa"):
            present += _conjugate_present(base[:-2] + "š", "e")
    elif base.endswith("u"):
        present, passive = _conjugate_present(base[:-1], "e"), base + "t"
    else:
        stem = re.sub("(je|e|i)$", "", base)
        present, passive = _conjugate_present(stem, "i"), replace_suffix(stem, IOTATIONS) + "en"
    # A monosyllabic stem would yield other words (piti: pe, pi).
    if len(base) > 3:
        forms += present + _add_suffixes(passive, ("", "a", "o", "i", "e", "u"))
    elif base.endswith("a"):
        forms += present
    return list(dict.fromkeys([lemma, *forms, *irregular_forms]))


def _add_suffixes(stem: str, suffixes: Iterable[str]) -> list[str]:
    return [stem + suffix for suffix in suffixes]


def _find_adjective_stem(lemma: str, irregular_forms: Sequence[str]) -> str:
    if irregular_forms and irregular_forms[0].endswith("a"):
        return irregular_forms[0][:-1]
    if lemma.endswith("i"):
        return lemma[:-1]
    if lemma.endswith("o"):
        return lemma[:-1] + "l"
    if re.search(r"[aeiour].*(an|ak|[bdt]ar)$", lemma) and not _PARTICIPLE.search(lemma):
        return join_consonants(lemma[:-2], lemma[-1])
    return lemma


def _decline_masculine(stem: str) -> list[str]:
    is_soft = stem.endswith((*_PALATALS, "c"))
    forms = _add_suffixes(stem, ("a", "u", "om", "e", "em") if is_soft else ("a", "u", "om", "e"))
    forms += _add_suffixes(replace_suffix(stem, SIBILARIZATIONS), ("i", "ima"))
    if len(re.findall("[aeiou]", stem)) <= 1:
        forms += _add_suffixes(stem + ("ev" if is_soft else "ov"), ("i", "a", "e", "ima"))
    return forms


def _conjugate_present(stem: str, vowel: str) -> list[str]:
    """Return the present tense and the plural imperative."""
    third_plural, imperative = {"a": ("aju", "ajte"), "i": ("e", "ite"), "e": ("u", "ite")}[vowel]
    if stem.endswith("uj"):
        imperative = "te"
    return [*_add_suffixes(stem + vowel, ("m", "š", "", "mo", "te")), stem + third_plural, stem + imperative]
