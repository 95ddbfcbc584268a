"""Arrays as little-endian BLOBs."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

INT32, FLOAT32, INT64 = "<i4", "<f4", "<i8"


def encode_array(values: Any, dtype: str) -> bytes:
    return np.asarray(values, dtype).tobytes()


def decode_array(blobs: bytes | Iterable[bytes], dtype: str) -> NDArray[Any]:
    """Return one array from a BLOB or from consecutive BLOBs."""
    return np.frombuffer(blobs if isinstance(blobs, bytes) else b"".join(blobs), dtype)
