"""The transformer's forward pass."""

import threading
from collections.abc import Iterator
from functools import lru_cache
from itertools import batched, groupby
from pathlib import Path

import numpy as np
import torch
import transformers

from mvtui.arrays import Floats
from mvtui.errors import MvtuiError

_MAX_TOKENS = 128
_MAX_CHARACTERS = 20 * _MAX_TOKENS
_TOKENS_PER_BATCH = 1024
# Loading is not thread-safe, and torch already uses every core within one forward pass.
_LOCK = threading.Lock()


class Network:
    def __init__(self, directory: Path) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        safe_options = {"local_files_only": True, "trust_remote_code": False}
        # bfloat16 is twice as fast where the processor supports it, and far slower elsewhere.
        dtype = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(directory, **safe_options)
            # Explicit, since a model's configuration could name an attention kernel to download.
            self._model = transformers.AutoModel.from_pretrained(
                directory, use_safetensors=True, attn_implementation="eager", dtype=dtype, **safe_options
            )
        except Exception as error:
            cause = str(error).strip().partition("\n")[0][:200]
            raise MvtuiError(f"The encoder in {directory} did not load: {cause}") from error
        # With the vocabulary file of another tokenizer class, transformers loads only the special tokens.
        if len(self._tokenizer) <= len(self._tokenizer.all_special_ids) + 1:
            raise MvtuiError(
                f"The tokenizer in {directory} has no vocabulary. Add the model's tokenizer.json."
            )
        self.hidden_size: int = self._model.config.hidden_size

    def encode(self, texts: list[str]) -> Iterator[tuple[list[int], Floats]]:
        """Yield batches of indices into `texts`, each with the vectors of those texts."""
        truncated_texts = [text[:_MAX_CHARACTERS].encode(errors="replace").decode() for text in texts]
        with _LOCK:
            token_ids = self._tokenizer(truncated_texts, truncation=True, max_length=_MAX_TOKENS)["input_ids"]
        # Texts of equal length need no padding, which wastes work and makes a vector depend on its batch.
        rows_by_length = sorted(range(len(texts)), key=lambda row: len(token_ids[row]))
        for length, group in groupby(rows_by_length, lambda row: len(token_ids[row])):
            for rows in batched(group, _TOKENS_PER_BATCH // max(length, 1), strict=False):
                yield list(rows), self._pool_layers([token_ids[row] for row in rows])

    def _pool_layers(self, token_ids: list[list[int]]) -> Floats:
        """Return the normalized mean state of the middle layer, which is more lexical, and of the last."""
        with _LOCK, torch.inference_mode():
            layers = self._model(input_ids=torch.tensor(token_ids), output_hidden_states=True).hidden_states
            means = [layers[depth].float().mean(dim=1) for depth in (len(layers) // 2, -1)]
            return np.hstack([torch.nn.functional.normalize(mean).numpy() for mean in means])


def load_network(directory: Path, version: str) -> Network:
    with _LOCK:
        return _load_cached_network(directory, version)


@lru_cache(maxsize=1)
def _load_cached_network(directory: Path, version: str) -> Network:
    """`version` is part of the cache key, as the files in `directory` may change."""
    return Network(directory)
