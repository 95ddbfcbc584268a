"""A run's annotations as a JSON document: the tag file, and the last record of a bundle."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from mvtui.atomic_write import write_atomically
from mvtui.errors import MvtuiError
from mvtui.hints import format_command
from mvtui.lang.normalization import fold
from mvtui.store.annotations import Annotation, edit_annotations, get_annotations
from mvtui.store.database import Store
from mvtui.store.runs import RunRef
from mvtui.text.seeds import Definition, validate_definition
from mvtui.workflows.features.listing import get_feature_run, list_features
from mvtui.workflows.feedback.answers import validate_entry
from mvtui.workflows.tags.model import GeneratedSource, encode_definition, normalize_tag_name
from mvtui.workflows.tags.review_queue import ReviewItem, collect_review_items, enqueue_review_items
from mvtui.workflows.themes.absorption import merge_foreign_themes
from mvtui.workflows.themes.options import AnalysisOptions

FORMAT = "mvtui-tags"
VERSION = 2
MAX_FILE_BYTES = 50_000_000

_IDENTIFYING_WORD_COUNT = 8
_MIN_SHARED_WORD_SHARE = 0.75
_MAX_LISTED_IDS = 30
_ANSWER_TEXT_KEYS = ("text", "clause")
_FLAG_KINDS: tuple[Literal["watch", "hidden", "edited"], ...] = ("watch", "hidden", "edited")


# The field names of these structs are the keys of the format.
class _FeatureRecord(msgspec.Struct):
    id: int
    words: list[str] = []
    tags: list[str] = []
    noise: bool = False


class _ThemeRecord(msgspec.Struct):
    tag: str
    language: Literal["slavic", "english"]
    words: list[str] = []
    exclusions: list[str] = []


class _CandidateRecord(msgspec.Struct):
    feature: int
    score: float
    shared_documents: float
    shared_words: list[str] = []
    words: list[str] = []


class _ReviewRecord(msgspec.Struct):
    tag: str
    source: str
    old: int
    reason: Literal["split", "merge", "doubt", "conflict"]
    candidates: list[_CandidateRecord]
    proposed: Annotated[list[int], msgspec.Meta(min_length=1)]
    old_words: list[str] = []
    id: int = 0

    def __post_init__(self) -> None:
        if not set(self.proposed) <= {candidate.feature for candidate in self.candidates}:
            raise ValueError("`proposed` names a feature that is not among `candidates`")


class _AnalysisRecord(msgspec.Struct):
    catalog: str
    catalog_names: list[str]
    pretrained: bool
    by: str | None
    baseline_row_count: Annotated[int, msgspec.Meta(ge=0)]
    baseline_name: str | None


class _TagDocument(msgspec.Struct):
    version: int
    features: list[_FeatureRecord] = []
    themes: list[_ThemeRecord] = []
    watch: list[str] = []
    review: list[_ReviewRecord] = []
    hidden: list[str] = []
    edited: list[str] = []
    sources: dict[str, GeneratedSource] = {}
    categories: dict[str, str] = {}
    answers: dict[str, list[dict[str, Any]]] = {}
    analysis: _AnalysisRecord | None = None


def build_tag_document(store: Store, reference: RunRef, *, with_text: bool = True) -> dict[str, Any]:
    """Return the run's annotations in the lowest format version that holds them.

    Unless `with_text` is true, answers are written without their review text.
    """
    run = get_feature_run(store, reference)
    annotations = get_annotations(store, run.id)

    def select_kind(kind: str) -> list[Annotation]:
        return sorted(annotation for annotation in annotations if annotation.kind == kind)

    answers: dict[str, list[dict[str, Any]]] = {}
    for annotation in select_kind("answer"):
        items = json.loads(annotation.detail).items()
        answer = {key: value for key, value in items if with_text or key not in _ANSWER_TEXT_KEYS}
        answers.setdefault(annotation.tag, []).append(answer)
    version_2_keys = {
        "hidden": [annotation.tag for annotation in select_kind("hidden")],
        "edited": [annotation.tag for annotation in select_kind("edited")],
        "sources": {annotation.tag: annotation.detail for annotation in select_kind("source")},
        "categories": {annotation.tag: annotation.detail for annotation in select_kind("category")},
        "answers": answers,
        "analysis": next((json.loads(annotation.detail) for annotation in select_kind("analysis")), None),
    }
    version_2_keys = {key: value for key, value in version_2_keys.items() if value}
    return {
        "format": FORMAT,
        "version": VERSION if version_2_keys else 1,
        "run": run.name,
        "features": [
            {"id": f.id, "words": [word for word, _ in f.words], "tags": f.tags, "noise": f.noise}
            for f in list_features(store, run.id, top=_IDENTIFYING_WORD_COUNT)
            if not f.untagged
        ],
        "themes": [{"tag": item.tag, **json.loads(item.detail)} for item in select_kind("theme")],
        "watch": [annotation.tag for annotation in select_kind("watch")],
        "review": [item.to_record() for item in collect_review_items(annotations)],
        **version_2_keys,
    }


def export_tags(store: Store, reference: RunRef, path: str | Path, *, overwrite: bool = False) -> None:
    from mvtui.io.writers.tables import check_output_path

    path = Path(path).expanduser()
    check_output_path(path, overwrite=overwrite, suffixes=(".json", ".jsonl"))
    indent = 2 if path.suffix.lower() == ".json" else None
    text = json.dumps(build_tag_document(store, reference), ensure_ascii=False, indent=indent)
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(text + "\n", encoding="utf-8")


def import_tags(store: Store, reference: RunRef, path: str | Path) -> int:
    """Add the tag file at `path` (`-` is stdin) as one change, and return the number of new annotations."""
    run = get_feature_run(store, reference)
    name = "stdin" if path == "-" else str(path)
    if path == "-":
        content = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    else:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise MvtuiError(f"{name} is too large for a tag file: the limit is {MAX_FILE_BYTES // 10**6} MB.")
    try:
        document = json.loads(content)  # unlike msgspec, it accepts the BOM and UTF-16 that PowerShell writes
    except (ValueError, RecursionError) as error:
        hint = f"Create one with {format_command('tags export')}."
        raise MvtuiError(f"{name} is not a tag file: {error}.\n{hint}") from None
    features = list_features(store, run.id, top=2 * _IDENTIFYING_WORD_COUNT)
    feature_words = {feature.id: [word for word, _ in feature.words] for feature in features}
    return apply_tag_document(store, run.id, document, feature_words, name, restore=False)


def apply_tag_document(
    store: Store,
    run_id: int,
    document: Any,
    feature_words: dict[int, list[str]],
    name: str,
    *,
    restore: bool = True,
) -> int:
    """Add the annotations of `document` to the run, all or none, and return the number of new ones.

    `feature_words` are the run's word lists. With `restore`, the run is a copy of the document's run: it
    takes the analysis options too, and the change cannot be undone.
    """
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise MvtuiError(f"{name} is not a tag file. Create one with {format_command('tags export')}.")
    if isinstance(version := document.get("version"), int) and version > VERSION:
        raise MvtuiError(
            f"{name} has tag format {version}, and this mvtui reads up to {VERSION}. Upgrade mvtui."
        )
    try:
        parsed = msgspec.convert(document, _TagDocument)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise MvtuiError(f"{name} is damaged: {error}. Nothing was changed.") from None
    _validate_feature_words(parsed, feature_words, name)
    added = _decode_annotations(parsed)
    if restore and parsed.analysis:
        added.add(AnalysisOptions.from_record(msgspec.to_builtins(parsed.analysis)).to_annotation())
    items = [
        ReviewItem.from_record(msgspec.to_builtins(item) | {"tag": item.tag and normalize_tag_name(item.tag)})
        for item in parsed.review
    ]
    with edit_annotations(store, run_id, None if restore else f"import {Path(name).name}") as annotations:
        before = set(annotations)
        merge_foreign_themes(store, run_id, annotations, added)
        enqueue_review_items(annotations, items)
    return len(annotations - before)


def _decode_annotations(document: _TagDocument) -> set[Annotation]:
    annotations = {Annotation("noise", feature=feature.id) for feature in document.features if feature.noise}
    named = [Annotation("tag", tag, feature.id) for feature in document.features for tag in feature.tags]
    for theme in document.themes:
        definition = validate_definition(Definition.from_record(msgspec.to_builtins(theme)))
        named.append(encode_definition(theme.tag, definition))
    named += [Annotation(kind, tag) for kind in _FLAG_KINDS for tag in getattr(document, kind)]
    named += [Annotation("source", tag, detail=source) for tag, source in document.sources.items()]
    for tag, category in document.categories.items():
        named.append(Annotation("category", tag, detail=normalize_tag_name(category)))
    for tag, answers in document.answers.items():
        named += [Annotation("answer", tag, detail=json.dumps(answer)) for answer in answers]
    for annotation in named:
        if annotation.kind == "answer":
            validate_entry(annotation)
    return annotations | {item._replace(tag=normalize_tag_name(item.tag)) for item in named}


def _validate_feature_words(document: _TagDocument, feature_words: dict[int, list[str]], name: str) -> None:
    """Raise `MvtuiError` unless each feature of `document` exists in the run with much the same words."""
    references = [(feature.id, feature.words) for feature in document.features]
    references += [(c.feature, c.words) for item in document.review for c in item.candidates]
    missing_ids, changed_ids = set(), set()
    for feature, words in references:
        if feature not in feature_words:
            missing_ids.add(feature)
            continue
        run_words = set(map(fold, feature_words[feature]))
        if sum(fold(word) in run_words for word in words) < _MIN_SHARED_WORD_SHARE * len(words):
            changed_ids.add(feature)
    groups = {"features that this run lacks": missing_ids, "features that have other words here": changed_ids}
    problems = [
        f"{label}: {', '.join(map(str, sorted(ids)[:_MAX_LISTED_IDS]))}{', …' * (len(ids) > _MAX_LISTED_IDS)}"
        for label, ids in groups.items()
        if ids
    ]
    if problems:
        raise MvtuiError(
            f"{name} names {'; and '.join(problems)}.\n"
            f"Nothing was changed. To move tags between different runs, use {format_command('tags carry')}."
        )
