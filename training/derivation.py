"""Entries derived by rule from listed ones. They own only spellings that no listed word has."""

import re
from collections.abc import Iterator
from dataclasses import replace

from training.language import Entry, Language
from training.ratings import NEUTRAL, Operator, is_polar, scale_rating

MIN_DERIVED_LENGTH = 6
MIN_MISSPELLED_LENGTH = 7
_IJEKAVIAN = re.compile(r"(?<=[^aeiou])i?je(?=.)")
_RARE_DEGREE_AFFIXES = [(degree, suffix) for degree in ("", "naj") for suffix in ("ijoj", "ijom", "ijima")]
_BRITISH_SPELLINGS = ((r"iz(?=e|ing|ation)", "is"), (r"(?<=...)or(?=s?$|ed$|ing$|ful|less|abl|ite)", "our"))


def derive_entries(language: Language) -> Iterator[Entry]:
    """Yield new words: `nepreporučujem`, `preskupo`, `unhelpful`, `crispness`."""
    derive = _derive_croatian if language.code == "hr" else _derive_english
    for entry in language.get_entries("adjective", "verb"):
        if "-" not in entry.name:
            forms = language.paradigms[entry.name]  # also those that another entry owns
            for derived in derive(replace(entry, forms=forms), language.count_uses(entry) > 0):
                yield replace(
                    derived, forms=[form for form in derived.forms if len(form) >= MIN_DERIVED_LENGTH]
                )


def _add_prefix(prefix: str, entry: Entry, rating: float) -> Entry:
    return Entry(prefix + entry.name, entry.kind, rating, [prefix + form for form in entry.forms])


def _derive_croatian(entry: Entry, is_common: bool) -> Iterator[Entry]:
    if not entry.name.startswith("ne") and (is_common or is_polar(entry.rating)):
        if entry.kind == "verb" or entry.rating != NEUTRAL:
            yield _add_prefix("ne", entry, Operator("negation").apply(entry.rating))
        if entry.kind == "adjective" and not re.search("^pre|i$", entry.name):
            is_praise = entry.rating > 7
            rating = scale_rating(entry.rating, 1.3) if is_praise else Operator("excess").apply(entry.rating)
            yield _add_prefix("pre", entry, rating)
    if entry.kind == "adjective" and is_polar(entry.rating):
        stems = [form[:-2] for form in entry.forms if form.endswith("og")]
        forms = [stem + suffix for stem in stems for suffix in ("ost", "osti", "ošću")]
        yield Entry(f"{entry.name}ost", "noun", scale_rating(entry.rating, 0.85), forms)
        forms = [degree + stem + suffix for stem in stems for degree, suffix in _RARE_DEGREE_AFFIXES]
        yield Entry(entry.name, "adjective", entry.rating, forms)
    if entry.kind == "verb" and is_polar(entry.rating):
        yield Entry(entry.name, "verb", entry.rating, list(_generate_deverbal_forms(entry)))


def _generate_deverbal_forms(verb: Entry) -> Iterator[str]:
    """Yield the forms that `inflect_verb` omits: declined participles, verbal nouns, the joined future."""
    for form in verb.forms:
        if form.endswith(("an", "en")):
            yield from (form + suffix for suffix in ("og", "om", "oj", "ih", "im", "je", "ja", "ju", "jem"))
        elif form.endswith(("aju", "uju")):
            yield from (f"{form}ć{suffix}" for suffix in ("i", "a", "e", "u", "eg", "em", "oj", "ih", "im"))
    if verb.name.endswith("ti"):
        yield from (verb.name[:-2] + suffix for suffix in ("ću", "ćeš", "će", "ćemo", "ćete"))


def _derive_english(entry: Entry, is_common: bool) -> Iterator[Entry]:
    if entry.kind == "adjective" and is_polar(entry.rating):
        noun = re.sub("y$", "i", entry.name) + "ness"
        yield Entry(noun, "noun", scale_rating(entry.rating, 0.85), [noun])
        if entry.rating > NEUTRAL:
            yield _add_prefix("un", entry, Operator("negation").apply(entry.rating))


def generate_variants(language: Language, form: str) -> Iterator[str]:
    """Yield the regional spellings of `form`: ekavian or British."""
    rules = [(_IJEKAVIAN, "e")] if language.code == "hr" else _BRITISH_SPELLINGS
    for pattern, replacement in rules:
        variant, count = re.subn(pattern, replacement, form)
        if count and len(variant) >= MIN_DERIVED_LENGTH:
            yield variant


def generate_misspellings(word: str) -> Iterator[str]:
    """Yield common typing errors of a long `word`. The first letter and the last are kept."""
    if len(word) < MIN_MISSPELLED_LENGTH:
        return
    yield re.sub(r"(.)\1", r"\1", word)
    for index in range(1, len(word) - 1):
        before, letter, after = word[:index], word[index], word[index + 1 :]
        yield before + after
        if len(after) > 1:
            yield before + after[0] + letter + after[1:]
        if letter in "aeiou" and index > 2:
            yield from (before + vowel + after for vowel in "aeio")
