"""Writing `.npy` and scipy's `.npz` a block of rows at a time, which numpy and scipy cannot do."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy

from mvtui.arrays import Floats

_SPARSE_PARTS = {"data": "<f4", "indices": "<i4", "indptr": "<i8"}


def _write_header(file: IO[bytes], dtype: str, shape: tuple[int, ...]) -> None:
    npy.write_array_header_1_0(file, {"descr": dtype, "fortran_order": False, "shape": shape})


def write_dense(path: Path, blocks: Iterable[Floats], column_count: int) -> None:
    row_count = 0
    with path.open("wb") as file:
        # numpy pads the header so that the count of rows can grow in place.
        _write_header(file, "<f4", (row_count, column_count))
        for block in blocks:
            file.write(np.ascontiguousarray(block, "<f4").data)
            row_count += len(block)
        file.seek(0)
        _write_header(file, "<f4", (row_count, column_count))


def write_sparse(path: Path, blocks: Iterable[Floats], column_count: int) -> None:
    """Write the nonzero values as a CSR matrix for `scipy.sparse.load_npz`."""
    with ExitStack() as stack:
        parts = {name: stack.enter_context(tempfile.TemporaryFile(dir=path.parent)) for name in _SPARSE_PARTS}
        parts["indptr"].write(bytes(8))
        row_count = nonzero_count = 0
        for block in blocks:
            is_nonzero = block != 0
            ends = nonzero_count + is_nonzero.sum(axis=1).cumsum()
            for name, values in (
                ("data", block[is_nonzero]),
                ("indices", is_nonzero.nonzero()[1]),
                ("indptr", ends),
            ):
                parts[name].write(values.astype(_SPARSE_PARTS[name]).tobytes())
            row_count, nonzero_count = row_count + len(block), nonzero_count + int(is_nonzero.sum())
        archive = stack.enter_context(zipfile.ZipFile(path, "w"))
        for name, part in parts.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                _write_header(
                    member, _SPARSE_PARTS[name], (row_count + 1 if name == "indptr" else nonzero_count,)
                )
                part.seek(0)
                shutil.copyfileobj(part, member)
        for name, value in (("format", np.array(b"csr")), ("shape", np.array([row_count, column_count]))):
            with archive.open(f"{name}.npy", "w") as member:
                npy.write_array(member, value, allow_pickle=False)
