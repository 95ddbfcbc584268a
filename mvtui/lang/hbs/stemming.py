"""Suffix stripping. Saved models depend on its output: see `mvtui.lang.stemming`."""

import re
from collections.abc import Iterator

from mvtui.lang.hbs.morphology import drop_fleeting_a, join_consonants
from mvtui.lang.wordlists import parse_words

SUFFIX_PATTERN = "[aie](ti|l[aeio]|o)|[ai]ma|[oe]g[a]?|[oe]m|oj|i[mh]|[aeiou]"
IRREGULAR_STEMS = {
    form: line.split()[0]
    for line in (
        "nije nisam nisi nismo niste nisu",
        "nece necu neces necemo necete",
        "nikad nikada",
        "stici stigao stigla stiglo stigli stigle stize stizu stigne stignu",
        "doci dosao dosla doslo dosli dosle dodje dodju",
    )
    for form in line.split()
}

# Dropping a final vowel also serves other inflected languages.
_SUFFIXES = parse_words("""
a e i o u om em og oj ih im oga ome omu ima ama
am amo ate aju ao ala alo ali ale ati anje anja anju
imo ite io ila ilo ili ile iti jenje jenja jenju jenjem emo ete eo ela elo eli
""")
_MAX_SUFFIX_LENGTH = max(map(len, _SUFFIXES))
_FLEETING_A_V1 = re.compile(r"(.{2,}[^aeiou])a([nrkcvl])")
_REDUCIBLE_STEM = re.compile(r"(.{3,})a([nkrc])")


def generate_stems(word: str, version: int) -> Iterator[str]:
    yield word
    for length in range(1, _MAX_SUFFIX_LENGTH + 1):
        if word[-length:] in _SUFFIXES:
            yield word[:-length]
    if version == 1:
        if match := _FLEETING_A_V1.fullmatch(word):
            yield match[1] + match[2]
    elif oblique_stem := drop_fleeting_a(word):
        yield oblique_stem
    if word.endswith("ao"):  # topao, topla
        yield word[:-2] + "l"


def reduce_stem(stem: str, version: int) -> str:
    """Drop a fleeting a from `stem`, before those consonants only where that is seldom wrong."""
    match = _REDUCIBLE_STEM.fullmatch(stem)
    if not match:
        return stem
    return match[1] + match[2] if version == 1 else join_consonants(match[1], match[2])
