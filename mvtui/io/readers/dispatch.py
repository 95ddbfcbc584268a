"""Selecting the reader of a file among those that plugins declare, the built-in ones last."""

import polars as pl

from mvtui.errors import MvtuiError, format_error
from mvtui.io.input_file import InputFile
from mvtui.io.options import ReadOptions
from mvtui.io.raw_table import RawTable, create_raw_table
from mvtui.io.readers.json_reader import create_record_table
from mvtui.io.readers.spec import ReaderSpec


def _get_reader_specs() -> list[ReaderSpec]:
    from mvtui.plugin.registry import get_reader_specs

    return get_reader_specs()


def get_table_suffixes() -> set[str]:
    return {suffix for spec in _get_reader_specs() for suffix in spec.suffixes}


def read_file(file: InputFile, options: ReadOptions) -> RawTable:
    for spec in _get_reader_specs():
        try:
            if spec.accepts(file):
                return run_reader(spec, file, options)
        except MvtuiError:
            raise
        except Exception as error:
            raise MvtuiError(
                f"The reader '{spec.name}' failed on {file.name}: {format_error(error)}"
            ) from error
    raise MvtuiError(f"No reader accepts {file.name}.")


def run_reader(spec: ReaderSpec, file: InputFile, options: ReadOptions) -> RawTable:
    result = spec.read(file, options)
    if isinstance(result, pl.DataFrame):
        return create_raw_table(spec.name, result)
    return result if isinstance(result, RawTable) else create_record_table(spec.name, result, file.name)
