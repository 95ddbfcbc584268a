"""The parameters of an analysis."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from mvtui.io.options import ReadOptions
from mvtui.store.runs import RunRef

if TYPE_CHECKING:
    from mvtui.io.table import Source


@dataclass(frozen=True)
class AnalysisRequest:
    """`catalog`, `pretrained` and `by` default to those of `from_run`, or to `auto`, false and none."""

    sources: Sequence["Source"]
    name: str | None = None
    catalog: str | None = None
    pretrained: bool | None = None
    from_run: RunRef | None = None
    by: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    scheduler: str | None = None
