"""A run's features, read from the store without loading the model."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any, Literal

from mvtui.errors import MvtuiError
from mvtui.lang.normalization import fold
from mvtui.store.annotations import get_annotations
from mvtui.store.database import Store
from mvtui.store.features import get_feature_rows, get_feature_run_row
from mvtui.store.runs import RunRef
from mvtui.workflows.model_loading import get_finished_run

FeatureOrder = Literal["id", "size", "good", "bad", "untagged"]

STORED_WORD_COUNT = 50
# Mean labels are shrunk by n / (n + this), so that a feature with three documents does not lead the order.
_PRIOR_DOCUMENT_COUNT = 20


@dataclass(frozen=True)
class FeatureRun:
    """`corpus_id` is None for a run that was imported without its documents."""

    id: int
    name: str
    row_count: int
    corpus_id: int | None
    feature_count: int
    cutoff: float
    mean_label: float | None

    def validate_feature(self, feature: int) -> None:
        if not 0 <= feature < self.feature_count:
            raise MvtuiError(
                f"Run '{self.name}' has no feature {feature}. Its ids are 0 to {self.feature_count - 1}."
            )

    def require_corpus_id(self) -> int:
        if self.corpus_id is None:
            raise MvtuiError(
                f"Run '{self.name}' was imported without its documents' text.\n"
                "Apply it to a file, or import a bundle that includes the text."
            )
        return self.corpus_id


@dataclass(frozen=True)
class Feature:
    """`mean_label` runs from −1 to 1; `positive` and `negative` are shares of the labelled matches."""

    id: int
    words: list[tuple[str, float]]
    tags: list[str]
    noise: bool
    documents: int
    mean_label: float | None
    positive: float | None
    negative: float | None

    @property
    def untagged(self) -> bool:
        return not self.tags and not self.noise

    def to_record(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "words": self.words,
            "tags": self.tags,
            "noise": self.noise,
            "documents": self.documents,
            "mean_label": self.mean_label,
            "positive": self.positive,
            "negative": self.negative,
        }


def get_feature_run(store: Store, reference: RunRef) -> FeatureRun:
    run = get_finished_run(store, reference, "features")
    row = get_feature_run_row(store, run.id)
    if row is None:
        raise MvtuiError(f"Run '{run.name}' has no stored features. Train it again.")
    return FeatureRun(run.id, run.name, run.rows, *row)


def list_features(
    store: Store, reference: RunRef, *, top: int = 10, order: FeatureOrder = "id", search: str = ""
) -> list[Feature]:
    """Return the features that match `search` in `order`, each with its `top` words."""
    run = get_feature_run(store, reference)
    features = _read_features(store, run, None, max(top, STORED_WORD_COUNT if search else 0))
    if search:
        features = [replace(f, words=f.words[:top]) for f in filter_features(features, search)]
    return sort_features(features, order, run)


def get_feature(store: Store, reference: RunRef, feature: int, *, top: int = STORED_WORD_COUNT) -> Feature:
    run = get_feature_run(store, reference)
    run.validate_feature(feature)
    return _read_features(store, run, feature, top)[0]


def filter_features(features: list[Feature], search: str) -> list[Feature]:
    """Return the `features` whose words or tags contain every word of `search`, best match first.

    Case and diacritics are ignored. A match is better at the start of a word, and in an earlier word.
    """
    search_words = fold(search).split()
    if not search_words:
        return features
    ranked = []
    for feature in features:
        words = fold(" ".join([*feature.tags, *(word for word, _ in feature.words)])).split()
        hits = [
            [(not word.startswith(query), index) for index, word in enumerate(words) if query in word]
            for query in search_words
        ]
        if all(hits):
            ranked.append((max(map(min, hits)), -feature.documents, feature))
    return [feature for *_, feature in sorted(ranked, key=lambda entry: entry[:2])]


def sort_features(features: list[Feature], order: FeatureOrder, run: FeatureRun) -> list[Feature]:
    if order in ("good", "bad") and run.mean_label is None:
        raise MvtuiError(f"The documents of '{run.name}' have no labels to sort by. Sort by size.")

    def get_sort_key(feature: Feature) -> tuple[float, ...]:
        size = feature.documents
        bias = 0.0 if feature.mean_label is None else feature.mean_label - (run.mean_label or 0)
        bias *= size / (size + _PRIOR_DOCUMENT_COUNT)
        untagged = (not feature.untagged, feature.noise, -size)
        keys = {"id": (), "size": (-size,), "good": (-bias,), "bad": (bias,), "untagged": untagged}
        return (*keys[order], feature.id)

    return sorted(features, key=get_sort_key)


def _read_features(store: Store, run: FeatureRun, feature: int | None, top: int) -> list[Feature]:
    annotations = get_annotations(store, run.id)
    tags: dict[int, list[str]] = defaultdict(list)
    for annotation in sorted(item for item in annotations if item.kind == "tag"):
        tags[annotation.feature].append(annotation.tag)
    noise = {annotation.feature for annotation in annotations if annotation.kind == "noise"}
    rows = get_feature_rows(store, run.id, feature)
    if top > STORED_WORD_COUNT:
        from mvtui.workflows.features.model import load_feature_model

        model = load_feature_model(store, run.id)
        rows = [row._replace(words=model.get_top_words(row.id, top)) for row in rows]
    return [Feature(row.id, row.words[:top], tags[row.id], row.id in noise, *row.statistics) for row in rows]
