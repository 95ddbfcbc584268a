"""The forms that a seed word may take, made by rule.

Most forms made here are no words, and so never match. No corpus has a say: a theme matches the same words
in every run and in next month's file. Everything is spelled without diacritics.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

from mvtui.workflows.tags.editing import Language


def _groups(*lines: str) -> dict[str, frozenset[str]]:
    return {word: frozenset(line.split()) for line in lines for word in line.split()}


# Small words, which stand for one another and take no endings.
_SMALL: dict[Language, dict[str, frozenset[str]]] = {
    "slavic": _groups(
        "ne nisam nisi nije nismo niste nisu",
        "sam si je smo ste su",
        "bio bila bilo bili bile bude budu",
        "s sa",
        "nikad nikada",
        "nakon posle poslije",
        "pre prije",
        "uvijek uvek",
        *"bez ali kod oko ili sve sto kao".split(),  # noqa: SIM905
    ),
    "english": _groups(
        "not n't never cannot",
        "is are was were am be been 's 're 'm",
        "do does did",
        "has have had 've",
        "a an the",
        *"too very without off out for but and its his this".split(),  # noqa: SIM905
    ),
}
_IRREGULAR: dict[Language, dict[str, frozenset[str]]] = {
    "slavic": _groups(
        "stici stigao stigo stigla stiglo stigli stigle stize stizu stigne stignu "
        "doci dosao dosla doslo dosli dosle dodje dodju dolazi dolaze",
        "poslati poslao poslala poslali posalje posalju posaljete salje salju saljete",
        "donijeti doneti donio doneo donijela donela donijeli doneli donese donesu",
    ),
    "english": _groups(
        *("get got gotten", "come came", "take took taken", "break broke broken", "forget forgot forgotten"),
        *("send sent", "bring brought", "buy bought", "pay paid", "lose lost", "eat ate eaten", "make made"),
        *("give gave given", "write wrote written", "freeze froze frozen", "steal stole stolen"),
        *("bad worse worst", "child children", "man men", "woman women"),
    ),
}
# Stems that Croatian, Bosnian and Serbian choose differently.
_REGIONAL = _groups(
    *("kruh hljeb hleb", "krumpir krompir", "krumpiric krompiric", "juh corb", "riz pirinac pirinc"),
    *("umak umac sos", "rajcic paradajz", "narudzb porudzbin narudzbin", "naruc poruc", "tanjur tanjir"),
    *("toc tac", "tocn tacn", "kuhan kuvan", "suh suv", "kav kaf", "zlic kasik", "vilic viljusk"),
)

_NOMINAL = ("", *"a e i o u om em og eg oj ih im oga ome omu ima ama ovi ove ova ovima evi eve eva".split())  # noqa: SIM905
_COMPARED = tuple(f"ij{ending}" for ending in ("a", "e", "i", "u", "eg", "em", "im", "ih", "om", "oj"))


def _conjugation(present: str, past: str, others: str) -> tuple[str, ...]:
    return (
        *(present + person for person in ("", "m", "s", "mo", "te")),
        *(past + ending for ending in ("o", "la", "lo", "li", "le", "ti", "t", "h")),
        *others.split(),
    )


_PARTICIPLE = tuple(f"en{ending}" for ending in (*_NOMINAL[:15], "je", "ja", "ju", "jem", "jima"))
_I_VERB = _conjugation("i", "i", "e eo ela elo eli ele eti ije ijem ijemo ijete iju ija ijam ijamo ijaju")
_A_VERB = _conjugation("a", "a", "aju ajte ajuci anje anja anju anjem")
_SOFTENED = {"d": "dj", "t": "c", "k": "c", "g": "z", "h": "s"} | {c: f"{c}j" for c in "nl"}
_SOFTENED |= {c: f"{c}lj" for c in "pbmv"}
# Prefixes that mostly leave the meaning alone: zakasniti, ohladiti; preslano, polupečeno.
_VERB_PREFIXES = ("o", "za", "po", "sa")
_DEGREE_PREFIXES = ("pre", "polu", "naj")
_LOOSE_PREFIXES = {"slavic": "o za po sa pre polu naj pro ras raz na ne u", "english": "un re over under"}
_LOOK_ALIKES = ("preporu", "pregled", "predaj", "prenos", "ocjen", "ocijen", "ocen")

_SHORTEST_STEM = 3
_FLEETING_A = re.compile(r"(.+[^aeiou])a([nrkcvlmt])")
_CLUSTER = re.compile(r"(.*[aeiour].*[^aeiou])([nrkcvlmt])")
_JAT = re.compile(r"(?<=[^aeiou])(?:ije|je|e)(?=[^aeiou])")
_SHORT_SYLLABLE = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]")


def is_function_word(word: str, language: Language) -> bool:
    return len(word) < _SHORTEST_STEM or word in _SMALL[language]


@lru_cache(maxsize=512)
def generate_forms(word: str, language: Language) -> frozenset[str]:
    """`word` is folded, and is among its forms."""
    if is_function_word(word, language) or not word.isalpha():
        return _SMALL[language].get(word, frozenset([word]))
    if language == "english":
        bases = {base for stem in _english_stems(word) for base in _IRREGULAR[language].get(stem, [stem])}
        made = {form for base in bases for form in _english_forms(base)}
    else:
        made = set(_IRREGULAR[language].get(word) or _slavic_forms(word))
        made = {form for form in made if not form.startswith(_LOOK_ALIKES) or word.startswith(_LOOK_ALIKES)}
        made |= {form.replace("dj", "d") for form in made if "dj" in form}
        made |= {form + form[-1] for form in made if form[-1] in "aeiou"}  # the tokeniser's `kasneeee`
    return frozenset(made - _SMALL[language].keys() | {word})


def generate_related_prefixes(word: str, language: Language) -> list[str]:
    """How looser relatives of the word begin, such as `hladnjak` and `prohladno`."""
    stems = _english_stems(word) if language == "english" else _stems(word, _NOMINAL + _I_VERB + _A_VERB)
    root = word[: max(min(map(len, stems), default=len(word)), _SHORTEST_STEM + 1)]
    return [prefix + root for prefix in ("", *_LOOSE_PREFIXES[language].split())]


def _stems(word: str, endings: tuple[str, ...]) -> set[str]:
    stems = {word.removesuffix(ending) for ending in endings if word.endswith(ending)}
    return {stem for stem in stems if len(stem) >= _SHORTEST_STEM and stem[-1] not in "aeiou"}


def _spellings(stems: set[str]) -> set[str]:
    """With each reflex of jat (lijep, ljep, lep) and each region's word."""
    found = {other for stem in stems for other in _REGIONAL.get(stem, [stem])}
    for stem in stems:
        for jat, reflex in product(_JAT.finditer(stem), ("e", "je", "ije")):
            found.add(stem[: jat.start()] + reflex + stem[jat.end() :])
    return found


def _softened(stem: str) -> str:
    return stem[:-1] + _SOFTENED.get(stem[-1], stem[-1])


def _slavic_forms(word: str) -> Iterator[str]:
    """The word may be a noun, an adjective or a verb: it gets the forms of each that its ending allows."""
    nominal = _stems(word, _NOMINAL)
    if fleeting := _FLEETING_A.fullmatch(word):  # hladan, hladna
        nominal.add(fleeting[1] + fleeting[2])
    if word.endswith(("ao", "eo")):  # topao, topla; kiseo, kisela
        nominal.add(word[:-2] + ("l" if word[-2] == "a" else "el"))
    for stem, prefix in product(_spellings(nominal), ("", *_DEGREE_PREFIXES)):
        if not prefix or len(stem) > _SHORTEST_STEM:
            yield from (prefix + form for form in _declined(stem))

    i_stems = _stems(word, _I_VERB)
    for soft in _stems(word, _PARTICIPLE):  # kašnjenje, kasni
        guesses = () if soft.endswith("ij") else (soft, soft[:-1], soft[:-2])  # cijena is no participle
        i_stems |= {stem for stem in guesses if len(stem) >= _SHORTEST_STEM and _softened(stem) == soft}
    for stem in _spellings(i_stems):
        yield from _prefixed(stem, _i_verb(stem), bare=True)
    for stem in _spellings(_stems(word, _A_VERB)):
        yield from _prefixed(stem, [stem + ending for ending in _A_VERB], bare=True)
    for stem in nominal:
        if stem.endswith("n") and stem[-2] not in "aeiou":  # hladna, ohlađena
            yield from _prefixed(stem[:-1], _i_verb(stem[:-1]), bare=False)


def _declined(stem: str) -> Iterator[str]:
    yield from (stem + ending for ending in _NOMINAL + _COMPARED)
    if cluster := _CLUSTER.fullmatch(stem):
        yield cluster[1] + ("ao" if cluster[2] == "l" else "a" + cluster[2])
    if stem.endswith("k"):  # dlaka, dlaci
        yield from (stem[:-1] + "ci", stem[:-1] + "cima")


def _i_verb(stem: str) -> list[str]:
    made = [stem + ending for ending in _I_VERB] + [_softened(stem) + ending for ending in _PARTICIPLE]
    if stem.endswith(("aj", "v")):  # nedostaje, nedostajalo; zaboravi, zaboravljaju
        made += [_softened(stem) + ending for ending in _A_VERB]
    return made


def _prefixed(stem: str, made: list[str], bare: bool) -> Iterator[str]:
    """A short stem takes no prefix: too many other words would look like it."""
    prefixes = ("",) * bare + _VERB_PREFIXES * (len(stem) > _SHORTEST_STEM)
    return (prefix + form for prefix in prefixes for form in made)


def _english_stems(word: str) -> set[str]:
    stems = {word}
    if word.endswith(("ies", "ied")):
        stems.add(word[:-3] + "y")
    if word.endswith("s") and not word.endswith(("ss", "us", "is", "news")):
        stems.add(word[:-2] if word.endswith(("sses", "xes", "shes", "ches")) else word[:-1])
    elif word.endswith(("ed", "ing")) and not word.endswith("eed"):
        stem = word[:-2] if word[-1] == "d" else word[:-3]
        stems |= {stem + "e"} if _SHORT_SYLLABLE.fullmatch(stem) else {stem, stem + "e"}
        if stem[-1:] == stem[-2:-1]:
            stems.add(stem[:-1])
    return {stem for stem in stems if len(stem) >= _SHORTEST_STEM}


def _english_forms(stem: str) -> Iterator[str]:
    """No -er or -ly: a waiter is no wait, and lately is not late."""
    yield from (stem, stem + "s", stem + "ness")
    if stem.endswith("y"):
        yield from (stem[:-1] + ending for ending in ("ies", "ied", "iness"))
    if stem.endswith(("s", "x", "h", "o")):
        yield stem + "es"
    doubled = stem + stem[-1]
    for base in (doubled,) if _SHORT_SYLLABLE.fullmatch(stem) else (stem.removesuffix("e"), doubled):
        yield from (base + "ed", base + "ing")
