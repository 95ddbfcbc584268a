"""Archives and directories: the pages of one export, or a text file per review."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np
import polars as pl

from mvtui import limits
from mvtui.errors import MvtuiError
from mvtui.io.input_file import InputFile, extract_members, get_suffix, list_archive, open_input_file
from mvtui.io.options import ReadOptions
from mvtui.io.raw_table import (
    SAMPLE_ROWS,
    SOURCE_COLUMN,
    RawTable,
    RowBlock,
    conform_columns,
    create_string_column,
    merge_dtypes,
)
from mvtui.io.readers.dispatch import get_table_suffixes, read_file
from mvtui.io.schema.column_names import contains_keyword
from mvtui.io.schema.errors import format_names
from mvtui.io.text_file import TextFile
from mvtui.notifications import note

_DOCUMENT_SUFFIXES = (".txt", ".md", "")
_DOCUMENTS_PER_BLOCK = 200


def read_path(source: str | Path, options: ReadOptions) -> RawTable:
    """Read a file or stdin, which may be a zip archive."""
    file = open_input_file(source)
    names = list_archive(file)
    if names is None:
        return read_file(file, options)
    names = _sort_visible_names(names)
    if not names:
        raise MvtuiError(f"The archive {file.name} is empty.")
    page_names = _select_pages(names)
    if not page_names and len(names) > 1:
        raise MvtuiError(f"{file.name} holds no table, but {len(names):,} other files. Extract it first.")
    page_names = page_names or names
    return _read_pages(file.name, page_names, extract_members(file, page_names), len(names), options)


def read_directory(directory: Path, options: ReadOptions) -> RawTable:
    paths = (path for path in directory.rglob("*") if path.is_file())
    names = _sort_visible_names([path.relative_to(directory).as_posix() for path in paths])
    page_names = _select_pages(names)
    document_names = sorted(
        name for name in names if PurePosixPath(name).suffix.lower() in _DOCUMENT_SUFFIXES
    )
    review_names = [name for name in document_names if PurePosixPath(name).stem.lower() != "readme"]
    if page_names and len(page_names) >= len(review_names):
        pages = [open_input_file(directory / name) for name in page_names]
        return _read_pages(str(directory), page_names, pages, len(names), options)
    if not document_names:
        raise MvtuiError(f"The directory {directory} holds no tables and no .txt files.")
    if len(document_names) < len(names):
        note(f"{directory}: skipped {len(names) - len(document_names):,} files that are not .txt or .md.")
    return _read_documents(directory, document_names, options)


def _sort_visible_names(names: list[str]) -> list[str]:
    """Drop hidden files and Excel's lock files, and put page 2 before page 10."""

    def get_sort_key(name: str) -> list[str]:
        parts = re.split(r"([0-9]+)", name.rpartition(".")[0] or name)
        return [part.zfill(20) if part.isdigit() else part for part in parts]

    is_hidden = re.compile(r"(^|/)(\.[^./]|~\$|__MACOSX/)").search
    return sorted((name for name in names if not is_hidden(name)), key=get_sort_key)


def _select_pages(names: list[str]) -> list[str]:
    """Return the tables among `names`. Other JSON files beside those named as reviews are metadata."""
    suffixes = get_table_suffixes()
    tables = [name for name in names if get_suffix(name) in suffixes]
    reviews = [name for name in tables if contains_keyword(PurePosixPath(name).name, "text")]
    return reviews if any(get_suffix(name) == ".json" for name in reviews) else tables


def _read_pages(
    container_name: str, names: list[str], files: list[InputFile], file_count: int, options: ReadOptions
) -> RawTable:
    tables = {name: read_file(file, options) for name, file in zip(names, files, strict=True)}
    # The last page of an export may be an empty object.
    tables = {name: table for name, table in tables.items() if table.sample.width} or tables
    first_name, first = next(iter(tables.items()))
    findings = [finding for table in tables.values() for finding in table.findings]
    base_names = format_names([PurePosixPath(name).name for name in names])
    summary = f"{len(names):,} of {file_count:,} files as one table: {base_names}" if file_count > 1 else None
    first = replace(first, findings=tuple(dict.fromkeys(findings)), page_summary=summary)
    if len(tables) == 1:
        return first
    for name, table in tables.items():
        schema = table.sample.schema
        if 2 * len(schema.keys() & first.sample.schema.keys()) <= min(len(schema), first.sample.width):
            raise MvtuiError(
                f"{container_name} holds tables with different columns: {first_name} and {name}. "
                "Name the files to read one by one."
            )
    dtypes = merge_dtypes(table.sample.schema for table in tables.values())

    def align_page(frame: pl.DataFrame, name: str) -> pl.DataFrame:
        columns = conform_columns(frame.to_dict(), dtypes, len(frame))
        columns.setdefault(SOURCE_COLUMN, pl.repeat(name, len(frame), eager=True))
        return pl.DataFrame(columns)

    def iter_blocks() -> Iterator[RowBlock]:
        for page_index, (name, table) in enumerate(tables.items()):
            for block in table.iter_blocks():
                yield replace(block, frame=align_page(block.frame, name), page_index=page_index)

    samples = (align_page(table.sample, name) for name, table in list(tables.items())[:SAMPLE_ROWS])
    return replace(first, sample=pl.concat(samples).head(SAMPLE_ROWS), iter_blocks=iter_blocks)


def _read_documents(directory: Path, names: list[str], options: ReadOptions) -> RawTable:
    """Read a row per file. The subdirectory is a column, since `pos/` and `neg/` are often the labels."""
    has_subdirectories = any("/" in name for name in names)

    def read_document(path: Path) -> str:
        text_file = TextFile(open_input_file(path), options.encoding)
        text = text_file.read(limits.MAX_DOCUMENT_CHARACTERS + 2).removesuffix("\n")
        hint = "Split it, or name the file itself to read a document a line."
        limits.check_document_length(text, str(path), hint)
        return text

    def read_frame(block_names: Sequence[str]) -> pl.DataFrame:
        paths = [directory / name for name in block_names]
        columns = [create_string_column("file", block_names)]
        if has_subdirectories:
            columns.append(create_string_column("folder", (path.parent.name for path in paths)))
        return pl.DataFrame([*columns, create_string_column("text", map(read_document, paths))])

    def iter_blocks() -> Iterator[RowBlock]:
        for start in range(0, len(names), _DOCUMENTS_PER_BLOCK):
            frame = read_frame(names[start : start + _DOCUMENTS_PER_BLOCK])
            yield RowBlock(frame, np.arange(start + 1, start + 1 + len(frame)))

    return RawTable("folder of text files", read_frame(names[:_DOCUMENTS_PER_BLOCK]), iter_blocks)
