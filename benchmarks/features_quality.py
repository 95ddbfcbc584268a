"""The accuracy and coherence of doc2feat's features, beside LDA, Doc2Vec and LSA.

python -m benchmarks.features_quality [uci] [stars-sr] [imdb] [grammar] [--no-peers]
"""

import csv
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from benchmarks import features_peers as peers
from benchmarks.common import DATA_DIRECTORY, print_table
from mvtui.plugin import fold
from mvtui.workflows.datasets.loading import load_dataset


class Coherence:
    """Mean NPMI over the pairs in each list, by documents. A pair that never co-occurs counts −1."""

    def __init__(self, rows):
        counter = CountVectorizer(analyzer=list, binary=True)
        self.incidence, self.columns = counter.fit_transform(rows).tocsc(), counter.vocabulary_

    def __call__(self, lists):
        return f"{np.mean([self.score_list(words) for words in lists]):.2f}"

    def score_list(self, words):
        incidence = self.incidence[:, [self.columns[fold(word)] for word, _ in words if word != "-"]]
        fractions = (incidence.T @ incidence).toarray() / incidence.shape[0]
        first, second = np.triu_indices(len(fractions), 1)
        joint, marginal = np.maximum(fractions[first, second], 1e-12), fractions.diagonal()
        npmi = np.log(joint / (marginal[first] * marginal[second])) / -np.log(joint)
        return np.where(fractions[first, second] > 0, npmi, -1).mean()


def measure_corpus(name, with_peers):
    (batch, is_positive), size = peers.load_corpus(name), peers.FEATURE_COUNTS[name]
    rows = peers.tokenize_for_peers(batch)
    coherence = Coherence(rows)

    def compute_accuracies(*models):
        dense = [model.transform(batch) for model in models]
        sparse = [values * (values >= models[0].cutoff) for values in dense]
        return peers.compute_accuracy(is_positive, *dense), peers.compute_accuracy(is_positive, *sparse)

    def compute_npmi(model):
        return coherence([model.words(feature, 10) for feature in range(model.size)])

    model = peers.train_doc2feat(batch, features=size)
    yield name, "doc2feat", *compute_accuracies(model), compute_npmi(model)
    # A list starts with co-occurring words, which is exactly what NPMI rewards.
    yield (
        name,
        "the same, words ranked one by one",
        "",
        "",
        compute_npmi(replace(model, leading_words=model.leading_words[:, :0])),
    )
    draws = np.random.default_rng(0).standard_normal((5, *model.centres.shape), np.float32)
    random_models = [replace(model, centres=normalize(draw)) for draw in draws]
    yield name, "the same with random centres, mean of 5", *compute_accuracies(*random_models), ""
    if with_peers:
        yield name, "LSA", peers.compute_accuracy(is_positive, peers.compute_lsa(rows, size)), "", ""
        yield (
            name,
            "Doc2Vec",
            peers.compute_accuracy(is_positive, peers.train_doc2vec(rows, size).dv.vectors),
            "",
            "",
        )
        lda = peers.train_lda(rows, size)
        topics = np.array([document.get_topic_dist() for document in lda.docs])
        lists = [lda.get_topic_words(topic, 10) for topic in range(size)]
        yield name, "LDA", peers.compute_accuracy(is_positive, topics), "", coherence(lists)


def measure_grammar(preset):
    """Score each feature by the fraction of its tagged top 50 words that share a part of speech."""
    with (DATA_DIRECTORY / "hr" / "word-tags.csv").open(encoding="utf-8") as file:
        parts_of_speech = {row["word"]: row["tag"][0] for row in csv.DictReader(file)}
    batch = load_dataset([str(DATA_DIRECTORY / "hr" / "corpus.txt.gz")], labelled=False).whole()
    model = peers.train_doc2feat(batch, preset, features=100)
    lists = ([word.lower() for word, _ in model.words(feature, 50)] for feature in range(model.size))
    tag_counts = [
        Counter(parts_of_speech[word] for word in words if word in parts_of_speech) for words in lists
    ]
    fractions = np.array([max(counts.values(), default=0) / max(counts.total(), 1) for counts in tag_counts])
    return preset, f"{fractions.mean():.2f}", (fractions >= 0.95).sum()


def main(arguments):
    with_peers = "--no-peers" not in arguments
    names = [name for name in arguments if name != "--no-peers"] or [*peers.CORPUS_PATHS, "grammar"]
    print_table(
        ("Corpus", "Features", "Accuracy, dense", "Accuracy, sparse", "NPMI"),
        (row for name in names if name != "grammar" for row in measure_corpus(name, with_peers)),
    )
    if "grammar" in names:
        presets = ["grammar", "paper"] if with_peers else ["grammar"]
        print_table(
            ("Preset", "One part of speech", "Features at 0.95 or more"), map(measure_grammar, presets)
        )


if __name__ == "__main__":
    main(sys.argv[1:])
