"""Converting the Python API's arguments to those of the workflows."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypedDict

from mvtui.errors import MvtuiError
from mvtui.io.options import READ_OPTION_HELP, ReadOptions
from mvtui.store.runs import Run, RunRef

if TYPE_CHECKING:
    from mvtui.io.table import Source

RunLike = Run | RunRef

_FILE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".json", ".parquet", ".txt", ".gz", ".zip")


class ReadKeywords(TypedDict, total=False):
    """How a table is read. An ordinary table needs none of these."""

    text: str | Sequence[str]
    label: str
    label_order: Sequence[object]
    scale: str | tuple[float, float]
    date: str
    date_order: Literal["dmy", "mdy", "ymd"]
    encoding: str
    sheet: str


def build_read_options(keywords: ReadKeywords) -> ReadOptions:
    if unexpected := keywords.keys() - READ_OPTION_HELP.keys():
        raise TypeError(
            f"Unexpected keyword argument '{min(unexpected)}'. A model's settings go in settings={{...}}."
        )
    return ReadOptions.from_mapping(keywords)


def get_run_reference(run: RunLike) -> RunRef:
    return run.id if isinstance(run, Run) else run


def resolve_text_source(source: "Source") -> "Source":
    """Wrap a string in a list: where texts are expected, it is one text and never opens a file."""
    if not isinstance(source, str):
        return source
    if source.lower().endswith(_FILE_SUFFIXES) and os.path.isfile(source):  # noqa: PTH113 (Path raises on a long text)
        raise MvtuiError(f"'{source}' could be a text or a file. Pass Path({source!r}) or [{source!r}].")
    return [source]


def resolve_sources(
    data: "Source | Sequence[Source]", labels: Sequence[object] | None = None
) -> list["Source"]:
    """Return `data` as a list of sources. A string names a file; a list holds texts, or paths and frames."""
    if labels is not None:
        return [build_labelled_frame(data, labels)]
    if (
        isinstance(data, list | tuple)
        and data
        and all(isinstance(item, Path) or hasattr(item, "columns") for item in data)
    ):
        return list(data)
    return [data]  # type: ignore[list-item]


def build_labelled_frame(texts: object, labels: Sequence[object]) -> "Source":
    import polars as pl

    from mvtui.io.readers.memory_reader import read_memory_source

    if isinstance(texts, str | Path) or hasattr(texts, "columns"):
        raise MvtuiError("`labels` goes with a list of texts. For a table, name its column with label=.")
    column = pl.concat(block.frame for block in read_memory_source(texts).iter_blocks()).to_series()
    if len(column) != len(labels):
        raise MvtuiError(f"There are {len(column):,} texts but {len(labels):,} labels.")
    names = [None if label is None or label != label else str(label) for label in labels]
    return pl.DataFrame({"text": column, "label": pl.Series(names, dtype=pl.String)})
