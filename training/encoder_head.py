"""Refit the layer that `--pretrained` adds to the bundled models: python -m training.encoder_head

It needs the `pretrained` extra. One ridge regression over the texts of both languages predicts a score from
−1 to 1, which tilts the bundled model's logits linearly over the ten ratings.
"""

import argparse
import random
from pathlib import Path

import numpy as np

from mvtui.plugin import Floats, save_state
from mvtui.text.encoder import DEFAULT_ENCODER, load_encoder
from mvtui.workflows.sentiment.encoder_head import FILE_NAME
from mvtui_mvrnn import BUNDLED_DIRECTORIES
from training import tables
from training.build import LABELS, SEED
from training.clauses import ClauseSampler
from training.language import load_language
from training.ratings import HALF_RANGE, NEUTRAL, RatedText

FILLINGS_PER_STATEMENT = 70
# Chosen on the public `train` files, since the bundled model has seen these texts. A higher `SCORE_WEIGHT`
# finds more polar sentences, and gives more plain facts a polarity.
RIDGE_PENALTY = 30.0
SCORE_WEIGHT = 3.0


def fit_head(vectors: Floats, ratings: list[float]) -> tuple[Floats, Floats]:
    """Return the weights and the bias that map `vectors` to logits."""
    scores = (np.array(ratings) - NEUTRAL) / HALF_RANGE
    mean_vector = vectors.mean(axis=0, dtype=np.float64)
    centred = vectors - mean_vector
    gram = centred.T @ centred + RIDGE_PENALTY * np.eye(len(mean_vector))
    coefficients = np.linalg.solve(gram, centred.T @ (scores - scores.mean()))
    intercept = scores.mean() - mean_vector @ coefficients
    tilt = SCORE_WEIGHT * np.array(LABELS.values)
    return np.outer(coefficients, tilt).astype(np.float32), (intercept * tilt).astype(np.float32)


def load_rows(code: str) -> list[RatedText]:
    """Return the reviews, and plain statements, which the reviews have too few of."""
    language = load_language(code)
    sampler = ClauseSampler(language, random.Random(SEED))
    patterns = tables.read_rows(code, "patterns/statements.tsv") * FILLINGS_PER_STATEMENT
    return [*language.reviews, *dict.fromkeys(sampler.fill_pattern(*row) for row in patterns)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.encoder_head", description=__doc__)
    parser.add_argument("--cache", type=Path, help="a directory in which to keep the encoded reviews")
    encoder = load_encoder(cache_directory=parser.parse_args().cache)
    rows = [row for code in BUNDLED_DIRECTORIES for row in load_rows(code)]
    vectors = encoder.encode([row.text for row in rows], layers="both")
    weights, bias = fit_head(vectors, [row.rating for row in rows])
    for directory in BUNDLED_DIRECTORIES.values():
        state = {"encoder": DEFAULT_ENCODER, "layers": "both", "model_weight": 1.0}
        save_state(directory / FILE_NAME, weights=weights, bias=bias, **state)
        print(directory / FILE_NAME)


if __name__ == "__main__":
    main()
