"""Finding the review records in a JSON document, however they are wrapped or nested."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from mvtui.errors import MvtuiError
from mvtui.io.schema.column_names import (
    contains_keyword,
    get_column_side,
    is_label_column_name,
    is_reply_column_name,
    is_text_column_name,
)
from mvtui.io.schema.errors import format_names

Record = dict[str, Any]
KeyPath = tuple[str, ...]

PARENT_COLUMN = "parent_name"

_SAMPLE_RECORDS = 200
_ID_KEY = re.compile(r".*\d")
# Keys that only wrap a value, as in {"rating": {"label": "5"}}.
_VALUE_KEYS = ("label", "value")


def _is_tagged_union(values: list[Any]) -> bool:
    """Return whether `values` are the parts of one record, as in [{"user": {…}}, {"developer": {…}}]."""
    is_wrapper = (isinstance(value, dict) and [*map(type, value.values())] == [dict] for value in values)
    return (
        0 < len(values) <= 2
        and all(is_wrapper)
        and any(contains_keyword(key, "author", "reply") for key in values[0])
    )


def flatten_record(record: Record, prefix: str = "") -> Record:
    """Return `record` with each nested object replaced by keys such as `author.name`."""
    flattened: Record = {}
    for key, value in record.items():
        if isinstance(value, list) and _is_tagged_union(value):
            value = {name: part for item in value for name, part in item.items()}
        if isinstance(value, dict) and _get_child_records(key, value) is None:
            flattened |= flatten_record(value, f"{prefix}{key}.")
        elif key in _VALUE_KEYS and prefix and record.keys() <= {key, "attributes"}:
            flattened[prefix[:-1]] = value
        else:
            flattened[prefix + key] = value
    return flattened


def has_text_key(records: list[Record]) -> bool:
    keys = {
        key for record in records[:_SAMPLE_RECORDS] for key, value in record.items() if type(value) is str
    }
    return any(is_text_column_name(key) or get_column_side(key) for key in keys)


def _get_child_records(key: str, value: Any) -> list[Record] | None:
    """Return the records that `value` is a collection of: a list, or an object whose keys are ids."""
    if isinstance(value, dict) and value and all(map(_ID_KEY.match, value)):
        value = list(value.values())
    if not isinstance(value, list) or _is_tagged_union(value):
        return None
    if is_text_column_name(key) and all(isinstance(item, str) for item in value):
        return [{"text": item} for item in value]
    return value if all(isinstance(item, dict) for item in value) else None


def _iter_collections(record: Record, path: KeyPath = ()) -> Iterator[tuple[KeyPath, list[Record]]]:
    for key, value in record.items():
        if isinstance(value, dict | list) and not is_reply_column_name(key):
            if (children := _get_child_records(key, value)) is not None:
                yield (*path, key), children
            elif isinstance(value, dict):
                yield from _iter_collections(value, (*path, key))


def _group_collections(records: list[Record]) -> dict[KeyPath, list[Record]]:
    collections: dict[KeyPath, list[Record]] = defaultdict(list)
    for record in records[:_SAMPLE_RECORDS]:
        for path, children in _iter_collections(record):
            collections[path] += children
    return collections


def _find_text_path(records: list[Record], name: str) -> KeyPath | None:
    """Return the keys that lead from `records` to records with a text, or None if there are none."""
    # A lone object with a "message" is an envelope, unless it also has a label.
    if has_text_key(records) and (len(records) > 1 or any(map(is_label_column_name, records[0]))):
        return ()
    paths = [
        (*path, *rest)
        for path, children in _group_collections(records).items()
        if children and (rest := _find_text_path(children, name)) is not None
    ]
    paths = [path for path in paths if contains_keyword(path[-1], "text")] or paths
    if len(paths) > 1:
        listed = format_names([".".join(path) for path in paths])
        raise MvtuiError(f"{name} has several lists of reviews: {listed}. Save each as a file of its own.")
    if paths:
        return paths[0]
    return () if has_text_key([flatten_record(record) for record in records[:_SAMPLE_RECORDS]]) else None


def find_record_path(records: list[Record], name: str) -> KeyPath:
    """Return the keys that lead from the top-level `records` of the file `name` to its reviews."""
    path = _find_text_path(records, name)
    if path is not None or len(records) != 1:
        return path or ()
    collections = _group_collections(records)
    return max(collections, key=lambda path: len(collections[path]), default=())


def extract_records(records: list[Record], path: KeyPath, name: str) -> list[Record]:
    """Follow `path` from each of `records`. Reviews that are grouped by place get the name of the place."""
    for key in path:
        children: list[Record] = []
        for record in records:
            value = record.get(key)
            group = _get_child_records(key, value)
            if group is None and value is not None and not isinstance(value, dict):
                raise MvtuiError(f"The key '{key}' of {name} must hold a list of objects.")
            group = group if group is not None else [value] if value else []
            parent_name = record.get("name") or record.get("title") or record.get(PARENT_COLUMN)
            is_grouped = isinstance(parent_name, str) and (len(records) > 1 or PARENT_COLUMN in record)
            children += [child | {PARENT_COLUMN: parent_name} for child in group] if is_grouped else group
        records = children
    return records


def convert_document(document: Any, name: str) -> list[Record]:
    """Return the top-level records of `document`, which may also be a list of texts or of columns."""
    if isinstance(document, list):
        if (records := _get_child_records("text", document)) is None and not _is_tagged_union(document):
            raise MvtuiError(f'{name} must be an array of objects, such as [{{"text": "dobro"}}].')
        return document if records is None else records
    if not isinstance(document, dict):
        raise MvtuiError(f'{name} must hold objects, such as [{{"text": "dobro"}}].')
    # pandas writes a column as an object whose keys are row numbers.
    columns = [
        list(value.values()) if isinstance(value, dict) and all(map(str.isdigit, value)) else value
        for value in document.values()
    ]
    is_columnar = all(
        isinstance(column, list) and len(column) == len(columns[0]) and dict not in map(type, column)
        for column in columns
    )
    if is_columnar:
        return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]
    return _get_child_records("", document) or [document]
