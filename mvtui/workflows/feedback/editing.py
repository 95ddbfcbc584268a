"""Adding, listing and undoing answers. Each call that adds answers stores one change."""

from collections.abc import Sequence
from typing import Any, get_args

import numpy as np

from mvtui.errors import MvtuiError, create_unknown_name_error
from mvtui.store.annotations import Change, get_annotations, redo_change, undo_change
from mvtui.store.database import Store
from mvtui.store.runs import RunRef
from mvtui.text.tokenizers import Span, get_tokenizer
from mvtui.workflows.features.listing import get_feature_run
from mvtui.workflows.feedback.answers import Answer, AnswerSide, collect_feedback, compute_digests
from mvtui.workflows.report.clause_sentiment import split_clauses
from mvtui.workflows.tags.editing import get_theme

_SIDES: tuple[AnswerSide, ...] = get_args(AnswerSide)


def add_answer(store: Store, reference: RunRef, theme: str, text: str, mentions: bool) -> None:
    """Store whether the review `text` mentions `theme`."""
    from mvtui.workflows.feedback.learner import NewAnswer, ThemeLearner

    ThemeLearner(store, reference, theme, [text]).add_answers([NewAnswer(text, mentions)])


def set_side(store: Store, reference: RunRef, theme: str, text: str, side: str) -> str:
    """Store that the review `text` mentions `theme` on `side`, and return the clause that does."""
    from mvtui.workflows.feedback.learner import NewAnswer, ThemeLearner

    if side not in _SIDES:
        raise create_unknown_name_error("side", side, _SIDES)
    learner = ThemeLearner(store, reference, theme, [text])
    anchor, model_side = learner.extract_mention(text)
    clause = text[slice(*locate_clause(text, anchor))]
    learner.add_answers([NewAnswer(text, True, anchor, side, model_side, clause)])
    return clause


def locate_clause(text: str, token_index: int) -> Span:
    """Return the character span of the clause of `text` that holds the token `token_index`."""
    clauses, spans = split_clauses(get_tokenizer()([text])), get_tokenizer().find_spans(text)
    clause = int(clauses.locate_tokens(np.array(token_index)))
    return spans[clauses.starts[clause]][0], spans[clauses.ends[clause] - 1][1]


def list_answers(store: Store, reference: RunRef, theme: str | None = None) -> list[dict[str, Any]]:
    """Return a record for each current answer of the run, or of one `theme`, oldest first."""
    run_id = get_feature_run(store, reference).id
    name = None if theme is None else get_theme(store, run_id, theme).name
    records = [
        answer.to_record(theme_name)
        for theme_name, feedback in collect_feedback(get_annotations(store, run_id)).items()
        if name in (None, theme_name)
        for answer in feedback.answers.values()
    ]
    return sorted(records, key=lambda record: record["time"])


def find_answers(store: Store, reference: RunRef, texts: Sequence[str]) -> list[dict[str, Answer]]:
    """Return the answers for each of `texts`, by theme."""
    feedback = collect_feedback(get_annotations(store, get_feature_run(store, reference).id))
    return [
        {theme: item.answers[digest] for theme, item in feedback.items() if digest in item.answers}
        for digest in compute_digests(get_tokenizer()(texts)).tolist()
    ]


def undo_answer(store: Store, reference: RunRef) -> Change:
    """Revert the run's latest answers, with what the theme learned from them."""
    if change := undo_change(store, get_feature_run(store, reference).id, "answer"):
        return change
    raise MvtuiError("There is no answer to undo.")


def redo_answer(store: Store, reference: RunRef) -> Change:
    if change := redo_change(store, get_feature_run(store, reference).id, "answer"):
        return change
    raise MvtuiError("There is no answer to redo.")
