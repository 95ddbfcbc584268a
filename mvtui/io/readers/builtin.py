"""The built-in file readers, and the predicates that select them by content."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import polars as pl

from mvtui.errors import MvtuiError
from mvtui.io.input_file import InputFile, is_zipped_workbook
from mvtui.io.options import ReadOptions
from mvtui.io.raw_table import CHUNK_ROWS, SAMPLE_ROWS, RawTable, RowBlock
from mvtui.io.readers.csv_reader import read_delimited
from mvtui.io.readers.json_reader import is_json, read_json
from mvtui.io.readers.treebank import is_treebank, read_treebank
from mvtui.io.text_file import TextFile

_HEAD_BYTES = 200_000
_MAX_HEAD_BLOCKS = 10
_MIN_HEAD_LINES = 30


def is_workbook(file: InputFile) -> bool:
    return file.read_head(4) == b"\xd0\xcf\x11\xe0" or is_zipped_workbook(file)


def read_workbook(file: InputFile, options: ReadOptions) -> RawTable:
    from mvtui.io.readers.excel_reader import read_sheet

    return read_sheet(file, options)


def is_parquet(file: InputFile) -> bool:
    return file.read_head(5) == b"PAR1\x15"


def read_parquet(file: InputFile, options: ReadOptions) -> RawTable:
    def iter_blocks(is_sample: bool = False) -> Iterator[RowBlock]:
        try:
            with file.open() as stream:
                scan, first_line = pl.scan_parquet(stream), 1
                frames = [scan.head(SAMPLE_ROWS).collect()] if is_sample else None
                for frame in frames or scan.collect_batches(chunk_size=CHUNK_ROWS):
                    yield RowBlock(frame, np.arange(first_line, first_line + len(frame)))
                    first_line += len(frame)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise MvtuiError(f"The Parquet file {file.name} is damaged: {str(error)[:100]}") from None

    return RawTable("Parquet", next(iter_blocks(is_sample=True)).frame, iter_blocks)


def read_text_file(file: InputFile, options: ReadOptions) -> RawTable:
    """Read JSON, a treebank, a delimited table or one review a line."""
    text_file = TextFile(file, options.encoding)
    if is_json(text_file):
        return read_json(text_file)
    if not any(line.strip() for _, lines in text_file.iter_blocks(_HEAD_BYTES) for line in lines):
        raise MvtuiError(f"{file.name} is empty.")
    head: list[str] = []
    for _, lines in islice(text_file.iter_blocks(_HEAD_BYTES), _MAX_HEAD_BLOCKS):
        head += lines.to_list()
        if len(head) >= _MIN_HEAD_LINES:
            break
    return read_treebank(text_file, head) if is_treebank(head) else read_delimited(text_file, head, options)
