"""Atomic file replacement."""

import os
import stat
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path with the same directory and suffix, which replaces `path` on success.

    A replaced file keeps its permissions.
    """
    temporary_path = path.with_name(f".{path.stem[-50:]}.{os.urandom(4).hex()}.part{path.suffix[:20]}")
    # A finalizer also runs at exit, in case the process ends while another thread is in the block.
    remove_temporary_file = weakref.finalize(write_atomically, temporary_path.unlink, missing_ok=True)
    try:
        mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else None
        temporary_path.touch(mode=0o666 if mode is None else 0o600, exist_ok=False)
        yield temporary_path
        flush_to_disk(temporary_path)
        if mode is not None:
            with suppress(PermissionError):  # FAT and some network file systems have no modes
                temporary_path.chmod(mode)
        temporary_path.replace(path)
    finally:
        remove_temporary_file()


def flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())
