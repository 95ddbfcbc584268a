"""The regression on n-gram features that `tfidf` and `encoder` share."""

from dataclasses import dataclass
from typing import Any, Self

from mvtui.plugin import Floats, Ints
from mvtui_baselines.linear.features import NgramCounts, Vocabulary
from mvtui_baselines.linear.objective import Objective
from mvtui_baselines.negation import UNSTORED_NEGATORS


@dataclass(frozen=True)
class NgramRegression:
    vocabulary: Vocabulary
    weights: Floats
    negators: list[str]

    @classmethod
    def fit(cls, counts: NgramCounts, rows: Ints, objective: Objective) -> Self:
        counts = counts.take_rows(rows)
        vocabulary = Vocabulary.fit(counts, objective.targets[rows])
        return cls(vocabulary, objective.fit_weights(vocabulary.build_design(counts), rows), counts.negators)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        vocabulary = Vocabulary(
            state["terms"], state["term_scales"], state["runs"], state["run_scales"], state["stems"]
        )
        return cls(vocabulary, state["weights"], state.get("negators", UNSTORED_NEGATORS.split()))

    def to_state(self) -> dict[str, Any]:
        return {
            "terms": self.vocabulary.term_keys,
            "term_scales": self.vocabulary.term_scales,
            "runs": self.vocabulary.ngram_keys,
            "run_scales": self.vocabulary.ngram_scales,
            "stems": self.vocabulary.prefix_keys,
            "weights": self.weights,
            "negators": self.negators,
        }

    def compute_logits(self, counts: NgramCounts) -> Floats:
        return self.vocabulary.build_design(counts).multiply(self.weights)
