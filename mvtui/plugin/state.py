"""Model state in one file of arrays and JSON, so that loading it executes no code."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from mvtui.atomic_write import write_atomically

_JSON_KEY = "__json__"


def save_state(path: Path, **values: Any) -> None:
    """Atomically write `values`, each a numeric array or a JSON value, to the `.npz` file at `path`."""
    arrays: dict[str, Any] = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    json_values = {name: value for name, value in values.items() if name not in arrays}
    arrays[_JSON_KEY] = np.frombuffer(json.dumps(json_values, separators=(",", ":")).encode(), np.uint8)
    with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def load_state(path: Path) -> dict[str, Any]:
    """Return the values that `save_state` wrote to `path`, by name."""
    with np.load(path, allow_pickle=False) as file:
        arrays = dict(file)
    json_values: dict[str, Any] = json.loads(arrays.pop(_JSON_KEY).tobytes())
    return json_values | arrays
