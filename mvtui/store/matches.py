"""The documents that match each feature, as packed arrays, and the statistics of their labels."""

from typing import Any, NamedTuple

import numpy as np

from mvtui.arrays import Floats, Ints
from mvtui.data.labels import NEUTRAL_THRESHOLD
from mvtui.store.blobs import FLOAT32, INT32, decode_array, encode_array
from mvtui.store.database import Store


class LabelStatistics(NamedTuple):
    """A document count and, over the labelled documents, the mean label (−1 to 1) and each side's share."""

    documents: int
    mean_label: float | None
    positive: float | None
    negative: float | None

    @classmethod
    def from_values(cls, label_values: Floats) -> "LabelStatistics":
        labelled = label_values[~np.isnan(label_values)].astype(np.float64).round(6)
        if not len(labelled):
            return cls(len(label_values), None, None, None)
        columns = (labelled, labelled > NEUTRAL_THRESHOLD, labelled < -NEUTRAL_THRESHOLD)
        return cls(len(label_values), *(round(float(column.mean()), 4) for column in columns))

    def to_record(self) -> dict[str, Any]:
        return {
            "documents": self.documents,
            "mean_label": self.mean_label,
            "positive": self.positive,
            "negative": self.negative,
        }


def add_matches(store: Store, run_id: int, feature: int, rows: Ints, cosines: Floats) -> None:
    """Append a part of the matches of `feature`. `rows` must be ascending, also from part to part."""
    if len(rows):
        values = [run_id, feature, int(rows[0]), encode_array(rows, INT32), encode_array(cosines, FLOAT32)]
        store.execute("INSERT INTO matches VALUES (?, ?, ?, ?, ?)", values)


def copy_matches(store: Store, source_run_id: int, target_run_id: int) -> None:
    sql = "INSERT INTO matches SELECT ?, feature, start, rows, cosines FROM matches WHERE run = ?"
    store.execute(sql, [target_run_id, source_run_id])


def get_matches(store: Store, run_id: int, feature: int) -> tuple[Ints, Floats]:
    """Return the ascending rows that match `feature`, and its value in each."""
    sql = "SELECT rows, cosines FROM matches WHERE run = ? AND feature = ? ORDER BY start"
    parts = store.query(sql, [run_id, feature], parent=("runs", run_id))
    rows = decode_array((part["rows"] for part in parts), INT32)
    return rows, decode_array((part["cosines"] for part in parts), FLOAT32)
