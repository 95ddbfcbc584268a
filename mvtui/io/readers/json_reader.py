"""JSON documents and JSON Lines."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from mvtui import limits
from mvtui.arrays import Ints
from mvtui.errors import MvtuiError
from mvtui.io.raw_table import (
    CHUNK_ROWS,
    SAMPLE_ROWS,
    RawTable,
    RowBlock,
    create_string_column,
    replace_surrogates,
)
from mvtui.io.readers.json_records import (
    Record,
    convert_document,
    extract_records,
    find_record_path,
    flatten_record,
    has_text_key,
)
from mvtui.io.text_file import TextFile

_OBJECT_START = re.compile(r'\s*\{\s*"(?:[^"\\]|\\.)*"\s*:')
_ARRAY_START = re.compile(r'\s*\[\s*\{\s*"')
_PREAMBLE = re.compile(r"\A(\s*(//|#|/\*|```).*\n)+")
_SECOND_LINE = re.compile(r"\}[ \t]*\n\s*\S")

RecordBlock = tuple[Ints, list[Record]]
"""Line numbers, and the records at them."""


def is_json(text_file: TextFile) -> bool:
    """Also true below a comment or a Markdown fence, which is then an error and not a list of reviews."""
    head = _PREAMBLE.sub("", text_file.read(4000)).lstrip()
    if text_file.file.suffix == ".json" and head.startswith(("[", "{")):
        return True
    return bool(_ARRAY_START.match(head) or any(map(_OBJECT_START.match, [head, *head.split("\n")[1:2]])))


def read_json(text_file: TextFile) -> RawTable:
    name = text_file.name
    is_lines = _is_json_lines(text_file)
    first_records = next(_iter_line_blocks(text_file))[1] if is_lines else _read_document(text_file)
    _check_depth(first_records, name)
    path = find_record_path(first_records, name)
    first_records = extract_records(first_records, path, name)
    # Nested values stay JSON text, unless the review's own text is nested.
    is_nested = not has_text_key(first_records) and has_text_key(
        [flatten_record(record) for record in first_records[:SAMPLE_ROWS]]
    )

    def iter_record_blocks() -> Iterator[RecordBlock]:
        for line_numbers, records in _iter_line_blocks(text_file):
            if path or is_nested:
                _check_depth(records, name)
            if path:
                pages = [extract_records([record], path, name) for record in records]
                line_numbers, records = line_numbers.repeat(list(map(len, pages))), [*chain(*pages)]
            yield line_numbers, list(map(flatten_record, records)) if is_nested else records

    if is_lines:
        table = _create_table("JSON Lines", iter_record_blocks, name)
    else:
        table = create_record_table(
            "JSON", map(flatten_record, first_records) if is_nested else first_records, name
        )
    findings = [f"records under the key '{replace_surrogates('.'.join(path))}'"] if path else []
    findings += ["nested objects, read as columns"] * is_nested
    return replace(table, encoding=text_file.encoding, findings=tuple(findings))


def create_record_table(
    format_name: str, records: Iterable[Mapping[str, Any]], name: str = "The file"
) -> RawTable:
    """Return a table with a row for each of `records`, and a column for each key."""
    rows = [record if isinstance(record, dict) else dict(record) for record in records]
    record_blocks = [
        (np.arange(start, min(start + CHUNK_ROWS, len(rows))) + 1, rows[start : start + CHUNK_ROWS])
        for start in range(0, len(rows), CHUNK_ROWS)
    ]
    table = _create_table(format_name, lambda: iter(record_blocks), name)
    blocks = list(table.iter_blocks())
    return replace(table, iter_blocks=lambda: iter(blocks))


def _create_table(
    format_name: str, iter_record_blocks: Callable[[], Iterator[RecordBlock]], name: str
) -> RawTable:
    # A key may first appear in the last record, so finding the columns takes a pass of its own.
    types: dict[str, set[type]] = {}
    sample: list[Record] = []
    for _, records in iter_record_blocks():
        sample += records[: SAMPLE_ROWS - len(sample)]
        keys = dict.fromkeys(chain.from_iterable(records))
        limits.check_column_count(len(keys.keys() | types.keys()), name)
        for key in keys:
            values = [record.get(key) for record in records]
            value_types = _get_types(values)
            if value_types & {dict, list}:
                _check_depth(values, name)
            types.setdefault(key, set()).update(value_types)

    def create_frame(records: list[Record]) -> pl.DataFrame:
        columns = (_create_column([record.get(key) for record in records], types[key]) for key in types)
        return pl.DataFrame(
            {replace_surrogates(key): column for key, column in zip(types, columns, strict=True)}
        )

    def iter_blocks() -> Iterator[RowBlock]:
        return (RowBlock(create_frame(records), lines) for lines, records in iter_record_blocks() if types)

    return RawTable(format_name, create_frame(sample), iter_blocks)


def _is_json_lines(text_file: TextFile) -> bool:
    head = text_file.read(limits.MAX_LINE_CHARACTERS + 100).lstrip()
    if not head.startswith("{"):
        return not head.startswith("[")
    first_line = head.partition("\n")[0].rstrip()
    if first_line.count("{") > first_line.count("}") and text_file.file.suffix == ".json":
        return False
    return _SECOND_LINE.match(head, len(first_line) - 1) is not None


def _create_depth_error(name: str) -> MvtuiError:
    return MvtuiError(f"{name} is nested deeper than the limit of {limits.MAX_JSON_DEPTH} levels of JSON.")


def _check_depth(values: list[Any], name: str) -> None:
    for _ in range(limits.MAX_JSON_DEPTH + 1):
        containers = [value for value in values if type(value) in (dict, list)]
        if not containers:
            return
        values = [*chain.from_iterable(item.values() if type(item) is dict else item for item in containers)]
    raise _create_depth_error(name)


def _read_document(text_file: TextFile) -> list[Record]:
    if text_file.file.size > limits.MAX_IN_MEMORY_FILE_BYTES:
        raise MvtuiError(f"{text_file.name} is too large for one JSON document. Save it as JSON Lines.")
    try:
        document = json.loads(text_file.read(), strict=False)
    except RecursionError:
        raise _create_depth_error(text_file.name) from None
    except ValueError as error:
        raise MvtuiError(f"{text_file.name} is not valid JSON: {error}.") from None
    return convert_document(document, text_file.name)


def _iter_line_blocks(text_file: TextFile) -> Iterator[RecordBlock]:
    for first_line, lines in text_file.iter_blocks():
        is_filled = lines.str.contains(r"\S")
        if is_filled.any():
            line_numbers = first_line + np.flatnonzero(is_filled.to_numpy())
            yield line_numbers, _parse_lines(lines.filter(is_filled), line_numbers, text_file.name)


def _parse_lines(lines: pl.Series, line_numbers: Ints, name: str) -> list[Record]:
    import msgspec

    # This is several times faster than `json`, but cannot name an invalid line, and refuses half an emoji.
    with suppress(ValueError, RecursionError):
        records = msgspec.json.Decoder(Record).decode_lines(lines.str.join("\n").cast(pl.Binary).item())
        if len(records) == len(lines):
            return records
    pairs = zip(lines, line_numbers, strict=True)
    return [_parse_line(line, f"Line {line_number:,} of {name}") for line, line_number in pairs]


def _parse_line(line: str, location: str) -> Record:
    try:
        record = json.loads(line, strict=False)
    except RecursionError:
        raise _create_depth_error(location) from None
    except ValueError:
        record = None
    if not isinstance(record, dict):
        raise MvtuiError(f'{location} is not a JSON object. Write it like {{"text": "dobro"}}.')
    return record


def _get_types(values: list[Any]) -> set[type]:
    types = set(map(type, values)) - {type(None)}
    # An integer that no column type holds exactly, such as a long id, stays as it was written.
    if int in types and any(type(value) is int and abs(value) >= 2**63 for value in values):
        types.add(str)
    return types


def _create_column(values: list[Any], types: set[type]) -> pl.Series:
    """A column of mixed or nested values holds them as JSON text."""
    if types <= {str}:
        return create_string_column("", values)
    if types == {bool}:
        return pl.Series(values, dtype=pl.Boolean)
    if types <= {int, float}:
        return pl.Series(values, dtype=pl.Int64 if types == {int} else pl.Float64, strict=False)
    return create_string_column("", map(_format_value, values))


def _format_value(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return (
        json.dumps(value, ensure_ascii=False, default=str)
        if isinstance(value, dict | list | bool)
        else str(value)
    )
