"""The matrix-vector recursive network: each word has a meaning, and an effect on its neighbour."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mvtui.plugin import ModelSpec, hookimpl, lazy, setting

API_VERSION = 1

BUNDLED_DIRECTORIES = {language: Path(__file__).parent / "bundled" / language for language in ("hr", "en")}


@dataclass(frozen=True)
class Settings:
    dimensions: int = setting(16, "Length n of a word's vector; its matrix is n × n", minimum=1, maximum=64)
    epochs: int | None = setting(None, "Passes over the data; auto cross-validates it", minimum=1)
    rate: float | None = setting(None, "Learning rate", minimum=0)
    decay: float | None = setting(None, "Weight decay; auto cross-validates it on phrase tables", minimum=0)
    dropout: float | None = setting(
        None, "Fraction of word vectors dropped in training", minimum=0, maximum=0.9
    )
    subwords: bool = setting(True, "Build a word's vector from its character n-grams too")
    matrices: int = setting(400, "How many frequent words get a matrix, besides operators", minimum=0)
    teacher: str = setting("none", "A model that labels the phrases inside sentences: tfidf, encoder or none")
    start: str = setting(
        "auto", "The model to start from: hr, en, an mvrnn run or none; auto takes the data's language"
    )
    compose: Literal["auto", "operators", "clauses", "everything"] = setting(
        "auto", "What is composed in a text that has no tree; the parts are then pooled"
    )
    vectors: str = setting("", "Starting word vectors: a corpus, a vector file or a run")
    megabytes: float | None = setting(None, "Prune the saved model to this size", minimum=0.1)
    method: Literal["default", "paper-rand", "paper-pre"] = setting(
        "default", "The paper methods use the 2014 paper's loss, start and SGD"
    )


@hookimpl
def mvtui_models() -> list[ModelSpec]:
    paper_settings = {
        "dimensions": 10,
        "rate": 0.1,
        "decay": 0,
        "dropout": 0,
        "subwords": False,
        "start": "none",
        "compose": "everything",
    }
    return [
        ModelSpec(
            name="mvrnn",
            kind="sentiment",
            summary="A recursive network that learns what words do to their neighbours, and shows it",
            train=lazy("mvtui_mvrnn.training.train:train"),
            train_with_holdout=lazy("mvtui_mvrnn.training.train:train_with_holdout"),
            load=lazy("mvtui_mvrnn.model:load"),
            settings=Settings,
            presets={name: {**paper_settings, "method": name} for name in ("paper-rand", "paper-pre")},
            bundled=BUNDLED_DIRECTORIES,
        )
    ]
