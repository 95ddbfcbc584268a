"""Memoization of a per-word function across batches, by array indexing instead of dictionary lookups."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Lock
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from mvtui.arrays import Ints

_MAX_WORDS_PER_CALL = 10_000
"""Bounds the temporary memory of a cached function."""


@dataclass(frozen=True, eq=False)
class StableIds:
    """An id for each of the first words of a batch, which is the same in every batch of that `generation`."""

    ids: Ints
    generation: int


class _Words(Protocol):
    @property
    def words(self) -> list[str]: ...

    @property
    def stable_ids(self) -> StableIds | None: ...


class WordCache:
    """`function` maps a list of words to an array with an entry per word. Lookups are thread-safe."""

    def __init__(self, function: Callable[[list[str]], NDArray[Any]]) -> None:
        self._function, self._lock = function, Lock()
        self._generation: int | None = None
        self._values, self._is_cached = np.empty(0), np.zeros(0, bool)

    def look_up(self, tokens: _Words) -> NDArray[Any]:
        """Return `function(tokens.words)`."""
        words, stable_ids = tokens.words, tokens.stable_ids
        if stable_ids is None or not len(ids := stable_ids.ids):
            return self._function(words)
        with self._lock:
            if stable_ids.generation != self._generation:
                self._generation, self._is_cached = stable_ids.generation, np.zeros(0, bool)
            if (size := int(ids.max()) + 1) > len(self._is_cached):
                self._is_cached = np.pad(self._is_cached, (0, 2 * size - len(self._is_cached)))
            missing = np.flatnonzero(~self._is_cached[ids])
            for start in range(0, len(missing), _MAX_WORDS_PER_CALL):
                part = missing[start : start + _MAX_WORDS_PER_CALL]
                self._insert(ids[part], self._function([words[index] for index in part.tolist()]))
            values = self._values.take(ids, axis=0)
        return (
            values if len(ids) == len(words) else np.concatenate([values, self._function(words[len(ids) :])])
        )

    def _insert(self, ids: Ints, values: NDArray[Any]) -> None:
        if len(self._values) < len(self._is_cached):
            # Only cached rows are copied, so the operating system commits no other pages.
            grown, rows = (
                np.empty((len(self._is_cached), *values.shape[1:]), values.dtype),
                self._is_cached.nonzero(),
            )
            if len(rows[0]):
                grown[rows] = self._values[rows]
            self._values = grown
        self._values[ids], self._is_cached[ids] = values, True
