"""word2vec by gensim."""

from gensim.models import Word2Vec

from mvtui.plugin import Floats, Ints
from mvtui_doc2feat.documents import Documents
from mvtui_doc2feat.embeddings.word2vec import SUBSAMPLING_THRESHOLD, Parameters

_COST_PER_STEP = 4e7


class GensimTrainer:
    def __init__(self, term_counts: Ints, parameters: Parameters, seed: int) -> None:
        self.tokens_per_step = int(_COST_PER_STEP / parameters.cost_per_token)
        self._model = Word2Vec(
            vector_size=parameters.dimensions,
            window=parameters.window,
            sg=parameters.is_skipgram,
            alpha=parameters.learning_rate,
            sample=SUBSAMPLING_THRESHOLD,
            min_count=1,
            workers=1,  # with more, a seed does not reproduce the result
            seed=seed % 2**32,
        )
        self._model.build_vocab_from_freq(dict(enumerate(term_counts.tolist())))

    def train_step(self, documents: Documents, start_rate: float, end_rate: float) -> None:
        self._model.min_alpha_yet_reached = start_rate
        self._model.train(
            documents.to_lists(),
            total_words=len(documents.ids),
            epochs=1,
            start_alpha=start_rate,
            end_alpha=end_rate,
        )

    def get_vectors(self) -> Floats:
        keyed = self._model.wv
        vectors: Floats = keyed.vectors[[keyed.key_to_index[term] for term in range(len(keyed))]]
        return vectors
