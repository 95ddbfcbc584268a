"""The first words of a feature's list: near its centre and co-occurring, so that they read as one theme."""

import numpy as np

from mvtui.plugin import Ints, fold
from mvtui_doc2feat.documents import Documents
from mvtui_doc2feat.model import Doc2Feat

_LEADING_WORD_COUNT = 10
_CANDIDATE_COUNT = 100
_DISJOINT_PENALTY = 0.4
"""The factor on a term's score for each higher-ranked term with which it shares no document."""
_FULL_PENALTY_DOCUMENTS = 4000


def select_leading_words(model: Doc2Feat, documents: Documents, words: list[str], word_terms: Ints) -> Ints:
    """Return a row of vocabulary indices per feature, chosen greedily by co-occurrence in `documents`.

    `documents` hold indices into `words`, whose terms are `word_terms`. Only the form that a list shows
    counts.
    """
    listed_forms = {
        fold(model.vocabulary.words[index]) for index in model.vocabulary.top_word_indices.tolist()
    }
    documents = documents.map_ids(np.where([fold(word) in listed_forms for word in words], word_terms, -1))
    rankings = [model.rank_terms(feature, _CANDIDATE_COUNT) for feature in range(model.size)]
    terms, scores = (np.array(column) for column in zip(*rankings, strict=True))
    distinct_terms, bitset_rows = np.unique(terms, return_inverse=True)
    bitsets = _build_document_bitsets(distinct_terms, documents, len(model.vocabulary))
    # In a small corpus most terms never co-occur, so that is weak evidence.
    penalty = _DISJOINT_PENALTY ** min(1, len(documents) / _FULL_PENALTY_DOCUMENTS)
    scores, features, selected_terms = np.maximum(scores, 0), np.arange(model.size), []
    for _ in range(min(_LEADING_WORD_COUNT, terms.shape[1])):
        best = scores.argmax(axis=1)
        selected_terms.append(terms[features, best])
        for feature, candidate in enumerate(best):  # all features at once would take 50 MB per array
            candidates = bitsets[bitset_rows[feature]]
            scores[feature, ~(candidates & candidates[candidate]).any(axis=1)] *= penalty
        scores[features, best] = -1
    return model.vocabulary.top_word_indices.take(np.stack(selected_terms, axis=1))


def _build_document_bitsets(terms: Ints, documents: Documents, term_count: int) -> Ints:
    """Return, for each of the distinct `terms`, a bit per document: whether the document contains it."""
    id_map = np.full(term_count, -1, np.int32)
    id_map[terms] = np.arange(len(terms))
    documents = documents.map_ids(id_map)
    rows = documents.row_indices.astype(np.uint64)
    bitsets = np.zeros((len(terms), len(documents) // 64 + 1), np.uint64)
    np.bitwise_or.at(bitsets, (documents.ids, rows // 64), 1 << rows % 64)
    return bitsets
