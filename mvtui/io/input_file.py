"""From a path or stdin to decompressed files that can be read repeatedly."""

import gzip
import io
import sys
import tempfile
import threading
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, BinaryIO

from mvtui import limits
from mvtui.errors import MvtuiError

STDIN = "-"

_BLOCK_BYTES = 1 << 20
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_ARCHIVE_ERRORS = (
    zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError, RuntimeError,
)  # fmt: skip


@dataclass(frozen=True)
class InputFile:
    """The decompressed content of a file. `open()` returns a new seekable binary stream on each call.

    `name` is for messages, `suffix` is in lower case without `.gz`, and `size` is in bytes.
    """

    name: str
    suffix: str
    size: int
    open: Callable[[], BinaryIO]

    def read_head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)


class _Spool:
    """An anonymous temporary file, so that no text is left behind however the process ends."""

    def __init__(self, name: str, max_bytes: int | None = None) -> None:
        self.file = tempfile.TemporaryFile(prefix="mvtui-")  # noqa: SIM115
        weakref.finalize(self, self.file.close)
        self.lock = threading.Lock()
        self._name, self._max_bytes = name, max_bytes

    def append(self, stream: IO[bytes] | io.BufferedIOBase, name: str, suffix: str) -> InputFile:
        start = end = self.file.seek(0, io.SEEK_END)
        while block := stream.read(_BLOCK_BYTES):
            end += len(block)
            if self._max_bytes is not None and end > self._max_bytes:
                raise MvtuiError(
                    f"{self._name} decompresses to more than {self._max_bytes // 10**6:,} MB, the limit for "
                    "an archive of its size. Extract it first: a plain file may have any size."
                )
            self.file.write(block)
        return InputFile(name, suffix, end - start, lambda: io.BufferedReader(_SpoolReader(self, start, end)))


class _SpoolReader(io.RawIOBase):
    """A byte range of a spool, with a position of its own."""

    def __init__(self, spool: _Spool, start: int, end: int) -> None:
        self._spool, self._start, self._size, self._position = spool, start, end - start, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        with self._spool.lock:
            self._spool.file.seek(self._start + self._position)
            data = self._spool.file.read(max(0, min(len(buffer), self._size - self._position)))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


@contextmanager
def _translate_errors(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise MvtuiError(f"There is no file {name}. Check the name and the directory.") from None
    except _ARCHIVE_ERRORS as error:
        raise MvtuiError(f"{name} cannot be extracted: it is damaged or has a password ({error}).") from None
    except OSError as error:
        raise MvtuiError(f"{name} cannot be read: {error.strerror or error}.") from None


def get_suffix(name: str) -> str:
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def open_input_file(source: str | Path) -> InputFile:
    """Open a path, a pipe or `-` for stdin. Content that is gzipped is decompressed."""
    name = "stdin" if str(source) == STDIN else str(source)
    path, suffix = Path(source).expanduser(), get_suffix(name)
    with _translate_errors(name):
        if str(source) == STDIN:
            file = _Spool(name).append(sys.stdin.buffer, name, suffix)
        elif path.is_file():
            file = InputFile(name, suffix, path.stat().st_size, lambda: path.open("rb"))
        else:
            with path.open("rb") as pipe:
                file = _Spool(name).append(pipe, name, suffix)
        if file.read_head(2) != b"\x1f\x8b":
            return file
        with file.open() as stream, gzip.open(stream) as decompressed:
            return _create_bounded_spool(file).append(decompressed, name, suffix)


def _create_bounded_spool(archive: InputFile) -> _Spool:
    max_bytes = max(limits.RATIO_EXEMPT_BYTES, archive.size * limits.MAX_COMPRESSION_RATIO)
    return _Spool(archive.name, min(limits.MAX_DECOMPRESSED_BYTES, max_bytes))


def _list_zip_members(file: InputFile) -> list[zipfile.ZipInfo] | None:
    if file.read_head(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
        return None
    with _translate_errors(file.name), file.open() as stream, zipfile.ZipFile(stream) as archive:
        return [member for member in archive.infolist() if not member.is_dir()]


def is_zipped_workbook(file: InputFile) -> bool:
    return any(member.filename in _WORKBOOK_MEMBERS for member in _list_zip_members(file) or ())


def list_archive(file: InputFile) -> list[str] | None:
    """Return the names in a zip archive, or None if `file` is anything else, such as a workbook."""
    members = _list_zip_members(file)
    return None if members is None or is_zipped_workbook(file) else [member.filename for member in members]


def extract_members(file: InputFile, names: Sequence[str]) -> list[InputFile]:
    spool, members = _create_bounded_spool(file), []
    with _translate_errors(file.name), file.open() as stream, zipfile.ZipFile(stream) as archive:
        for name in names:
            with archive.open(name) as member:
                members.append(spool.append(member, f"{file.name}/{name}", get_suffix(name)))
    return members
