"""fastText as an mvtui sentiment model."""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import fasttext
import numpy as np

from mvtui.plugin import Batch, Context, Dataset, ModelSpec, Predictions, hookimpl, setting

API_VERSION = 1
OPTIONS = {"lr": 0.5, "wordNgrams": 2, "minn": 3, "maxn": 5, "dim": 30, "bucket": 500_000, "verbose": 0}
# With one thread, fastText 0.9.3 initializes only a tenth of its matrix. A new process has zeroed memory.
TRAINING_SCRIPT = """
import json, sys, fasttext
fasttext.train_supervised("train.txt", **json.loads(sys.argv[1])).save_model("model.bin")
"""


@dataclass(frozen=True)
class Settings:
    epochs: int = setting(25, "Passes over the data.", minimum=1)


@dataclass
class FastText:
    model: fasttext.FastText._FastText

    def predict(self, batch: Batch) -> Predictions:
        tokens = batch.tokens()
        probabilities = np.zeros((len(batch), len(self.model.labels)))
        for row, words in enumerate(tokens.rows()):
            # The wrapper around this call does not work with NumPy 2.
            for probability, name in self.model.f.predict(" ".join(words) + "\n", -1, 0.0, "strict"):
                probabilities[row, int(name.removeprefix("__label__"))] = probability
        is_known = np.array([self.model.get_word_id(word) >= 0 for word in tokens.words], bool)
        return Predictions(probabilities, tokens.coverage(is_known))

    def save(self, directory: Path) -> None:
        self.model.save_model(str(directory / "model.bin"))


def train(data: Dataset, settings: Settings, context: Context) -> FastText:
    batch = data.whole()
    texts = map(" ".join, batch.tokens().rows())
    lines = [f"__label__{label} {text}\n" for label, text in zip(batch.classes, texts, strict=True)]
    context.progress("fastText", 0, 1)
    options = OPTIONS | {"epoch": settings.epochs, "seed": context.seed, "thread": 1}
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        shuffled_lines = np.random.default_rng(context.seed).permutation(lines)
        (directory / "train.txt").write_text("".join(shuffled_lines), encoding="utf-8")
        subprocess.run(
            [sys.executable, "-c", TRAINING_SCRIPT, json.dumps(options)], cwd=directory, check=True
        )
        return load(directory)


def load(directory: Path) -> FastText:
    return FastText(fasttext.load_model(str(directory / "model.bin")))


@hookimpl
def mvtui_models() -> list[ModelSpec]:
    common = {"name": "fasttext", "kind": "sentiment", "summary": "fastText's supervised classifier"}
    return [ModelSpec(**common, settings=Settings, train=train, load=load)]
