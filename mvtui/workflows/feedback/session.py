"""The labelling queue of one theme."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from scipy.sparse import vstack

from mvtui.arrays import Floats, Ints, Mask
from mvtui.errors import MvtuiError
from mvtui.hints import format_option
from mvtui.store.annotations import Change
from mvtui.store.database import Store
from mvtui.store.runs import RunRef
from mvtui.text.phrase_matcher import TokenBlock
from mvtui.text.tokenizers import Span, get_tokenizer
from mvtui.workflows.feedback.answers import ThemeFeedback, compute_digests
from mvtui.workflows.feedback.editing import locate_clause, redo_answer, undo_answer
from mvtui.workflows.feedback.estimates import Estimates, estimate_accuracy
from mvtui.workflows.feedback.learner import NewAnswer, ThemeLearner, create_block
from mvtui.workflows.feedback.noisy_or import ACCEPTANCE_LOGIT, Posterior, sigmoid
from mvtui.workflows.feedback.reviews import ReviewTexts

# In the interactive queue, every question with this period is random.
_SAMPLE_PERIOD = 4
_ASKED_QUESTION_COUNT = 50
_CANDIDATE_ITEM_COUNT = 2_000
# Rare stems teach much about their neighbours, so a stem's value grows slowly with its review count.
_REVIEW_COUNT_EXPONENT = 0.4
# Reviews whose other items have less evidence than this are equally good questions.
_MIN_OTHER_EVIDENCE = 0.3


@dataclass(frozen=True)
class Question:
    """Does review `row` mention the theme? `span` is the most indicative clause, around token `anchor`."""

    row: int
    text: str
    span: Span
    anchor: int
    probability: float
    sample_weight: float | None = None

    @property
    def clause(self) -> str:
        return self.text[slice(*self.span)]

    def to_record(self) -> dict[str, Any]:
        return {
            "row": self.row,
            "text": self.text,
            "clause": self.clause,
            "probability": self.probability,
            "sample": self.sample_weight is not None,
        }


class FeedbackSession:
    """Holds a matrix of all reviews' items, so that an answer takes milliseconds. Not thread-safe."""

    def __init__(
        self, store: Store, reference: RunRef, name: str, reviews: ReviewTexts | None = None
    ) -> None:
        self._reviews = reviews = reviews or ReviewTexts(store, reference)
        self._learner = learner = ThemeLearner(store, reference, name, reviews.file_texts)
        self.theme = learner.theme.name
        parts = [
            (learner.encode_rows(TokenBlock.from_tokens(tokens)), compute_digests(tokens))
            for tokens in reviews.iter_token_blocks()
        ]
        self._items = vstack([items for items, _ in parts], format="csr")
        self._rows_by_item = self._items.T.tocsr()
        self._digests = np.concatenate([digests for _, digests in parts])
        self._skipped_digests = {0}  # that of a review without tokens
        self.reload()

    def reload(self) -> None:
        """Read the stored answers again."""
        feedback = self._learner.get_feedback()
        self._update(feedback, self._learner.fit(feedback))

    def _update(self, feedback: ThemeFeedback, posterior: Posterior) -> None:
        self._feedback, self._posterior = feedback, posterior
        self._answered_rows = feedback.find_answered_rows(self._digests)
        self._is_accepted = self._learner.match_items(feedback)
        self._accepted_counts = self._items @ self._is_accepted.astype(np.float32)

    @property
    def answer_count(self) -> int:
        return len(self._feedback.answers)

    @property
    def review_count(self) -> int:
        """The number of reviews that mention the theme, as a report counts them."""
        is_matched = self._accepted_counts > 0
        for row, answer in self._answered_rows:
            is_matched[row] = answer.mentions
        return int(is_matched.sum())

    @property
    def learned_words(self) -> list[str]:
        return self._learner.list_learned_words(self._feedback)

    @property
    def ignored_words(self) -> list[str]:
        return self._feedback.ignored_words

    @property
    def estimates(self) -> Estimates | None:
        """Those of the seeds and learned words alone, before answers override their own reviews."""
        # Each answer counts once, however many rows have its text.
        rows = {answer: row for row, answer in self._answered_rows if answer.sample_weight}
        is_matched = self._accepted_counts > 0
        return estimate_accuracy(
            np.array([answer.mentions for answer in rows], bool),
            is_matched[list(rows.values())],
            np.array([answer.sample_weight for answer in rows], float),
            int(is_matched.sum()),
            int((~is_matched & (self._digests != 0)).sum()),
        )

    def get_next_question(self) -> Question | None:
        """Return the most useful question, or periodically a random one, or None if none is left."""
        is_sample = self.answer_count % _SAMPLE_PERIOD == _SAMPLE_PERIOD - 1
        return next(iter(self.list_questions(1, sample=is_sample)), None)

    def list_questions(self, limit: int, *, sample: bool = False) -> list[Question]:
        """Return the `limit` most useful unanswered reviews, or with `sample` the next random ones."""
        closed_digests = np.array([*self._skipped_digests, *self._feedback.answers], np.uint64)
        is_open = ~np.isin(self._digests, closed_digests)
        candidates = (self._iter_random_rows if sample else self._iter_useful_rows)(is_open)
        pairs = list(islice(candidates, limit))
        texts = self._reviews.get_texts([row for row, _ in pairs])
        return [
            self._create_question(row, text, item, self.get_sample_weight(row) if sample else None)
            for (row, item), text in zip(pairs, texts, strict=True)
        ]

    def get_sample_weight(self, row: int) -> float:
        """Return the size of the stratum of `row`, as random questions alternate between the two strata."""
        is_matched = self._accepted_counts > 0
        return float((is_matched == is_matched[row]).sum())

    def _create_question(
        self, row: int, text: str, item: int | None, sample_weight: float | None
    ) -> Question:
        """Anchor the question at `item`, or else at the most indicative token."""
        items = self._learner.encode_tokens(create_block([text]))
        logits = np.append(self._posterior.logits, -np.inf)[items]
        anchor = int(logits.argmax() if item is None else (items == item).argmax())
        probability = round(float(sigmoid(logits.max())), 4)
        return Question(row, text, locate_clause(text, anchor), anchor, probability, sample_weight)

    def _close_row(self, is_open: Mask, row: int, item: int | None = None) -> tuple[int, int | None]:
        is_open[self._digests == self._digests[row]] = False
        return row, item

    def _iter_useful_rows(self, is_open: Mask) -> Iterator[tuple[int, int | None]]:
        """For each item by its value, yield the review in which other items explain the answer least."""
        evidence = np.logaddexp(0, self._posterior.logits).astype(np.float32)
        row_evidence, by_item = self._items @ evidence, self._rows_by_item
        for item in self._rank_items(is_open).tolist():
            rows = by_item.indices[by_item.indptr[item] : by_item.indptr[item + 1]]
            if len(rows := rows[is_open[rows]]):
                other_evidence = np.maximum(row_evidence[rows] - evidence[item], _MIN_OTHER_EVIDENCE)
                yield self._close_row(
                    is_open, int(rows[np.lexsort((self._digests[rows], other_evidence))[0]]), item
                )
        yield from self._iter_random_rows(is_open)

    def _rank_items(self, is_open: Mask) -> Ints:
        """Order the items by the uncertainty of their acceptance, and by the reviews that it decides."""
        is_unmatched, has_one_match = ((self._accepted_counts == count) & is_open for count in (0, 1))
        counts = self._rows_by_item @ is_unmatched.astype(np.float32)
        counts[self._is_accepted] = self._rows_by_item[self._is_accepted] @ has_one_match.astype(np.float32)
        # The Laplace variance hardly shrinks for a rejected item, which would be asked about again and again.
        answer_counts = self._items[[row for row, _ in self._answered_rows]].sum(axis=0)
        weights = counts**_REVIEW_COUNT_EXPONENT / np.sqrt(1 + answer_counts)
        margins = abs(self._posterior.logits - ACCEPTANCE_LOGIT)
        items = np.flatnonzero(weights)
        if len(items) > _CANDIDATE_ITEM_COUNT:  # exact variances are too slow for every item
            rough_values = _compute_uncertainty(margins[items], np.array(3.0)) * weights[items]
            items = np.sort(
                items[np.argpartition(-rough_values, _CANDIDATE_ITEM_COUNT)[:_CANDIDATE_ITEM_COUNT]]
            )
        deviations = np.sqrt(self._posterior.compute_variances(items))
        values = _compute_uncertainty(margins[items], deviations) * weights[items]
        return items.take(np.argsort(-values, kind="stable"))

    def _iter_random_rows(self, is_open: Mask) -> Iterator[tuple[int, int | None]]:
        """Alternate between matched and unmatched reviews, each in a fixed random order."""
        stratum = sum(answer.sample_weight is not None for answer in self._feedback.answers.values()) % 2
        while is_open.any():
            stratum = 1 - stratum
            rows = self._random_order[
                (is_open & ((self._accepted_counts > 0) == stratum))[self._random_order]
            ]
            if len(rows):
                yield self._close_row(is_open, int(rows[0]))

    @cached_property
    def _random_order(self) -> Ints:
        return np.random.default_rng(0).permutation(len(self._digests))

    def add_answers(self, answers: Sequence[NewAnswer]) -> None:
        self._update(*self._learner.add_answers(answers))

    def answer(self, question: Question, mentions: bool) -> None:
        self.add_answers(
            [NewAnswer(question.text, mentions, question.anchor, sample_weight=question.sample_weight)]
        )

    def skip(self, question: Question) -> None:
        """Do not ask about this review again in this session."""
        self._skipped_digests.add(int(compute_digests(get_tokenizer()([question.text]))[0]))

    def undo(self) -> Change:
        change = undo_answer(self._learner.store, self._learner.run.id)
        self.reload()
        return change

    def redo(self) -> Change:
        change = redo_answer(self._learner.store, self._learner.run.id)
        self.reload()
        return change

    def to_record(self) -> dict[str, Any]:
        estimates = self.estimates
        return {
            "theme": self.theme,
            "answers": self.answer_count,
            "reviews": self.review_count,
            "learned": self.learned_words,
            "ignored": self.ignored_words,
            "estimates": estimates and estimates.to_record(),
        }


def _compute_uncertainty(margins: Floats, deviations: Floats) -> Floats:
    """Approximate the expected amount by which a logit lies on the other side of the acceptance threshold."""
    z_scores = margins / deviations
    return np.asarray(deviations * np.exp(-z_scores * (z_scores / 2 + 1)))


def add_row_answers(
    store: Store,
    reference: RunRef,
    name: str,
    reviews: ReviewTexts,
    yes_rows: Sequence[int],
    no_rows: Sequence[int],
    *,
    sample: bool = False,
) -> FeedbackSession:
    """Store which rows of `reviews` mention the theme `name`. With `sample`, they were random questions."""
    rows = [*yes_rows, *no_rows]
    if not rows:
        raise MvtuiError(f"Name at least one row, with {format_option('yes')} or {format_option('no')}.")
    if contradictions := set(yes_rows) & set(no_rows):
        raise MvtuiError(f"Row {min(contradictions)} is given as both yes and no.")
    texts = reviews.get_texts(rows)
    session = FeedbackSession(store, reference, name, reviews)
    # A row that was asked about is answered for the clause that its question showed.
    anchors = {question.row: question.anchor for question in session.list_questions(_ASKED_QUESTION_COUNT)}
    session.add_answers(
        [
            NewAnswer(
                text,
                index < len(yes_rows),
                anchors.get(row),
                sample_weight=session.get_sample_weight(row) if sample else None,
            )
            for index, (row, text) in enumerate(zip(rows, texts, strict=True))
        ]
    )
    return session
