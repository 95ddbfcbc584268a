"""Inflection of a word whose part of speech is unknown."""

from collections.abc import Iterator

from mvtui.lang.en.stemming import SHORT_SYLLABLE, generate_stems
from mvtui.lang.stemming import MIN_STEM_LENGTH
from mvtui.lang.wordlists import parse_word_groups

FUNCTION_WORD_GROUPS = parse_word_groups(
    "not n't never cannot",
    "is are was were am be been 's 're 'm",
    *("do does did", "has have had 've", "a an the"),
    *("too", "very", "without", "off", "out", "for", "but", "and", "its", "his", "this"),
)
"""The words of a group match one another, and take no suffixes."""
DERIVATIONAL_PREFIXES = ("un", "re", "over", "under")

_IRREGULAR_FORMS = parse_word_groups(
    *("get got gotten", "come came", "take took taken", "break broke broken", "forget forgot forgotten"),
    *("send sent", "bring brought", "buy bought", "pay paid", "lose lost", "eat ate eaten", "make made"),
    *("give gave given", "write wrote written", "freeze froze frozen", "steal stole stolen"),
    *("bad worse worst", "child children", "man men", "woman women"),
)


def generate_forms(word: str) -> set[str]:
    stems = {form for stem in find_stems(word) for form in _IRREGULAR_FORMS.get(stem, [stem])}
    return {form for stem in stems for form in _inflect_stem(stem)}


def find_stems(word: str) -> set[str]:
    return {stem for stem in (word, *generate_stems(word)) if len(stem) >= MIN_STEM_LENGTH}


def _inflect_stem(stem: str) -> Iterator[str]:
    """Yield no -er or -ly forms, which change the meaning: waiter, lately."""
    yield from (stem, stem + "s", stem + "ness")
    if stem.endswith("y"):
        yield from (stem[:-1] + suffix for suffix in ("ies", "ied", "iness"))
    if stem.endswith(("s", "x", "h", "o")):
        yield stem + "es"
    doubled = stem + stem[-1]
    for base in (doubled,) if SHORT_SYLLABLE.fullmatch(stem) else (stem.removesuffix("e"), doubled):
        yield from (base + "ed", base + "ing")
