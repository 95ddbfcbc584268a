"""A sentiment model with a fixed lexicon, so that a test knows every clause's side."""

import numpy as np

from mvtui.plugin import ModelSpec, Predictions, hookimpl, row_sums

API_VERSION = 1

SIGNS = dict.fromkeys(("odlična", "fina", "brza", "ljubazan"), 1) | dict.fromkeys(
    ("hladna", "kasni", "grozna", "bezukusna", "užas", "ruši"), -1
)


class LexiconModel:
    """Predicts 1 to 5 stars. It knows every word except those that start with x."""

    def predict(self, batch):
        tokens = batch.tokens()
        signs = np.array([SIGNS.get(word, 0) for word in tokens.words], float)
        stars = 2 + row_sums(signs[tokens.ids], tokens.offsets).clip(-2, 2).astype(int)
        is_known = np.array([not word.startswith("x") for word in tokens.words], bool)
        return Predictions(0.95 * np.eye(5)[stars] + 0.01, tokens.coverage(is_known))

    def save(self, directory):
        pass


@hookimpl
def mvtui_models():
    return [
        ModelSpec(
            name="signed",
            kind="sentiment",
            summary="For tests",
            train=lambda data, settings, context: LexiconModel(),
            load=lambda directory: LexiconModel(),
        )
    ]
