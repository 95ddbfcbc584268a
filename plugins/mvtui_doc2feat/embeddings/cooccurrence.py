"""The `counted` space, for themes: terms are similar when they share passages with the same terms."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from scipy.sparse import sparray

from mvtui.plugin import Context, Floats, Ints
from mvtui_doc2feat.corpus import Corpus
from mvtui_doc2feat.embeddings import pmi
from mvtui_doc2feat.geometry import compute_row_norms
from mvtui_doc2feat.kernels import accumulate_cooccurrences
from mvtui_doc2feat.vocabulary import Vocabulary

MAX_PASSAGE_LENGTH = 400
"""Most reviews are shorter, and so are one passage."""
_CONTEXT_TERM_COUNT = 1500
_FIT_TERM_COUNT = 3000
_CONTEXT_FREQUENCY_EXPONENT = 0.2
_DIAGONAL_WEIGHT = 1.5
"""Up-weighting a term as its own context keeps the frequent words of praise apart."""


def build_cooccurrence_vectors(
    corpus: Corpus, vocabulary: Vocabulary, context: Context, dimensions: int, window: int | None
) -> tuple[Floats, Floats]:
    """Return each term's vector, and the strength of its associations with other terms."""
    content_terms = np.flatnonzero(vocabulary.is_content_term)
    context_terms = content_terms[: max(_CONTEXT_TERM_COUNT, 2 * dimensions)]
    fit_terms = content_terms[: max(_FIT_TERM_COUNT, 2 * dimensions)]
    passage_length = 2 * window + 1 if window else MAX_PASSAGE_LENGTH
    matrix, passage_frequency = count_cooccurrences(
        corpus, vocabulary, context_terms, passage_length, context
    )
    strengths = _apply_weighted_ppmi(matrix, context_terms, passage_frequency, context)
    fit_weights = passage_frequency[fit_terms].astype(np.float32)
    return pmi.reduce_dimensions(matrix, fit_terms, fit_weights, dimensions, context), strengths


def count_cooccurrences(
    corpus: Corpus, vocabulary: Vocabulary, context_terms: Ints, passage_length: int, context: Context
) -> tuple[Floats, Ints]:
    """Return how often each term shares a passage with each of `context_terms`, and its number of passages.

    A passage of n terms adds 1/√n to each pair, so that long reviews do not dominate.
    """
    counts = np.zeros((len(vocabulary), len(context_terms)), np.float32)
    passage_frequency = np.zeros(len(vocabulary), np.int64)
    word_terms, document_count, total_weight = vocabulary.find_terms(corpus.words), 0, 0.0
    terms_by_thread = [np.arange(start, len(vocabulary), context.threads) for start in range(context.threads)]
    with ThreadPoolExecutor(context.threads) as pool:
        for block in corpus.read_blocks():
            context.progress("Counting word pairs", document_count, corpus.document_count)
            by_term = (
                block.map_ids(word_terms).split_passages(passage_length).to_count_matrix(len(vocabulary))
            )
            by_passage, passage_sizes = by_term[:, context_terms].tocsr(), np.bincount(by_term.indices)
            weights = 1 / np.sqrt(passage_sizes, dtype=np.float32)
            indices = _get_unsigned_indices(by_term), _get_unsigned_indices(by_passage)
            list(pool.map(partial(accumulate_cooccurrences, counts, *indices, weights), terms_by_thread))
            passage_frequency += np.diff(by_term.indptr)
            total_weight += float(passage_sizes @ weights)
            document_count += len(block)
    counts *= np.float32(passage_frequency.sum() / total_weight)  # about 1 for a pair that occurs once
    return counts, passage_frequency


def _get_unsigned_indices(matrix: sparray) -> tuple[Ints, Ints]:
    """With unsigned indices numba omits its check for negative ones."""
    return matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32)


def _apply_weighted_ppmi(
    matrix: Floats, context_terms: Ints, passage_frequency: Ints, context: Context
) -> Floats:
    """Replace the counts in `matrix` with unit rows of PPMI. Return each row's earlier off-diagonal norm."""
    column_probabilities = pmi.compute_column_probabilities(matrix)
    column_weights = passage_frequency[context_terms].astype(np.float32) ** _CONTEXT_FREQUENCY_EXPONENT
    strengths = np.zeros(len(matrix), np.float32)
    for rows in pmi.iterate_row_slices(matrix, "Weighting word pairs", context):
        chunk = matrix[rows]
        pmi.apply_ppmi(chunk, column_probabilities)
        chunk *= column_weights
        columns = np.arange(*np.searchsorted(context_terms, [rows.start, rows.stop]))
        diagonal = context_terms[columns] - rows.start, columns
        diagonal_values, chunk[diagonal] = chunk[diagonal], 0
        strengths[rows] = compute_row_norms(chunk)
        chunk[diagonal] = _DIAGONAL_WEIGHT * diagonal_values
        chunk /= np.maximum(compute_row_norms(chunk), 1e-6)[:, None]
    return strengths + 1e-3  # a term with no associations may still seed a feature
