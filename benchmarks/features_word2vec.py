"""The numba word2vec engine beside gensim, for speed and quality. It needs Python 3.13, for gensim.

python -m benchmarks.features_word2vec [--reviews N]

Both are timed on tokenized text. gensim gets every core, with which its result is not reproducible.
"""

import argparse
import time
from functools import partial

from gensim.models import Word2Vec
from sklearn.preprocessing import normalize

from benchmarks import features_peers as peers
from benchmarks.common import print_table
from mvtui.plugin import WORDS, Batch, MemoryDataset
from mvtui.workflows.training.context import create_standalone_context
from mvtui_doc2feat.corpus import spool_corpus
from mvtui_doc2feat.embeddings.word2vec import MAX_TERMS, Parameters, train_word2vec
from mvtui_doc2feat.vocabulary import Vocabulary

CONFIGURATIONS = {
    "CBOW, 200 dimensions, window 10": Parameters(200, 10, is_skipgram=False),
    "Skip-gram, 100 dimensions, window 5": Parameters(100, 5, is_skipgram=True),
}


def train_gensim(rows, vocabulary, parameters, context):
    model = Word2Vec(
        rows,
        vector_size=parameters.dimensions,
        window=parameters.window,
        sg=parameters.is_skipgram,
        alpha=parameters.learning_rate,
        min_count=1,
        workers=context.threads,
    )
    return model.wv[list(range(len(vocabulary)))]


def compute_inflection_recall(vectors, vocabulary):
    """Return the fraction of frequent words whose -s form is among their 10 nearest words."""
    terms = {word: term for term, word in enumerate(vocabulary.stems[:5000])}
    pairs = [
        (term, terms[f"{word}s"]) for word, term in terms.items() if len(word) > 3 and f"{word}s" in terms
    ]
    directions = normalize(vectors[:5000])
    cosines = directions[[term for term, _ in pairs]] @ directions.T
    ranks = [(row > row[inflected]).sum() for row, (_, inflected) in zip(cosines, pairs, strict=True)]
    return sum(rank <= 10 for rank in ranks) / len(ranks)


def measure_engines(review_count):
    batch, is_positive = peers.load_corpus("imdb")
    rows = slice(None, None, len(batch) // review_count)
    batch, is_positive, context = Batch(batch.texts[rows]), is_positive[rows], create_standalone_context()
    with spool_corpus(MemoryDataset(Batch(["a b c"] * 5)), WORDS, context) as corpus:  # compiles the kernels
        vocabulary = Vocabulary.from_counts(corpus.get_word_counts(), "words", 1, MAX_TERMS)
        train_word2vec(corpus, vocabulary, Parameters(8, 2, is_skipgram=False), "numba", context)
    with spool_corpus(MemoryDataset(batch), WORDS, context) as corpus:
        vocabulary = Vocabulary.from_counts(corpus.get_word_counts(), "words", 5, MAX_TERMS)
        documents = vocabulary.encode_batch(batch)
        counts, term_lists = documents.to_count_matrix(len(vocabulary)), documents.to_lists()
        for name, parameters in CONFIGURATIONS.items():
            for engine, train in (
                ("numba", partial(train_word2vec, corpus, vocabulary, parameters, "numba", context)),
                ("gensim", partial(train_gensim, term_lists, vocabulary, parameters, context)),
            ):
                start, cpu_start = time.perf_counter(), time.process_time()
                vectors = train()
                seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
                accuracy = peers.compute_accuracy(is_positive, normalize(counts @ vectors))
                recall = compute_inflection_recall(vectors, vocabulary)
                yield name, engine, f"{seconds:.1f}", f"{cpu_seconds:.1f}", accuracy, f"{100 * recall:.1f}"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--reviews", type=int, default=6250)
    header = ("Model", "Engine", "Seconds", "CPU seconds", "Sentiment accuracy", "Inflection recall@10")
    print_table(header, measure_engines(parser.parse_args().reviews))


if __name__ == "__main__":
    main()
