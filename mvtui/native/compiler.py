"""Compiles a kernel with numba into a self-contained LLVM module. It is imported only on a cache miss."""

import inspect
import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import intrinsic, overload

from mvtui.notifications import note

# Kernels allocate nothing, so reference counting is off: it would cost more than the arithmetic.
# The fast-math flags that assume no NaN are left out, so that a diverging loss is detected.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "fastmath": {"contract", "reassoc", "arcp", "nsz"}}
_CALLEE_OPTIONS = {**_OPTIONS, "forceinline": True, "no_cfunc_wrapper": True}


def compile_to_llvm(
    function: Callable[..., None], arguments: tuple[object, ...], overrides: str | None
) -> tuple[str, str]:
    """Return the LLVM IR of a C function that reads `arguments` from a pointer, and its symbol."""
    _announce_compilation()
    _register_function(function, overrides)
    arguments_type = _get_numba_type(arguments)

    def load_arguments(_: Any, pointer: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pointer_type = context.get_value_type(arguments_type).as_pointer()
            return builder.load(builder.bitcast(values[0], pointer_type), align=1)

        return arguments_type(pointer), emit

    load = intrinsic(load_arguments)
    entry_point = numba.cfunc(types.void(types.voidptr), **_OPTIONS)(lambda pointer: function(*load(pointer)))
    module = entry_point.inspect_llvm()
    # LLVM aborts the process on an unresolved symbol, and numba's runtime will not be loaded.
    if symbols := re.findall(r"^declare .*@((?:numba|NRT|Py)\w+)", module, re.MULTILINE):
        raise TypeError(f"Kernel {function.__name__} can raise or allocate: it calls {', '.join(symbols)}.")
    return module, entry_point.native_name


@cache
def _announce_compilation() -> None:
    note("Compiling for this machine. It takes some seconds, and happens once.")


@cache
def _register_function(function: Any, overrides: str | None) -> None:
    """Let compiled code call `function` and every plain function that it refers to."""
    implementation = getattr(import_module(overrides), function.__name__, function) if overrides else function
    overload(function, jit_options=_CALLEE_OPTIONS, strict=False)(lambda *_: implementation)
    for name in implementation.__code__.co_names:
        if inspect.isfunction(callee := implementation.__globals__.get(name)):
            _register_function(callee, overrides)


def _get_numba_type(value: object) -> Any:
    """Mirror `kernel._pack_argument`: every scalar has 64 bits, so the layout has no padding."""
    if isinstance(value, tuple):
        return types.BaseTuple.from_types(list(map(_get_numba_type, value)), type(value))
    if isinstance(value, np.ndarray):
        return types.Array(numba.from_dtype(value.dtype), value.ndim, "C")
    return types.float64 if isinstance(value, float) else types.int64
