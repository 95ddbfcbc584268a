"""Several tables as one, with their columns joined by meaning."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import polars as pl

from mvtui.errors import MvtuiError
from mvtui.io.input_file import STDIN
from mvtui.io.names import normalize_name
from mvtui.io.options import DEFAULT_READ_OPTIONS, ReadOptions
from mvtui.io.raw_table import SOURCE_COLUMN, cast_to_string, conform_columns, merge_dtypes
from mvtui.io.schema.column_names import PART_SEPARATOR
from mvtui.io.schema.columns import find_label_column
from mvtui.io.schema.dates import convert_to_year_first, find_date_column
from mvtui.io.schema.errors import AmbiguousColumn
from mvtui.io.table import Chunk, LabelUse, Source, Table, open_table
from mvtui.io.text_parts import build_texts


class TableSet:
    """The rows of `tables` in order, all with the same `columns`.

    The text, label and date columns take their names from the first table that has them, and the other
    columns are matched by name. If `stores_text`, then `text_column` holds the text that a model reads, and
    not the input's cell. `shared_columns` are those that every table has.
    """

    def __init__(self, tables: Sequence[Table], options: ReadOptions, stores_text: bool = False) -> None:
        self.tables, self.name = list(tables), ", ".join(table.name for table in tables)
        first = tables[0]
        for table in tables:
            if table.kind != first.kind:
                kinds = f"{first.name} holds {first.kind} and {table.name} holds {table.kind}"
                raise MvtuiError(f"{kinds}. Give files of one kind.")
        is_joined = len(tables) > 1
        multipart = next((table for table in tables if len(table.text_columns) > 1), None)
        self._stores_text = stores_text or (is_joined and multipart is not None)
        self.text_column = (
            PART_SEPARATOR.join(multipart.text_columns)
            if multipart and self._stores_text
            else first.text_column
        )
        self.label_column = next((table.label_column for table in tables if table.label_column), None)
        self._date_columns = [_detect_date_column(table, options) if is_joined else None for table in tables]
        date_styles = {
            (name, cast_to_string(table.raw_table.sample[name]).str.contains(r"^\d{4}").any())
            for table, name in zip(tables, self._date_columns, strict=True)
            if name is not None
        }
        self._converts_dates = len(date_styles) > 1 and not options.date_order
        self._column_maps = self._map_columns()
        file_count = sum(table.is_file for table in tables)
        self._names_files = file_count > 1 or (is_joined and any(SOURCE_COLUMN in t.columns for t in tables))
        samples = [self._join_columns(index, table.raw_table.sample) for index, table in enumerate(tables)]
        self._dtypes = merge_dtypes(
            {name: column.dtype for name, column in sample.items()} for sample in samples
        )
        self.columns = list(self._dtypes)
        self.shared_columns = [name for name in self.columns if all(name in sample for sample in samples)]

    def _map_columns(self) -> list[dict[str, str]]:
        """Return, for each table, the joined name of each of its columns."""
        label_columns = [
            _detect_label_column(table) if len(self.tables) > 1 else table.label_column
            for table in self.tables
        ]
        label_name = self.label_column or next(filter(None, label_columns), None)
        date_name = next(filter(None, self._date_columns), None)
        column_maps = []
        names_by_key: dict[str, str] = {}
        for table, label, date in zip(self.tables, label_columns, self._date_columns, strict=True):
            text = table.text_column if len(table.text_columns) == 1 else None
            roles = {date: date_name, label: label_name, text: self.text_column}
            reserved_names = {self.text_column, label_name, date_name}
            column_map = {}
            for name in table.columns:
                joined_name = roles.get(name)
                if joined_name is None:
                    joined_name = names_by_key.get(normalize_name(name), name)
                    while joined_name in reserved_names:
                        joined_name += "_2"
                    reserved_names.add(joined_name)
                column_map[name] = joined_name
            column_maps.append(column_map)
            names_by_key = {normalize_name(name): name for name in column_map.values()} | names_by_key
        return column_maps

    def _join_columns(self, index: int, frame: pl.DataFrame) -> dict[str, pl.Series]:
        table, column_map, date = self.tables[index], self._column_maps[index], self._date_columns[index]
        columns = {column_map[column.name]: column for column in frame}
        if self._stores_text:
            columns[self.text_column] = build_texts(frame, table.text_columns)
        # Exports of different sites may differ in the order of day and month.
        if self._converts_dates and date is not None and frame.get_column(date).dtype == pl.String:
            sample = table.raw_table.sample.get_column(date)
            columns[column_map[date]] = convert_to_year_first(frame.get_column(date), sample)
        if self._names_files and SOURCE_COLUMN not in columns:
            columns[SOURCE_COLUMN] = pl.repeat(Path(table.name).name, len(frame), eager=True)
        return columns

    def iter_chunks(self) -> Iterator[Chunk]:
        for index, table in enumerate(self.tables):
            for chunk in table.iter_chunks():
                if len(self.tables) > 1 or self._stores_text:
                    columns = self._join_columns(index, chunk.frame)
                    frame = pl.DataFrame(conform_columns(columns, self._dtypes, len(chunk.frame)))
                    chunk = replace(chunk, frame=frame, source_index=index)
                yield chunk


def _detect_date_column(table: Table, options: ReadOptions) -> str | None:
    with suppress(AmbiguousColumn):
        name = find_date_column(table.raw_table.sample, options)
        return None if name in (*table.text_columns, table.label_column) else name
    return None


def _detect_label_column(table: Table) -> str | None:
    """Find the label column even if labels are ignored, so that the output has one such column."""
    with suppress(AmbiguousColumn):
        return table.label_column or find_label_column(table.raw_table.sample, "", table.text_columns, False)
    return None


def open_tables(
    sources: Sequence[Source],
    options: ReadOptions = DEFAULT_READ_OPTIONS,
    labels: LabelUse = "optional",
    *,
    stores_text: bool = False,
) -> TableSet:
    if not sources:
        raise MvtuiError("Name at least one file to read.")
    if sum(isinstance(source, str) and source == STDIN for source in sources) > 1:
        raise MvtuiError("Stdin (-) can be read only once.")
    return TableSet([open_table(source, options, labels) for source in sources], options, stores_text)
