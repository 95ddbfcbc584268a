"""A word-counting model whose settings make it slow, or make it fail, on demand."""

import time
from dataclasses import dataclass

import numpy as np

from mvtui.plugin import ModelSpec, Predictions, hookimpl, load_state, row_sums, save_state, setting

API_VERSION = 1


@dataclass(frozen=True)
class Settings:
    steps: int = setting(2, "Number of idle steps.", minimum=1)
    pause: float = setting(0.0, "Seconds to sleep per step.")
    loss: str = setting("1", "The loss to report.")
    fail: bool = setting(False, "Raise while training.")


@dataclass
class Toy:
    words: list[str]
    counts: np.ndarray

    def predict(self, batch):
        tokens, index = batch.tokens(), {word: row for row, word in enumerate(self.words)}
        rows = np.array([index.get(word, -1) for word in tokens.words], int)
        votes = np.where(rows[:, None] >= 0, self.counts[rows], 0)[tokens.ids]
        sums = np.column_stack([row_sums(column, tokens.offsets) for column in votes.T]) + 0.01
        return Predictions(sums / sums.sum(axis=1, keepdims=True), tokens.coverage(rows >= 0))

    def save(self, directory):
        save_state(directory / "toy.npz", words=self.words, counts=self.counts)


def train(data, settings, context):
    for step in range(settings.steps):
        context.progress("counting", step + 1, settings.steps, loss=float(settings.loss))
        time.sleep(settings.pause)
    if settings.fail:
        raise ZeroDivisionError("requested by the setting fail")
    batch = data.whole()
    tokens = batch.tokens()
    counts = np.zeros((len(tokens.words), len(data.labels)))
    np.add.at(counts, tokens.ids, np.repeat(batch.targets, tokens.lengths, axis=0))
    return Toy(tokens.words, counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))


def load(directory):
    return Toy(**load_state(directory / "toy.npz"))


@hookimpl
def mvtui_models():
    return [
        ModelSpec(name="toy", kind="sentiment", summary="Counts", settings=Settings, train=train, load=load)
    ]
