"""A feature model whose features are given as word lists, so that a test knows every value."""

import json
from dataclasses import dataclass

import numpy as np

from mvtui.plugin import ModelSpec, hookimpl, setting

API_VERSION = 1


@dataclass(frozen=True)
class Settings:
    lists: str = setting("", "Word lists, separated by |")


class Listed:
    """A feature's value is the share of a text's tokens that are on its list."""

    cutoff = 0.2

    def __init__(self, lists):
        self.lists = [words.split() for words in lists.split("|")]
        self.size, self.setting = len(self.lists), lists

    def transform(self, batch):
        rows = batch.tokens().rows()
        shares = [
            [sum(word in words for word in row) / max(len(row), 1) for words in self.lists] for row in rows
        ]
        return np.array(shares).reshape(len(rows), self.size)

    def words(self, feature, top):
        return [(word, 1 / (rank + 1)) for rank, word in enumerate(self.lists[feature][:top])]

    def save(self, directory):
        (directory / "lists.json").write_text(json.dumps(self.setting))


@hookimpl
def mvtui_models():
    return [
        ModelSpec(
            name="listed",
            kind="features",
            summary="For tests",
            settings=Settings,
            train=lambda data, settings, context: Listed(settings.lists),
            load=lambda directory: Listed(json.loads((directory / "lists.json").read_text())),
        )
    ]
