"""N-gram counts and their TF-IDF scaling. Character n-grams are counted per distinct word, never per row."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from mvtui.plugin import Floats, Ints, Mask, Tokens
from mvtui_baselines.linear.design import Design, Matrix
from mvtui_baselines.negation import find_negated_tokens
from mvtui_baselines.ngrams import WordHasher, find_keys, get_row_indices, hash_bigrams

_IDF_EXPONENT = 1.3
_CLASS_RATIO_EXPONENT = 0.4
_NEGATED_WEIGHT = 1.5


@dataclass(frozen=True)
class NgramCounts:
    """Sublinear counts, as CSC matrices. A term is a word or a bigram, and an n-gram is of characters."""

    term_keys: Ints
    terms: Matrix
    """Rows × `term_keys`."""
    words: Matrix
    """Rows × words."""
    negated_words: Matrix
    ngram_keys: Ints
    ngrams: Matrix
    """Words × `ngram_keys`."""
    prefix_keys: Ints
    negators: list[str]

    @classmethod
    def from_tokens(cls, tokens: Tokens, negators: list[str]) -> Self:
        hasher = WordHasher.from_words(tokens.words)
        rows, shape = get_row_indices(tokens.offsets), (len(tokens), len(tokens.words))
        is_negated = find_negated_tokens(tokens, hasher.word_keys, negators)
        word_indices, keys = hasher.hash_character_ngrams()
        ngram_keys, ngram_columns = np.unique(keys, return_inverse=True)
        return cls(
            *_count_terms(rows, tokens.ids, hasher.word_keys, len(tokens)),
            _count_cells(rows, tokens.ids, shape),
            _count_cells(rows[is_negated], tokens.ids[is_negated], shape),
            ngram_keys,
            _count_cells(word_indices, ngram_columns, (len(tokens.words), len(ngram_keys))),
            hasher.prefix_keys,
            negators,
        )

    def take_rows(self, rows: Ints) -> Self:
        return replace(
            self, terms=self.terms[rows], words=self.words[rows], negated_words=self.negated_words[rows]
        )


@dataclass(frozen=True)
class Vocabulary:
    """The sorted keys of the training rows, and the scale of each feature."""

    term_keys: Ints
    term_scales: Floats
    ngram_keys: Ints
    ngram_scales: Floats
    prefix_keys: Ints

    @classmethod
    def fit(cls, counts: NgramCounts, targets: Floats) -> Self:
        word_frequencies = _binarize_counts(counts.words).T @ targets
        return cls(
            *_compute_scales(counts.term_keys, _binarize_counts(counts.terms).T @ targets, len(targets)),
            *_compute_scales(
                counts.ngram_keys, _binarize_counts(counts.ngrams).T @ word_frequencies, len(targets)
            ),
            np.unique(counts.prefix_keys[word_frequencies.any(axis=1)]),
        )

    def find_known_words(self, counts: NgramCounts) -> Mask:
        """Return a mask of the words that share their prefix with a training word."""
        return find_keys(self.prefix_keys, counts.prefix_keys)[1]

    def build_design(self, counts: NgramCounts) -> Design:
        """Return the columns for the terms, the n-grams, and the n-grams of negated words."""
        terms = _align_columns(counts.terms, counts.term_keys, self.term_keys, self.term_scales)
        ngrams = _align_columns(counts.ngrams, counts.ngram_keys, self.ngram_keys, self.ngram_scales)
        # A row's norm is computed as if its words shared no n-grams, so that the product is never formed.
        norms = np.sqrt(_square_entries(counts.words) @ _square_entries(ngrams).sum(axis=1))
        return Design(
            [
                [_divide_rows(terms, np.sqrt(_square_entries(terms).sum(axis=1)))],
                _drop_unused_words(_divide_rows(counts.words, norms), ngrams),
                _drop_unused_words(_divide_rows(counts.negated_words, norms / _NEGATED_WEIGHT), ngrams),
            ]
        )


def _count_cells(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Matrix:
    """Return 1 + log(count) for each cell."""
    matrix = sparse.csc_array(
        (np.ones(len(rows), np.float32), (rows, columns.astype(np.int32, copy=False))), shape
    )
    return _replace_values(matrix, 1 + np.log(matrix.data))


def _count_terms(rows: Ints, word_ids: Ints, word_keys: Ints, row_count: int) -> tuple[Ints, Matrix]:
    """Return the sorted keys of the words and bigrams, and their counts."""
    is_bigram = rows[1:] == rows[:-1]
    bigram_keys, bigram_ids = np.unique(
        hash_bigrams(word_keys[word_ids[:-1][is_bigram]], word_keys[word_ids[1:][is_bigram]]),
        return_inverse=True,
    )
    keys, columns = np.unique(np.concatenate([word_keys, bigram_keys]), return_inverse=True)
    word_columns, bigram_columns = np.split(columns.astype(np.int32), [len(word_keys)])
    columns = np.concatenate([word_columns[word_ids], bigram_columns[bigram_ids]])
    return keys, _count_cells(np.concatenate([rows, rows[1:][is_bigram]]), columns, (row_count, len(keys)))


def _compute_scales(keys: Ints, class_frequencies: Floats, row_count: int) -> tuple[Ints, Floats]:
    """Return the keys that occur, each with its IDF times the spread of its NB-SVM log-count ratios."""
    frequencies = class_frequencies @ np.ones(class_frequencies.shape[1], class_frequencies.dtype)
    is_present = frequencies > 0
    idf = 1 + np.log((1 + row_count) / (1 + frequencies[is_present].clip(max=row_count)))
    # Transposed, because numpy reduces a short last axis slowly.
    ratios = class_frequencies.T.compress(is_present, axis=1)
    totals = ratios.sum(axis=1, keepdims=True) + 1
    ratios /= totals
    ratios += 1 / totals.mean()
    spread = np.log(ratios, out=ratios).std(axis=0) + 0.05
    return keys[is_present], (idf**_IDF_EXPONENT * spread**_CLASS_RATIO_EXPONENT).astype(np.float32)


def _align_columns(matrix: Matrix, keys: Ints, vocabulary_keys: Ints, scales: Floats) -> Matrix:
    """Return `matrix`, whose columns are the sorted `keys`, with a scaled column per `vocabulary_keys`."""
    columns, is_known = find_keys(vocabulary_keys, keys)
    columns, known_matrix = columns[is_known], matrix[:, is_known]
    column_sizes = np.diff(known_matrix.indptr)
    offsets = np.zeros(len(vocabulary_keys) + 1, known_matrix.indptr.dtype)
    offsets[columns + 1] = column_sizes
    values = known_matrix.data * np.repeat(scales[columns], column_sizes)
    shape = matrix.shape[0], len(vocabulary_keys)
    return sparse.csc_array((values, known_matrix.indices, np.cumsum(offsets, out=offsets)), shape)


def _drop_unused_words(words: Matrix, ngrams: Matrix) -> list[Matrix]:
    used_words = np.flatnonzero(np.diff(words.indptr))
    return [words[:, used_words], ngrams[used_words]]


def _replace_values(matrix: Matrix, values: Floats) -> Matrix:
    return sparse.csc_array((values, matrix.indices, matrix.indptr), matrix.shape)


def _binarize_counts(matrix: Matrix) -> Matrix:
    return _replace_values(matrix, np.ones_like(matrix.data))


def _square_entries(matrix: Matrix) -> Matrix:
    return _replace_values(matrix, matrix.data**2)


def _divide_rows(matrix: Matrix, norms: Floats) -> Matrix:
    return _replace_values(matrix, matrix.data / norms.clip(min=1e-6)[matrix.indices])
