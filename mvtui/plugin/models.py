"""The protocols between the host and a model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

from mvtui.arrays import Floats
from mvtui.data.batch import Batch
from mvtui.data.dataset import Dataset
from mvtui.data.labels import Labels
from mvtui.data.word_vectors import WordVectors


@dataclass(frozen=True)
class Predictions:
    """Per row, a distribution over the labels and the fraction of known words (see `Tokens.coverage`).

    For a batch with trees, `nodes` may hold a distribution for every node.
    """

    probabilities: Floats
    coverage: Floats
    nodes: Floats | None = None


@dataclass(frozen=True)
class Node:
    """A node of an explanation tree: the distribution for the tokens `start:end`.

    `known` is false for an out-of-vocabulary word. `operator` marks a word that modifies its sibling.
    `weight` is the node's fraction of its parent, where the parent pools its children.
    """

    start: int
    end: int
    probabilities: Floats
    children: tuple["Node", ...] = ()
    known: bool = True
    operator: bool = False
    weight: float | None = None


@runtime_checkable
class Model(Protocol):
    def save(self, directory: Path, /) -> None:
        """Write everything that `ModelSpec.load` needs into the empty `directory`. Never use pickle."""


@runtime_checkable
class Sentiment(Model, Protocol):
    def predict(self, batch: Batch) -> Predictions:
        """Predict every row of `batch`, which may hold empty texts. Must be thread-safe."""


@runtime_checkable
class Explains(Protocol):
    def explain(self, batch: Batch) -> Node:
        """Return the computation behind `predict`, for a `batch` of one row with at least one token."""


@runtime_checkable
class Features(Model, Protocol):
    size: int
    """The number of features."""
    cutoff: float
    """A document matches a feature when its value is at least this. Greater than 0."""

    def transform(self, batch: Batch) -> Floats:
        """Return finite values of shape (`len(batch)`, `size`). Must be thread-safe."""

    def words(self, feature: int, top: int) -> list[tuple[str, float]]:
        """Return 1 to `top` (word, weight) pairs that describe `feature`, by descending weight."""


@runtime_checkable
class HasVectors(Protocol):
    def word_vectors(self) -> WordVectors: ...


@runtime_checkable
class HasCentres(Protocol):
    def get_centres(self) -> Floats:
        """Return one row per feature, in the space of `word_vectors()`."""


class Context(Protocol):
    @property
    def seed(self) -> int: ...

    @property
    def threads(self) -> int: ...

    @property
    def checkpoint(self) -> Path:
        """A directory that survives an interruption. If it is not empty at the start, the run is resuming."""

    @property
    def cache(self) -> Path:
        """A directory shared by all runs, for recomputable data. Deleting any run empties it."""

    def progress(self, stage: str, done: int, total: int, **metrics: float) -> None:
        """Report progress, or raise `Cancelled`. Call it a few times a second.

        Each metric adds a point to the run's curves: `loss` is the training loss, and `held_out` the
        validation loss.
        """

    def fit(self, model: str, data: Dataset, **settings: object) -> Sentiment:
        """Train another plugin's `model`, such as a teacher."""

    def model(self, source: str) -> tuple[Sentiment, Labels]:
        """Load the sentiment model of a run or a model directory, and its labels."""

    def table(self, source: str) -> Dataset:
        """Load the labelled rows of another file, such as a lexicon."""

    def vectors(self, source: str, size: int, keep_case: bool = False) -> WordVectors:
        """Load the vectors of a run or a vector file, or train vectors of dimension `size` on a corpus.

        With `keep_case`, the words of a vector file stay as written, as `WHITESPACE` tokens do.
        """
