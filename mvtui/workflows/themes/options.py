"""The options of `analyze` that its run remembers."""

import json
from dataclasses import dataclass
from typing import Any, Self

from mvtui.store.annotations import Annotation, get_annotations
from mvtui.store.database import Store


@dataclass(frozen=True)
class AnalysisOptions:
    """`catalog` is the requested catalog, and `catalog_names` are those that were applied.

    In a run that extends the run `baseline_name`, the first `baseline_row_count` rows are that run's.
    """

    catalog: str = "auto"
    catalog_names: tuple[str, ...] = ()
    pretrained: bool = False
    by: str | None = None
    baseline_row_count: int = 0
    baseline_name: str | None = None

    def to_record(self) -> dict[str, Any]:
        return {
            "catalog": self.catalog,
            "catalog_names": list(self.catalog_names),
            "pretrained": self.pretrained,
            "by": self.by,
            "baseline_row_count": self.baseline_row_count,
            "baseline_name": self.baseline_name,
        }

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        return cls(
            record["catalog"],
            tuple(record["catalog_names"]),
            record["pretrained"],
            record["by"],
            record["baseline_row_count"],
            record["baseline_name"],
        )

    def to_annotation(self) -> Annotation:
        return Annotation("analysis", detail=json.dumps(self.to_record()))


def get_analysis_options(store: Store, run_id: int) -> AnalysisOptions:
    """Return the run's options, or the defaults for a run that `analyze` did not create."""
    details = [item.detail for item in get_annotations(store, run_id) if item.kind == "analysis"]
    return AnalysisOptions.from_record(json.loads(details[0])) if details else AnalysisOptions()
