"""The bundled models against word lists: python -m benchmarks.bundled [train] [--pretrained]

An abstention scores 0. `train` reports on the files that may guide design, instead of `test`.
"""

import argparse
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer  # type: ignore[import-untyped]

from benchmarks import bundled_data
from benchmarks.bundled_data import SIGNS, LabelledTexts
from benchmarks.common import print_table, use_scratch_store
from mvtui.arrays import Floats, Ints
from mvtui.data.metrics import compute_auc
from mvtui.lang import LANGUAGES
from mvtui.lang.normalization import fold
from mvtui.store.database import Store
from mvtui.workflows.sentiment.prediction import load_predictor
from training.language import load_language
from training.orderings import measure_orderings

STEM_LENGTH = 5
VADER_NEUTRAL_WITHIN = 0.05
ABSTAINED = -2
type Scorer = Callable[[LabelledTexts], tuple[Floats, Ints]]  # the scores, and the signs or ABSTAINED


def create_peer_scorer() -> Scorer:
    """English is scored by VADER, and Croatian by the sum of the CroSentiLex signs of the words' prefixes."""
    analyzer = SentimentIntensityAnalyzer()
    votes: Counter[str] = Counter()
    for word, sign in bundled_data.read_signs("hr/lexicon.csv"):
        votes[fold(word)[:STEM_LENGTH]] += int(sign)

    def score_text(text: str, language: str) -> float:
        if language == "en":
            return float(analyzer.polarity_scores(text)["compound"])
        return float(sum(np.sign(votes[word[:STEM_LENGTH]]) for word in re.findall(r"\w+", fold(text))))

    def score_texts(data: LabelledTexts) -> tuple[Floats, Ints]:
        scores = np.array([score_text(text, data.language) for text in data.texts])
        return scores, np.sign(scores).astype(int) * (abs(scores) >= VADER_NEUTRAL_WITHIN)

    return score_texts


def create_bundled_scorer(store: Store, pretrained: bool) -> Scorer:
    """Score as `mvtui predict` does by default, with the language detected per row."""
    predictor = load_predictor(store, pretrained=pretrained)

    def score_texts(data: LabelledTexts) -> tuple[Floats, Ints]:
        scored = predictor.score_texts(data.texts)
        return scored.scores, scored.polarities - 1

    return score_texts


def measure_polarity(data: LabelledTexts, scorers: dict[str, Scorer]) -> Iterator[list[object]]:
    labels = np.array(data.labels)
    is_polar = labels != 0
    for name, scorer in scorers.items():
        scores, signs = scorer(data)
        shares = [
            (signs == labels)[is_polar],
            (signs == -labels)[is_polar],
            signs[~is_polar] == 0,
            signs == ABSTAINED,
        ]
        auc = compute_auc(scores[is_polar], labels[is_polar] > 0)
        cells = [f"{share.mean():.1%}" if len(share) else "" for share in shares]
        yield [data.name, is_polar.sum(), name, f"{auc:.3f}", *cells]


def measure_accuracy(data: LabelledTexts, scorers: dict[str, Scorer]) -> Iterator[list[object]]:
    labels = np.array(data.labels)
    for name, scorer in scorers.items():
        is_correct = scorer(data)[1] == labels
        shares = [*(is_correct[labels == sign] for sign in SIGNS.values()), is_correct]
        yield [data.name, len(labels), name, *(f"{share.mean():.1%}" for share in shares)]


def print_tables(store: Store, split: str, pretrained: bool) -> None:
    scorers = {"peer": create_peer_scorer(), "bundled": create_bundled_scorer(store, False)}
    if pretrained:
        scorers["`--pretrained`"] = create_bundled_scorer(store, True)
    print_table(
        [
            f"Data ({split})",
            "Polar rows",
            "Model",
            "AUC",
            "Right",
            "Opposite",
            "Neutral rows right",
            "Abstains",
        ],
        (row for data in bundled_data.load_polarity_sets(split) for row in measure_polarity(data, scorers)),
    )
    print_table(
        ["Phrases (Spearman)", "Rows", *scorers],
        (
            [
                data.name,
                len(data.texts),
                *(f"{spearmanr(scorer(data)[0], data.labels)[0]:.3f}" for scorer in scorers.values()),
            ]
            for data in bundled_data.load_phrase_sets(split)
        ),
    )
    if split == "test":
        print_table(
            ["Model-labelled data", "Rows", "Model", *(polarity.title() for polarity in SIGNS), "All"],
            (row for data in bundled_data.load_written_sets() for row in measure_accuracy(data, scorers)),
        )
    print_table(
        ["Language", "Operator", "Held-out phrases", "Orderings that hold"],
        (
            [code, kind, count, f"{share:.1%}"]
            for code in LANGUAGES
            for kind, (share, count) in measure_orderings(
                load_language(code), load_predictor(store, language=code)
            ).items()
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.bundled", description=__doc__)
    parser.add_argument("split", nargs="?", choices=["train", "test"], default="test")
    parser.add_argument(
        "--pretrained", action="store_true", help="also measure the models joined with the encoder"
    )
    parser.add_argument("--home", type=Path, help="a store whose cache keeps the encoded texts between runs")
    options = parser.parse_args()
    with use_scratch_store():
        print_tables(Store(options.home), options.split, options.pretrained)


if __name__ == "__main__":
    main()
