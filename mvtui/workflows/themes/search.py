"""The stored documents that match a feature or a theme, best first, with the matched words' spans."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mvtui.arrays import Floats, Ints
from mvtui.lang.normalization import fold_cached
from mvtui.store.annotations import get_annotations
from mvtui.store.database import Store
from mvtui.store.documents import get_documents
from mvtui.store.features import get_sample
from mvtui.store.matches import LabelStatistics, get_matches
from mvtui.store.runs import RunRef
from mvtui.text.phrase_matcher import TokenBlock, compile_pattern
from mvtui.text.seeds import Definition
from mvtui.text.tokenizers import Span, get_tokenizer
from mvtui.workflows.features.corpus import open_stored_corpus
from mvtui.workflows.features.listing import get_feature, get_feature_run
from mvtui.workflows.feedback.answers import collect_feedback
from mvtui.workflows.tags.editing import get_theme
from mvtui.workflows.tags.model import Theme
from mvtui.workflows.themes.matcher import find_theme_rows

SearchTarget = int | str | Definition
"""A feature id, a theme name, or a definition that need not be stored."""

_HIGHLIGHTED_WORD_COUNT = 30
_WORD = re.compile(r"[^\W\d_]+(?:[\u0300-\u036f]+[^\W\d_]*)*")


@dataclass(frozen=True)
class Document:
    """`row` counts from 0, and `line` is in the source file. A definition's hit has no `cosine`."""

    row: int
    line: int
    text: str
    label: str | None
    label_value: float | None
    cosine: float | None
    marks: list[Span]
    columns: dict[str, str | None]

    def to_record(self) -> dict[str, Any]:
        return {
            "row": self.row,
            "line": self.line,
            "text": self.text,
            "label": self.label,
            "label_value": self.label_value,
            "cosine": self.cosine,
            "marks": self.marks,
            "columns": self.columns,
        }


def _resolve_target(store: Store, run_id: int, target: SearchTarget) -> Theme:
    if isinstance(target, str):
        return get_theme(store, run_id, target)
    if isinstance(target, Definition):
        return Theme("", (), target)
    get_feature_run(store, run_id).validate_feature(target)
    return Theme("", (target,), None)


def _score_documents(store: Store, run_id: int, theme: Theme) -> tuple[Ints, Floats, Floats]:
    """Return the matching rows, their scores and their cosines. A definition's hits score highest."""
    feature_matches = [get_matches(store, run_id, feature) for feature in theme.features]
    feedback = collect_feedback(get_annotations(store, run_id)).get(theme.name) if theme.name else None
    if len(feature_matches) == 1 and theme.definition is None and feedback is None:
        rows, cosines = feature_matches[0]
        return rows, cosines, cosines
    corpus = open_stored_corpus(store, run_id)
    cosines = np.zeros(corpus.metadata.rows, np.float32)
    for rows, values in feature_matches:
        cosines[rows] = np.maximum(cosines[rows], values)
    scores = cosines.astype(np.float64)
    hit_scores, is_hit = np.full(len(scores), scores.max() + 1e-6), np.zeros(len(scores), bool)
    if theme.definition is not None:
        hits = corpus.find_hits(theme.definition)
        hit_scores[hits.rows] += hits.density
        is_hit[hits.rows] = feedback is None
    for start, block in corpus.iter_token_blocks() if feedback else ():
        hit_rows, denied_rows = find_theme_rows(block, theme.definition, feedback)
        is_hit[start:][hit_rows], scores[start:][denied_rows] = True, 0
    scores[is_hit], cosines[is_hit] = hit_scores[is_hit], np.nan
    rows = np.flatnonzero(scores)
    return rows, scores[rows], cosines[rows]


def compute_label_statistics(store: Store, reference: RunRef, target: SearchTarget) -> LabelStatistics:
    """Return the count and the label statistics of the documents that match `target`."""
    run_id = get_feature_run(store, reference).id
    corpus = open_stored_corpus(store, run_id)
    rows = _score_documents(store, run_id, _resolve_target(store, run_id, target))[0]
    return LabelStatistics.from_values(corpus.label_values[rows])


def compute_theme_statistics(
    store: Store, reference: RunRef, themes: Sequence[Theme]
) -> list[LabelStatistics]:
    """Return `compute_label_statistics` of each of the run's `themes`, searching the corpus only once."""
    open_stored_corpus(store, reference).find_all_hits(
        [theme.definition for theme in themes if theme.definition]
    )
    return [compute_label_statistics(store, reference, theme.name) for theme in themes]


def find_matching_documents(
    store: Store, reference: RunRef, target: SearchTarget, *, offset: int = 0, limit: int = 20
) -> list[Document]:
    """Return `limit` of the documents that match `target`, best first, after skipping `offset`."""
    run_id = get_feature_run(store, reference).id
    corpus, theme = open_stored_corpus(store, run_id), _resolve_target(store, run_id, target)
    rows, scores, cosines = _score_documents(store, run_id, theme)
    page = _argsort_smallest(-scores, offset + limit)[offset:]
    records = get_documents(store, corpus.metadata.id, rows[page].tolist())
    features = (
        get_feature(store, run_id, feature, top=_HIGHLIGHTED_WORD_COUNT) for feature in theme.features
    )
    words = {fold_cached(part) for f in features for word, _ in f.words for part in _WORD.findall(word)}
    spans = find_highlight_spans([record["text"] for record in records], words, theme.definition)
    labels = corpus.metadata.labels
    return [
        Document(
            record["row"],
            record["line"],
            record["text"],
            labels.names[record["class"]] if labels and record["class"] >= 0 else None,
            _round_or_none(corpus.label_values[record["row"]]),
            _round_or_none(cosine),
            document_spans,
            json.loads(record["cells"]),
        )
        for record, cosine, document_spans in zip(records, cosines[page], spans, strict=True)
    ]


def _round_or_none(value: float) -> float | None:
    return None if np.isnan(value) else round(float(value), 4)


def _argsort_smallest(keys: Floats, count: int) -> Ints:
    """Return the first `count` indices of a stable sort, so that pages neither overlap nor skip ties."""
    indices = np.arange(len(keys))
    if 0 < count < len(keys):
        indices = np.flatnonzero(keys <= np.partition(keys, count - 1)[count - 1])
    return indices[np.argsort(keys[indices], kind="stable")][:count]


def find_highlight_spans(
    texts: Sequence[str], words: set[str], definition: Definition | None
) -> list[list[Span]]:
    """Return, for each text, the spans of the folded `words` and of the hits of `definition`."""
    spans = [
        {match.span() for match in _WORD.finditer(text) if fold_cached(match[0]) in words} if words else set()
        for text in texts
    ]
    if definition is not None and texts:
        block = TokenBlock.from_tokens(get_tokenizer()(texts))
        positions = np.concatenate([hits.ravel() for hits in compile_pattern(definition).find_hits(block)])
        rows = block.get_rows(positions)
        for row in np.unique(rows).tolist():
            token_spans = get_tokenizer().find_spans(texts[row])
            token_indices = (positions[rows == row] - block.offsets[row]).tolist()
            spans[row].update(token_spans[index] for index in token_indices)
    return [sorted(text_spans) for text_spans in spans]


def get_label_sample(store: Store, reference: RunRef, feature: int) -> tuple[Floats, Floats]:
    """Return the cosines and label values of up to 2,000 labelled documents, matching or not."""
    run = get_feature_run(store, reference)
    run.validate_feature(feature)
    cosines, label_values = get_sample(store, run.id, feature)
    is_labelled = ~np.isnan(label_values)
    return cosines[is_labelled], label_values[is_labelled]
