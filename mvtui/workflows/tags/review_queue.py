"""The queue of tags that `carry_tags` could not match with confidence."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from mvtui.errors import MvtuiError
from mvtui.store.annotations import Annotation, edit_annotations, get_annotations
from mvtui.store.database import Store
from mvtui.store.runs import RunRef
from mvtui.workflows.features.listing import get_feature_run
from mvtui.workflows.themes.absorption import absorb_repeated_themes

REVIEW_REASONS = {
    "split": "The old feature was split into several.",
    "merge": "The new feature also includes another old one.",
    "doubt": "The best match is only partly the same.",
    "conflict": "The match would be both noise and tagged.",
}


@dataclass(frozen=True)
class Candidate:
    """`shared_documents` is the Jaccard index of the documents that match the old and the new feature."""

    feature: int
    score: float
    shared_documents: float
    shared_words: list[str]
    words: list[str]

    def to_record(self) -> dict[str, Any]:
        return {
            "feature": self.feature,
            "score": self.score,
            "shared_documents": self.shared_documents,
            "shared_words": self.shared_words,
            "words": self.words,
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        return cls(
            *(record[key] for key in ("feature", "score", "shared_documents", "shared_words", "words"))
        )


@dataclass(frozen=True)
class ReviewItem:
    """It holds its own evidence, so it outlives the run named `source`. An empty `tag` is a noise mark."""

    id: int
    tag: str
    source: str
    old: int
    old_words: list[str]
    reason: str
    candidates: list[Candidate]
    proposed: list[int]

    @property
    def title(self) -> str:
        return f"'{self.tag}'" if self.tag else "a noise mark"

    def to_record(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "tag": self.tag,
            "source": self.source,
            "old": self.old,
            "old_words": self.old_words,
            "reason": self.reason,
            "candidates": [candidate.to_record() for candidate in self.candidates],
            "proposed": self.proposed,
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        return cls(
            record["id"],
            record["tag"],
            record["source"],
            record["old"],
            record["old_words"],
            record["reason"],
            [Candidate.from_record(candidate) for candidate in record["candidates"]],
            record["proposed"],
        )

    def to_annotation(self) -> Annotation:
        detail = {key: value for key, value in self.to_record().items() if key != "tag"}
        return Annotation("review", self.tag, detail=json.dumps(detail))


def create_tag_annotation(tag: str, feature: int) -> Annotation:
    """Return the annotation that puts `tag` on `feature`, or marks it as noise if `tag` is empty."""
    return Annotation("tag" if tag else "noise", tag, feature)


def collect_review_items(annotations: set[Annotation]) -> list[ReviewItem]:
    records = (json.loads(item.detail) | {"tag": item.tag} for item in annotations if item.kind == "review")
    return sorted(map(ReviewItem.from_record, records), key=lambda item: item.id)


def enqueue_review_items(annotations: set[Annotation], items: Sequence[ReviewItem]) -> None:
    """Add each of `items` under the next free id, unless the same question is already queued."""
    queued_items = collect_review_items(annotations)
    queued_keys = {(item.tag, item.old, *item.old_words) for item in queued_items}
    first_id = max((item.id for item in queued_items), default=0) + 1
    new_items = (item for item in items if (item.tag, item.old, *item.old_words) not in queued_keys)
    annotations.update(
        replace(item, id=item_id).to_annotation() for item_id, item in enumerate(new_items, first_id)
    )


def list_review_items(store: Store, reference: RunRef) -> list[ReviewItem]:
    return collect_review_items(get_annotations(store, get_feature_run(store, reference).id))


def accept_review_item(
    store: Store, reference: RunRef, item_id: int, features: Sequence[int] | None = None
) -> list[int]:
    """Put the item's tag on `features`, by default the proposed ones, and return them."""
    run = get_feature_run(store, reference)
    with store.transaction():
        item = _get_item(store, run.id, item_id)
        feature_ids = list(features or item.proposed)
        description = f"accept {item.title} for feature {', '.join(map(str, feature_ids))}"
        with edit_annotations(store, run.id, description) as annotations:
            annotations.remove(item.to_annotation())
            for feature in feature_ids:
                run.validate_feature(feature)
                annotations.discard(Annotation("noise", feature=feature))
                annotations.add(create_tag_annotation(item.tag, feature))
            absorb_repeated_themes(store, run, annotations, [item.tag])
    return feature_ids


def reject_review_item(store: Store, reference: RunRef, item_id: int) -> None:
    run = get_feature_run(store, reference)
    with store.transaction():
        item = _get_item(store, run.id, item_id)
        with edit_annotations(store, run.id, f"reject {item.title}") as annotations:
            annotations.remove(item.to_annotation())


def resolve_review_items(
    store: Store,
    reference: RunRef,
    accepted: Sequence[tuple[int, Sequence[int]]],
    rejected: Sequence[int],
    accept_remaining: bool,
) -> list[tuple[ReviewItem, list[int]]]:
    """Apply all decisions or none, and return each decided item with its features (none if rejected).

    `accepted` pairs an item id with feature ids; without any, the proposed ones are used.
    """
    decisions: dict[int, list[int]] = {}
    with store.transaction():
        items = {item.id: item for item in list_review_items(store, reference)}
        for item_id in rejected:
            reject_review_item(store, reference, item_id)
            decisions[item_id] = []
        for item_id, features in accepted:
            decisions[item_id] = accept_review_item(store, reference, item_id, features)
        for item in list_review_items(store, reference) if accept_remaining else ():
            decisions[item.id] = accept_review_item(store, reference, item.id)
    return [(items[item_id], features) for item_id, features in decisions.items()]


def _get_item(store: Store, run_id: int, item_id: int) -> ReviewItem:
    items = {item.id: item for item in list_review_items(store, run_id)}
    if item_id not in items:
        item_ids = ", ".join(map(str, items)) or "nothing"
        raise MvtuiError(f"Item {item_id} is not in the review queue, which holds: {item_ids}.")
    return items[item_id]
