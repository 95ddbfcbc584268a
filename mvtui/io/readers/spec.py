"""The declaration of a file reader. Every command imports this module, so it does not import Polars."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mvtui.io.options import ReadOptions

if TYPE_CHECKING:
    import polars as pl

    from mvtui.io.input_file import InputFile
    from mvtui.io.raw_table import RawTable


@dataclass(frozen=True, kw_only=True)
class ReaderSpec:
    """A file format. `read` returns a mapping from column names to values for each row, or a Polars frame.

    A file is in this format if `detect` says so or, without `detect`, if it has one of `suffixes`. Files
    with these `suffixes` are also read from archives and directories. `plugins check` reads `sample`.
    """

    name: str
    read: Callable[["InputFile", ReadOptions], "Iterable[Mapping[str, Any]] | pl.DataFrame | RawTable"]
    summary: str = ""
    suffixes: tuple[str, ...] = ()
    detect: Callable[["InputFile"], bool] | None = None
    sample: Path | None = None

    def accepts(self, file: "InputFile") -> bool:
        return self.detect(file) if self.detect else file.suffix in self.suffixes
