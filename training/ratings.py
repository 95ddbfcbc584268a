"""Arithmetic on ratings from 1 to 10: operators, sums of clauses, and the target distributions."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from mvtui.plugin import Floats
from mvtui_mvrnn.preprocessing.token_roles import CLAUSAL, CONTRAST, DEGREE, NEGATION

NEUTRAL, HALF_RANGE = 5.5, 4.5
MIN_POLAR_DISTANCE = 1.25
COMPLAINT_WEIGHT = 1.15
RATING_STANDARD_DEVIATION = 1.35  # of raters around a grid cell
TARGET_STANDARD_DEVIATION = 1.45

OPERATOR_ROLES = {
    **dict.fromkeys(("intensifier", "grim", "downtoner", "excess"), DEGREE),
    **dict.fromkeys(("negation", "denial", "absence", "failure", "reduction", "remedy"), NEGATION),
    **dict.fromkeys(("contrast", "concession"), CONTRAST),
    **dict.fromkeys(("aside", "past", "wish", "counterfactual", "doubt"), CLAUSAL),
}

# Piecewise-linear maps from the operand's rating to the phrase's rating. Other kinds scale by their strength.
_OPERATOR_CURVES: dict[str, dict[float, float]] = {
    # "Not perfect" is milder than "not good", and "not bad" is faint praise.
    "negation": {1: 6.4, 3: 7.1, 4: 7.0, 5: 5.2, 5.5: 5.2, 6.5: 3.4, 8: 2.9, 9: 3.0, 10: 3.6},
    "denial": {1: 7.2, 3: 7.7, 4: 7.6, 5: 5.0, 5.5: 4.1, 6.5: 3.0, 8: 2.5, 10: 2.5},
    "absence": {1: 7.2, 3: 7.6, 4: 7.5, 5: 5.8, 5.5: 5.0, 6.5: 3.5, 8: 3.0, 10: 3.0},
    "failure": {1: 5.5, 3: 5.2, 4.5: 4.0, 5.5: 3.3, 8: 2.8, 10: 2.8},
    "reduction": {1: 6.3, 4: 6.8, 5.5: 5.3, 7: 4.0, 10: 3.8},
    "remedy": {1: 8.0, 4.5: 7.8, 5.5: 6.3, 10: 8.5},
    "excess": {1: 1.0, 3: 2.0, 5.5: 3.2, 7.5: 3.6, 8.3: 4.8, 10: 7.5},
    "past": {1: 5.8, 4: 5.6, 5.5: 5.2, 7: 3.6, 10: 3.2},
    "wish": {1: 3.0, 5.5: 3.8, 10: 3.7},
    "counterfactual": {1: 4.3, 5.5: 4.3, 7: 4.0, 10: 4.0},
    "doubt": {1: 6.2, 4: 6.2, 5.5: 4.9, 7: 3.6, 10: 3.2},
}
# mvtui calls 4 to 7 neutral, while in this data 4 is already a complaint and 7 is praise.
_OUTPUT_CURVE = {1: 0.1, 2: 1.1, 3: 2.0, 4: 2.7, 5: 4.8, 6: 6.2, 7: 8.2, 8: 8.9, 9: 9.8, 10: 10.9}
_BARE_WORD_CURVE = {1: 2.0, 2: 2.4, 3: 3.0, 8: 8.0, 9: 8.6, 10: 9.1}


class RatedText(NamedTuple):
    text: str
    rating: float


class Operator(NamedTuple):
    kind: str
    strength: float = 1.0

    @property
    def role(self) -> int:
        return OPERATOR_ROLES[self.kind]

    @property
    def only_scales(self) -> bool:
        """Whether it leaves a neutral operand neutral."""
        return self.kind in ("intensifier", "downtoner")

    def apply(self, rating: float) -> float:
        """Return the rating of this operator followed by an operand that has `rating`."""
        if self.kind in _OPERATOR_CURVES:
            return _interpolate(_OPERATOR_CURVES[self.kind], rating)
        if self.kind == "grim" and rating == NEUTRAL:
            return 3.2
        if self.kind == "downtoner" and rating < NEUTRAL:
            # A hedged complaint ("a bit slow") is still a complaint.
            return scale_rating(rating, (1 + 2 * self.strength) / 3)
        return scale_rating(rating, self.strength)


def _interpolate(curve: Mapping[Any, float], rating: float) -> float:
    return float(np.interp(rating, list(curve), list(curve.values())))


def is_polar(rating: float) -> bool:
    return abs(rating - NEUTRAL) >= MIN_POLAR_DISTANCE


def compress_word_rating(rating: float) -> float:
    """Keep a bare word away from the ends of the scale, so that an intensifier can raise it."""
    return _interpolate(_BARE_WORD_CURVE, rating)


def scale_rating(rating: float, factor: float) -> float:
    """Multiply the distance of `rating` from neutral by `factor`, clipped to the scale."""
    return NEUTRAL + max(-HALF_RANGE, min(HALF_RANGE, factor * (rating - NEUTRAL)))


def combine_ratings(ratings: Sequence[float], weights: Sequence[float] | None = None) -> float:
    """Sum the evidence sublinearly. A neutral part adds nothing, and a complaint weighs more."""
    total = evidence = 0.0
    for rating, weight in zip(ratings, weights or [1.0] * len(ratings), strict=True):
        distance = rating - NEUTRAL
        weight *= COMPLAINT_WEIGHT if distance < 0 else 1
        total += weight * distance
        evidence += weight * min(1, abs(distance) / 2)
    return scale_rating(NEUTRAL + total, max(evidence, 1) ** -0.8)


def compute_distributions(rows: Sequence[RatedText]) -> Floats:
    """Return a discretized Gaussian over the ten ratings for each row, wider for a longer text."""
    means = np.interp([row.rating for row in rows], list(_OUTPUT_CURVE), list(_OUTPUT_CURVE.values()))
    deviations = np.array(
        [TARGET_STANDARD_DEVIATION + 0.05 * math.log(1 + row.text.count(" ")) for row in rows]
    )
    densities = np.exp(-0.5 * ((np.arange(1, 11) - means[:, None]) / deviations[:, None]) ** 2)
    distributions: Floats = (densities / densities.sum(axis=1, keepdims=True)).astype(np.float32)
    return distributions
