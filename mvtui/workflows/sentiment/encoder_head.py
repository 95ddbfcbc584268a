"""A linear layer over the pretrained encoder, whose logits are added to those of a bundled model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mvtui.arrays import Floats
from mvtui.errors import MvtuiError
from mvtui.plugin.state import load_state
from mvtui.text.encoder import TextEncoder, load_encoder

FILE_NAME = "encoder_head.npz"


@dataclass(frozen=True)
class EncoderHead:
    encoder: TextEncoder
    layers: Any
    weights: Floats  # encoder dimensions × labels
    bias: Floats
    model_weight: float

    def combine(self, probabilities: Floats, texts: list[str]) -> Floats:
        """Return the joint distribution for `texts`, given the bundled model's `probabilities`."""
        logits = self.encoder.encode(texts, layers=self.layers) @ self.weights + self.bias
        logits = logits + self.model_weight * np.log(probabilities.clip(1e-9))
        unnormalized: Floats = np.exp(logits - logits.max(axis=1, keepdims=True))
        return unnormalized / unnormalized.sum(axis=1, keepdims=True)


def load_encoder_heads(directories: dict[str, Path], cache_directory: Path) -> dict[str, EncoderHead]:
    """Load the head in each language's bundled model directory. Heads share their encoder."""
    encoders, heads = {}, {}
    for language, directory in directories.items():
        if not (directory / FILE_NAME).is_file():
            raise MvtuiError(f"The bundled '{language}' model cannot be joined with a pretrained encoder.")
        state = load_state(directory / FILE_NAME)
        name = state["encoder"]
        if name not in encoders:
            encoders[name] = load_encoder(name, cache_directory=cache_directory)
        heads[language] = EncoderHead(
            encoders[name], state["layers"], state["weights"], state["bias"], state["model_weight"]
        )
    return heads
