"""Loading sources as one dataset, with notes on what was assumed and skipped."""

from collections.abc import Callable, Sequence

from mvtui.data.labels import Labels
from mvtui.errors import MvtuiError
from mvtui.hints import format_command, format_option
from mvtui.io.file_dataset import FileDataset, scan_tables
from mvtui.io.options import ReadOptions
from mvtui.io.schema.cell_types import format_number, parse_scale_maximum
from mvtui.io.schema.errors import UnknownScale, format_names
from mvtui.io.schema.label_scales import LabelCounts, Scale, infer_scale, match_scale
from mvtui.io.schema.rating_scales import ScaleEvidence, format_range, get_standard_range, remove_outliers
from mvtui.io.table import Source
from mvtui.io.table_set import open_tables
from mvtui.notifications import note

SentimentEstimator = Callable[[list[str]], float | None]
"""Returns the mean sentiment of texts from -1 to 1, or None if it cannot read them."""

_SAMPLE_TEXTS = 50
_MAX_NOTES = 10


def find_scale(
    data: FileDataset, options: ReadOptions, labels: Labels | None, estimate_sentiment: SentimentEstimator
) -> Scale | None:
    """Return the scale of the labels of `data`, or None if it has none. `labels` are those of a model."""
    label_counts = data.count_labels()
    if not label_counts.total:
        return None
    if labels is not None:
        return match_scale(label_counts, labels, data.name)
    if data.kind == "sentences" and not options.scale and not options.label_order:
        _check_same_scale(data)
    maxima = {parse_scale_maximum(spelling) for counts in data.spelling_counts for spelling in counts} - {
        None
    }
    evidence = ScaleEvidence(
        data.name,
        data.label_column or "",
        maxima.pop() if len(maxima) == 1 else None,
        lambda rating: estimate_sentiment(data.sample_texts(format_number(rating), _SAMPLE_TEXTS)),
        are_class_codes=data.kind != "sentences",
    )
    return infer_scale(label_counts, options, evidence)


def _check_same_scale(data: FileDataset) -> None:
    """Refuse files whose ratings are on different scales: 5 is the best of five, but mediocre of ten."""
    descriptions: dict[float | None, str] = {}
    for table, spelling_counts in zip(data.tables, data.spelling_counts, strict=True):
        label_counts = LabelCounts(spelling_counts)
        if not label_counts.is_numeric:
            descriptions |= {None: f"{table.name} has words as labels"} if label_counts.total else {}
            continue
        ratings = remove_outliers(label_counts.rating_counts)
        rating_range = get_standard_range(ratings)
        if len(ratings) > 1 or ratings[0] > 1:
            descriptions[rating_range[1]] = f"{table.name} has ratings on {format_range(rating_range)}"
    if len(descriptions) > 1:
        raise UnknownScale(
            f"The labels of these files cannot be joined: {' but '.join(descriptions.values())}. Read them "
            f"separately or, if they share one scale, give it with {format_option('scale')}."
        )


def read_dataset(
    sources: Sequence[Source],
    options: ReadOptions,
    labelled: bool,
    labels: Labels | None,
    estimate_sentiment: SentimentEstimator,
) -> FileDataset:
    """Return every row or, if `labelled`, those with a text and a label. `labels` are those of a model."""
    table_set = open_tables(sources, options, "required" if labelled else "optional", stores_text=True)
    data = scan_tables(table_set, labelled)
    check_has_text(data)
    try:
        data.apply_scale(find_scale(data, options, labels, estimate_sentiment))
    except MvtuiError as error:
        if labelled or options.label_order or options.scale:
            raise
        note(f"{error}\nContinuing without labels.")
    if labelled and (data.labels is None or not data.usable_row_count):
        hint = f"Choose the column with {format_option('label')}."
        raise MvtuiError(f"{data.name} has no row with both a text and a label. {hint}")
    _note_skipped_rows(data, labelled)
    if data.scale and labels is None and not options.label_order and len(data.scale.labels) > 1:
        _note_label_order(data, data.scale, options)
    return data


def check_has_text(data: FileDataset) -> None:
    if not data.total_row_count:
        raise MvtuiError(f"There are no rows in {data.name}.")
    if not data.usable_row_count:
        columns = format_names(data.tables[0].text_columns)
        raise MvtuiError(
            f"{data.name} has no text in {columns}. Choose another column with {format_option('text')}."
        )


def _note_label_order(data: FileDataset, scale: Scale, options: ReadOptions) -> None:
    message, hints = f"Labels, worst first: {' < '.join(scale.labels.names)}", []
    if data.labels_assumed:
        hints.append(format_option("label_order"))
        values = scale.labels.values
        if scale.rating_range and not options.scale and (values[0], values[-1]) != (-1, 1):
            message += f", on the scale {format_range(scale.rating_range)}"
            hints.append(format_option("scale"))
    note(f"{message}. If that is wrong, give {' or '.join(hints)}." if hints else f"{message}.")


def _note_skipped_rows(data: FileDataset, labelled: bool) -> None:
    for table, rows in zip(data.tables, data.duplicate_rows, strict=True):
        if rows.count:
            note(f"{table.name}: {rows} counted once, being in an earlier file too.")
    for skipped in data.skipped[:_MAX_NOTES]:
        description = f"skipped {skipped.rows}" if labelled else f"{skipped.rows}, kept in place"
        note(f"{skipped.source_name}: {description}: {skipped.reason}.")
    if row_count := sum(skipped.rows.count for skipped in data.skipped[_MAX_NOTES:]):
        note(f"{row_count:,} more rows have such labels; {format_command('data check')} lists them all.")
