"""The loss of a minibatch of trees, and its gradient by backpropagation."""

import math
from typing import NamedTuple

import numpy as np

from mvtui.plugin import Floats, Ints, Mask
from mvtui_mvrnn.kernels.algebra import (
    add_matrix_product,
    add_scaled,
    add_vector_product,
    allocate_aligned,
    assign_scaled,
    backpropagate_tanh,
    clip_elements,
    compute_dot,
    fill_zeros,
    multiply_elements,
)
from mvtui_mvrnn.kernels.forward import (
    IDENTITY,
    ActivationBuffers,
    Forest,
    Weights,
    allocate_activations,
    compute_pool_weight,
    embed_word,
    forward_tree,
)

NO_SLOT = -1
MAX_GRADIENT_ELEMENT = 20.0
"""Gradients are clipped at each composed node, since they grow exponentially with a tree's depth."""
_EPSILON = 1e-7


class Examples(NamedTuple):
    """Trees, their words as in `VocabularyEntries`, and the targets of their nodes."""

    forest: Forest
    features: Ints
    feature_offsets: Ints
    word_matrices: Ints
    target_rows: Ints  # per node, its row in `targets`, or −1
    targets: Floats  # a distribution times the weight of the example


class Dropout(NamedTuple):
    masks: Floats
    mask_rows: Ints  # per leaf, its row in `masks`; negative if the whole word vector is dropped


class BatchWords(NamedTuple):
    """The distinct words of a minibatch. Each has a slot, so it is embedded and updated once."""

    slots: Ints  # per word of the corpus, or `NO_SLOT`
    words: Ints  # per slot, as are the rest
    vectors: Floats
    use_counts: Ints  # occurrences that are not dropped
    squared_norms: Floats  # the sum over those of the squared gradient norm


class Gradient(NamedTuple):
    weights: Weights  # `vectors` has a row per slot, which applies to every feature of the slot's word
    batch_words: BatchWords
    matrix_use_counts: Ints
    loss: Floats  # one element, to which each minibatch adds


class GradientBuffers(NamedTuple):
    """The activations of one tree, and the gradients with respect to them."""

    activations: ActivationBuffers
    vectors: Floats
    matrices: Floats
    input: Floats
    logits: Floats
    combine_transposed: Floats
    carry_transposed: Floats


def allocate_gradient(
    weights: Weights, examples: Examples, batch_size: int
) -> tuple[Gradient, GradientBuffers]:
    width, word_count = len(weights.bias), len(examples.word_matrices)
    slot_count = min(int(np.sort(np.diff(examples.forest.word_offsets))[-batch_size:].sum()), word_count)
    batch_words = BatchWords(
        np.full(word_count, NO_SLOT, np.int32),
        np.empty(slot_count, np.int32),
        allocate_aligned(slot_count, width),
        np.zeros(slot_count, np.int32),
        np.zeros(slot_count, np.float32),
    )
    sums = Weights(
        allocate_aligned(slot_count, width), *(allocate_aligned(*array.shape) for array in weights[1:])
    )
    activations = allocate_activations(examples.forest, width)
    shared = weights.bias, weights.class_bias, weights.combine, weights.carry
    templates = activations.vectors, activations.matrices, *shared
    return (
        Gradient(sums, batch_words, np.zeros(len(weights.matrices), np.int32), np.zeros(1)),
        GradientBuffers(activations, *(allocate_aligned(*array.shape) for array in templates)),
    )


def _predict_distribution(weights: Weights, vector: Floats, out: Floats) -> None:
    max_logit, total = -np.inf, 0.0
    for label in range(len(out)):
        out[label] = compute_dot(weights.classes[label], vector) + weights.class_bias[label]
        max_logit = max(max_logit, out[label])
    for label in range(len(out)):
        out[label] = math.exp(np.float32(out[label] - max_logit))
        total += out[label]
    for label in range(len(out)):
        out[label] /= total


def _differentiate_cross_entropy(target: Floats, predicted: Floats) -> float:
    """Return the loss, and overwrite `predicted` with its gradient with respect to the logits."""
    loss, weight = 0.0, 0.0
    for label in range(len(target)):
        weight += target[label]
        if target[label] > 0:
            loss -= target[label] * math.log(np.float32(predicted[label] + _EPSILON))
    for label in range(len(target)):
        predicted[label] = weight * predicted[label] - target[label]
    return loss


def _differentiate_binary_cross_entropy(target: Floats, predicted: Floats) -> float:
    """The same for the 2014 paper's loss: the mean over the classes of −y·log d − (1 − y)·log(1 − d)."""
    loss, coupling, weight, class_count = 0.0, 0.0, 0.0, len(target)
    for label in range(class_count):
        weight += target[label]
    for label in range(class_count):
        y, d = target[label], predicted[label]
        loss -= y * math.log(d + _EPSILON) + (weight - y) * math.log(1 - d + _EPSILON)
        coupling += (weight - y) * d / (1 - d + _EPSILON) - y
    for label in range(class_count):
        y, d = target[label], predicted[label]
        predicted[label] = ((weight - y) * d / (1 - d + _EPSILON) - y - d * coupling) / class_count
    return loss / class_count


def _add_outer_product(out: Floats, column: Floats, row: Floats) -> None:
    for index in range(len(column)):
        add_scaled(out[index], column[index], row)


def _backpropagate_node(node: int, left: Ints, pooled: Mask, buffers: GradientBuffers, out: Weights) -> None:
    """Set the vector gradients of the children of `node`, and add to those of matrices and weights."""
    first, second, gradient = np.int64(left[node]), np.int64(node - 1), buffers.vectors[node]
    vectors, inputs, sizes, _, slots, matrices = buffers.activations
    if pooled[node]:
        assign_scaled(buffers.vectors[first], compute_pool_weight(sizes[first], sizes[node]), gradient)
        assign_scaled(buffers.vectors[second], compute_pool_weight(sizes[second], sizes[node]), gradient)
        return

    backpropagate_tanh(gradient, vectors[node])
    clip_elements(gradient, MAX_GRADIENT_ELEMENT)
    if slots[node] != IDENTITY:
        clip_elements(buffers.matrices[slots[node]], MAX_GRADIENT_ELEMENT)
    add_scaled(out.bias, 1.0, gradient)
    for side in range(2):
        child, sibling = (second, first) if side else (first, second)
        _add_outer_product(out.combine[side], inputs[node, side], gradient)
        fill_zeros(buffers.input)
        add_vector_product(buffers.input, gradient, buffers.combine_transposed[side])
        assign_scaled(buffers.vectors[child], 1.0, buffers.input)
        if slots[sibling] != IDENTITY:
            _add_outer_product(buffers.matrices[slots[sibling]], vectors[child], buffers.input)
            for row in range(len(gradient)):
                buffers.vectors[child, row] += compute_dot(matrices[slots[sibling], row], buffers.input)
        if slots[node] != IDENTITY and slots[child] != IDENTITY:
            matrix_gradient = buffers.matrices[slots[node]]
            add_matrix_product(
                buffers.matrices[slots[child]], matrix_gradient, buffers.carry_transposed[side]
            )
            add_matrix_product(out.carry[side], matrices[slots[child]].T, matrix_gradient)


def add_gradient(
    weights: Weights,
    examples: Examples,
    trees: Ints,
    dropout: Dropout,
    binary_loss: bool,
    buffers: GradientBuffers,
    gradient: Gradient,
) -> int:
    """Add the summed loss of `trees` and its gradient to `gradient`. Return the number of word slots used."""
    forest, activations, out, batch = (
        examples.forest,
        buffers.activations,
        gradient.weights,
        gradient.batch_words,
    )
    for side in range(2):
        for row in range(len(weights.bias)):
            for column in range(len(weights.bias)):
                buffers.combine_transposed[side, row, column] = weights.combine[side, column, row]
                buffers.carry_transposed[side, row, column] = weights.carry[side, column, row]

    slot_count = 0
    for index in range(len(trees)):
        start, end = forest.offsets[trees[index]], forest.offsets[trees[index] + 1]
        left, pooled, leaf = (
            forest.left[start:end],
            forest.pooled[start:end],
            forest.word_offsets[trees[index]],
        )
        for node in range(len(left)):
            if left[node] >= 0:
                continue
            word, mask_row = forest.words[leaf], dropout.mask_rows[leaf]
            leaf += 1
            activations.slots[node] = examples.word_matrices[word]
            if batch.slots[word] == NO_SLOT:
                batch.slots[word], batch.words[slot_count] = slot_count, word
                slot_count += 1
            if mask_row < 0:
                fill_zeros(activations.vectors[node])
                continue
            slot = batch.slots[word]
            if batch.use_counts[slot] == 0:
                features = examples.features[
                    examples.feature_offsets[word] : examples.feature_offsets[word + 1]
                ]
                embed_word(weights.vectors, features, batch.vectors[slot])
            batch.use_counts[slot] += 1
            assign_scaled(activations.vectors[node], 1.0, batch.vectors[slot])
            multiply_elements(activations.vectors[node], dropout.masks[mask_row])

        fill_zeros(buffers.matrices[: forward_tree(weights, left, pooled, activations)])
        fill_zeros(buffers.vectors[len(left) - 1])
        for node in range(len(left) - 1, -1, -1):
            vector_gradient = buffers.vectors[node]
            if examples.target_rows[start + node] >= 0:
                target = examples.targets[examples.target_rows[start + node]]
                _predict_distribution(weights, activations.vectors[node], buffers.logits)
                if binary_loss:
                    gradient.loss[0] += _differentiate_binary_cross_entropy(target, buffers.logits)
                else:
                    gradient.loss[0] += _differentiate_cross_entropy(target, buffers.logits)
                for label in range(len(target)):
                    add_scaled(vector_gradient, buffers.logits[label], weights.classes[label])
                    add_scaled(out.classes[label], buffers.logits[label], activations.vectors[node])
                    out.class_bias[label] += buffers.logits[label]
            if left[node] >= 0:
                _backpropagate_node(node, left, pooled, buffers, out)
                continue

            leaf -= 1
            word, mask_row = forest.words[leaf], dropout.mask_rows[leaf]
            if mask_row >= 0:
                multiply_elements(vector_gradient, dropout.masks[mask_row])
                add_scaled(out.vectors[batch.slots[word]], 1.0, vector_gradient)
                batch.squared_norms[batch.slots[word]] += compute_dot(vector_gradient, vector_gradient)
            if activations.slots[node] != IDENTITY:
                matrix = examples.word_matrices[word]
                add_scaled(out.matrices[matrix], 1.0, buffers.matrices[activations.slots[node]])
                gradient.matrix_use_counts[matrix] += 1
    return slot_count
