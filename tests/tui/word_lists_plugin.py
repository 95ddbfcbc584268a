"""A features model that learns nothing: a text matches each list from which it has a word."""

from dataclasses import dataclass

import numpy as np

from mvtui.plugin import ModelSpec, hookimpl, setting

API_VERSION = 1


@dataclass(frozen=True)
class Settings:
    lists: str = setting("hrana pizza juha salata/loša grozna hladna/dostava usluga/cijena", "Words / words")


class WordLists:
    cutoff = 0.5

    def __init__(self, lists):
        self.lists = [part.split() for part in lists.split("/")]
        self.size = len(self.lists)

    def words(self, feature, top):
        return [(word, 0.9 - 0.1 * index) for index, word in enumerate(self.lists[feature][:top])]

    def transform(self, batch):
        tokens = batch.tokens()
        rows = np.repeat(np.arange(len(batch)), tokens.lengths)
        values = np.zeros((len(batch), self.size), np.float32)
        for feature in range(self.size):
            cosines = dict(self.words(feature, 10))
            word_cosines = np.array([cosines.get(word, 0) for word in tokens.words], np.float32)
            np.maximum.at(values[:, feature], rows, word_cosines[tokens.ids])
        return values

    def save(self, directory):
        (directory / "lists.txt").write_text("/".join(map(" ".join, self.lists)), encoding="utf-8")


@hookimpl
def mvtui_models():
    return [
        ModelSpec(
            name="lists",
            kind="features",
            summary="Fixed word lists",
            settings=Settings,
            train=lambda data, settings, context: WordLists(settings.lists),
            load=lambda directory: WordLists((directory / "lists.txt").read_text(encoding="utf-8")),
        )
    ]
