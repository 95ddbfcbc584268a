"""The forward pass. It runs in plain Python for a few tokens, and compiled for many."""

import math
from typing import NamedTuple

import numpy as np

from mvtui.plugin import Floats, Ints, Mask
from mvtui_mvrnn.kernels.algebra import (
    add_matrix_product,
    add_scaled,
    add_vector_product,
    allocate_aligned,
    apply_tanh,
    assign_scaled,
    clip_elements,
    fill_zeros,
)

IDENTITY = -1
"""The matrix index of a word or phrase that leaves its neighbour unchanged."""
WEIGHTLESS = -2
"""Like `IDENTITY`, for a word without evidence: it has size 0, so it does not dilute a pool."""
MAX_MATRIX_ELEMENT = 100.0
"""Phrase matrices follow a linear recurrence, which would overflow in a deep tree."""


class Weights(NamedTuple):
    """The matrix of a word or phrase is stored as its difference from the identity."""

    vectors: Floats  # features × n
    matrices: Floats  # words with a matrix × n × n
    combine: Floats  # the two halves of W, 2 × n × n
    carry: Floats  # the two halves of W_M, 2 × n × n
    bias: Floats  # n
    classes: Floats  # W_class, K × n
    class_bias: Floats  # K


class Forest(NamedTuple):
    """Binary trees in post-order, so a node's right child is the preceding node."""

    left: Ints  # per node, relative to its tree's first node; −1 for a leaf
    pooled: Mask  # per node: whether it sums its children instead of composing them
    offsets: Ints  # per tree, its first node
    words: Ints  # per leaf
    word_offsets: Ints  # per tree, its first leaf


class ActivationBuffers(NamedTuple):
    """The state of the forward pass for each node of one tree."""

    vectors: Floats
    inputs: Floats  # B·a and A·b
    sizes: Ints  # the number of weighted tokens under the node
    needs_matrix: Mask  # whether the node's parent is composed
    slots: Ints  # the index of the node's matrix in `matrices`, or `IDENTITY`
    matrices: Floats


def allocate_activations(forest: Forest, width: int) -> ActivationBuffers:
    node_count = int(np.diff(forest.offsets).max(initial=0))
    return ActivationBuffers(
        allocate_aligned(node_count, width),
        allocate_aligned(node_count, 2, width),
        np.empty(node_count, np.int32),
        np.empty(node_count, bool),
        np.empty(node_count, np.int32),
        allocate_aligned(node_count, width, width),
    )


def embed_word(vectors: Floats, features: Ints, out: Floats) -> None:
    """Write the sum of the `features` rows of `vectors` to `out`."""
    fill_zeros(out)
    for index in range(len(features)):
        add_scaled(out, 1.0, vectors[features[index]])


def embed_words(vectors: Floats, features: Ints, offsets: Ints, out: Floats) -> None:
    for word in range(len(out)):
        embed_word(vectors, features[offsets[word] : offsets[word + 1]], out[word])


def compute_pool_weight(child_size: int, parent_size: int) -> float:
    """Return a child's weight in a pooled node. Evidence then grows with the square root of the length."""
    return math.sqrt(np.float32(child_size) / np.float32(max(parent_size, 1)))


def forward_tree(weights: Weights, left: Ints, pooled: Mask, buffers: ActivationBuffers) -> int:
    """Compute the inner nodes of one tree, and return the number of matrix slots used.

    On entry, each leaf has its vector in `buffers.vectors` and its matrix index in `buffers.slots`.

    p = tanh(W·[B·a ; A·b] + bias)        P − I = W_M·[A − I ; B − I]
    """
    vectors, inputs, sizes, needs_matrix, slots, matrices = buffers
    needs_matrix[len(left) - 1] = False
    for node in range(len(left)):
        if left[node] >= 0:
            needs_matrix[left[node]] = needs_matrix[node - 1] = not pooled[node]

    slot_count = 0
    for node in range(len(left)):
        if left[node] < 0:
            sizes[node] = slots[node] != WEIGHTLESS
            if needs_matrix[node] and slots[node] >= 0:
                assign_scaled(matrices[slot_count], 1.0, weights.matrices[slots[node]])
                slots[node] = slot_count
                slot_count += 1
            else:
                slots[node] = IDENTITY
            continue

        first, second = np.int64(left[node]), np.int64(node - 1)
        size = sizes[node] = sizes[first] + sizes[second]
        slots[node] = IDENTITY
        if pooled[node]:
            assign_scaled(vectors[node], compute_pool_weight(sizes[first], size), vectors[first])
            add_scaled(vectors[node], compute_pool_weight(sizes[second], size), vectors[second])
            continue

        sizes[node] = max(size, 1)
        assign_scaled(vectors[node], 1.0, weights.bias)
        for side in range(2):
            child, sibling = (second, first) if side else (first, second)
            assign_scaled(inputs[node, side], 1.0, vectors[child])
            if slots[sibling] != IDENTITY:
                add_vector_product(inputs[node, side], vectors[child], matrices[slots[sibling]])
            add_vector_product(vectors[node], inputs[node, side], weights.combine[side])
            if needs_matrix[node] and slots[child] != IDENTITY:
                if slots[node] == IDENTITY:
                    fill_zeros(matrices[slot_count])
                    slots[node] = slot_count
                    slot_count += 1
                add_matrix_product(matrices[slots[node]], matrices[slots[child]], weights.carry[side])
        if slots[node] != IDENTITY:
            clip_elements(matrices[slots[node]], MAX_MATRIX_ELEMENT)
        apply_tanh(vectors[node])
    return slot_count


def encode_trees(
    weights: Weights,
    forest: Forest,
    trees: Ints,
    word_vectors: Floats,
    word_matrices: Ints,
    output_rows: Ints,
    buffers: ActivationBuffers,
    out: Floats,
) -> None:
    """Write the vector of each node of `trees` to row `output_rows[node]` of `out`, unless that is −1."""
    for index in range(len(trees)):
        start, end = forest.offsets[trees[index]], forest.offsets[trees[index] + 1]
        if start == end:
            continue
        left, leaf = forest.left[start:end], forest.word_offsets[trees[index]]
        for node in range(len(left)):
            if left[node] < 0:
                assign_scaled(buffers.vectors[node], 1.0, word_vectors[forest.words[leaf]])
                buffers.slots[node] = word_matrices[forest.words[leaf]]
                leaf += 1
        forward_tree(weights, left, forest.pooled[start:end], buffers)
        for node in range(len(left)):
            if output_rows[start + node] >= 0:
                assign_scaled(out[output_rows[start + node]], 1.0, buffers.vectors[node])


def compute_logits(weights: Weights, vectors: Floats) -> Floats:
    # Not `@`: BLAS would start its own threads for a product this thin.
    logits: Floats = np.einsum("rn,kn->rk", vectors, weights.classes) + weights.class_bias
    return logits
