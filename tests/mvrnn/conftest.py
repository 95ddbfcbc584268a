import itertools

import numpy as np
import pytest

ADJECTIVES = {"odlično": 3.0, "dobro": 2.0, "fino": 1.5, "slabo": -1.5, "loše": -2.0, "grozno": -3.0}
ADVERBS = {"vrlo": 1.4, "jako": 1.4, "baš": 1.2, "dosta": 1.0, "pomalo": 0.5, "malo": 0.5, "nije": -0.7}


@pytest.fixture
def phrases_path(tmp_path):
    """Counts per rating for adverb + adjective, where the adverb multiplies. `jako loše` is left out."""
    lines = ["phrase," + ",".join(map(str, range(1, 11)))]
    for (adverb, factor), (adjective, value) in itertools.product(ADVERBS.items(), ADJECTIVES.items()):
        if (adverb, adjective) != ("jako", "loše"):
            density = np.exp(-0.5 * (np.arange(1, 11) - 5.5 - factor * value) ** 2)
            lines.append(",".join([f"{adverb} {adjective}", *(str(round(100 * value)) for value in density)]))
    path = tmp_path / "phrases.csv"
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@pytest.fixture
def trees_path(tmp_path):
    """Labelled trees in which `not` negates a whole phrase."""
    words = {"good": 3, "fine": 3, "nice": 3, "bad": 1, "dull": 1, "weak": 1}
    lines = []
    for noun, (word, label) in itertools.product(("film", "plot", "cast", "music"), words.items()):
        plain = f"({label} {word})"
        strong = f"({2 * label - 2} (2 very) {plain})"
        for phrase in (plain, strong, f"({4 - label} (2 not) {plain})", f"({4 - label} (2 not) {strong})"):
            lines.append(f"({phrase[1]} (2 (2 the) (2 {noun})) ({phrase[1]} (2 is) {phrase}))")
    path = tmp_path / "trees.txt"
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@pytest.fixture
def predict_scores(cli):
    """Return a function from a run and texts to each text's score."""

    def predict(run, *texts):
        return {row["text"]: row["score"] for row in cli("predict", "--run", run, "--json", *texts).json}

    return predict
