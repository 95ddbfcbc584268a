"""Declension and conjugation of a word whose part of speech is unknown."""

import re
from collections.abc import Iterator
from itertools import product

from mvtui.lang.hbs.morphology import (
    IOTATIONS,
    SIBILARIZATIONS,
    drop_fleeting_a,
    insert_fleeting_a,
    replace_suffix,
)
from mvtui.lang.normalization import fold
from mvtui.lang.stemming import MIN_STEM_LENGTH
from mvtui.lang.wordlists import parse_word_groups, parse_words

FUNCTION_WORD_GROUPS = parse_word_groups(
    "ne nisam nisi nije nismo niste nisu",
    "sam si je smo ste su",
    "bio bila bilo bili bile bude budu",
    *("s sa", "nikad nikada", "nakon posle poslije", "pre prije", "uvijek uvek"),
    *("bez", "ali", "kod", "oko", "ili", "sve", "sto", "kao"),
)
"""The words of a group match one another, and take no suffixes."""
DERIVATIONAL_PREFIXES = ("o", "za", "po", "sa", "pre", "polu", "naj", "pro", "ras", "raz", "na", "ne", "u")

_IRREGULAR_FORMS = parse_word_groups(
    "stici stigao stigo stigla stiglo stigli stigle stize stizu stigne stignu "
    "doci dosao dosla doslo dosli dosle dodje dodju dolazi dolaze",
    "poslati poslao poslala poslali posalje posalju posaljete salje salju saljete",
    "donijeti doneti donio doneo donijela donela donijeli doneli donese donesu",
)
_REGIONAL_STEMS = parse_word_groups(
    *("kruh hljeb hleb", "krumpir krompir", "krumpiric krompiric", "juh corb", "riz pirinac pirinc"),
    *("umak umac sos", "rajcic paradajz", "narudzb porudzbin narudzbin", "naruc poruc", "tanjur tanjir"),
    *("toc tac", "tocn tacn", "kuhan kuvan", "suh suv", "kav kaf", "zlic kasik", "vilic viljusk"),
)
# Each is a common stem as written, and another one with diacritics: kosa and koš, pica and piće.
_MINIMAL_PAIR_STEMS = parse_words(
    "bas car cas cel cest kas kos koz kuc lic mas pas pic ros rus sal sir sok sum vaz vez"
)

_CASE_SUFFIXES = ("", "a", "e", "i", "o", "u", "om", "em", "og", "eg", "oj", "ih", "im", "oga", "ome")
_NOMINAL_SUFFIXES = (*_CASE_SUFFIXES, "omu", "ima", "ama", "ovi", "ove", "ova", "ovima", "evi", "eve", "eva")
_COMPARATIVE_SUFFIXES = tuple(
    f"ij{case}" for case in ("a", "e", "i", "u", "eg", "em", "im", "ih", "om", "oj")
)
_PARTICIPLE_SUFFIXES = tuple(f"en{case}" for case in (*_CASE_SUFFIXES, "je", "ja", "ju", "jem", "jima"))


def _build_conjugation(vowel: str, other_suffixes: str) -> tuple[str, ...]:
    present, past = ("", "m", "s", "mo", "te"), ("o", "la", "lo", "li", "le", "ti", "t", "h")
    return (*(vowel + suffix for suffix in present + past), *other_suffixes.split())


_I_VERB_SUFFIXES = _build_conjugation(
    "i", "e eo ela elo eli ele eti ije ijem ijemo ijete iju ija ijam ijamo ijaju"
)
_A_VERB_SUFFIXES = _build_conjugation("a", "aju ajte ajuci anje anja anju anjem")
_FOLDED_IOTATIONS = {suffix: fold(iotated) for suffix, iotated in IOTATIONS.items()} | SIBILARIZATIONS
# Prefixes that mostly preserve the meaning: zakasniti, ohladiti; preslano, polupečeno.
_VERB_PREFIXES = ("o", "za", "po", "sa")
_DEGREE_PREFIXES = ("pre", "polu", "naj")
# Words that only look prefixed: preporuka is no form of poruka.
_FALSE_DERIVATIONS = ("preporu", "pregled", "predaj", "prenos", "ocjen", "ocijen", "ocen")
_JAT = re.compile(r"(?<=[^aeiou])(?:ije|je|e)(?=[^aeiou])")


def generate_forms(word: str) -> set[str]:
    forms = set(_IRREGULAR_FORMS.get(word) or _generate_regular_forms(word))
    if not word.startswith(_FALSE_DERIVATIONS):
        forms = {form for form in forms if not form.startswith(_FALSE_DERIVATIONS)}
    forms |= {form.replace("dj", "d") for form in forms if "dj" in form}
    # The tokenizer shortens `kasneeee` to `kasnee`.
    return forms | {form + form[-1] for form in forms if form[-1] in "aeiou"}


def find_stems(
    word: str, suffixes: tuple[str, ...] = _NOMINAL_SUFFIXES + _I_VERB_SUFFIXES + _A_VERB_SUFFIXES
) -> set[str]:
    stems = {word.removesuffix(suffix) for suffix in suffixes if word.endswith(suffix)}
    return {stem for stem in stems if len(stem) >= MIN_STEM_LENGTH and stem[-1] not in "aeiou"}


def has_conflicting_diacritics(seed: str, word: str) -> bool:
    """Return whether `word`, a form of `seed` once both are folded, is another word: `košu` for `kosa`.

    Both are normalized but not folded. A `word` without diacritics never conflicts, as many people omit them.
    """
    if word.isascii():
        return False
    return any(
        fold(prefix := word[: len(stem)]) == stem and not prefix.isascii() and not seed.startswith(prefix)
        for stem in find_stems(fold(seed), _NOMINAL_SUFFIXES) & _MINIMAL_PAIR_STEMS
    )


def has_extra_diacritic(stem: str, word: str) -> bool:
    """Return whether `word` has a diacritic where the correctly spelled `stem` has none: `šire` for `sir`."""
    return any(letter in "čćšž" and expected in "csz" for letter, expected in zip(word, stem, strict=False))


def _generate_regular_forms(word: str) -> Iterator[str]:
    """Yield the forms of `word` as a noun, an adjective and a verb, as far as its suffix allows each."""
    nominal_stems = find_stems(word, _NOMINAL_SUFFIXES)
    if oblique_stem := drop_fleeting_a(word):
        nominal_stems.add(oblique_stem)
    if word.endswith(("ao", "eo")):  # topao, topla; kiseo, kisela
        nominal_stems.add(word[:-2] + ("l" if word[-2] == "a" else "el"))
    for stem, prefix in product(_add_variants(nominal_stems), ("", *_DEGREE_PREFIXES)):
        if not prefix or len(stem) > MIN_STEM_LENGTH:
            yield from (prefix + form for form in decline_stem(stem))

    i_stems = find_stems(word, _I_VERB_SUFFIXES)
    for iotated in find_stems(word, _PARTICIPLE_SUFFIXES):  # kašnjenje, kasni
        candidates = () if iotated.endswith("ij") else (iotated, iotated[:-1], iotated[:-2])  # not cijena
        i_stems |= {
            stem for stem in candidates if len(stem) >= MIN_STEM_LENGTH and _iotate_stem(stem) == iotated
        }
    verbs = [(stem, _conjugate_i_verb(stem)) for stem in _add_variants(i_stems)]
    for stem in _add_variants(find_stems(word, _A_VERB_SUFFIXES)):
        verbs.append((stem, [stem + suffix for suffix in _A_VERB_SUFFIXES]))
    for stem, forms in verbs:
        yield from forms
        yield from _add_verb_prefixes(stem, forms)
    for stem in nominal_stems:
        if stem.endswith("n") and stem[-2] not in "aeiou":  # hladna, ohlađena
            yield from _add_verb_prefixes(stem[:-1], _conjugate_i_verb(stem[:-1]))


def _add_variants(stems: set[str]) -> set[str]:
    """Return `stems` with their regional equivalents and each reflex of jat (lijep, ljep, lep)."""
    variants = {variant for stem in stems for variant in _REGIONAL_STEMS.get(stem, [stem])}
    for stem in stems:
        for jat, reflex in product(_JAT.finditer(stem), ("e", "je", "ije")):
            variants.add(stem[: jat.start()] + reflex + stem[jat.end() :])
    return variants


def _iotate_stem(stem: str) -> str:
    return replace_suffix(stem, _FOLDED_IOTATIONS)


def decline_stem(stem: str) -> Iterator[str]:
    """Yield the forms of a folded noun or adjective `stem`."""
    yield from (stem + suffix for suffix in _NOMINAL_SUFFIXES + _COMPARATIVE_SUFFIXES)
    yield from insert_fleeting_a(stem)
    if stem.endswith("ost"):  # ljubaznost, ljubaznošću
        yield stem[:-1] + "cu"
    if stem.endswith("k"):  # dlaka, dlaci
        yield from (stem[:-1] + "ci", stem[:-1] + "cima")


def _conjugate_i_verb(stem: str) -> list[str]:
    # nedostaje, nedostajalo; zaboravi, zaboravljaju
    iotated_suffixes = _PARTICIPLE_SUFFIXES + (_A_VERB_SUFFIXES if stem.endswith(("aj", "v")) else ())
    iotated = _iotate_stem(stem)
    return [stem + suffix for suffix in _I_VERB_SUFFIXES] + [iotated + suffix for suffix in iotated_suffixes]


def _add_verb_prefixes(stem: str, forms: list[str]) -> list[str]:
    """Return the prefixed `forms`. A short `stem` has none, as they would collide with other words."""
    return (
        [prefix + form for prefix in _VERB_PREFIXES for form in forms] if len(stem) > MIN_STEM_LENGTH else []
    )
