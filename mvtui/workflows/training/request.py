"""A training request, and the datasets that it resolves to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from mvtui.arrays import Ints, Mask
from mvtui.data.dataset import Dataset, hash_texts
from mvtui.errors import MvtuiError
from mvtui.io.options import ReadOptions
from mvtui.notifications import note

if TYPE_CHECKING:
    from mvtui.io.file_dataset import FileDataset
    from mvtui.io.table import Source

DEFAULT_HOLDOUT = 0.1
# Metrics on fewer held-out rows are noise.
MIN_HOLDOUT_ROWS = 10


@dataclass(frozen=True)
class TrainRequest:
    """`holdout` is the fraction of rows on which a sentiment model is evaluated when there is no `test`."""

    model: str
    sources: Sequence["Source"]
    test: "Source | Sequence[Path] | None" = None
    name: str | None = None
    seed: int = 0
    preset: str | None = None
    settings: Mapping[str, object] = field(default_factory=dict)
    options: ReadOptions = field(default_factory=ReadOptions)
    holdout: float = DEFAULT_HOLDOUT

    @property
    def reads_only_files(self) -> bool:
        return "-" not in map(_serialize_source, [*self.sources, *_list_test_sources(self.test)])

    def to_json(self) -> dict[str, Any]:
        """Return the stored form, in which a source that is not a file is "-"."""
        return {
            "model": self.model,
            "sources": [_serialize_source(source) for source in self.sources],
            "test": [_serialize_source(source) for source in _list_test_sources(self.test)],
            "name": self.name,
            "seed": self.seed,
            "preset": self.preset,
            "settings": {key: None if value is None else str(value) for key, value in self.settings.items()},
            "options": self.options.to_json(),
            "holdout": self.holdout,
        }

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        # Database format 2 stores one name or None.
        test_names = [record["test"]] if isinstance(record["test"], str) else record["test"] or []
        return cls(
            model=record["model"],
            sources=record["sources"],
            test=[Path(name) for name in test_names] or None,
            name=record["name"],
            seed=record["seed"],
            preset=record["preset"],
            settings=record["settings"],
            options=ReadOptions.from_mapping(record["options"]),
            holdout=record["holdout"],
        )


def _list_test_sources(test: "Source | Sequence[Path] | None") -> list["Source"]:
    if isinstance(test, list | tuple) and test and all(isinstance(item, Path) for item in test):
        return list(test)
    return [] if test is None else [test]  # type: ignore[list-item]


def _serialize_source(source: "Source") -> str:
    is_file = isinstance(source, str | Path) and str(source) != "-"
    return str(Path(str(source)).expanduser().absolute()) if is_file else "-"


@dataclass(frozen=True)
class TrainingData:
    """The stored model is trained on `train`, and the run is evaluated on `test`.

    If `holdout_mask` is set, it marks the rows of `test` in `train`, and the evaluation uses a trial model
    that is trained without them.
    """

    source: "FileDataset"
    train: Dataset
    test: Dataset | None = None
    measured_on: str | None = None
    holdout_mask: Mask | None = None


def load_test_split(
    data: "FileDataset", test: "Source | Sequence[Path]", options: ReadOptions
) -> TrainingData:
    """Load `test` for evaluation, and exclude its texts from the training rows of `data`."""
    from mvtui.workflows.datasets.loading import get_dataset_name, load_dataset

    test_data = load_dataset(_list_test_sources(test), options, labelled=True, labels=data.labels)
    test_name = get_dataset_name(test_data)
    is_shared = np.isin(_hash_dataset(data), _hash_dataset(test_data))
    if is_shared.all():
        raise MvtuiError(f"Every training text is also in {test_name}. Give a test file of other texts.")
    if not is_shared.any():
        return TrainingData(data, data, test_data, test_name)
    note(f"{is_shared.sum():,} of {data.rows:,} rows are also in the test file, and are not trained on.")
    return TrainingData(data, data.subset(~is_shared), test_data, test_name)


def _hash_dataset(data: Dataset) -> Ints:
    return np.concatenate([hash_texts(batch.texts) for batch in data.batches()])


def load_training_data(request: TrainRequest, kind: str) -> TrainingData:
    from mvtui.workflows.datasets.loading import load_dataset, load_labelled_dataset

    if kind == "features":
        if request.test is not None:
            raise MvtuiError(f"{request.model} is unsupervised, so it takes no test file.")
        corpus = load_dataset(request.sources, request.options, labelled=False)
        return TrainingData(corpus, corpus)

    data = load_labelled_dataset(request.sources, request.options)
    if request.test is not None:
        return load_test_split(data, request.test, request.options)
    if request.holdout:
        holdout_mask = data.get_holdout_mask(request.holdout, request.seed)
        if (row_count := int(holdout_mask.sum())) >= MIN_HOLDOUT_ROWS:
            description = f"{row_count:,} rows held out of a trial"
            return TrainingData(data, data, data.subset(holdout_mask), description, holdout_mask)
    return TrainingData(data, data, data, "the training rows, which overestimates its quality")
