"""Selection of the word vectors by the `space` setting."""

from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from mvtui.plugin import Context, Floats, MvtuiError, format_setting, load_encoder, normal
from mvtui_doc2feat import WORD2VEC_SPACES, Settings
from mvtui_doc2feat.corpus import Corpus
from mvtui_doc2feat.embeddings import pmi, word2vec
from mvtui_doc2feat.embeddings.context_window import build_window_vectors
from mvtui_doc2feat.embeddings.cooccurrence import build_cooccurrence_vectors
from mvtui_doc2feat.embeddings.pretrained import join_encoder_vectors
from mvtui_doc2feat.vocabulary import Vocabulary

MIN_CONTENT_TERMS = 6
_PMI_SPACES = ("counted", "pretrained", "neighbours")


@dataclass(frozen=True)
class Space:
    """A vector for each term and, where the space has them, the strength of the term's associations."""

    vocabulary: Vocabulary
    vectors: Floats
    association_strengths: Floats | float = 1.0


def get_max_terms(settings: Settings) -> int:
    return pmi.MAX_TERMS if settings.space_name in _PMI_SPACES else word2vec.MAX_TERMS


def build_space(
    corpus: Corpus, vocabulary: Vocabulary, settings: Settings, dimensions: int, context: Context
) -> Space:
    name, window = settings.space_name, settings.window
    if name == "counted":
        return Space(vocabulary, *build_cooccurrence_vectors(corpus, vocabulary, context, dimensions, window))
    if name == "pretrained":
        encoder = load_encoder(settings.encoder, cache_directory=context.cache)
        vectors, strengths = build_cooccurrence_vectors(corpus, vocabulary, context, dimensions, window)
        return Space(vocabulary, join_encoder_vectors(vocabulary, vectors, encoder, context), strengths)
    if name == "neighbours":
        return Space(vocabulary, build_window_vectors(corpus, vocabulary, context, dimensions, window or 1))
    if name in WORD2VEC_SPACES:
        assert settings.engine is not None
        parameters = word2vec.Parameters(dimensions, window or word2vec.DEFAULT_WINDOW, name == "skipgram")
        return Space(
            vocabulary, word2vec.train_word2vec(corpus, vocabulary, parameters, settings.engine, context)
        )
    return _import_space(vocabulary, name, dimensions, context)


def _import_space(vocabulary: Vocabulary, source: str, dimensions: int, context: Context) -> Space:
    """Give each term the mean of its forms' vectors in `source`, and drop the terms that `source` lacks."""
    is_case_sensitive = vocabulary.token_kind == "whitespace"
    try:
        imported = context.vectors(source, dimensions, keep_case=is_case_sensitive)
    except MvtuiError as error:
        if matches := get_close_matches(source, (*_PMI_SPACES, *WORD2VEC_SPACES, "auto"), 1):
            raise MvtuiError(f"{error}\nDid you mean space={matches[0]}?") from error
        raise
    if is_case_sensitive:
        # A word that `source` has only in lowercase gets that vector.
        row_by_word = {word: row for row, word in enumerate(imported.words)}
        rows = np.array(
            [row_by_word.get(word, row_by_word.get(normal(word), -1)) for word in vocabulary.words]
        )
        rows, terms = rows[rows >= 0], vocabulary.word_terms[rows >= 0]
    else:
        terms = vocabulary.find_terms([*map(normal, imported.words)])
        rows, terms = np.flatnonzero(terms >= 0), terms[terms >= 0]
    shared_terms, inverse, form_counts = np.unique(terms, return_inverse=True, return_counts=True)
    content_term_count = int(vocabulary.is_content_term[shared_terms].sum())
    if content_term_count < MIN_CONTENT_TERMS:
        raise MvtuiError(
            f"The space '{source}' has {content_term_count} of this corpus's words; doc2feat needs "
            f"{MIN_CONTENT_TERMS}. Use vectors of the same language, or {format_setting('space', 'auto')}."
        )
    vectors = np.zeros((len(shared_terms), imported.vectors.shape[1]), np.float32)
    np.add.at(vectors, inverse, imported.vectors[rows])
    vectors /= form_counts[:, None]
    return Space(vocabulary.select_terms(shared_terms), vectors)
