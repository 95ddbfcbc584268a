"""A trained MV-RNN: prediction, explanation and serialization. A short text needs only numpy."""

from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mvtui.plugin import (
    WORDS,
    Batch,
    Floats,
    Ints,
    Mask,
    MvtuiError,
    Node,
    Predictions,
    Tokens,
    WordCache,
    breaks,
    load_state,
    save_state,
)
from mvtui_mvrnn.explanation import build_explanation
from mvtui_mvrnn.kernels import compiled, forward
from mvtui_mvrnn.kernels.algebra import copy_aligned, get_padded_size, softmax
from mvtui_mvrnn.kernels.forward import WEIGHTLESS, Forest, Weights
from mvtui_mvrnn.preprocessing import tree_builder
from mvtui_mvrnn.preprocessing.subwords import normalize_key
from mvtui_mvrnn.preprocessing.token_roles import find_foreign_rows
from mvtui_mvrnn.preprocessing.vocabulary import Vocabulary

FORMAT = 2
"""Format 2 adds the lexicon. A model without one is written as format 1."""
FILE_NAME = "mvrnn.npz"
MIN_TOKENS_TO_COMPILE = 1000
"""Plain Python takes as long for this many tokens as loading the compiled kernels does."""
_WEIGHT_KEYS = ("vectors", "matrices", "combine", "carry", "bias", "classes", "class_bias")
"""The stored key of each field of `Weights`, in field order."""


class WordEmbeddings(NamedTuple):
    """Each array has one entry per word."""

    vectors: Floats
    matrices: Ints
    roles: Ints
    known: Mask


class MVRNN:
    def __init__(
        self, vocabulary: Vocabulary, weights: Weights, pool_from: int, tokenizer: str = WORDS
    ) -> None:
        self.vocabulary, self.weights, self.pool_from = vocabulary, weights, pool_from
        self.tokenizer = tokenizer
        self._embeddings = WordCache(partial(_embed_words, vocabulary, weights.vectors))

    def predict(self, batch: Batch) -> Predictions:
        has_trees = batch.trees is not None
        tokens = _drop_unused_words(batch.tokens(self.tokenizer))
        tokens, _ = self.vocabulary.apply_context(tokens, merge_phrases=not has_trees)
        forest, words, vectors = self.encode(batch, tokens, every_node=has_trees)
        probabilities = softmax(forward.compute_logits(self.weights, vectors))
        coverage = tokens.coverage(words.known)
        # In a foreign language, the words that look known are titles and false friends.
        coverage[find_foreign_rows(tokens, words.roles)] = 0
        if has_trees:
            return Predictions(probabilities[forest.offsets[1:] - 1], coverage, probabilities)
        return Predictions(probabilities, coverage)

    def explain(self, batch: Batch) -> Node:
        original = batch.tokens(self.tokenizer)
        tokens, starts = self.vocabulary.apply_context(original, merge_phrases=batch.trees is None)
        forest, words, vectors = self.encode(batch, tokens, every_node=True)
        probabilities = softmax(forward.compute_logits(self.weights, vectors))
        known, roles = words.known[forest.words], words.roles[forest.words]
        offsets = None if starts is None else np.append(starts, len(original.ids))
        weightless = words.matrices[forest.words] == WEIGHTLESS
        return build_explanation(forest, probabilities, known, roles, breaks(tokens), offsets, weightless)

    def encode(self, batch: Batch, tokens: Tokens, every_node: bool) -> tuple[Forest, WordEmbeddings, Floats]:
        """Run the forward pass. The vectors are those of every node, or else of each row's root."""
        width, is_large = len(self.weights.bias), len(tokens.ids) >= MIN_TOKENS_TO_COMPILE
        build_trees = compiled.build_trees if is_large else tree_builder.build_trees
        encode_trees = compiled.encode_trees if is_large else forward.encode_trees
        records = self._embeddings.look_up(tokens)
        words = WordEmbeddings(*(np.ascontiguousarray(records[name]) for name in WordEmbeddings._fields))
        forest = tree_builder.build_forest(tokens, batch.trees, words.roles, self.pool_from, build_trees)
        trees = np.flatnonzero(tokens.lengths)
        output_rows: Ints
        if every_node:
            output_rows = np.arange(len(forest.left), dtype=np.int32)
        else:
            output_rows = np.full(len(forest.left), -1, np.int32)
            output_rows[forest.offsets[trees + 1] - 1] = trees
        vectors = np.zeros((len(output_rows) if every_node else len(tokens), width), np.float32)
        buffers = forward.allocate_activations(forest, width)
        encode_trees(
            self.weights, forest, trees, words.vectors, words.matrices, output_rows, buffers, vectors
        )
        return forest, words, vectors

    def save(self, folder: Path) -> None:
        vectors, matrices, *shared = self.weights
        arrays = (vectors.astype(np.float16), matrices.astype(np.float16), *shared)
        save_state(
            folder / FILE_NAME,
            format=FORMAT if self.vocabulary.lexicon else 1,
            tokenizer=self.tokenizer,
            pool_from=self.pool_from,
            **self.vocabulary.to_state(),
            **dict(zip(_WEIGHT_KEYS, arrays, strict=True)),
        )


def _embed_words(vocabulary: Vocabulary, vectors: Floats, words: list[str]) -> NDArray[Any]:
    """Return a record per word, with the fields of `WordEmbeddings`."""
    entries = vocabulary.look_up(list(map(normalize_key, words)))
    word_vectors = np.empty((len(words), vectors.shape[1]), np.float32)
    embed_words = compiled.embed_words if len(words) >= MIN_TOKENS_TO_COMPILE else forward.embed_words
    embed_words(vectors, entries.features, entries.offsets, word_vectors)
    columns = WordEmbeddings(word_vectors, entries.matrices, entries.roles, entries.known)._asdict()
    records = np.empty(len(words), [(name, array.dtype, array.shape[1:]) for name, array in columns.items()])
    for name, array in columns.items():
        records[name] = array
    return records


def _drop_unused_words(tokens: Tokens) -> Tokens:
    """A few rows taken from a large batch keep its whole word list, which would all be embedded."""
    if len(tokens.ids) >= len(tokens.words):
        return tokens
    used_ids, ids = np.unique(tokens.ids, return_inverse=True)
    return Tokens([tokens.words[index] for index in used_ids.tolist()], ids, tokens.offsets)


def load(directory: Path) -> MVRNN:
    state = load_state(directory / FILE_NAME)
    if state["format"] > FORMAT:
        raise MvtuiError(
            f"This mvrnn model has format {state['format']}, and this version reads up to {FORMAT}. "
            "Upgrade mvtui."
        )
    vocabulary = Vocabulary.from_state(state)
    weights = Weights(*(copy_aligned(state[key]) for key in _WEIGHT_KEYS))
    _validate_shapes(vocabulary, weights)
    return MVRNN(vocabulary, weights, state["pool_from"], state["tokenizer"])


def _validate_shapes(vocabulary: Vocabulary, weights: Weights) -> None:
    """Compiled kernels do not check bounds, and a model file is untrusted input."""
    n, class_count = get_padded_size(len(weights.bias)), len(weights.class_bias)
    tables = [(len(vocabulary.hashes), n), (len(vocabulary.matrix_keys), n, n)]
    expected_shapes = [*tables, (2, n, n), (2, n, n), (n,), (class_count, n), (class_count,)]
    if [array.shape for array in weights] != expected_shapes:
        raise MvtuiError("This mvrnn model is damaged: its arrays have inconsistent shapes. Train it again.")
