"""One language's data: lexicon entries with their inflected forms, operators, lists and reviews."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NamedTuple

from mvtui.lang.en import paradigms as english_paradigms
from mvtui.lang.hbs import paradigms as croatian_paradigms
from mvtui_mvrnn.preprocessing.subwords import normalize_key
from training import tables
from training.patterns import expand_pattern, insert_lists
from training.ratings import NEUTRAL, Operator, RatedText, compress_word_rating, scale_rating

SUPERLATIVE_FACTOR = 1.2
_ENGLISH_COMPARATIVES = ("better", "nicer", "worse")


@dataclass(eq=False)
class Entry:
    """Word forms or multiword expressions that share one meaning."""

    name: str
    kind: str  # adjective, comparative, superlative, noun, verb, fixed, expression or operator
    rating: float
    forms: list[str] = field(default_factory=list)
    operator: Operator | None = None


class Subject(NamedTuple):
    text: str
    gender: str
    number: str


@dataclass(frozen=True)
class Language:
    code: str
    entries: list[Entry]  # in order of priority: the first entry with a spelling owns it
    paradigms: dict[str, list[str]]  # per lemma: its forms in every part of speech, without degrees
    lists: dict[str, str]
    subjects: list[Subject]
    grid: dict[tuple[str, str], float]
    reviews: list[RatedText]

    def agree_adjective(self, lemma: str, subject: Subject) -> str:
        if self.code != "hr":
            return lemma
        irregular_forms = tables.load_irregular_forms(self.code).get(lemma, ())
        return croatian_paradigms.agree_adjective(lemma, subject.gender, subject.number, irregular_forms)

    def get_entries(self, *kinds: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind in kinds and entry.forms]

    @cached_property
    def word_counts(self) -> Counter[str]:
        """The frequency of each word in the reviews."""
        return Counter(re.findall(r"\w+", " ".join(review.text for review in self.reviews).lower()))

    def count_uses(self, entry: Entry) -> int:
        return sum(self.word_counts[form] for form in entry.forms)


def parse_meaning(name: str, meaning: str) -> Entry:
    """Return an entry for `meaning`: a rating, or an operator's kind and strength."""
    kind, _, strength = meaning.partition(" ")
    if strength:
        return Entry(name, "operator", NEUTRAL, operator=Operator(kind, float(strength)))
    return Entry(name, "expression", float(meaning))


@cache
def load_language(code: str) -> Language:
    lists = {row[0]: row[1] for row in tables.read_rows(code, "words/lists.tsv")}
    inflected = [entry for kind in ("adjective", "noun", "verb") for entry in _inflect_table(code, kind)]
    paradigms: dict[str, list[str]] = {}
    for entry in inflected:
        if entry.kind not in ("comparative", "superlative"):
            # An English adjective's other form is an adverb, which may mean something else: highly, hardly.
            has_adverb = code == "en" and entry.kind == "adjective"
            paradigms.setdefault(entry.name, []).extend(entry.forms[:1] if has_adverb else entry.forms)

    patterned = []
    for pattern, *meaning in (
        *tables.read_rows(code, "words/expressions.tsv"),
        *tables.read_rows(code, "words/operators.tsv"),
    ):
        group = parse_meaning(pattern, " ".join(meaning))
        patterned.append(group)
        # The negators of a row are interchangeable in expressions. Any other word needs its own entry.
        is_negator = group.operator is not None and group.operator.kind in ("negation", "denial")
        for text in expand_pattern(insert_lists(pattern, lists)):
            if " " in text or is_negator:
                group.forms.append(text)
            else:
                patterned.append(replace(group, name=text, forms=paradigms.get(text, [text])))
    fixed = [
        Entry(text, "fixed", rating, [text])
        for text, rating in tables.load_rated_words(code, "fixed").items()
    ]
    _assign_spellings([*patterned, *fixed], inflected)

    return Language(
        code,
        [*patterned, *fixed, *inflected],
        paradigms,
        lists,
        [Subject(*row[:3]) for row in tables.read_rows(code, "words/subjects.tsv")],
        tables.load_grid(code),
        [RatedText(text, float(rating)) for text, rating in tables.read_rows(code, "reviews/*.tsv")],
    )


def _inflect_table(code: str, kind: str) -> Iterator[Entry]:
    inflect = getattr(croatian_paradigms if code == "hr" else english_paradigms, f"inflect_{kind}")
    for lemma, listed_rating in tables.load_rated_words(code, f"{kind}s").items():
        rating = compress_word_rating(listed_rating)
        forms = inflect(lemma, tables.load_irregular_forms(code).get(lemma, ()))
        if code == "en" and kind == "adjective" and "-" in lemma:
            forms = [lemma]
        if kind != "adjective":
            yield Entry(lemma, kind, rating, forms)
            continue
        if code == "hr":
            superlatives = [
                form for form in forms[1:] if form.startswith("naj") and not lemma.startswith("naj")
            ]
            comparatives = [form for form in forms[1:] if f"naj{form}" in superlatives]
        else:
            superlatives = [form for form in forms[1:] if form.endswith("est")]
            comparatives = [form for form in forms if form.endswith("er") and form != lemma]
            comparatives += [lemma] * (lemma in _ENGLISH_COMPARATIVES)
        yield Entry(lemma, kind, rating, [form for form in forms if form not in superlatives + comparatives])
        yield Entry(lemma, "comparative", rating, comparatives)
        yield Entry(lemma, "superlative", scale_rating(rating, SUPERLATIVE_FACTOR), superlatives)


def _assign_spellings(uninflected: list[Entry], inflected: list[Entry]) -> None:
    """Leave each spelling in one entry: an uninflected one, else the lemma's, else the first."""
    owners: dict[str, Entry] = {}

    def get_owner(form: str, claimant: Entry) -> Entry:
        return claimant if " " in form else owners.setdefault(normalize_key(form), claimant)

    for entry in uninflected:
        entry.forms = [form for form in dict.fromkeys(entry.forms) if get_owner(form, entry) is entry]
    for entry in inflected:
        if entry.name in entry.forms:
            get_owner(entry.name, entry)
    # A neutral comparative is often a noun too (printer), so it has the lowest priority.
    for entry in sorted(inflected, key=lambda entry: entry.kind == "comparative" and entry.rating == NEUTRAL):
        entry.forms = [form for form in entry.forms if get_owner(form, entry) is entry]
