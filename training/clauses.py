"""Rated clauses, sampled from the patterns in LANGUAGE/patterns/ and from the operators.

Besides the syntax of `patterns.py`, `[sg|pl]` and `[m|f|n|m pl|f pl|n pl]` agree with the subject, and
`{name}` can be a slot of `ClauseSampler._fill_slot`. A pattern's rating is a number, or a rule that is
applied to the rating of its slots: `same`, or a kind of operator.
"""

import random
import re
import zlib
from collections import defaultdict

from mvtui_mvrnn.preprocessing.token_roles import CLAUSAL, DEGREE, NEGATION
from training.language import Entry, Language, Subject
from training.patterns import SLOT, insert_lists, sample_pattern
from training.ratings import (
    NEUTRAL,
    OPERATOR_ROLES,
    Operator,
    RatedText,
    combine_ratings,
    is_polar,
    scale_rating,
)

ANY_NEGATION = "negation"
ADVERB = Subject("", "n", "sg")
_AGREEMENT = re.compile(r"\[([^]]*)\]")
# The only operator of this kind is a word sense, which applies before an adjective.
_GRIM_WORDS = {"hr": "užasno", "en": "terribly"}


def is_held_out(operator: str, adjective: str) -> bool:
    """A fifth of the pairs are never generated, so that tests can tell composition from memorization."""
    return zlib.crc32(f"{adjective} {operator}".encode()) % 5 == 0


class ClauseSampler:
    def __init__(self, language: Language, rng: random.Random) -> None:
        self.language, self.rng = language, rng

        def repeat_by_frequency(entries: list[Entry], max_copies: int = 15) -> list[Entry]:
            return [
                entry for entry in entries for _ in range(1 + min(max_copies, language.count_uses(entry)))
            ]

        self.lemmas = {
            kind: repeat_by_frequency(language.get_entries(kind)) for kind in ("adjective", "noun", "verb")
        }
        self.polar_lemmas = {
            kind: [entry for entry in entries if is_polar(entry.rating)]
            for kind, entries in self.lemmas.items()
        }
        self.neutral_lemmas = [
            entry for entries in self.lemmas.values() for entry in entries if entry.rating == NEUTRAL
        ]
        self.function_words = repeat_by_frequency(
            [entry for entry in language.get_entries("fixed") if entry.rating == NEUTRAL], max_copies=100
        )
        self.actions = [
            entry for entry in self.lemmas["verb"] if entry.rating == NEUTRAL and language.count_uses(entry)
        ]
        rated = language.get_entries("fixed", "expression", "comparative", "superlative")
        self.idioms = repeat_by_frequency(
            [
                entry
                for entry in rated
                if entry.rating != NEUTRAL
                and (entry.kind in ("fixed", "expression") or language.count_uses(entry))
            ]
        )
        # Entries of one rating share a vector, so rare ratings need their share of the rows too.
        by_rating: defaultdict[tuple[bool, float], list[Entry]] = defaultdict(list)
        for entry in language.entries:
            if entry.forms and not entry.operator:
                by_rating[entry.kind == "adjective", round(entry.rating, 1)].append(entry)
        self.rating_groups = list(by_rating.values())

        self.operator_entries: defaultdict[Operator, list[Entry]] = defaultdict(list)
        for entry in repeat_by_frequency(language.get_entries("operator")):
            assert entry.operator is not None
            self.operator_entries[entry.operator].append(entry)
        grim = Operator("grim", 1.5)
        self.operator_entries[grim].append(Entry("grim", "operator", NEUTRAL, [_GRIM_WORDS[language.code]]))
        self.degree_operators = self.get_operators(DEGREE)

    def get_operators(self, *roles: int) -> list[Operator]:
        return [operator for operator in self.operator_entries if operator.role in roles]

    def sample_operator_text(self, operator: Operator) -> str:
        return self.rng.choice(self.rng.choice(self.operator_entries[operator]).forms)

    def sample_form(self, entries: list[Entry]) -> RatedText:
        entry = self.rng.choice(entries)
        return RatedText(self.rng.choice(entry.forms), entry.rating)

    def sample_entry(self) -> RatedText:
        return self.sample_form(self.rng.choice(self.rating_groups))

    def sample_filler(self, max_words: int) -> str:
        """Return 1 to `max_words` neutral words in random order."""
        return " ".join(
            self.sample_form(self.function_words if self.rng.random() < 0.5 else self.neutral_lemmas).text
            for _ in range(self.rng.randint(1, max_words))
        )

    def sample_scoped_operator(self, clause: RatedText) -> RatedText:
        """Return a negating or clausal operator with an operand. A clausal one may take `clause`."""
        operator = self.rng.choice(self.get_operators(NEGATION, CLAUSAL))
        text, draw = self.sample_operator_text(operator), self.rng.random()
        if draw < 0.05:
            return RatedText(text, operator.apply(NEUTRAL))
        if draw < 0.25:
            operand = RatedText(self.sample_filler(3), NEUTRAL)
        elif draw < 0.55 and operator.role == CLAUSAL:
            operand = clause
            if re.search(r"[,.]", clause.text):
                operand = self.sample_entry()
        elif draw < 0.7:
            operand = self._sample_adjective_phrase(None, is_negated=operator.role == NEGATION)
        else:
            operand = self.sample_entry()
        gap = self.sample_filler(2) if self.rng.random() < 0.3 else ""
        return RatedText(f"{text} {gap} {operand.text}", operator.apply(operand.rating))

    def sample_degree_phrase(self) -> RatedText:
        """Return a degree word before a word or expression of any kind but an adjective."""
        operator, entry = (
            self.rng.choice(self.degree_operators),
            self.rng.choice(self.rng.choice(self.rating_groups)),
        )
        if entry.kind == "adjective" or operator.kind == "grim":
            return self._sample_adjective_phrase(None, is_negated=False)
        text = f"{self.sample_operator_text(operator)} {self.rng.choice(entry.forms)}"
        return RatedText(text, operator.apply(entry.rating))

    def fill_pattern(self, pattern: str, rule: str) -> RatedText:
        subject = self.rng.choice(self.language.subjects)
        slot_ratings: list[float] = []

        def fill_slot(match: re.Match[str]) -> str:
            text, rating = self._fill_slot(match[1], subject, is_negated=OPERATOR_ROLES.get(rule) == NEGATION)
            if rating != NEUTRAL:
                slot_ratings.append(rating)
            return text

        # Agreement comes first, because its bars would otherwise split an enclosing choice.
        pattern = _AGREEMENT.sub(lambda match: _select_agreeing_form(match[1].split("|"), subject), pattern)
        text = SLOT.sub(fill_slot, sample_pattern(insert_lists(pattern, self.language.lists), self.rng))
        rating = slot_ratings[0] if len(slot_ratings) == 1 else combine_ratings(slot_ratings)
        if rule != "same":
            rating = Operator(rule).apply(rating) if rule in OPERATOR_ROLES else float(rule)
        return RatedText(" ".join(text.split()), rating)

    def _fill_slot(self, name: str, subject: Subject, is_negated: bool) -> RatedText:
        match name:
            case "subject":
                return RatedText(subject.text, NEUTRAL)
            case "filler":
                return RatedText(self.sample_filler(3), NEUTRAL)
            case "action":
                return self.sample_form(self.actions)
            case "idiom":
                return self.sample_form(self.idioms)
            case "noun" | "verb":
                return self.sample_form([self._sample_lemma(name)])
            case "good" | "bad":
                while True:
                    lemma = self.rng.choice(self.polar_lemmas["adjective"])
                    if (lemma.rating > NEUTRAL) == (name == "good"):
                        return RatedText(self.language.agree_adjective(lemma.name, subject), lemma.rating)
            case "adjective" | "adverb" | "attribute":
                agreement = {"adjective": subject, "adverb": ADVERB, "attribute": None}[name]
                return self._sample_adjective_phrase(agreement, is_negated)
        raise KeyError(f"No slot or list is named {name}.")

    def _sample_lemma(self, kind: str) -> Entry:
        return self.rng.choice((self.polar_lemmas if self.rng.random() < 0.7 else self.lemmas)[kind])

    def _sample_adjective_phrase(self, subject: Subject | None, is_negated: bool) -> RatedText:
        """Use any case if `subject` is None. Negating patterns supply their own degree words."""
        lemma = self._sample_lemma("adjective")
        while is_negated and is_held_out(ANY_NEGATION, lemma.name):
            lemma = self._sample_lemma("adjective")
        text = self.language.agree_adjective(lemma.name, subject) if subject else self.rng.choice(lemma.forms)
        if text not in lemma.forms:
            text = lemma.forms[0]
        operator = self.rng.choice(self.degree_operators)
        adverb = self.sample_operator_text(operator)
        if is_negated or self.rng.random() < 0.4 or is_held_out(adverb, lemma.name):
            return RatedText(text, lemma.rating)
        rating, outer = operator.apply(lemma.rating), self.rng.choice(self.degree_operators)
        if (
            self.rng.random() < 0.3
            and outer.kind in ("intensifier", "downtoner")
            and operator.kind == "intensifier"
        ):
            adverb = f"{self.sample_operator_text(outer)} {adverb}"
            rating = scale_rating(rating, min(1.1, outer.strength))
        return RatedText(f"{adverb} {text}", rating)


def _select_agreeing_form(forms: list[str], subject: Subject) -> str:
    is_plural = subject.number == "pl"
    return forms[is_plural] if len(forms) == 2 else forms[3 * is_plural + "mfn".index(subject.gender)]
