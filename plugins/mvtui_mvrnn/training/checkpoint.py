"""A learner's state at the end of an epoch, from which an interrupted training resumes."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from mvtui.plugin import Floats, load_state, note, save_state
from mvtui_mvrnn.kernels.forward import Weights
from mvtui_mvrnn.training.hyperparameters import Hyperparameters


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    initial_weights: Weights
    hyperparameters: Hyperparameters

    @cached_property
    def _checksum(self) -> int:
        """Of the initial state, by value: an upgrade may change the bundled model or a hyperparameter."""
        checksum = zlib.crc32(json.dumps(astuple(self.hyperparameters)).encode())
        for array in self.initial_weights:
            checksum = zlib.crc32(array.tobytes(), checksum)
        return checksum

    def save(self, arrays: Sequence[Floats], losses: list[float], logits: list[Floats]) -> None:
        numbered_arrays = {str(index): array for index, array in enumerate(arrays)}
        save_state(
            self.path, origin=self._checksum, losses=losses, logits=np.array(logits), **numbered_arrays
        )

    def restore(self, arrays: Sequence[Floats]) -> tuple[list[float], list[Floats]]:
        """Fill `arrays`, and return the loss and the validation logits of each completed epoch."""
        if not self.path.exists():
            return [], []
        try:
            state = load_state(self.path)
        except (BadZipFile, EOFError, KeyError, ValueError):
            state = {}
        if state.get("origin") != self._checksum:
            note("A checkpoint is damaged or from another version, so its epochs are trained again.")
            return [], []
        for index, array in enumerate(arrays):
            array[...] = state[str(index)]
        return state["losses"], list(state["logits"])
