"""Carrying tags, noise marks, themes and answers from one run to another."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from mvtui.errors import MvtuiError
from mvtui.formatting import format_count
from mvtui.hints import format_command
from mvtui.lang.normalization import fold
from mvtui.notifications import note
from mvtui.store.annotations import Annotation, edit_annotations, get_annotations
from mvtui.store.database import Store
from mvtui.store.runs import RunRef
from mvtui.workflows.features.listing import get_feature_run
from mvtui.workflows.tags.model import (
    select_annotations,
)
from mvtui.workflows.tags.review_queue import (
    Candidate,
    ReviewItem,
    collect_review_items,
    enqueue_review_items,
)
from mvtui.workflows.tags.similarity import FeatureSimilarity
from mvtui.workflows.themes.absorption import merge_foreign_themes

_EVIDENCE_WORD_COUNT = 10
# These kinds refer to no feature, so they move with their theme as they are.
_PORTABLE_KINDS = ("theme", "watch", "source", "category", "hidden", "edited", "answer")


@dataclass(frozen=True)
class CarryOutcome:
    """The result for one annotation. A noise mark has no `tag`, and a word definition no `old` and `new`.

    `reason` is `split`, `merge`, `doubt` or `conflict` for a review, and `joined` for a merged definition.
    """

    tag: str | None
    kind: Literal["tag", "noise", "theme"]
    old: int | None
    new: int | None
    outcome: Literal["carried", "review", "unmatched"]
    reason: str | None = None
    shared_documents: float | None = None
    old_words: tuple[str, ...] = ()
    new_words: tuple[str, ...] = ()

    def to_record(self) -> dict[str, Any]:
        return {
            "tag": self.tag,
            "kind": self.kind,
            "old": self.old,
            "new": self.new,
            "outcome": self.outcome,
            "reason": self.reason,
            "shared_documents": self.shared_documents,
            "old_words": self.old_words,
            "new_words": self.new_words,
        }


def carry_tags(store: Store, old: RunRef, new: RunRef) -> list[CarryOutcome]:
    """Add the annotations of the run `old` to the run `new`, as one change. `old` is not modified."""
    source, target = get_feature_run(store, old), get_feature_run(store, new)
    if source.id == target.id:
        raise MvtuiError("Give two different runs: the one that has the tags, then the new one.")
    source_annotations = get_annotations(store, source.id)
    if queued_items := collect_review_items(source_annotations):
        note(
            f"The review queue of '{source.name}' ({format_count(len(queued_items), 'item')}) stays there. "
            f"Resolve it with {format_command('tags review', source.id)}, then carry again."
        )
    feature_tags = sorted(
        (item for item in source_annotations if item.kind in ("tag", "noise")),
        key=lambda item: (item.feature, item),
    )
    definitions = sorted(item for item in source_annotations if item.kind == "theme")
    if not feature_tags and not definitions:
        raise MvtuiError(f"Run '{source.name}' has no tags to carry. Name the run that has them first.")
    items = []
    if feature_tags:  # the slow part precedes the transaction, so that it blocks no other writer
        similarity = FeatureSimilarity(store, source, target)
        items = [_build_review_item(similarity, source.name, annotation) for annotation in feature_tags]

    with edit_annotations(store, target.id, f"carry the tags of '{source.name}'") as annotations:
        before = set(annotations)
        outcomes = [_decide_outcome(*pair, before) for pair in zip(feature_tags, items, strict=True)]
        pairs = zip(items, outcomes, strict=True)
        enqueue_review_items(annotations, [replace(item, reason=o.reason) for item, o in pairs if o.reason])
        carried = {
            annotation._replace(feature=outcome.new)
            for annotation, outcome in zip(feature_tags, outcomes, strict=True)
            if outcome.outcome == "carried" and outcome.new is not None
        }
        for definition in definitions:
            reason = "joined" if select_annotations(before, definition.tag, "theme") - {definition} else None
            outcomes.append(CarryOutcome(definition.tag, "theme", None, None, "carried", reason))
        matched_names = {outcome.tag for outcome in outcomes if outcome.outcome != "unmatched"}
        carried.update(a for a in source_annotations if a.kind in _PORTABLE_KINDS and a.tag in matched_names)
        merge_foreign_themes(store, target.id, annotations, carried)
    return outcomes


def _build_review_item(similarity: FeatureSimilarity, source_name: str, annotation: Annotation) -> ReviewItem:
    old = annotation.feature
    match, old_words = similarity.match_feature(old), [w for w, _ in similarity.old_features[old].words]
    folded_old_words, candidates = set(map(fold, old_words)), []
    for new in match.candidates:
        words = [word for word, _ in similarity.new_features[new].words]
        score, jaccard = (
            round(float(matrix[old, new]), 3) for matrix in (similarity.scores, similarity.document_jaccard)
        )
        shared_words = [word for word in words if fold(word) in folded_old_words]
        candidates.append(Candidate(new, score, jaccard, shared_words, words[:_EVIDENCE_WORD_COUNT]))
    evidence = old_words[:_EVIDENCE_WORD_COUNT]
    return ReviewItem(
        0, annotation.tag, source_name, old, evidence, match.verdict, candidates, match.proposed
    )


def _decide_outcome(annotation: Annotation, item: ReviewItem, existing: set[Annotation]) -> CarryOutcome:
    kind: Literal["tag", "noise"] = "tag" if annotation.tag else "noise"
    tag, old_words = annotation.tag or None, tuple(item.old_words)
    if item.reason == "none":
        return CarryOutcome(tag, kind, item.old, None, "unmatched", old_words=old_words)
    # A match that an earlier carry or review has resolved is not queued again.
    resolved = [c for c in item.candidates if annotation._replace(feature=c.feature) in existing]
    best, reason = item.candidates[0], None if item.reason == "same" else item.reason
    conflicting_kind = "noise" if annotation.tag else "tag"
    if resolved and resolved[0].feature in item.proposed:
        best, reason = resolved[0], None
    elif any(other.kind == conflicting_kind and other.feature == best.feature for other in existing):
        reason = "conflict"
    status: Literal["review", "carried"] = "review" if reason else "carried"
    return CarryOutcome(
        tag, kind, item.old, best.feature, status, reason, best.shared_documents, old_words, tuple(best.words)
    )
