"""The feature list as plain lines, since importing Rich would take longer than the rest of the command."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from mvtui.views.text import truncate_line

if TYPE_CHECKING:
    from mvtui.workflows.features.listing import Feature

_MAX_TAG_WIDTH = 24


def format_feature_lines(features: Sequence["Feature"], width: int | None) -> Iterator[str]:
    """Yield a header and a line per feature. With `width`, the words that do not fit are left out."""
    names = ["(noise)" if feature.noise else ", ".join(feature.tags) for feature in features]
    columns = {
        "Id": [str(feature.id) for feature in features],
        "Docs": [f"{feature.documents:,}" for feature in features],
        "Label": ["" if feature.mean_label is None else f"{feature.mean_label:+.2f}" for feature in features],
        "Tags": [truncate_line(name, _MAX_TAG_WIDTH if width else 1000) for name in names],
    }
    aligned_columns = []
    for title, cells in columns.items():
        if any(cells):
            column_width, align = max(map(len, [title, *cells])), str.ljust if title == "Tags" else str.rjust
            aligned_columns.append([align(cell, column_width) for cell in (title, *cells)])
    word_lists = ["Words", *(" ".join(word for word, _ in feature.words) for feature in features)]
    for *cells, words in zip(*aligned_columns, word_lists, strict=True):
        prefix = "  ".join(cells) + "  "
        text = truncate_line(words, max(width - len(prefix), 10) if width else 100_000)
        yield prefix + (text.rpartition(" ")[0] or text if text.endswith("…") else text)
