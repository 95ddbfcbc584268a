"""A trained doc2feat model. Inference needs neither gensim nor torch."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from mvtui.plugin import (
    STORED_LANGUAGE_NAMES,
    Batch,
    Floats,
    Ints,
    WordVectors,
    load_state,
    parse_language,
    save_state,
)
from mvtui_doc2feat.documents import Documents
from mvtui_doc2feat.geometry import compute_row_norms, normalize_rows
from mvtui_doc2feat.vocabulary import Vocabulary

_FILE_NAME = "doc2feat.npz"
_ROWS_PER_CHUNK = 1024
"""Small enough for a chunk's document vectors to stay in the CPU cache."""


@dataclass
class Doc2Feat:
    """`vectors` has a row per term, whose norm is the term's weight in a document. `centres` have unit norm.

    `leading_words` has a row per feature: the indices in `vocabulary.words` of the words that start its list.
    """

    vocabulary: Vocabulary
    vectors: Floats
    centres: Floats
    recipe: str
    leading_words: Ints
    cutoff: float

    def __post_init__(self) -> None:
        self.size = len(self.centres)

    def transform(self, batch: Batch) -> Floats:
        return self.compute_cosines(self.vocabulary.encode_batch(batch))

    def words(self, feature: int, top: int) -> list[tuple[str, float]]:
        """Return the most frequent form of each of the `top` terms, with its cosine to the centre."""
        vocabulary = self.vocabulary
        candidates = np.append(
            vocabulary.word_terms[self.leading_words[feature]], self.rank_terms(feature, top)[0]
        )
        terms = [*dict.fromkeys(candidates.tolist())][:top]
        words = [vocabulary.words[index] for index in vocabulary.top_word_indices[terms].tolist()]
        return list(zip(words, self._term_cosines[feature, terms].tolist(), strict=True))

    def word_vectors(self) -> WordVectors:
        vocabulary = self.vocabulary
        return WordVectors(vocabulary.words, self.vectors[vocabulary.word_terms], vocabulary.word_counts)

    def get_centres(self) -> Floats:
        return self.centres

    def compute_cosines(self, documents: Documents) -> Floats:
        cosines = np.empty((len(documents), self.size), np.float32)
        for start in range(0, len(documents), _ROWS_PER_CHUNK):
            end = start + _ROWS_PER_CHUNK
            cosines[start:end] = self._embed_documents(documents.slice_rows(start, end)) @ self.centres.T
        return np.clip(cosines, -1, 1, out=cosines)

    def rank_terms(self, feature: int, top: int) -> tuple[Ints, Floats]:
        """Return the `top` content terms of `feature`, best first, and their scores."""
        terms, boosts = self._ranking_boosts
        scores = self._term_cosines[feature].take(terms) * boosts
        best = np.argpartition(-scores, top)[:top] if top < len(scores) else np.arange(len(scores))
        best = best[np.lexsort((best, -scores[best]))]
        return terms[best], scores[best]

    def save(self, directory: Path) -> None:
        vocabulary = self.vocabulary
        save_state(
            directory / _FILE_NAME,
            words=vocabulary.words,
            counts=vocabulary.word_counts,
            terms=vocabulary.word_terms,
            stems=vocabulary.stems,
            tokens=vocabulary.token_kind,
            language=STORED_LANGUAGE_NAMES[vocabulary.language],
            stemmer_version=vocabulary.stemmer_version,
            vectors=self.vectors,
            centres=self.centres,
            recipe=self.recipe,
            headings=self.leading_words,
            cutoff=self.cutoff,
        )

    def _embed_documents(self, documents: Documents) -> Floats:
        counts = documents.to_count_matrix(len(self.vocabulary))
        if self.recipe == "paper":
            return normalize_rows(counts @ self.vectors)
        counts.data = 1 + np.log(counts.data)
        # Most content terms weigh 1 or more, so a document of a few stop words stays far from every centre.
        return normalize_rows(counts @ self.vectors, min_norm=1)

    @cached_property
    def _term_cosines(self) -> Floats:
        return np.clip(
            self.centres @ self.vectors.T / np.maximum(compute_row_norms(self.vectors), 1e-12), -1, 1
        )

    @cached_property
    def _ranking_boosts(self) -> tuple[Ints, Floats]:
        """The content terms, and the factor by which each one's cosine is multiplied for ranking."""
        terms = np.flatnonzero(self.vocabulary.is_content_term)
        exponent = 1.5 if self.recipe == "themes" else 0
        return terms, np.log1p(self.vocabulary.term_counts[terms], dtype=np.float32) ** exponent


def load_model(directory: Path) -> Doc2Feat:
    state = load_state(directory / _FILE_NAME)
    vocabulary = Vocabulary(
        words=state["words"],
        word_counts=state["counts"],
        word_terms=state["terms"],
        stems=state["stems"],
        token_kind=state["tokens"],
        language=parse_language(state["language"]),
        stemmer_version=state.get("stemmer_version", 1),
    )
    return Doc2Feat(
        vocabulary, state["vectors"], state["centres"], state["recipe"], state["headings"], state["cutoff"]
    )
