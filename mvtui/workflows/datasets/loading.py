"""Loading datasets, with a bundled model's help in interpreting their labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mvtui.data.labels import Labels
from mvtui.errors import MvtuiError
from mvtui.io.options import DEFAULT_READ_OPTIONS, ReadOptions

if TYPE_CHECKING:
    from mvtui.io.file_dataset import FileDataset
    from mvtui.io.table import Source


def load_dataset(
    sources: Sequence["Source"],
    options: ReadOptions = DEFAULT_READ_OPTIONS,
    *,
    labelled: bool,
    labels: Labels | None = None,
) -> "FileDataset":
    """Return every row or, if `labelled`, those with a text and a label. `labels` are those of a model."""
    from mvtui.io.loading import read_dataset
    from mvtui.workflows.datasets.label_order import estimate_sentiment

    return read_dataset(sources, options, labelled, labels, estimate_sentiment)


def load_labelled_dataset(sources: Sequence["Source"], options: ReadOptions) -> "FileDataset":
    """Return rows on which a sentiment model can be trained."""
    from mvtui.workflows.datasets.label_order import check_label_order

    data = load_dataset(sources, options, labelled=True)
    if data.labels is None or len(data.labels) < 2:
        description = f"only the label '{data.labels.names[0]}'" if data.labels else "no labels"
        raise MvtuiError(
            f"{get_dataset_name(data)} has {description}. A sentiment model needs at least 2 classes."
        )
    if data.labels_assumed:
        check_label_order(data)
    return data


def get_dataset_name(data: "FileDataset") -> str:
    return ", ".join(Path(table.name).name for table in data.tables)
