"""The vocabulary of the training data, and that data in the layout that the kernels read."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mvtui.plugin import LANGUAGES, Batch, Floats, Ints, Mask, get_rules, ranges
from mvtui_mvrnn.kernels import compiled
from mvtui_mvrnn.kernels.backward import Examples
from mvtui_mvrnn.kernels.forward import Forest
from mvtui_mvrnn.preprocessing.subwords import (
    SubstringHasher,
    merge_sorted_unique,
    normalize_key,
    search_sorted,
)
from mvtui_mvrnn.preprocessing.token_roles import (
    MIN_ROWS_TO_LEARN_LANGUAGE,
    OPERATORS,
    find_foreign_rows,
    mark_foreign_as_native,
    select_roles,
)
from mvtui_mvrnn.preprocessing.tree_builder import build_forest, compute_spans
from mvtui_mvrnn.preprocessing.vocabulary import Vocabulary, hash_entries
from mvtui_mvrnn.training.hyperparameters import Hyperparameters

MAX_MATRICES = 20_000
MIN_CLASSES_TO_SMOOTH = 4


@dataclass(frozen=True)
class Corpus:
    vocabulary: Vocabulary
    examples: Examples
    is_word_feature: Mask  # per feature: whether it is a whole word, not an n-gram
    is_frozen_feature: Mask  # per feature: whether training leaves it unchanged
    token_offsets: Ints  # per leaf and one more: the index of its first token in the batch

    @cached_property
    def word_counts(self) -> Floats:
        return _sum_by_index(self.examples.forest.words, None, len(self.examples.word_matrices))

    @cached_property
    def feature_counts(self) -> Floats:
        return self._sum_by_feature(self.word_counts)

    @cached_property
    def matrix_counts(self) -> Floats:
        matrices = self.examples.word_matrices
        has_matrix = matrices >= 0
        return _sum_by_index(
            matrices[has_matrix], self.word_counts[has_matrix], len(self.vocabulary.matrix_keys)
        )

    def compute_class_ratios(self, trees: Ints) -> Floats:
        """Return the deviation of each feature's log-count over the classes of `trees`, as in NB-SVM.

        The mean over the features that occur is 1.
        """
        examples, forest = self.examples, self.examples.forest
        leaves, offsets = ranges(forest.word_offsets[trees], forest.word_offsets[trees + 1])
        words, lengths = forest.words[leaves], np.diff(offsets)
        root_targets = examples.targets[examples.target_rows[forest.offsets[trees + 1] - 1]]
        counts = np.array(
            [
                self._sum_by_feature(_sum_by_index(words, np.repeat(weights, lengths), len(self.word_counts)))
                for weights in root_targets.T
            ],
            np.float32,
        )
        totals = counts.sum(axis=1, keepdims=True) + 1
        deviations: Floats = np.log(counts / totals + 1 / totals.mean()).std(axis=0) + 0.05
        return deviations / float(deviations[counts.any(axis=0)].mean())

    def _sum_by_feature(self, word_values: Floats) -> Floats:
        values = np.repeat(word_values, np.diff(self.examples.feature_offsets))
        return _sum_by_index(self.examples.features, values, len(self.vocabulary.hashes))


def _sum_by_index(indices: Ints, values: Floats | None, size: int) -> Floats:
    return np.bincount(indices, values, size).astype(np.float64, copy=False)


def get_target_rows(examples: Examples, trees: Ints) -> Ints:
    """Return the rows of `examples.targets` that belong to `trees`."""
    offsets = examples.forest.offsets
    if len(examples.targets) == len(offsets) - 1 and (examples.target_rows[offsets[1:] - 1] >= 0).all():
        return examples.target_rows[offsets[trees + 1] - 1]
    rows = examples.target_rows[ranges(offsets[trees], offsets[trees + 1])[0]]
    return rows[rows >= 0]


def count_keys(keys: list[str], ids: Ints) -> Counter[str]:
    """Count the occurrences in `ids` of each of `keys`. Several ids may have the same key."""
    counts: Counter[str] = Counter()
    for key, count in zip(keys, np.bincount(ids).tolist(), strict=False):
        if count:
            counts[key] = counts.get(key, 0) + count
    return counts


def build_vocabulary(
    key_counts: Counter[str], hyperparameters: Hyperparameters, matrix_count: int
) -> Vocabulary:
    hasher, is_paper = SubstringHasher(list(key_counts)), hyperparameters.paper_method
    hashes, key_indices = hasher.hash_features(hyperparameters.gram_sizes)
    # An n-gram that occurs once would only duplicate the vector of its word.
    is_key_repeated = np.fromiter(key_counts.values(), np.int64, len(key_counts)) > 1
    sorted_hashes = np.sort(hashes)
    shared_hashes = sorted_hashes[1:][sorted_hashes[1:] == sorted_hashes[:-1]]
    roles = select_roles(key_counts)
    operators = [] if is_paper else [key for key, role in roles.items() if role in OPERATORS]
    most_common = key_counts.most_common(MAX_MATRICES if is_paper else matrix_count)
    frequent_keys = [key for key, count in most_common if count >= hyperparameters.min_matrix_count]
    return Vocabulary(
        merge_sorted_unique(shared_hashes, hashes[is_key_repeated[key_indices]], hasher.hash_words()),
        hasher.hash_stems(),
        list(hyperparameters.gram_sizes),
        list(dict.fromkeys(operators + frequent_keys)),
        roles,
    )


def build_corpus(
    batch: Batch, keys: list[str], vocabulary: Vocabulary, hyperparameters: Hyperparameters
) -> Corpus:
    """`keys` has the key of each of `batch.tokens().words`."""
    tokens, token_starts = vocabulary.apply_context(batch.tokens(), merge_phrases=batch.trees is None)
    keys = keys + list(map(normalize_key, tokens.words[len(keys) :]))
    word_hashes = SubstringHasher(keys).hash_words()
    lexicon = vocabulary.lexicon
    if lexicon is not None and hyperparameters.lemma_features:
        lemmas = lexicon.find_entries(keys)
        if hyperparameters.keep_vocabulary:  # a word without a vector stays weightless
            lemmas = lemmas[lexicon.entry_features[lemmas] > 0]
        lemma_hashes = hash_entries(lemmas)
        vocabulary = replace(
            vocabulary, hashes=merge_sorted_unique(vocabulary.hashes, lemma_hashes[lemma_hashes > 0])
        )
        word_hashes = np.concatenate([word_hashes, lemma_hashes, lexicon.entry_features])
    entries = vocabulary.look_up(keys)
    if find_foreign_rows(tokens, entries.roles).sum() >= MIN_ROWS_TO_LEARN_LANGUAGE:
        vocabulary = replace(vocabulary, roles=mark_foreign_as_native(vocabulary.roles))
    forest = build_forest(tokens, batch.trees, entries.roles, hyperparameters.pool_from, compiled.build_trees)
    nodes, targets = _build_targets(batch, forest, hyperparameters)
    target_rows = np.full(len(forest.left), -1, np.int32)
    target_rows[nodes] = np.arange(len(nodes))
    examples = Examples(forest, entries.features, entries.offsets, entries.matrices, target_rows, targets)

    rows, is_found = search_sorted(vocabulary.hashes, word_hashes)
    is_word_feature = np.zeros(len(vocabulary.hashes), bool)
    is_word_feature[rows[is_found]] = True
    is_frozen_feature = np.zeros(len(vocabulary.hashes), bool)
    if hyperparameters.keep_vocabulary:
        stop_words = {
            normalize_key(word) for language in LANGUAGES for word in get_rules(language).stop_words
        }
        is_function_word = np.isin(entries.roles, OPERATORS) | [key in stop_words for key in keys]
        is_frozen_feature[entries.features[np.repeat(is_function_word, np.diff(entries.offsets))]] = True
    token_count = len(batch.tokens().ids)
    token_starts = np.arange(token_count, dtype=np.int32) if token_starts is None else token_starts
    return Corpus(
        vocabulary, examples, is_word_feature, is_frozen_feature, np.append(token_starts, token_count)
    )


def _smooth_labels(class_count: int, smoothing: float) -> Floats:
    """Return a distribution per class. On a fine scale, a rater might as well have chosen an adjacent one."""
    weights = np.eye(class_count)
    if class_count >= MIN_CLASSES_TO_SMOOTH:
        weights += smoothing * (np.eye(class_count, k=1) + np.eye(class_count, k=-1))
    distributions: Floats = weights / weights.sum(axis=1, keepdims=True)
    return distributions


def _build_targets(batch: Batch, forest: Forest, hyperparameters: Hyperparameters) -> tuple[Ints, Floats]:
    """Return the labelled nodes, and their targets, whose mean weight is 1."""
    assert batch.targets is not None
    nodes: Ints
    if batch.trees is not None:
        nodes = np.flatnonzero(batch.trees.classes >= 0)
        classes, class_count = batch.trees.classes[nodes], batch.targets.shape[1]
        starts, ends = compute_spans(forest)
        lengths = (ends - starts)[nodes, None]
        smoothed = _smooth_labels(class_count, hyperparameters.label_smoothing)
        targets = np.where(lengths > 1, smoothed[classes], np.eye(class_count)[classes])
        targets *= lengths**hyperparameters.span_length_exponent
    else:
        nodes, targets = forest.offsets[1:] - 1, batch.targets.astype(np.float64)
        if batch.counts is not None and not hyperparameters.paper_method:
            targets *= np.sqrt(batch.counts)[:, None]
        if hyperparameters.balanced:
            targets /= np.sqrt(np.maximum(targets.sum(axis=0), 1))
    return nodes, np.ascontiguousarray(targets * len(targets) / targets.sum(), np.float32)
