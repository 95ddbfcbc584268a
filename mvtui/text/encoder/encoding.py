"""Encoding of distinct texts, through the cache."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from mvtui.arrays import Floats
from mvtui.text.tokens import factorize_strings

if TYPE_CHECKING:
    from mvtui.text.encoder.network import Network

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_TEXTS_PER_SHARD = 4096


@dataclass(frozen=True)
class TextEncoder:
    """A pretrained encoder. It is thread-safe, and loads its weights at the first cache miss."""

    name: str
    """A Hugging Face model id, or an absolute path."""
    version: str
    """The commit on Hugging Face, or the hash of the local weights."""
    model_directory: Path
    cache_directory: Path | None = None

    @cached_property
    def hidden_size(self) -> int:
        try:
            return int(json.loads((self.model_directory / "config.json").read_bytes())["hidden_size"])
        except (OSError, ValueError, LookupError, TypeError):  # some architectures use another key
            return self._load_network().hidden_size

    def encode(
        self,
        texts: Sequence[str],
        layers: Literal["last", "both"] = "last",
        on_progress: Callable[[int, int], object] | None = None,
    ) -> Floats:
        """Return the mean-pooled last layer of each text, with unit length.

        `layers="both"` puts the middle layer, also with unit length, before it. `on_progress` receives the
        number of texts encoded so far and the number that the cache lacks.
        """
        from mvtui.text.encoder.cache import VectorCache, hash_texts

        distinct_texts, text_indices = factorize_strings(texts)
        keys = hash_texts(distinct_texts)
        vectors = np.empty((len(keys), 2 * self.hidden_size), np.float16)
        cache = VectorCache(self.cache_directory, self.version)
        missing_rows = np.flatnonzero(~cache.read_into(vectors, keys))
        # Texts of similar length fill the network's batches.
        missing_rows = missing_rows[
            np.argsort([len(distinct_texts[row]) for row in missing_rows], kind="stable")
        ]
        encoded_count = 0
        for start in range(0, len(missing_rows), _TEXTS_PER_SHARD):
            rows = missing_rows[start : start + _TEXTS_PER_SHARD]
            for batch_rows, batch_vectors in self._load_network().encode(
                [distinct_texts[row] for row in rows]
            ):
                vectors[rows[batch_rows]] = batch_vectors
                encoded_count += len(batch_rows)
                if on_progress:
                    on_progress(encoded_count, len(missing_rows))
            cache.write(vectors[rows], keys[rows])
        return vectors[text_indices, self.hidden_size if layers == "last" else 0 :].astype(np.float32)

    def _load_network(self) -> "Network":
        from mvtui.text.encoder.network import load_network

        return load_network(self.model_directory, self.version)


def load_encoder(
    name: str = DEFAULT_ENCODER, version: str | None = None, cache_directory: Path | None = None
) -> TextEncoder:
    """Return the encoder `name`, a Hugging Face model id or a directory, after a notice if it is downloaded.

    `version` requires the weights that an earlier `TextEncoder` had. Vectors are cached in `cache_directory`.
    """
    from mvtui.text.encoder.source import locate_model

    return TextEncoder(*locate_model(name, version), cache_directory)
