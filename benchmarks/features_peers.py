"""The corpora of the feature benchmarks, their accuracy metric, and doc2feat's peers."""

import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.common import DATA_DIRECTORY
from mvtui.plugin import Batch, MemoryDataset, fold, registry
from mvtui.workflows.datasets.loading import load_dataset
from mvtui.workflows.parallel import get_thread_count
from mvtui.workflows.training.context import create_standalone_context

CORPUS_PATHS = {
    "uci": sorted((DATA_DIRECTORY / "en" / "uci").glob("*.txt")),
    "stars-sr": [DATA_DIRECTORY / "hr" / "stars-sr.train.csv"],
    "imdb": [DATA_DIRECTORY / "en" / "imdb.train.csv.gz"],
}
FEATURE_COUNTS = {"uci": 200, "stars-sr": 100, "imdb": 200}


def load_corpus(name):
    """Return the unlabelled texts, and a mask of the positive ones: on stars-sr, those with five stars."""
    data = load_dataset([str(path) for path in CORPUS_PATHS[name]], labelled=True)
    batch = data.whole()
    is_positive = (
        batch.classes == 4 if name == "stars-sr" else np.array(data.labels.values)[batch.classes] > 0
    )
    return Batch(batch.texts), is_positive


def compute_accuracy(is_positive, *feature_matrices):
    """Return the cross-validated accuracy of a logistic regression, averaged over `feature_matrices`."""
    classifier = make_pipeline(StandardScaler(), LogisticRegression(alpha=10, max_iter=1000))
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    scores = [cross_val_score(classifier, features, is_positive, cv=folds) for features in feature_matrices]
    return f"{100 * np.mean(scores):.1f}"


def train_doc2feat(batch, preset=None, seed=0, **settings):
    spec = registry.get_model_spec("doc2feat")
    return spec.train(MemoryDataset(batch), spec.configure(preset, settings), create_standalone_context(seed))


def tokenize_for_peers(batch):
    """Return the words that doc2feat reads: lowercase, without diacritics or punctuation."""
    tokens = batch.tokens()
    folded_words = {word: fold(word) for word in tokens.words if word[0].isalpha()}
    return [[folded_words[word] for word in row if word in folded_words] for row in tokens.rows()]


def train_lda(rows, topic_count):
    import tomotopy

    model = tomotopy.LDAModel(k=topic_count, min_cf=5, seed=0)
    for row in rows:
        model.add_doc(row or ["-"])  # it would skip an empty row
    model.train(200, workers=get_thread_count())
    return model


def train_doc2vec(rows, dimensions):
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument

    documents = [TaggedDocument(row, [index]) for index, row in enumerate(rows)]
    # A small corpus needs more epochs for a fair comparison.
    epochs = 10 if len(rows) > 10_000 else 40
    return Doc2Vec(
        documents,
        dm=0,
        vector_size=dimensions,
        min_count=2,
        epochs=epochs,
        workers=get_thread_count(),
        seed=0,
    )


def compute_lsa(rows, dimensions):
    tfidf = TfidfVectorizer(analyzer=list, min_df=2, sublinear_tf=True).fit_transform(rows)
    return TruncatedSVD(dimensions, random_state=0).fit_transform(tfidf)


def train_cbow(rows):
    from gensim.models import Word2Vec

    return Word2Vec(rows, vector_size=200, window=10, epochs=5, workers=get_thread_count())
