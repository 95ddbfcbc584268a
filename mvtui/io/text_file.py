"""Decoding a text file into blocks of whole lines."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice

import polars as pl

from mvtui import limits
from mvtui.errors import MvtuiError
from mvtui.hints import format_option
from mvtui.io.input_file import InputFile

BLOCK_BYTES = 2_000_000

_BYTE_ORDER_MARKS = re.compile(rb"^(\xef\xbb\xbf)*")
_SAMPLE_BLOCK_BYTES = 4096
_SAMPLE_BLOCK_COUNT = 4
# A few words are too little for chardet to choose among all code pages.
_ENCODINGS = (
    "utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1250", "cp1251", "cp1252", "iso8859-2",
)  # fmt: skip


def _detect_encoding(file: InputFile) -> str:
    # ASCII says nothing about the encoding, and the first other character may come late in the file.
    with file.open() as stream:
        blocks = iter(lambda: stream.read(_SAMPLE_BLOCK_BYTES) + stream.readline(_SAMPLE_BLOCK_BYTES), b"")
        informative_blocks = (block for block in blocks if not block.isascii() or b"\0" in block)
        sample = b"".join(islice(informative_blocks, _SAMPLE_BLOCK_COUNT))
    # chardet takes UTF-8 with one damaged byte for a code page, which would change every accented letter.
    text = sample.decode(errors="replace")
    damaged_count = text.count("\ufffd")
    if b"\0" not in sample and 3 * damaged_count <= len(text) - len(text.encode("ascii", "ignore")):
        return "utf-8"
    import chardet

    encoding = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise MvtuiError(f"{file.name} is not text or a table. Give CSV, TSV, XLSX, JSON, Parquet or text.")
    return encoding


class TextFile:
    def __init__(self, file: InputFile, encoding: str | None = None) -> None:
        self.file, self.name = file, file.name
        try:
            self.encoding = codecs.lookup(encoding or _detect_encoding(file)).name
            "a".encode(self.encoding)
        except (LookupError, ValueError):
            raise MvtuiError(
                f"Unknown encoding '{encoding}'. Try utf-8, windows-1250, iso-8859-2 or utf-16."
            ) from None

    def iter_blocks(self, size: int = BLOCK_BYTES) -> Iterator[tuple[int, pl.Series]]:
        """Yield the first line number and the lines of each `size` bytes. Only CR, LF and CRLF end a line."""
        line_number = 1
        with self._translate_errors():
            for content in self._iter_whole_lines(size):
                if line_number == 1:
                    content = _BYTE_ORDER_MARKS.sub(b"", content, 1)
                if b"\r" in content:
                    content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
                lines = pl.Series([content]).cast(pl.String).str.split("\n")[0]
                lines = lines[:-1] if content.endswith(b"\n") else lines
                if len(content) > limits.MAX_LINE_CHARACTERS:
                    self._check_line_lengths(lines, line_number)
                yield line_number, lines
                line_number += len(lines)

    def _iter_whole_lines(self, size: int) -> Iterator[bytes]:
        """Yield UTF-8 that ends at a line break. A UTF-8 file is never converted to Python strings."""
        with self.file.open() as stream:
            blocks: Iterator[bytes] = iter(lambda: stream.read(size), b"")
            if self.encoding not in ("utf-8", "utf-8-sig"):
                blocks = map(str.encode, codecs.iterdecode(blocks, self.encoding))
            pending = b""
            for block in blocks:
                # A final CR may be half of a CRLF.
                end = max(pending.rfind(b"\n"), pending.rfind(b"\r", 0, -1)) + 1
                if not end and len(pending) > 4 * limits.MAX_LINE_CHARACTERS:
                    pending = pending.decode(errors="ignore").encode()
                    break  # The caller refuses this line.
                if end:
                    yield pending[:end]
                pending = pending[end:] + block
            if pending:
                yield pending

    def _check_line_lengths(self, lines: pl.Series, first_line: int) -> None:
        for index in (lines.str.len_chars() > limits.MAX_LINE_CHARACTERS).arg_true():
            raise MvtuiError(
                f"Line {first_line + index:,} of {self.name} is longer than the limit of "
                f"{limits.MAX_LINE_CHARACTERS:,} characters. Put each review on a line of its own."
            )

    def read(self, size: int = -1) -> str:
        """Return the first `size` characters, or by default all."""
        with self._translate_errors(), io.TextIOWrapper(self.file.open(), self.encoding) as stream:
            return stream.read(size).lstrip("\ufeff")

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except (UnicodeError, pl.exceptions.ComputeError):
            raise MvtuiError(
                f"Line {self._find_undecodable_line():,} of {self.name} is not {self.encoding} text. "
                f"Correct it, or name the file's encoding with {format_option('encoding')}."
            ) from None
        except OSError as error:
            raise MvtuiError(f"{self.name} cannot be read: {error.strerror}.") from None

    def _find_undecodable_line(self) -> int:
        line_number = 1
        # UTF-16 without a byte order mark raises an error even with `replace`.
        with io.TextIOWrapper(self.file.open(), self.encoding, "replace") as stream, suppress(UnicodeError):
            while block := stream.read(BLOCK_BYTES):
                valid_text, replacement, _ = block.partition("\ufffd")
                line_number += valid_text.count("\n")
                if replacement:
                    break
        return line_number
