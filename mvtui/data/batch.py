"""The rows that a model sees at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from mvtui.arrays import Floats, Ints, Mask, offsets_of, ranges
from mvtui.text.tokenizers import WORDS, get_tokenizer
from mvtui.text.tokens import Tokens


@dataclass(frozen=True)
class Trees:
    """Binary trees in post-order: tree `r` is nodes `offsets[r]:offsets[r + 1]`, and its root is the last.

    `left` and `right` count from the tree's first node, and are −1 for a leaf. The leaves are the row's
    tokens, in order. `classes` holds each node's index in the labels, or −1.
    """

    left: Ints
    right: Ints
    classes: Ints
    offsets: Ints

    @classmethod
    def join(cls, parts: Sequence["Trees"]) -> Self:
        return cls(
            np.concatenate([part.left for part in parts]),
            np.concatenate([part.right for part in parts]),
            np.concatenate([part.classes for part in parts]),
            offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
        )

    def take(self, rows: Ints) -> "Trees":
        nodes, offsets = ranges(self.offsets[rows], self.offsets[rows + 1])
        return Trees(self.left[nodes], self.right[nodes], self.classes[nodes], offsets)


class Batch:
    """Texts or pretokenized `tokens`, with their labels if any.

    `targets` has a distribution over the labels per row: one-hot for a plain label, zeros for none.
    `counts` is the number of ratings of each row of a phrase table.
    """

    def __init__(
        self,
        texts: Sequence[str] | None = None,
        targets: Floats | None = None,
        *,
        counts: Floats | None = None,
        trees: Trees | None = None,
        tokens: Tokens | None = None,
    ) -> None:
        self.targets, self.counts, self.trees = targets, counts, trees
        self._input_texts = None if texts is None else list(texts)
        self._input_tokens = tokens
        self._tokens: dict[str, Tokens] = {}

    @classmethod
    def join(cls, parts: Sequence["Batch"]) -> "Batch":
        if len(parts) == 1:
            return parts[0]
        targets = [part.targets for part in parts if part.targets is not None]
        counts = [part.counts for part in parts if part.counts is not None]
        trees = [part.trees for part in parts if part.trees is not None]
        tokens = [part._input_tokens for part in parts if part._input_tokens is not None]
        return cls(
            [text for part in parts for text in part.texts],
            np.concatenate(targets) if targets else None,
            counts=np.concatenate(counts) if counts else None,
            trees=Trees.join(trees) if trees else None,
            tokens=Tokens.join(tokens) if tokens else None,
        )

    def __len__(self) -> int:
        return len(self.texts if self._input_tokens is None else self._input_tokens)

    @cached_property
    def texts(self) -> list[str]:
        if self._input_texts is None and self._input_tokens is not None:
            return [" ".join(row) for row in self._input_tokens.rows()]
        return self._input_texts or []

    @property
    def classes(self) -> Ints:
        """Each row's most probable class, or −1 if it has no label."""
        if self.targets is None:
            return np.full(len(self), -1)
        return np.where(self.targets.any(axis=1), self.targets.argmax(axis=1), -1)

    @property
    def is_empty(self) -> Mask:
        if self._input_tokens is not None:
            return np.asarray(self._input_tokens.lengths == 0)
        return ~np.fromiter(map(bool, map(str.strip, self.texts)), bool, len(self))

    def tokens(self, name: str = WORDS) -> Tokens:
        if self._input_tokens is not None:
            return self._input_tokens
        if name not in self._tokens:
            self._tokens[name] = get_tokenizer(name)(self.texts)
        return self._tokens[name]

    def take(self, rows: Ints) -> "Batch":
        texts = self._input_texts
        subset = Batch(
            None if texts is None else [texts[row] for row in rows.tolist()],
            None if self.targets is None else self.targets[rows],
            counts=None if self.counts is None else self.counts[rows],
            trees=None if self.trees is None else self.trees.take(rows),
            tokens=None if self._input_tokens is None else self._input_tokens.take(rows),
        )
        subset._tokens = {name: tokens.take(rows) for name, tokens in self._tokens.items()}
        return subset
