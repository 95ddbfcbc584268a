"""Calls a function as cached machine code, without importing numba.

numba needs 0.45 s to load even a cached function; llvmlite loads the same code in 0.04 s.
"""

import ctypes
import os
import struct
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any
from zipfile import BadZipFile

import numpy as np

from mvtui.atomic_write import write_atomically

_ENTRY_POINT = ctypes.CFUNCTYPE(None, ctypes.c_char_p)  # a call releases the GIL
_LOCK = Lock()


class NativeKernel:
    """Compiles `function`, and the plain functions that it calls, once per combination of argument types.

    `function` must not return a value, allocate or raise. Its arguments are C-contiguous arrays, integers,
    floats and named tuples of those. The cache is keyed on the source files in its directory. If a callee has
    a namesake in the module named `overrides`, that one is compiled instead. Calls are thread-safe.
    """

    def __init__(self, function: Callable[..., None], overrides: str | None = None) -> None:
        self._function, self._overrides = function, overrides
        self._entry_points: dict[str, tuple[Callable[[bytes], None], object]] = {}

    def __call__(self, *arguments: object) -> None:
        fields: list[bytes] = []
        signature = _pack_argument(arguments, fields)
        if signature not in self._entry_points:
            with _LOCK:
                if signature not in self._entry_points:
                    self._entry_points[signature] = _link(*self._get_object_code(signature, arguments))
        self._entry_points[signature][0](b"".join(fields))

    def _get_object_code(self, signature: str, arguments: tuple[object, ...]) -> tuple[bytes, str]:
        """Return the object code and its entry symbol, from the disk cache if possible."""
        directory = Path(str(sys.modules[self._function.__module__].__file__)).parent
        key = zlib.crc32(f"{self._function.__module__} {signature} {_get_target()}".encode())
        path = _get_cache_directory(directory) / f"{self._function.__name__}-{key:08x}.npz"
        checksum = _hash_sources(directory)
        with suppress(OSError, BadZipFile, EOFError, KeyError, ValueError), np.load(path) as entry:
            if entry["checksum"] == checksum:
                return entry["code"].tobytes(), str(entry["symbol"])

        from llvmlite import binding as llvm

        from mvtui.native.compiler import compile_to_llvm

        module, symbol = compile_to_llvm(self._function, arguments, self._overrides)
        code = _create_target_machine().emit_object(llvm.parse_assembly(module))
        with suppress(OSError):  # without a writable cache, each process compiles
            path.parent.mkdir(parents=True, exist_ok=True)
            with write_atomically(path) as temporary_path:
                np.savez(temporary_path, checksum=checksum, symbol=symbol, code=np.frombuffer(code, np.uint8))
        return code, symbol


def _pack_argument(value: object, fields: list[bytes]) -> str:
    """Append `value` to `fields` in numba's memory layout, and return a description of its type."""
    if isinstance(value, tuple):
        return (
            f"{getattr(value, '_fields', '')}({','.join([_pack_argument(item, fields) for item in value])})"
        )
    if isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise ValueError(f"A kernel argument of shape {value.shape} is not C-contiguous.")
        # The two null pointers are the reference count and the parent object.
        header = (0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides)
        fields.append(struct.pack(f"{len(header)}q", *header))
        return f"{value.dtype.str}:{value.ndim}"
    code = "d" if isinstance(value, float) else "q"
    fields.append(struct.pack(code, value))
    return code


def _link(code: bytes, symbol: str) -> tuple[Callable[[bytes], None], object]:
    """Return the entry point, and the execution engine, which owns its memory."""
    from llvmlite import binding as llvm

    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _create_target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return _ENTRY_POINT(engine.get_function_address(symbol)), engine


@cache
def _get_target() -> tuple[str, str, str, str]:
    """Initialize LLVM, and return the triple, processor, features and llvmlite version."""
    from llvmlite import __version__
    from llvmlite import binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.initialize_native_asmparser()
    features = ""
    with suppress(RuntimeError):  # LLVM cannot list the features of every processor
        features = llvm.get_host_cpu_features().flatten()
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features, __version__


def _create_target_machine() -> Any:
    from llvmlite import binding as llvm

    triple, cpu, features, _ = _get_target()
    return llvm.Target.from_triple(triple).create_target_machine(cpu, features, opt=3, jit=True)


def _get_cache_directory(source_directory: Path) -> Path:
    """Follow numba's order of preference."""
    if directory := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(directory, "mvtui")
    if os.access(source_directory, os.W_OK):
        return source_directory / "__pycache__"
    from platformdirs import user_cache_path

    return user_cache_path("mvtui") / "kernels"


@cache
def _hash_sources(directory: Path) -> int:
    paths = [*sorted(directory.glob("*.py")), *sorted(Path(__file__).parent.glob("*.py"))]
    return zlib.crc32(b"".join(path.read_bytes() for path in paths))
