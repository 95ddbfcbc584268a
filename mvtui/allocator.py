"""Settings of the C allocator, for a process that mvtui owns."""

import ctypes
import platform

_M_ARENA_MAX = -8  # from glibc's malloc.h


def share_malloc_arena() -> None:
    """Make all threads allocate from one glibc arena. Other C libraries are left unchanged.

    By default each thread has its own arena, so a stage cannot reuse what another stage's threads freed.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
