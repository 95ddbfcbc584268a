"""A disk cache of vectors, keyed by a hash of the text. It never holds the text itself."""

import hashlib
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from mvtui.arrays import Floats, Ints, Mask
from mvtui.atomic_write import write_atomically

_SMALL_SHARD_BYTES = 500_000
# Another process may merge a shard or empty the cache at any time. Either is a cache miss.
_CACHE_ERRORS = (OSError, ValueError, KeyError, EOFError, BadZipFile)


def hash_texts(texts: Sequence[str]) -> Ints:
    digests = (hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), "<u8")


class VectorCache:
    """Immutable shards, so that processes share a directory without locks. `directory=None` disables it."""

    def __init__(self, directory: Path | None, encoder_version: str) -> None:
        self._directory, self._prefix = directory, f"embeddings-{encoder_version[:16]}"

    def read_into(self, vectors: Floats, keys: Ints) -> Mask:
        """Fill the rows of `vectors` whose `keys` are cached, and return a mask of those rows."""
        is_cached = np.zeros(len(keys), bool)
        order = np.argsort(keys)
        sorted_keys = keys[order]
        for path in self._list_shards() if len(keys) else ():
            with suppress(*_CACHE_ERRORS), path.open("rb") as file, np.load(file) as shard:
                shard_keys = shard["keys"]
                rows = order[np.searchsorted(sorted_keys, shard_keys).clip(max=len(keys) - 1)]
                if (is_hit := keys[rows] == shard_keys).any():
                    vectors[rows[is_hit]] = shard["vectors"][is_hit]
                    is_cached[rows[is_hit]] = True
        return is_cached

    def write(self, vectors: Floats, keys: Ints) -> None:
        """Add a shard. It absorbs the small ones, so that single texts do not each leave a file."""
        if self._directory is None:
            return
        merged_paths = []
        for path in self._list_shards():
            with suppress(*_CACHE_ERRORS):
                if path.stat().st_size < _SMALL_SHARD_BYTES:
                    merged_paths.append(path)
                    with path.open("rb") as file, np.load(file) as shard:
                        keys, vectors = np.append(keys, shard["keys"]), np.vstack([vectors, shard["vectors"]])
        with suppress(OSError):
            path = self._directory / f"{self._prefix}-{uuid.uuid4().hex}.npz"
            with write_atomically(path) as temporary_path, temporary_path.open("wb") as output:
                np.savez(output, keys=keys, vectors=vectors)
            for path in merged_paths:
                path.unlink(missing_ok=True)

    def _list_shards(self) -> list[Path]:
        return list(self._directory.glob(f"{self._prefix}-*.npz")) if self._directory else []
