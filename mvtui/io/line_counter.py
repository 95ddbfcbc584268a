"""Counting rows and recording the line numbers of the first ones."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mvtui.arrays import Ints

MAX_RECORDED_LINES = 100
_MAX_SHOWN_LINES = 8


@dataclass
class LineCounter:
    count: int = 0
    line_numbers: list[int] = field(default_factory=list)

    def add(self, line_numbers: Sequence[int] | Ints, count: int | None = None) -> None:
        """Add rows. `count` is their number if `line_numbers` lists only the first."""
        self.count += len(line_numbers) if count is None else count
        merged = sorted([*self.line_numbers, *map(int, line_numbers[:MAX_RECORDED_LINES])])
        self.line_numbers = merged[:MAX_RECORDED_LINES]

    def __str__(self) -> str:
        plural = "s" if self.count > 1 else ""
        shown = ", ".join(map(str, self.line_numbers[:_MAX_SHOWN_LINES]))
        return f"{self.count:,} row{plural} (line{plural} {shown}{', …' * (self.count > _MAX_SHOWN_LINES)})"
