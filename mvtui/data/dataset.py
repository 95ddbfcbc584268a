"""Training data that can be read repeatedly, and its splits."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Literal

import numpy as np

from mvtui.arrays import Ints, Mask
from mvtui.data.batch import Batch
from mvtui.data.labels import Labels
from mvtui.lang.normalization import fold

Kind = Literal["sentences", "phrases", "trees"]

_WORD = re.compile(r"\w+")


def hash_texts(texts: list[str]) -> Ints:
    """Return a hash per text that ignores case, diacritics, spacing and punctuation."""
    normalized = (" ".join(_WORD.findall(fold(text))) or text.strip() for text in texts)
    digests = (hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest() for text in normalized)
    return np.frombuffer(b"".join(digests), np.int64)


class Dataset(ABC):
    labels: Labels | None
    kind: Kind
    rows: int

    @abstractmethod
    def batches(self) -> Iterator[Batch]: ...

    def whole(self) -> Batch:
        """Return every row in memory at once."""
        return Batch.join(list(self.batches()))

    def subset(self, keep: Mask) -> "Dataset":
        return _Subset(self, keep)

    def folds(self, count: int, seed: int) -> Ints:
        """Return a fold for each row, stratified by class. Copies of a text share a fold."""
        parts = [(hash_texts(batch.texts), batch.classes) for batch in self.batches()]
        hashes, classes = (np.concatenate(column) for column in zip(*parts, strict=True))
        _, first_rows, groups = np.unique(hashes, return_index=True, return_inverse=True)
        shuffled = np.random.default_rng(seed).permutation(len(first_rows))
        order = shuffled[np.argsort(classes[first_rows][shuffled], kind="stable")]
        folds = np.empty(len(order), np.int64)
        folds[order] = np.arange(len(order)) % count
        return folds[groups]

    def split(self, share: float, seed: int) -> tuple["Dataset", "Dataset"]:
        """Return the training rows and the held-out rows, which are about `share` of all."""
        held_out = self.get_holdout_mask(share, seed)
        return self.subset(~held_out), self.subset(held_out)

    def get_holdout_mask(self, share: float, seed: int) -> Mask:
        """Return the rows that `split` holds out. Every class keeps at least one training row."""
        # Multiples of the share, rounded down, step up evenly: 1,000 folds give any share stratified.
        folds = self.folds(1000, seed)
        held_out: Mask = np.floor((folds + 1) * share) > np.floor(folds * share)
        classes = np.concatenate([batch.classes for batch in self.batches()])
        for missing_class in np.setdiff1d(classes, classes[~held_out]):
            held_out &= ~np.isin(folds, folds[classes == missing_class])
        return held_out


class MemoryDataset(Dataset):
    def __init__(self, batch: Batch, labels: Labels | None = None, kind: Kind = "sentences") -> None:
        self._batch, self.labels, self.kind, self.rows = batch, labels, kind, len(batch)

    def batches(self) -> Iterator[Batch]:
        yield self._batch


class _Subset(Dataset):
    def __init__(self, parent: Dataset, keep: Mask) -> None:
        self._parent, self._mask = parent, keep
        self.labels, self.kind, self.rows = parent.labels, parent.kind, int(keep.sum())

    def batches(self) -> Iterator[Batch]:
        start = 0
        for batch in self._parent.batches():
            rows = np.flatnonzero(self._mask[start : start + len(batch)])
            start += len(batch)
            if len(rows):
                yield batch.take(rows)
