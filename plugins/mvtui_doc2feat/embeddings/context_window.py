"""The `neighbours` space, for grammar: similar words share their suffix and their adjacent words."""

import numpy as np

from mvtui.plugin import Context, Floats, Ints
from mvtui_doc2feat.corpus import Corpus
from mvtui_doc2feat.embeddings import pmi
from mvtui_doc2feat.geometry import normalize_rows
from mvtui_doc2feat.vocabulary import Vocabulary

_WHOLE_WORD_CLASSES = 200
_MAX_CLASS_ID = 700
_FIT_TERM_COUNT = 6000
_OWN_CLASS_WEIGHT = 0.3


def build_window_vectors(
    corpus: Corpus, vocabulary: Vocabulary, context: Context, dimensions: int, window: int
) -> Floats:
    classes = _assign_context_classes(vocabulary)
    # Three columns per class: as left context, as right context, and as the term's own class.
    matrix = np.zeros((len(vocabulary), 3 * (classes.max() + 1)), np.float32)
    word_terms, document_count = vocabulary.find_terms(corpus.words), 0
    for block in corpus.read_blocks():
        block = block.map_ids(word_terms)
        rows = block.row_indices
        for distance in range(1, window + 1):
            context.progress("Counting neighbours", document_count, corpus.document_count)
            positions = np.flatnonzero(rows[:-distance] == rows[distance:])
            left, right = block.ids[positions], block.ids[positions + distance]
            np.add.at(matrix.ravel(), right * matrix.shape[1] + 3 * classes[left], np.float32(1))
            np.add.at(matrix.ravel(), left * matrix.shape[1] + 3 * classes[right] + 1, np.float32(1))
        document_count += len(block)

    column_probabilities = pmi.compute_column_probabilities(matrix)
    for chunk in pmi.iterate_row_slices(matrix, "Weighting neighbours", context):
        pmi.apply_ppmi(matrix[chunk], column_probabilities)
        matrix[chunk] = normalize_rows(matrix[chunk])
    matrix[np.arange(len(matrix)), 3 * classes + 2] = _OWN_CLASS_WEIGHT
    fit_terms = np.arange(min(len(matrix), _FIT_TERM_COUNT))
    return pmi.reduce_dimensions(matrix, fit_terms, np.ones(len(fit_terms), np.float32), dimensions, context)


def _assign_context_classes(vocabulary: Vocabulary) -> Ints:
    """Give each frequent word its own class, and class the rest by suffix, which marks agreement."""
    words = [vocabulary.words[index] for index in vocabulary.top_word_indices.tolist()]
    class_ids: dict[str, int] = {}
    names = words[:_WHOLE_WORD_CLASSES] + [f"-{word[-2:]}" for word in words[_WHOLE_WORD_CLASSES:]]
    classes: Ints = np.minimum([class_ids.setdefault(name, len(class_ids)) for name in names], _MAX_CLASS_ID)
    return classes
