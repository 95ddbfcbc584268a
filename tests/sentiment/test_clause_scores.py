"""Clause sentiment with a model that was trained on whole reviews."""

import numpy as np
import pytest

import mvtui
from mvtui.plugin import Batch

COMPLAINTS = ["dostava je kasnila", "juha je bila hladna", "konobar je bezobrazan"]


@pytest.mark.parametrize("model", ["mvrnn", "tfidf"])
def test_complaints_inside_positive_reviews_are_found_and_domain_words_are_learned(model):
    texts = [f"sve je odlično {index}, ali {COMPLAINTS[index % 3]}" for index in range(270)]
    texts += [f"pizza {index} je zrkljava" for index in range(30)]
    predictor = mvtui.load(mvtui.train(model, texts, labels=["positive"] * 270 + ["negative"] * 30))
    assert (predictor.score_texts(COMPLAINTS).scores > 0).any(), "the model must have the bias under test"

    clauses = [*COMPLAINTS, "pizza je zrkljava", "sve je odlično", "xqz wqx"]
    scores = predictor.score_clauses(Batch(clauses), np.full(len(clauses), "hr"))
    assert scores.polarities.tolist() == [0, 0, 0, 0, 2, -1]
    assert np.sign(scores.scores).tolist() == [-1, -1, -1, -1, 1, 0]
