"""Correcting themes. Rows count from 0 in the run's reviews, or in `data`."""

from collections.abc import Sequence
from typing import Any, Unpack

from mvtui.api.arguments import ReadKeywords, RunLike, build_read_options, get_run_reference, resolve_sources
from mvtui.io.table import Source
from mvtui.store.database import Store
from mvtui.workflows.feedback import editing
from mvtui.workflows.feedback.answers import AnswerSide
from mvtui.workflows.feedback.reviews import ReviewTexts
from mvtui.workflows.feedback.session import FeedbackSession, add_row_answers


def open_feedback(
    run: RunLike, theme: str, data: Source | None = None, **reading: Unpack[ReadKeywords]
) -> FeedbackSession:
    """Return the labelling queue of `theme`, with its count, learned words and estimates."""
    store = Store()
    return FeedbackSession(store, get_run_reference(run), theme, _open_reviews(store, run, data, reading))


def add_answers(
    run: RunLike,
    theme: str,
    *,
    yes: Sequence[int] = (),
    no: Sequence[int] = (),
    data: Source | None = None,
    **reading: Unpack[ReadKeywords],
) -> FeedbackSession:
    """Store that the rows `yes` mention `theme` and the rows `no` do not, and return its queue."""
    store = Store()
    reviews = _open_reviews(store, run, data, reading)
    return add_row_answers(
        store, get_run_reference(run), theme, reviews, list(map(int, yes)), list(map(int, no))
    )


def correct_side(
    run: RunLike,
    theme: str,
    row: int,
    side: AnswerSide,
    data: Source | None = None,
    **reading: Unpack[ReadKeywords],
) -> None:
    """Store that `row` mentions `theme` on `side`. Similar clauses move to that side too."""
    store = Store()
    (text,) = _open_reviews(store, run, data, reading).get_texts([int(row)])
    editing.set_side(store, get_run_reference(run), theme, text, side)


def list_answers(run: RunLike, theme: str | None = None) -> list[dict[str, Any]]:
    """Return a record per answer of the run, or of one `theme`, oldest first."""
    return editing.list_answers(Store(), get_run_reference(run), theme)


def _open_reviews(store: Store, run: RunLike, data: Source | None, reading: ReadKeywords) -> ReviewTexts:
    sources = [] if data is None else resolve_sources(data)
    return ReviewTexts(store, get_run_reference(run), sources, build_read_options(reading))
