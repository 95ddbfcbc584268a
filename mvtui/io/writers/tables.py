"""Writing tables: atomically, never over the input, and safe to open in a spreadsheet."""

import os
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from mvtui.atomic_write import write_atomically
from mvtui.errors import MvtuiError
from mvtui.hints import format_option
from mvtui.io.formula_escaping import escape_frame
from mvtui.io.raw_table import cast_to_string

if TYPE_CHECKING:
    from mvtui.io.table import Source

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet")
_RESULT_PREFIX = "mvtui_"

Frames = Iterator[pl.DataFrame]


def append_result_columns(frame: pl.DataFrame, results: Mapping[str, Any]) -> pl.DataFrame:
    """Add columns from arrays, lists or Series. NaN becomes an empty cell. No input column is replaced."""
    used_names = {name.casefold() for name in frame.columns}
    columns = []
    for name, values in results.items():
        while name.casefold() in used_names:
            name = _RESULT_PREFIX + name
        used_names.add(name.casefold())
        column = pl.Series(name, values)
        column = column.cast(pl.String) if column.dtype == pl.Null else column
        columns.append(column.fill_nan(None) if column.dtype.is_float() else column)
    return frame.hstack(columns) if frame.width else pl.DataFrame(columns)


def check_output_path(
    path: str | Path,
    *,
    inputs: Sequence["Source"] = (),
    overwrite: bool = False,
    suffixes: Collection[str] = TABLE_SUFFIXES,
) -> None:
    """Refuse, before any work is done, a `path` that cannot or must not be written."""
    path = Path(path).expanduser()
    if suffixes and path.suffix.lower() not in suffixes:
        raise MvtuiError(f"The suffix of {path} selects its format. Use one of {', '.join(suffixes)}.")
    try:
        if path.is_dir():
            raise MvtuiError(f"{path} is a directory. Name a file.")
        if not path.parent.is_dir():
            raise MvtuiError(f"There is no directory {path.parent}. Create it, or write somewhere else.")
        exists = path.exists()
    except OSError as error:
        raise _create_write_error(path, error) from None
    if exists and any(_is_same_file(path, source) for source in inputs):
        raise MvtuiError(f"{path} is the input, and is never replaced. Write to another file.")
    if exists and not overwrite:
        raise MvtuiError(
            f"{path} already exists. Choose another name, or replace it with {format_option('force', True)}."
        )
    if not os.access(path.parent, os.W_OK):
        raise MvtuiError(f"The directory {path.parent} is read-only. Write somewhere else.")


def _is_same_file(path: Path, source: "Source") -> bool:
    if not isinstance(source, str | Path):
        return False
    try:
        status = os.fstat(0) if str(source) == "-" else Path(source).expanduser().stat()
    except OSError:
        return False
    return os.path.samestat(path.stat(), status)


def _create_write_error(path: Path, error: OSError) -> MvtuiError:
    return MvtuiError(f"{path} cannot be written: {error.strerror or error}. Nothing was changed.")


def write_table(
    path: str | Path,
    frames: Iterable[pl.DataFrame],
    *,
    inputs: Sequence["Source"] = (),
    overwrite: bool = False,
) -> int:
    """Write `frames`, which have the same columns, one after another. Return the number of rows."""
    path = Path(path).expanduser()
    check_output_path(path, inputs=inputs, overwrite=overwrite)
    row_count = 0

    def count_rows() -> Frames:
        nonlocal row_count
        for frame in frames:
            row_count += len(frame)
            yield frame

    try:
        with write_atomically(path) as temporary_path:
            _WRITERS[path.suffix.lower()](temporary_path, count_rows())
            # Another program may have created the file in the meantime.
            check_output_path(path, inputs=inputs, overwrite=overwrite)
    except OSError as error:
        raise _create_write_error(path, error) from None
    return row_count


def _write_delimited(path: Path, frames: Frames, separator: str) -> None:
    with path.open("wb") as file:
        for index, frame in enumerate(frames):
            if index == 0:
                # Without the byte order mark, Excel reads č, ć and đ in the local code page.
                header = escape_frame(pl.DataFrame([[name] for name in frame.columns]))
                header.write_csv(file, include_bom=True, include_header=False, separator=separator)
            escape_frame(frame).write_csv(file, include_header=False, separator=separator)


def _write_json_lines(path: Path, frames: Frames) -> None:
    unsupported = (pl.Binary, pl.Object)
    with path.open("wb") as file:
        for frame in frames:
            columns = {
                column.name: cast_to_string(column) if column.dtype in unsupported else column
                for column in frame
            }
            pl.DataFrame(columns).write_ndjson(file)


def _write_parquet(path: Path, frames: Frames) -> None:
    # Polars cannot append to a Parquet file, so the frames are spooled to disk and then streamed into one.
    with tempfile.TemporaryDirectory(prefix=f"{path.name}.", dir=path.parent) as directory:
        parts = []
        for index, frame in enumerate(chain([next(frames, pl.DataFrame())], frames)):
            part_path = Path(directory, f"{index}.arrow")
            frame.write_ipc(part_path)
            parts.append(pl.scan_ipc(part_path, glob=False))
        pl.concat(parts, how="vertical_relaxed").sink_parquet(path)


def _write_xlsx(path: Path, frames: Frames) -> None:
    from mvtui.io.writers.xlsx import write_workbook

    write_workbook(path, {"mvtui": frames})


_WRITERS: dict[str, Callable[[Path, Frames], None]] = {
    ".csv": lambda path, frames: _write_delimited(path, frames, ","),
    ".tsv": lambda path, frames: _write_delimited(path, frames, "\t"),
    ".xlsx": _write_xlsx,
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
}
