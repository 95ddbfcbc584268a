"""The training rows of a bundled model: entries, the grid, clauses, reviews, and texts joined from them."""

import random
from collections.abc import Iterator
from dataclasses import astuple, dataclass

from mvtui_mvrnn.preprocessing.token_roles import CONTRAST
from training import tables
from training.clauses import ClauseSampler
from training.language import Language, Subject
from training.ratings import NEUTRAL, Operator, RatedText, combine_ratings

AGREEMENTS = [Subject("", gender, number) for gender in "mfn" for number in ("sg", "pl")]
CONTRAST_WEIGHTS = {"contrast": 1.8, "concession": 0.6}
CONTRAST_OPERATOR = Operator("contrast", 1.3)


@dataclass(frozen=True)
class RowCounts:
    entries: int = 15_000
    pairs: int = 15_000
    degrees: int = 5_000
    scoped: int = 30_000
    composed: int = 25_000
    joined: int = 25_000
    review_copies: int = 6

    def scale(self, factor: float) -> "RowCounts":
        return RowCounts(*(max(1, round(count * factor)) for count in astuple(self)))


class RowGenerator:
    def __init__(self, language: Language, seed: int) -> None:
        self.language, self.rng = language, random.Random(seed)
        self.clauses = ClauseSampler(language, self.rng)
        rules = tables.read_rows(language.code, "patterns/rules.tsv")
        self.rules = [(pattern, rule) for pattern, rule, weight in rules for _ in range(int(weight))]

    def generate_rows(self, counts: RowCounts) -> Iterator[RatedText]:
        for (adverb, adjective), rating in self.language.grid.items():
            yield RatedText(
                f"{adverb} {self.language.agree_adjective(adjective, self.rng.choice(AGREEMENTS))}", rating
            )
        samplers = {
            self.clauses.sample_entry: counts.entries,
            self._sample_pair: counts.pairs,
            self.clauses.sample_degree_phrase: counts.degrees,
            self._sample_scoped: counts.scoped,
            self._sample_composed: counts.composed,
            self._sample_joined: counts.joined,
        }
        for sample, row_count in samplers.items():
            yield from (sample() for _ in range(row_count))
        yield from self.language.reviews * counts.review_copies

    def _sample_pair(self) -> RatedText:
        return self.clauses.fill_pattern("{attribute}", "same")

    def _sample_scoped(self) -> RatedText:
        return self.clauses.sample_scoped_operator(self._sample_composed())

    def _sample_composed(self) -> RatedText:
        return self.clauses.fill_pattern(*self.rng.choice(self.rules))

    def _sample_clause(self) -> RatedText:
        if self.rng.random() < 0.2:
            text, rating = self.rng.choice(self.language.reviews)
            return RatedText(text.rstrip(".!"), rating)
        return self._sample_composed()

    def _sample_part(self) -> RatedText:
        return (
            RatedText(self.clauses.sample_filler(8), NEUTRAL)
            if self.rng.random() < 0.12
            else self._sample_clause()
        )

    def _sample_joined(self) -> RatedText:
        """Join clauses. One after "but" weighs more, and one after "although" less."""
        parts = [self._sample_part() for _ in range(self.rng.choice((1, 2, 2, 2, 2, 3, 3, 4)))]
        separators = [",", ",", ".", ".", f" {self.language.lists['and']}"]
        text, weights = "", []
        for part in parts:
            separator, weight = self.rng.choice(separators) if text else "", 1.0
            if self.rng.random() < (0.4 if text else 0.1):
                operator = self.rng.choice(self.clauses.get_operators(CONTRAST) + [CONTRAST_OPERATOR] * 2)
                separator = f", {self.clauses.sample_operator_text(operator)}"
                weight = CONTRAST_WEIGHTS[operator.kind]
            text += f"{separator} {part.text}"
            weights.append(weight)
        scale = max(1.0, *weights)
        rating = combine_ratings([part.rating for part in parts], [weight / scale**0.5 for weight in weights])
        return RatedText(text.lstrip(", "), rating)
