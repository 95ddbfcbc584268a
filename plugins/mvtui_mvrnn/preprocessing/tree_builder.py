"""Binary trees without a parser: split at the widest gap, and attach operators to what follows."""

from collections.abc import Callable

import numpy as np

from mvtui.plugin import Break, Ints, Mask, Tokens, Trees, breaks, offsets_of
from mvtui_mvrnn.kernels.forward import Forest
from mvtui_mvrnn.preprocessing.token_roles import CLAUSAL, CONTRAST, DEGREE, MARK, NEGATION

# The gap before a token, narrowest first. Models store one of these values as `pool_from`.
BOUND, WORD, SCOPE, AND, BEFORE_MARK, COMMA, BUT, SENTENCE, NEVER = range(9)
_GAPS = {Break.NONE: WORD, Break.AND: AND, Break.COMMA: COMMA, Break.CONTRAST: BUT}
_GAP_BY_BREAK = np.array([_GAPS.get(level, SENTENCE) for level in Break], np.uint8)
NEGATION_SCOPE = 5


def adjust_gaps(roles: Ints, gaps: Ints) -> None:
    """Adjust one row's `gaps` in place, so that each operator starts a phrase that holds its operand."""
    remaining_scope = 0
    for index in range(len(roles)):
        role, gap = roles[index], int(gaps[index])
        if role in (MARK, CLAUSAL):
            gap = max(gap, BEFORE_MARK)
        elif role == CONTRAST:
            gap = max(gap, BUT)
        elif gap == WORD and index > 0:
            if role == NEGATION:
                gap = SCOPE
            elif roles[index - 1] == DEGREE:
                gap = BOUND
            elif remaining_scope == 1:
                gap = SCOPE
        if role == NEGATION:
            remaining_scope = NEGATION_SCOPE + 1
        elif gap >= SCOPE:
            remaining_scope = 0
        elif gap == WORD:
            remaining_scope -= 1
        gaps[index] = gap


def find_split(roles: Ints, gaps: Ints, start: int, end: int) -> tuple[int, int]:
    """Return the index at which tokens `start:end` split, and the width of the gap there."""
    split, max_gap = start + 1, -1
    for index in range(start + 1, end):
        if gaps[index] > max_gap or (
            gaps[index] == max_gap and abs(2 * index - start - end) < abs(2 * split - start - end)
        ):
            split, max_gap = index, int(gaps[index])
    role = roles[start]
    if (role == NEGATION and max_gap < SCOPE) or (role in (CONTRAST, CLAUSAL) and max_gap < BEFORE_MARK):
        return start + 1, BOUND
    if max_gap == BOUND and end - start <= NEGATION_SCOPE:
        return start + 1, BOUND
    return split, max_gap


def build_trees(roles: Ints, gaps: Ints, pool_from: int, forest: Forest, spans: Ints) -> None:
    """Fill `forest.left` and `forest.pooled` from each root down. A span of m tokens has 2m − 1 nodes."""
    for tree in range(len(forest.offsets) - 1):
        first_node, node_count = forest.offsets[tree], forest.offsets[tree + 1] - forest.offsets[tree]
        if node_count == 0:
            continue
        start, end = forest.word_offsets[tree], forest.word_offsets[tree + 1]
        adjust_gaps(roles[start:end], gaps[start:end])
        spans[node_count - 1, 0], spans[node_count - 1, 1] = start, end
        for node in range(node_count - 1, -1, -1):
            start, end = spans[node, 0], spans[node, 1]
            if end - start > 1:
                split, gap = find_split(roles, gaps, start, end)
                left = node - 2 * (end - split)
                spans[left, 0], spans[left, 1] = start, split
                spans[node - 1, 0], spans[node - 1, 1] = split, end
                forest.left[first_node + node] = left
                forest.pooled[first_node + node] = gap >= pool_from


def build_forest(
    tokens: Tokens,
    trees: Trees | None,
    roles: Ints,
    pool_from: int,
    build_trees: Callable[..., None] = build_trees,
) -> Forest:
    """Use `trees`, or build trees if it is None. `roles` has an entry for each of `tokens.words`."""
    node_counts = np.maximum(2 * tokens.lengths - 1, 0)
    offsets = offsets_of(node_counts)
    left = np.full(offsets[-1], -1, np.int32) if trees is None else trees.left.astype(np.int32)
    pooled: Mask = np.zeros(offsets[-1], bool)
    forest = Forest(left, pooled, offsets, tokens.ids.astype(np.int32), tokens.offsets.astype(np.int64))
    if trees is None:
        spans = np.empty((node_counts.max(initial=0), 2), np.int64)
        build_trees(roles[tokens.ids], _GAP_BY_BREAK[breaks(tokens)], pool_from, forest, spans)
    return forest


def compute_spans(forest: Forest) -> tuple[Ints, Ints]:
    """Return each node's start and end, as token indices in the whole `forest`."""
    is_leaf = forest.left < 0
    ends: Ints = np.cumsum(is_leaf, dtype=np.int64)
    tree_starts = np.repeat(forest.offsets[:-1], np.diff(forest.offsets))
    leftmost = np.where(is_leaf, np.arange(len(ends)), forest.left + tree_starts)
    while not is_leaf[leftmost].all():
        leftmost = leftmost[leftmost]
    return ends[leftmost] - 1, ends
