"""The reviews' own labels, such as stars."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mvtui.arrays import Floats, Ints, Mask
from mvtui.data.labels import POLARITIES, Labels
from mvtui.io.schema.cell_types import parse_number


@dataclass(frozen=True)
class Ratings:
    """`classes` holds each row's index in `labels`, or −1 for no label."""

    labels: Labels | None
    classes: Ints

    @cached_property
    def _star_values(self) -> list[float]:
        parsed = [parse_number(name) for name in self.labels.names] if self.labels else []
        numbers = [value for value in parsed if value is not None]
        # Two numeric classes are a binary code, such as 0 and 1.
        return numbers if len(numbers) == len(parsed) > 2 and numbers == sorted(numbers) else []

    @property
    def are_stars(self) -> bool:
        """Whether the labels are a numeric rating scale, as opposed to names or codes."""
        return bool(self._star_values)

    @cached_property
    def values(self) -> Floats:
        """Each row's stars, or its label value from −1 to 1 if the labels are not stars; NaN for no label."""
        class_values = self._star_values or (self.labels.values if self.labels else ())
        return np.array([*class_values, np.nan], np.float32)[self.classes]

    @cached_property
    def polarities(self) -> Ints:
        """Each row's index in `POLARITIES`, or −1."""
        return np.array([*(self.labels.polarities if self.labels else ()), -1], np.int8)[self.classes]

    @property
    def is_positive(self) -> Mask:
        return np.asarray(self.polarities == POLARITIES.index("positive"))

    @property
    def positive_names(self) -> list[str]:
        """The labels of positive polarity, such as 4 and 5."""
        pairs = zip(self.labels.names, self.labels.polarities, strict=True) if self.labels else ()
        return [name for name, polarity in pairs if POLARITIES[polarity] == "positive"]

    def get_label(self, row: int) -> str | None:
        return self.labels.names[self.classes[row]] if self.labels and self.classes[row] >= 0 else None
