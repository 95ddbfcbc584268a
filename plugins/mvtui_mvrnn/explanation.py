"""Converts one tree of the forward pass to the host's `Node` objects."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np

from mvtui.plugin import Break, Floats, Ints, Mask, Node, offsets_of
from mvtui_mvrnn.kernels.forward import Forest
from mvtui_mvrnn.preprocessing.token_roles import OPERATORS
from mvtui_mvrnn.preprocessing.tree_builder import compute_spans


class _LazyNode(Node):
    """Builds its children on first access: a long text has thousands of nodes, and a screen shows few."""

    def __init__(self, build_children: Callable[[], tuple[Node, ...]], **fields: Any) -> None:
        vars(self).update(fields, _build_children=build_children)

    @cached_property
    def children(self) -> tuple[Node, ...]:
        return vars(self)["_build_children"]()  # type: ignore[no-any-return]


def build_explanation(
    forest: Forest,
    probabilities: Floats,
    known: Mask,
    roles: Ints,
    breaks: Ints,
    token_offsets: Ints | None,
    weightless: Mask,
) -> Node:
    """Return the root. Pooling is associative, so the nested pools of one clause become one node.

    `known`, `roles`, `breaks` and `weightless` have an entry per leaf. Leaf `i` covers the tokens
    `token_offsets[i]:token_offsets[i + 1]`, which are several for a multiword expression.
    """
    start_array, end_array = compute_spans(forest)
    starts, ends = start_array.tolist(), end_array.tolist()
    left, pooled = forest.left.tolist(), forest.pooled.tolist()
    offsets = range(len(known) + 1) if token_offsets is None else token_offsets.tolist()
    # The level of the break between the two children of each inner node.
    levels = np.maximum(breaks[np.roll(start_array, 1)], Break.AND).tolist()
    sizes = _compute_sizes(forest, start_array, end_array, weightless)

    def build_node(node: int, operator: bool = False, weight: float | None = None) -> Node:
        start, end = starts[node], ends[node]
        return _LazyNode(
            partial(build_children, node),
            start=offsets[start],
            end=offsets[end],
            probabilities=probabilities[node],
            known=bool(left[node] >= 0 or known[start]),
            operator=operator,
            weight=weight,
        )

    def build_children(node: int) -> tuple[Node, ...]:
        if left[node] < 0:
            return ()
        if not pooled[node]:
            is_operator = left[left[node]] < 0 and roles[starts[node]] in OPERATORS
            return build_node(left[node], is_operator), build_node(node - 1)
        children, stack = [], [node]
        while stack:
            if pooled[child := stack.pop()] and levels[child] == levels[node]:
                stack += child - 1, left[child]
            else:
                children.append(child)
        weights = np.sqrt(sizes[children]) if sizes[node] else np.ones(len(children))
        fractions = (weights / weights.sum()).tolist()
        return tuple(
            build_node(child, weight=weight) for child, weight in zip(children, fractions, strict=True)
        )

    return build_node(len(left) - 1)


def _compute_sizes(forest: Forest, starts: Ints, ends: Ints, weightless: Mask) -> Ints:
    """Return each node's size as the forward pass counts it: weighted leaves, and at least 1 if composed."""
    totals = offsets_of(~weightless)
    is_composed = (forest.left >= 0) & ~forest.pooled
    is_weightless_phrase = is_composed & (totals[ends] == totals[starts])
    # Only the innermost of such phrases adds 1. In post-order, a node's descendants directly precede it.
    nodes = np.arange(len(starts))
    first_nodes = nodes - 2 * (ends - starts - 1)
    counts = offsets_of(is_weightless_phrase)
    additions = offsets_of(is_weightless_phrase & (counts[nodes] == counts[first_nodes]))
    sizes: Ints = totals[ends] - totals[starts] + additions[nodes + 1] - additions[first_nodes]
    return sizes
