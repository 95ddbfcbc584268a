"""Non-negative matrix factorization of TF-IDF vectors, as an mvtui feature model."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mvtui.plugin import (
    Batch,
    Context,
    Dataset,
    Floats,
    ModelSpec,
    MvtuiError,
    detect_corpus_language,
    hookimpl,
    is_content_word,
    load_state,
    save_state,
    setting,
)

API_VERSION = 2


@dataclass(frozen=True)
class Settings:
    topics: int = setting(15, "Number of features.", minimum=1)
    cutoff: float = setting(0.15, "Minimum cosine of a matching document.", minimum=0.01, maximum=1)


def compute_tfidf(batch: Batch, vocabulary: list[str], idf: Floats) -> Any:
    """Return a sparse matrix with a unit-length row per text."""
    # Imported here, because every command loads this module.
    from scipy.sparse import csr_array

    tokens, indices = batch.tokens(), {word: index for index, word in enumerate(vocabulary)}
    columns = np.array([indices.get(word, -1) for word in tokens.words], int)[tokens.ids]
    rows, is_known = np.repeat(np.arange(len(batch)), tokens.lengths), columns >= 0
    rows, columns = rows[is_known], columns[is_known]
    matrix = csr_array((idf[columns], (rows, columns)), shape=(len(batch), len(vocabulary)))
    return matrix.multiply(1 / np.sqrt(matrix.power(2).sum(axis=1)).clip(1e-9)[:, None]).tocsr()


@dataclass
class Topics:
    vocabulary: list[str]
    idf: Floats
    components: Floats
    cutoff: float

    def __post_init__(self) -> None:
        self.size = len(self.components)

    def transform(self, batch: Batch) -> Floats:
        return compute_tfidf(batch, self.vocabulary, self.idf) @ self.components.T

    def words(self, feature: int, top: int) -> list[tuple[str, float]]:
        weights = self.components[feature]
        return [(self.vocabulary[index], float(weights[index])) for index in np.argsort(-weights)[:top]]

    def save(self, directory: Path) -> None:
        state = {"vocabulary": self.vocabulary, "idf": self.idf, "components": self.components}
        save_state(directory / "nmf.npz", **state, cutoff=self.cutoff)


def train(data: Dataset, settings: Settings, context: Context) -> Topics:
    from sklearn.decomposition import NMF
    from sklearn.preprocessing import normalize

    batch = data.whole()
    counts = Counter(word for words in batch.tokens().rows() for word in set(words))
    language = detect_corpus_language(counts)
    vocabulary = sorted(word for word in counts if counts[word] > 1 and is_content_word(word, language))
    if min(len(vocabulary), len(batch)) < settings.topics:
        raise MvtuiError(f"{settings.topics} topics need at least as many texts and repeated words.")
    idf = np.log1p(len(batch) / np.array([counts[word] for word in vocabulary]))
    context.progress("Factorizing", 0, 1)
    factorization = NMF(settings.topics, init="nndsvda", max_iter=500, random_state=context.seed)
    factorization.fit(compute_tfidf(batch, vocabulary, idf))
    return Topics(vocabulary, idf, normalize(factorization.components_), settings.cutoff)


def load(directory: Path) -> Topics:
    return Topics(**load_state(directory / "nmf.npz"))


@hookimpl
def mvtui_models() -> list[ModelSpec]:
    summary = "Topics by non-negative matrix factorization"
    return [
        ModelSpec(name="nmf", kind="features", summary=summary, settings=Settings, train=train, load=load)
    ]
