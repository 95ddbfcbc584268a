"""doc2feat (Dryjanski 2017): documents as cosines to word clusters that a person can read and name."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Literal

from mvtui.plugin import DEFAULT_ENCODER, ModelSpec, hookimpl, lazy, setting

API_VERSION = 1

Engine = Literal["gensim", "numba"]
WORD2VEC_SPACES = ("cbow", "skipgram")
_DEFAULT_SPACES = {"themes": "counted", "grammar": "neighbours", "paper": "cbow"}


def get_default_engine() -> Engine:
    return "gensim" if find_spec("gensim") else "numba"


@dataclass(frozen=True)
class Settings:
    space: str = setting(
        "auto",
        "Word vectors: auto, counted, pretrained, neighbours, cbow, skipgram, a vector file or a run",
    )
    features: int | None = setting(None, "Number of features; auto suits the corpus", minimum=2, maximum=1000)
    dimensions: int | None = setting(
        None, "Dimensions of a word vector; auto is the number of features", minimum=2, maximum=1000
    )
    window: int | None = setting(
        None, "Context words on each side; auto suits the space", minimum=1, maximum=1000
    )
    norm: float = setting(1.0, "k of the L_k distance in k-means; only 1 is fast", minimum=0.1, maximum=2)
    cutoff: float | None = setting(
        None, "Cosine at which a document matches; auto gives 2 to 5 matches", minimum=0, maximum=1
    )
    min_count: int | None = setting(None, "Minimum count of a term; auto suits the corpus", minimum=1)
    tokens: Literal["stems", "words", "whitespace"] = setting(
        "stems", "What gets a vector: each stem, each word form, or each whitespace-separated string"
    )
    recipe: Literal["themes", "grammar", "paper"] = setting(
        "themes", "How terms are weighted, clustered and ranked; the preset of the same name sets it"
    )
    engine: Literal["gensim", "numba"] | None = setting(None, "word2vec engine; auto is gensim if installed")
    encoder: str = setting(DEFAULT_ENCODER, "For space=pretrained: a Hugging Face model id or a directory")

    def __post_init__(self) -> None:
        # Resolved here, so that the run's stored settings name the engine that was used.
        if self.engine is None and self.space_name in WORD2VEC_SPACES:
            object.__setattr__(self, "engine", get_default_engine())

    @property
    def space_name(self) -> str:
        return _DEFAULT_SPACES[self.recipe] if self.space == "auto" else self.space


PRESETS: dict[str, dict[str, object]] = {
    "themes": {},
    "grammar": {"window": 1, "tokens": "words", "recipe": "grammar"},
    "paper": {
        "space": "cbow",
        "window": 10,
        "dimensions": 200,
        "features": 200,
        "min_count": 5,
        "cutoff": 0.3,
        "tokens": "whitespace",
        "recipe": "paper",
    },
}


@hookimpl
def mvtui_models() -> list[ModelSpec]:
    return [
        ModelSpec(
            name="doc2feat",
            kind="features",
            summary="Themes as word lists that you can read and tag; needs no labels",
            settings=Settings,
            presets=PRESETS,
            train=lazy("mvtui_doc2feat.training:train_model"),
            load=lazy("mvtui_doc2feat.model:load_model"),
            embed=lazy("mvtui_doc2feat.embeddings.word2vec:embed_corpus"),
        )
    ]
