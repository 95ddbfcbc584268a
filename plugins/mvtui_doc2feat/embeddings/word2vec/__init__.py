"""word2vec with negative sampling and the defaults of the paper's C tool, by gensim or by a numba kernel."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Protocol

import numpy as np

from mvtui.plugin import WORDS, Context, Dataset, Floats, Ints, MvtuiError, WordVectors, format_setting, note
from mvtui_doc2feat import Engine, get_default_engine
from mvtui_doc2feat.corpus import Corpus, spool_corpus
from mvtui_doc2feat.documents import Documents
from mvtui_doc2feat.vocabulary import Vocabulary

DEFAULT_WINDOW = 5
MAX_TERMS = 200_000
SUBSAMPLING_THRESHOLD = 1e-3

_EPOCH_COUNT = 5
_MAX_DOCUMENT_LENGTH = 10_000  # gensim ignores the rest of a longer document
_FINAL_LEARNING_RATE = 0.0001


@dataclass(frozen=True)
class Parameters:
    dimensions: int
    window: int
    is_skipgram: bool

    @property
    def learning_rate(self) -> float:
        return 0.025 if self.is_skipgram else 0.05

    @property
    def cost_per_token(self) -> float:
        """Roughly proportional to the time that one token takes."""
        return max(self.dimensions, 100) * (self.window if self.is_skipgram else 1 + self.window / 5)


class Trainer(Protocol):
    tokens_per_step: int
    """A step cannot be cancelled, so it should take a fraction of a second."""

    def train_step(self, documents: Documents, start_rate: float, end_rate: float) -> None: ...

    def get_vectors(self) -> Floats: ...


def train_word2vec(
    corpus: Corpus, vocabulary: Vocabulary, parameters: Parameters, engine: Engine, context: Context
) -> Floats:
    """Return a vector per term. The same `engine` and `context.seed` give the same vectors."""
    trained_count, total_count = 0, _EPOCH_COUNT * int(vocabulary.term_counts.sum())
    context.progress("Learning word vectors", 0, total_count)
    trainer = _create_trainer(engine, vocabulary.term_counts, parameters, context)
    for step in _iterate_steps(corpus, vocabulary.find_terms(corpus.words), trainer.tokens_per_step):
        start_rate, end_rate = np.interp(
            [trained_count, trained_count + len(step.ids)],
            [0, total_count],
            [parameters.learning_rate, _FINAL_LEARNING_RATE],
        )
        trainer.train_step(step, start_rate, end_rate)
        trained_count += len(step.ids)
        context.progress("Learning word vectors", min(trained_count, total_count), total_count)
    return trainer.get_vectors()


def embed_corpus(data: Dataset, dimensions: int, context: Context) -> WordVectors:
    """Return skip-gram vectors for another model."""
    with spool_corpus(data, WORDS, context) as corpus:
        min_count = 5 if corpus.token_count > 1e6 else 2
        vocabulary = Vocabulary.from_counts(corpus.get_word_counts(), "words", min_count, MAX_TERMS)
        if len(vocabulary) < 2:
            raise MvtuiError("Word vectors need at least 2 words that occur twice. Use a larger corpus.")
        engine = get_default_engine()
        # The other model's settings have no engine, so the run records it as a note.
        note(f"Learning word vectors with the {engine} word2vec engine.")
        parameters = Parameters(dimensions, DEFAULT_WINDOW, is_skipgram=True)
        vectors = train_word2vec(corpus, vocabulary, parameters, engine, context)
    return WordVectors(vocabulary.words, vectors[vocabulary.word_terms], vocabulary.word_counts)


def _create_trainer(engine: Engine, term_counts: Ints, parameters: Parameters, context: Context) -> Trainer:
    if engine == "numba":
        from mvtui_doc2feat.embeddings.word2vec.numba_engine import NumbaTrainer

        return NumbaTrainer(term_counts, parameters, context.seed, context.threads)
    if not find_spec("gensim"):
        raise MvtuiError(
            "gensim is not installed, and has no release for Python 3.14 or later. "
            f"Use {format_setting('engine', 'numba')}."
        )
    from mvtui_doc2feat.embeddings.word2vec.gensim_engine import GensimTrainer

    return GensimTrainer(term_counts, parameters, context.seed)


def _iterate_steps(corpus: Corpus, word_terms: Ints, token_count: int) -> Iterator[Documents]:
    for _ in range(_EPOCH_COUNT):
        for block in corpus.read_blocks():
            yield from (
                block.map_ids(word_terms).split_passages(_MAX_DOCUMENT_LENGTH).split_blocks(token_count)
            )
