"""Word vectors in word2vec's text and binary formats."""

import gzip
import re
import zlib
from collections.abc import Iterator
from io import BufferedIOBase
from itertools import islice
from pathlib import Path

import numpy as np

from mvtui import limits
from mvtui.arrays import Floats
from mvtui.atomic_write import write_atomically
from mvtui.data.word_vectors import WordVectors
from mvtui.errors import MvtuiError
from mvtui.lang.normalization import normal
from mvtui.notifications import note

_HEADER = re.compile(rb"\s*(\d{1,10})[ \t]+(\d{1,5})\s*")
_NUMBER = re.compile(rb"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_BOM = b"\xef\xbb\xbf"
_MAX_WORD_BYTES = 10_000
_MAX_LINE_BYTES = 1_000_000
_READ_ERRORS = (OSError, EOFError, zlib.error)

Entry = tuple[bytes, bytes]


def _open_file(path: Path) -> BufferedIOBase:
    with path.open("rb") as file:
        is_gzipped = file.read(2) == b"\x1f\x8b"
    return gzip.open(path) if is_gzipped else path.open("rb")


def _get_trailing_numbers(line: bytes) -> list[bytes]:
    fields = line.split()[1:]
    count = next(
        (count for count, field in enumerate(reversed(fields)) if not _NUMBER.fullmatch(field)), None
    )
    return fields if count is None else fields[len(fields) - count :]


def is_vector_file(path: str | Path) -> bool:
    """Return whether the file starts like word vectors and not like a corpus."""
    try:
        with _open_file(Path(path).expanduser()) as file:
            first = file.readline(_MAX_LINE_BYTES).removeprefix(_BOM)
    except _READ_ERRORS:
        return False
    numbers = _get_trailing_numbers(first)
    is_row = len(numbers) > 1 and len(first.split()) - len(numbers) <= 3
    return bool(_HEADER.fullmatch(first) or (is_row and (len(numbers) > 4 or b"." in b"".join(numbers))))


def read_vectors(path: str | Path, keep_case: bool = False) -> WordVectors:
    """Return the vectors. Unless `keep_case`, words are normalized and the first of equal ones is kept."""
    path = Path(path).expanduser()
    words: dict[str, None] = {}
    values, entry_count = bytearray(), 0
    try:
        with _open_file(path) as file:
            for raw_word, vector in _iter_entries(file, path):
                entry_count += 1
                # word2vec truncates long words in the middle of a character.
                word = raw_word.decode(errors="replace")
                word = word if keep_case else normal(word)
                if word not in words:
                    words[word] = None
                    values += vector
                if len(values) > limits.MAX_DECOMPRESSED_BYTES:
                    raise MvtuiError(
                        f"{path} holds more than the limit of {limits.MAX_DECOMPRESSED_BYTES // 10**9} GB of "
                        "vectors. Keep only its most frequent words."
                    )
    except _READ_ERRORS as error:
        raise MvtuiError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from None
    if not words:
        raise MvtuiError(f"{path} holds no word vectors.")
    if entry_count > len(words):
        note(f"{path}: {entry_count - len(words):,} words repeat an earlier one; kept the first.")
    return WordVectors(list(words), np.frombuffer(values, "<f4").reshape(len(words), -1))


def _iter_entries(file: BufferedIOBase, path: Path) -> Iterator[Entry]:
    header = _HEADER.fullmatch(file.readline(100).removeprefix(_BOM))
    if header is None:
        file.seek(0)
        first = [line for line in islice(_iter_lines(file), 20) if line.strip()]
        # A word that ends in a number, such as "formula 1", makes its line look longer.
        sizes = sorted(len(_get_trailing_numbers(line)) for line in first) or [0]
        file.seek(0)
        yield from _iter_text_entries(file, path, sizes[(len(sizes) - 1) // 2], 1)
        return
    count, dimension, start = int(header[1]), int(header[2]), file.tell()
    sample = file.read(10_000 + 40 * dimension)
    file.seek(start)
    entries = (
        _iter_binary_entries(file, path, dimension)
        if _is_binary(sample, dimension)
        else _iter_text_entries(file, path, dimension, 2)
    )
    entry_count = 0
    for entry in entries:
        entry_count += 1
        yield entry
    if entry_count != count:
        raise MvtuiError(
            f"Line 1 of {path} declares {count:,} words, but it holds {entry_count:,}. "
            "Download the file again, or correct that line."
        )


def _is_binary(sample: bytes, dimension: int) -> bool:
    line = sample.partition(b"\n")[0]
    if len(_get_trailing_numbers(line)) >= max(1, dimension):
        return False
    numbers = sample.partition(b" ")[2][: 4 * dimension]
    return bool(_CONTROL.search(sample)) or not numbers.isascii() or not _get_trailing_numbers(line)


def _iter_lines(file: BufferedIOBase) -> Iterator[bytes]:
    return (line.removeprefix(_BOM) for line in iter(lambda: file.readline(_MAX_LINE_BYTES), b""))


def _iter_text_entries(file: BufferedIOBase, path: Path, dimension: int, first_line: int) -> Iterator[Entry]:
    for number, line in enumerate(_iter_lines(file), first_line):
        # Bytes split only at ASCII white space, and from the right, so a word may hold any space.
        fields = line.rsplit(None, dimension)
        if not fields:
            continue
        try:
            with np.errstate(over="ignore"):
                vector = np.array(list(map(float, fields[1:])), "<f4")
        except ValueError:
            vector = np.zeros(0, "<f4")
        # "dobro 0.1" is no word: that line has a number too many.
        has_extra_number = b" " in fields[0] and any(
            b"." in field for field in _get_trailing_numbers(fields[0])
        )
        if not 0 < dimension == len(vector) or has_extra_number or not np.isfinite(vector).all():
            raise MvtuiError(
                f"Line {number:,} of {path} is not a word followed by {dimension or 'some'} numbers. "
                "Correct or remove that line."
            )
        yield fields[0], vector.tobytes()


def _iter_binary_entries(file: BufferedIOBase, path: Path, dimension: int) -> Iterator[Entry]:
    buffer, offset, number = b"", 0, 0
    max_entry_bytes = _MAX_WORD_BYTES + 4 * dimension + 2
    while True:
        if len(buffer) - offset < max_entry_bytes:
            buffer, offset = buffer[offset:] + file.read(max(max_entry_bytes, 1 << 20)), 0
        if len(buffer) - offset < 3 and not buffer[offset:].strip():
            return
        number += 1
        space = buffer.find(b" ", offset, offset + _MAX_WORD_BYTES)
        word, vector = buffer[offset:space].lstrip(b"\n"), buffer[space + 1 : space + 1 + 4 * dimension]
        is_complete = space >= 0 and 0 < len(vector) == 4 * dimension and not _CONTROL.search(word)
        if not (is_complete and np.isfinite(np.frombuffer(vector, "<f4")).all()):
            raise MvtuiError(
                f"{path} is damaged or truncated at word {number:,}. Download or export it again."
            )
        yield word, vector
        offset = space + 1 + 4 * dimension


def write_vectors(path: str | Path, vectors: WordVectors, binary: bool = False) -> None:
    """Other tools end a word at its first space, so a space is written as `_`. `.gz` compresses the file."""
    path = Path(path).expanduser()
    matrix: Floats = np.asarray(vectors.vectors, "<f4")
    try:
        with (
            write_atomically(path) as temporary_path,
            gzip.open(temporary_path, "wb") if path.suffix == ".gz" else temporary_path.open("wb") as file,
        ):
            file.write(f"{len(vectors.words)} {matrix.shape[1]}\n".encode())
            row_format = " ".join(["%.9g"] * matrix.shape[1])
            for word, row in zip(vectors.words, matrix, strict=True):
                numbers = row.tobytes() if binary else (row_format % tuple(row.tolist())).encode()
                file.write(re.sub(r"[\x00- ]", "_", word).encode(errors="replace") + b" " + numbers + b"\n")
    except OSError as error:
        raise MvtuiError(f"{path} cannot be written: {error.strerror or error}.") from None
