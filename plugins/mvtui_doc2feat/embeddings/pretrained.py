"""The `pretrained` space: a transformer's vectors for the corpus's words, joined with the counted vectors."""

from functools import partial

import numpy as np

from mvtui.plugin import Context, Floats, TextEncoder
from mvtui_doc2feat.geometry import normalize_rows
from mvtui_doc2feat.vocabulary import Vocabulary

_MIN_FORM_FRACTION = 0.2
"""Rarer forms of a term would barely move its mean, and are not worth encoding."""


def join_encoder_vectors(
    vocabulary: Vocabulary, counted_vectors: Floats, encoder: TextEncoder, context: Context
) -> Floats:
    """Return, per term, the centred mean of its encoded forms, then its counted vector, both normalized."""
    terms, counts = vocabulary.word_terms, vocabulary.word_counts
    is_encoded = counts >= _MIN_FORM_FRACTION * vocabulary.term_counts[terms]
    is_encoded[vocabulary.top_word_indices] = True
    indices = np.flatnonzero(is_encoded)
    context.progress("Encoding words", 0, len(indices))
    form_vectors = encoder.encode(
        [vocabulary.words[index] for index in indices.tolist()],
        on_progress=partial(context.progress, "Encoding words"),
    )
    vectors = np.zeros((len(vocabulary), form_vectors.shape[1]), np.float32)
    np.add.at(vectors, terms[indices], form_vectors * counts[indices, None].astype(np.float32))
    vectors = normalize_rows(vectors)
    # The encoder gives all single words a large common component.
    vectors -= vectors.mean(axis=0)
    return np.hstack([normalize_rows(vectors), normalize_rows(counted_vectors)])
