"""`--pretrained`: the bundled models joined with the encoder."""

import sys

import numpy as np

import mvtui
from mvtui.plugin import load_state
from mvtui.workflows.model_loading import get_bundled_directories
from mvtui.workflows.sentiment import encoder_head

TEXTS = ["Hrana je bila dobra.", "The food was good.", "xqzw wzqx"]


class NegativeEncoder:
    """Returns the direction that a language's head reads as most negative, and records its inputs."""

    def __init__(self):
        self.texts = []

    def encode(self, texts, layers):
        self.texts += texts
        directory = get_bundled_directories()["en" if "food" in texts[0] else "hr"]
        weights = load_state(directory / encoder_head.FILE_NAME)["weights"]
        direction = weights[:, 0] - weights[:, -1]
        return np.tile(direction / np.linalg.norm(direction), (len(texts), 1))


def test_the_encoder_moves_each_answered_row_and_abstentions_stay(cli, monkeypatch):
    encoder = NegativeEncoder()
    monkeypatch.setattr(encoder_head, "load_encoder", lambda *arguments, **keywords: encoder)
    joined = cli("predict", *TEXTS, "--pretrained", "--json").json
    assert [(row["language"], row["polarity"]) for row in joined[:2]] == [
        ("hr", "negative"),
        ("en", "negative"),
    ]
    assert joined[2]["polarity"] is None
    assert encoder.texts == TEXTS[:2]
    assert mvtui.predict(TEXTS, pretrained=True)["polarity"].to_list() == ["negative", "negative", None]
    assert mvtui.predict(TEXTS)["polarity"].to_list() == ["positive", "positive", None]


def test_without_the_extra_the_error_names_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert "pretrained" in cli("predict", TEXTS[0], "--pretrained", ok=False).stderr
