"""Loops that numpy cannot vectorize efficiently. Threads call each on disjoint rows."""

import numpy as np

from mvtui.plugin import Floats, Ints, jit


@jit
def accumulate_cooccurrences(
    counts: Floats, by_term: tuple[Ints, Ints], by_passage: tuple[Ints, Ints], weights: Floats, terms: Ints
) -> None:
    """Add `weights[p]` to `counts[t, c]` for each passage p that contains both term t and context term c.

    Iterating by term keeps the row that is written in the CPU cache.
    """
    (passage_offsets, passages), (context_offsets, contexts) = by_term, by_passage
    for term in terms:
        row = counts[term]
        for passage in passages[passage_offsets[term] : passage_offsets[term + 1]]:
            weight = weights[passage]
            for context in contexts[context_offsets[passage] : context_offsets[passage + 1]]:
                row[context] += weight


@jit
def assign_nearest_l1(points: Floats, centres: Floats, assignments: Ints) -> None:
    """Set `assignments[p]` to the argmin over c of Σ |points[p] − centres[c]|, four centres per pass."""
    last = len(centres) - 1
    for p in range(len(points)):
        point, min_distance = points[p], np.float32(3e38)
        for c in range(0, len(centres), 4):
            c1, c2, c3 = min(c + 1, last), min(c + 2, last), min(c + 3, last)
            d0 = d1 = d2 = d3 = np.float32(0)
            for d in range(len(point)):
                d0 += abs(point[d] - centres[c, d])
                d1 += abs(point[d] - centres[c1, d])
                d2 += abs(point[d] - centres[c2, d])
                d3 += abs(point[d] - centres[c3, d])
            for centre, distance in ((c, d0), (c1, d1), (c2, d2), (c3, d3)):
                if distance < min_distance:
                    assignments[p], min_distance = centre, distance
