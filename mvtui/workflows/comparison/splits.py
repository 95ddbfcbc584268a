"""The splits on which every model in a comparison is trained and evaluated."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mvtui.data.batch import Batch
from mvtui.data.dataset import Dataset
from mvtui.errors import MvtuiError
from mvtui.hints import format_option
from mvtui.io.options import ReadOptions
from mvtui.workflows.training.request import MIN_HOLDOUT_ROWS, TrainingData, load_test_split

if TYPE_CHECKING:
    from mvtui.io.file_dataset import FileDataset
    from mvtui.io.table import Source

HOLDOUT = 0.2
MAX_FOLDS = 20


def create_splits(
    data: "FileDataset",
    test: "Source | Sequence[Path] | None",
    fold_count: int | None,
    seed: int,
    options: ReadOptions,
) -> list[TrainingData]:
    if test is not None:
        return [load_test_split(data, test, options)]
    if fold_count is None:
        train, held_out = data.split(HOLDOUT, seed)
        if held_out.rows < MIN_HOLDOUT_ROWS:
            raise MvtuiError(
                f"{data.name} has too few distinct texts for a holdout set. Cross-validate with "
                f"{format_option('folds', 5)}, or give a file with {format_option('test')}."
            )
        return [TrainingData(data, train, held_out, f"{held_out.rows:,} held-out rows")]
    folds = data.folds(fold_count, seed)
    if (text_count := len(np.unique(folds))) < fold_count:
        raise MvtuiError(f"{data.name} has too few distinct texts for {fold_count} folds: {text_count}.")
    return [
        TrainingData(
            data, data.subset(folds != fold), data.subset(folds == fold), f"fold {fold + 1} of {fold_count}"
        )
        for fold in range(fold_count)
    ]


class ConcatenatedTestData(Dataset):
    """The test rows of all `splits`, in order."""

    def __init__(self, splits: list[TrainingData]) -> None:
        self._parts = [split.test for split in splits if split.test is not None]
        self.labels, self.kind = splits[0].train.labels, self._parts[0].kind
        self.rows = sum(part.rows for part in self._parts)

    def batches(self) -> Iterator[Batch]:
        return (batch for part in self._parts for batch in part.batches())
