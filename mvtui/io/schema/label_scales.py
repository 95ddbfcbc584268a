"""From the labels in a file to ordered classes with values."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import pairwise

import numpy as np

from mvtui import limits
from mvtui.data.labels import Labels
from mvtui.errors import MvtuiError
from mvtui.hints import format_option
from mvtui.io.options import ReadOptions
from mvtui.io.schema.cell_types import format_number, get_level, normalize_label, parse_number
from mvtui.io.schema.errors import UnknownOrder, UnknownScale, format_names
from mvtui.io.schema.rating_scales import Range, ScaleEvidence, format_range, infer_range, remove_outliers

_RARE_SHARE = 0.02
# Half stars from 0 to 10 are still classes. More values than that are a continuous score.
_MAX_NUMERIC_CLASSES = 21
_BAND_COUNT = 5
_BAND_SEPARATOR = " to "


@dataclass(frozen=True)
class Scale:
    """`classes` maps a normalized label to its index in `labels`, and `rejected` to the reason it has none.

    `is_order_assumed` is true if only the size of numbers says which label is better.
    """

    labels: Labels
    classes: dict[str, int]
    rejected: dict[str, str] = field(default_factory=dict)
    is_order_assumed: bool = False
    rating_range: Range | None = None


class LabelCounts:
    """The `counts` and the most common spellings (`names`) of labels, by normalized label."""

    def __init__(self, spelling_counts: Mapping[str, int]) -> None:
        self.counts: Counter[str] = Counter()
        self.names: dict[str, str] = {}
        for spelling, count in sorted(spelling_counts.items(), key=lambda item: (-item[1], item[0])):
            if key := normalize_label(spelling):
                self.counts[key] += count
                self.names.setdefault(key, " ".join(spelling.split()) if parse_number(key) is None else key)
        if "+" not in self.names:  # Then a dash is a missing label, not a negative one.
            del self.counts["-"]
            self.names.pop("-", None)
        self.total = self.counts.total()
        self.numeric_keys = [key for key in self.names if parse_number(key) is not None]
        self.rating_counts = {float(key): self.counts[key] for key in self.numeric_keys}
        self.is_numeric = 2 * sum(self.rating_counts.values()) > self.total

    def find_errors(self, keys: Sequence[str], accepted: Sequence[str]) -> dict[str, str]:
        """Return a reason for each of `keys` that is rare, or a typo of a more common `accepted` label."""
        keys = [key for key in keys if self.counts[key] <= max(2, _RARE_SHARE * self.total)]
        are_few = sum(self.counts[key] for key in keys) <= max(2, 0.05 * self.total)
        reasons = {}
        for key in keys[:1000]:
            more_common = [other for other in accepted if self.counts[other] > self.counts[key]]
            similar = get_close_matches(key[:50], more_common, 1, 0.6)
            similar = similar or [other for other in more_common if other.startswith(key)]
            if similar:
                reasons[key] = (
                    f"the label {self.format([key])} looks like a typo of {self.format(similar[:1])}"
                )
            elif are_few and self.counts[key] <= max(_RARE_SHARE * self.total, self.total >= 10):
                reasons[key] = f"the rare label {self.format([key])} is not on the scale"
        return reasons

    def format(self, keys: Sequence[str]) -> str:
        return format_names([self.names[key] for key in keys])


def infer_scale(label_counts: LabelCounts, options: ReadOptions, evidence: ScaleEvidence) -> Scale:
    if options.label_order:
        return _apply_label_order(label_counts, options.label_order, evidence.source_name)
    if label_counts.is_numeric:
        return _infer_numeric_scale(label_counts, options.scale, evidence)
    keys = _remove_rare_synonyms(
        [key for key in label_counts.names if get_level(key) is not None], label_counts
    )
    keys.sort(key=lambda key: (get_level(key), key))
    rejected = _reject_other_labels(label_counts, keys, keys, evidence.source_name)
    return _create_scale(keys, _compute_word_values(keys), label_counts, rejected)


def _infer_numeric_scale(
    label_counts: LabelCounts, requested: Range | None, evidence: ScaleEvidence
) -> Scale:
    rejected = _reject_other_labels(label_counts, label_counts.numeric_keys, [], evidence.source_name)
    low, high = rating_range = requested or infer_range(label_counts.rating_counts, evidence)
    keys = sorted((key for key in label_counts.numeric_keys if low <= float(key) <= high), key=float)
    outliers = [key for key in label_counts.numeric_keys if not low <= float(key) <= high]
    # A zero below the scale is a missing rating, however common.
    if (
        10 * sum(label_counts.counts[key] for key in outliers if key != "0") > max(10, label_counts.total)
        or not keys
    ):
        raise UnknownScale(
            f"{evidence.source_name} has many ratings outside the scale {format_range(rating_range)}: "
            f"{label_counts.format(outliers)}. Give its scale with {format_option('scale')}."
        )
    rejected |= {
        key: f"the rating {key} is outside the scale {format_range(rating_range)}" for key in outliers
    }
    ratings = list(map(float, keys))
    if len(keys) > _MAX_NUMERIC_CLASSES or (len(keys) > 11 and any(rating * 2 % 1 for rating in ratings)):
        edges = [format_number(round(edge, 6)) for edge in np.linspace(low, high, _BAND_COUNT + 1).tolist()]
        labels = Labels.evenly_spaced([_BAND_SEPARATOR.join(band) for band in pairwise(edges)])
        scale = Scale(labels, {key: _find_band(key, labels) or 0 for key in keys}, rejected)
    else:
        values = [2 * (rating - low) / (high - low) - 1 if high > low else 0.0 for rating in ratings]
        scale = _create_scale(keys, values, label_counts, rejected)
    return replace(scale, is_order_assumed=len(keys) > 1, rating_range=rating_range)


def _reject_other_labels(
    label_counts: LabelCounts, accepted: Sequence[str], typo_targets: Sequence[str], source_name: str
) -> dict[str, str]:
    """Return a reason for each label that is not `accepted`. Raises `UnknownOrder` if one is no error."""
    accepted_keys = set(accepted)
    others = [key for key in label_counts.names if key not in accepted_keys]
    rejected = label_counts.find_errors(others, typo_targets)
    if unordered := [key for key in others if key not in rejected]:
        names = [name for key, name in label_counts.names.items() if key not in rejected]
        _check_class_count(len(names), source_name)
        raise UnknownOrder(
            f"{source_name}: the position of {label_counts.format(unordered)} among the labels is unknown. "
            f"Give them all, worst first, with {format_option('label_order')}; "
            f"they are {','.join(names)[:300]}",
            names,
        )
    return rejected


def match_scale(label_counts: LabelCounts, labels: Labels, source_name: str) -> Scale:
    """Map a file's labels to the `labels` of a model that was trained on another file."""
    model_classes = {normalize_label(name): index for index, name in enumerate(labels.names)}
    model_levels = [get_level(key) for key in model_classes]
    classes = {
        key: index
        for key in label_counts.names
        if (index := model_classes.get(key, _find_band(key, labels))) is not None
    }
    others = [key for key in label_counts.names if key not in classes]
    # A real label is never rejected, however rare: dropping its rows would flatter the model.
    ratings = remove_outliers(label_counts.rating_counts) if label_counts.is_numeric else []
    suspects = [key for key in others if get_level(key) is None and parse_number(key) not in ratings]
    rejected = label_counts.find_errors(suspects, list(classes))
    for key in others:
        # "poz" in one file is "positive" in another.
        if get_level(key) is not None and model_levels.count(get_level(key)) == 1:
            classes[key] = model_levels.index(get_level(key))
    if unknown := [key for key in others if key not in rejected and key not in classes]:
        raise MvtuiError(
            f"{source_name} has labels that the model lacks: {label_counts.format(unknown)}. Its labels are "
            f"{', '.join(labels.names)}. Use the same ones, or choose a column with {format_option('label')}."
        )
    return Scale(labels, classes, rejected)


def _check_class_count(class_count: int, source_name: str) -> None:
    if class_count > limits.MAX_CLASSES:
        raise MvtuiError(
            f"{source_name} has {class_count:,} different labels; the limit is {limits.MAX_CLASSES}. "
            f"If that is the wrong column, choose another with {format_option('label')}."
        )


def _create_scale(
    keys: Sequence[str], values: Sequence[float], label_counts: LabelCounts, rejected: dict[str, str]
) -> Scale:
    pairs = zip(keys, values, strict=True)
    values_by_key = {key: round(value, 6) + 0.0 for key, value in pairs if key in label_counts.names}
    labels = Labels(tuple(label_counts.names[key] for key in values_by_key), tuple(values_by_key.values()))
    return Scale(labels, {key: index for index, key in enumerate(values_by_key)}, rejected)


def _apply_label_order(label_counts: LabelCounts, order: Sequence[str], source_name: str) -> Scale:
    keys, option = [normalize_label(name) for name in order], format_option("label_order")
    if len(set(keys)) < len(keys) or "" in keys:
        raise MvtuiError(f"{option} must name each label once, not {','.join(order)}.")
    _check_class_count(len(keys), source_name)
    others = [key for key in label_counts.names if key not in keys]
    rejected = label_counts.find_errors(others, [key for key in keys if key in label_counts.names])
    if unlisted := [key for key in others if key not in rejected]:
        raise UnknownOrder(
            f"{source_name} has labels that {option} lacks: {label_counts.format(unlisted)}. "
            "List all, worst first.",
            list(label_counts.names.values()),
        )
    numbers = [value for key in keys if (value := parse_number(key)) is not None]
    levels = [value for key in keys if (value := get_level(key)) is not None]
    values: Sequence[float] = Labels.evenly_spaced(keys).values
    if len(numbers) == len(keys) > 1 and numbers in (sorted(numbers), sorted(numbers, reverse=True)):
        values = [2 * (value - numbers[0]) / (numbers[-1] - numbers[0]) - 1 for value in numbers]
    elif len(levels) == len(keys) and levels == sorted(levels):
        values = _compute_word_values(keys)
    return _create_scale(keys, values, label_counts, rejected)


def _remove_rare_synonyms(keys: list[str], label_counts: LabelCounts) -> list[str]:
    """A few `pos` among many `poz` are typos, not a class of their own."""
    counts = label_counts.counts
    return [
        key
        for key in keys
        if not any(
            get_level(other) == get_level(key)
            and other[0] == key[0]
            and counts[key] <= _RARE_SHARE * counts[other]
            for other in keys
        )
    ]


def _compute_word_values(keys: Sequence[str]) -> list[float]:
    """The strongest word on each side is ±1, and the mildest is no nearer to neutral than ±0.5."""
    levels = [get_level(key) or 0.0 for key in keys]
    values = {0.0: 0.0}
    for sign in (-1, 1):
        side = sorted({level for level in levels if level * sign > 0}, key=abs, reverse=True)
        values.update(zip(side, (sign * np.linspace(1, 0.5, len(side))).tolist(), strict=True))
    return [values[level] for level in levels]


def _find_band(key: str, labels: Labels) -> int | None:
    """Return the index of the band that holds the number `key`, if `labels` are bands."""
    value = parse_number(key)
    if value is None or not all(_BAND_SEPARATOR in name for name in labels.names):
        return None
    starts = [parse_number(name.partition(_BAND_SEPARATOR)[0]) for name in labels.names]
    return None if None in starts else sum(start is not None and start <= value for start in starts[1:])
