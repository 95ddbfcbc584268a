"""Compilation with numba, configured to be safe in threads and in the app."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

from mvtui.notifications import note


def jit[F: Callable[..., Any]](function: F, **options: Any) -> F:
    """Apply `numba.njit` without the GIL and with a disk cache, and emit a note when it compiles.

    This imports numba, which takes 0.2 s: keep it out of modules that a quick command loads.
    """
    import numba

    _register_compile_listener()
    options = {"nogil": True, "fastmath": True, "error_model": "numpy", **options}
    try:
        kernel = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no cache directory is writable
        return cast(F, numba.njit(**options)(function))
    if kernel is not function:  # NUMBA_DISABLE_JIT returns the function itself
        # numba stamps the cache with the kernel's own file only, and would run a callee's stale code.
        kernel.source_directories = _find_source_directories(function)
        kernel._cache._cache_file._source_stamp = [*map(_hash_sources, sorted(kernel.source_directories))]
    return cast(F, kernel)


def _find_source_directories(function: Callable[..., Any]) -> set[Path]:
    """Return the directories of `function` and of the kernels that its module imports, transitively."""
    namespaces = [function.__globals__]
    package = function.__module__.partition(".")[0]
    namespaces += [
        vars(value)
        for value in function.__globals__.values()
        if inspect.ismodule(value) and value.__name__.partition(".")[0] == package
    ]
    directories = {Path(inspect.getfile(function)).parent}
    for namespace in namespaces:
        for value in namespace.values():
            if hasattr(type(value), "enable_caching"):
                directories |= getattr(value, "source_directories", set())
    return directories


@cache
def _hash_sources(directory: Path) -> bytes:
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in sorted(directory.glob("*.py")))).digest()


@cache
def _register_compile_listener() -> None:
    from numba.core import event

    class CompileListener(event.Listener):  # type: ignore[misc]
        has_notified = False

        def on_start(self, _: object) -> None:
            if not self.has_notified:
                self.has_notified = True
                note("Compiling for this machine. It takes some seconds, and happens once.")

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", CompileListener())
