"""Application of stored feedback to a report's mentions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mvtui.arrays import Floats, Ints, Mask
from mvtui.data.batch import Batch
from mvtui.lang import LANGUAGES, get_rules, stem_word
from mvtui.lang.normalization import fold_cached
from mvtui.store.annotations import get_annotations
from mvtui.store.database import Store
from mvtui.text.phrase_matcher import TokenBlock, compile_pattern
from mvtui.text.tokenizers import get_tokenizer
from mvtui.text.tokens import Tokens
from mvtui.workflows.feedback.answers import Answer, ThemeFeedback, collect_feedback, compute_digests
from mvtui.workflows.report.clause_sentiment import Clauses
from mvtui.workflows.report.theme_assignment import ThemeMatches
from mvtui.workflows.tags.model import Theme

_SIGNS = {"negative": -1, "neutral": 0, "positive": 1, None: np.nan}
# A sign correction also applies to a clause with this Jaccard similarity of stems, and the same negation.
_MIN_CLAUSE_SIMILARITY = 0.6
_CORRECTED_MAGNITUDE = 0.7
# A learned word is weaker evidence than a seed, so its clause makes a less likely quote.
_LEARNED_MATCH_WEIGHT = 0.8


@dataclass(frozen=True)
class FeedbackEditor:
    """A `MentionEditor`. `feedback` is keyed by the index of its theme in `themes`."""

    themes: Sequence[Theme]
    feedback: dict[int, ThemeFeedback]

    def edit_matches(self, batch: Batch, clauses: Clauses, matches: ThemeMatches) -> ThemeMatches:
        block, digests = TokenBlock.from_tokens(batch.tokens()), compute_digests(batch.tokens())
        parts = [matches.take(~np.isin(matches.themes, list(self.feedback)))]
        for index, feedback in self.feedback.items():
            definition, own_matches = self.themes[index].definition, matches.take(matches.themes == index)
            positions = own_matches.anchors
            if definition is not None:  # a match records only one of its clause's hits
                positions = np.union1d(positions, compile_pattern(definition).find_starts(block))
            anchors = feedback.correct_positions(block, digests, definition, positions)
            parts.append(own_matches.take(np.isin(own_matches.anchors, anchors)))
            anchors = np.setdiff1d(anchors, own_matches.anchors)
            themes, weights = np.full(len(anchors), index), np.full(len(anchors), _LEARNED_MATCH_WEIGHT)
            parts.append(ThemeMatches(clauses.locate_tokens(anchors), themes, weights, anchors))
        return ThemeMatches.concatenate(parts)

    def edit_scores(self, batch: Batch, clauses: Clauses, matches: ThemeMatches, scores: Floats) -> Floats:
        signs, corrected_scores, digests = np.sign(scores), scores.copy(), None
        for index, feedback in self.feedback.items():
            corrections = [answer for answer in feedback.answers.values() if answer.side is not None]
            if not corrections:
                continue
            pairs = np.flatnonzero(matches.themes == index)
            clause_tokens = clauses.tokens.take(matches.clauses[pairs])
            for answer, is_similar in _find_similar_clauses(clause_tokens, corrections):
                # A clause that the model reads differently differs in a way that matters.
                has_same_sign = np.isclose(signs[pairs], _SIGNS[answer.model_side], equal_nan=True)
                corrected_scores[pairs[is_similar & has_same_sign]] = _get_corrected_score(answer)
            digests = compute_digests(batch.tokens()) if digests is None else digests
            for row, answer in feedback.find_answered_rows(digests):
                if answer.side is not None:
                    row_pairs = pairs[clauses.rows[matches.clauses[pairs]] == row]
                    corrected_scores[row_pairs] = _get_corrected_score(answer)
        return corrected_scores


def load_feedback_editor(store: Store, run_id: int, themes: Sequence[Theme]) -> FeedbackEditor | None:
    """Return an editor for `themes`, or None if none of them has feedback."""
    feedback = collect_feedback(get_annotations(store, run_id))
    by_index = {index: feedback[theme.name] for index, theme in enumerate(themes) if theme.name in feedback}
    return FeedbackEditor(themes, by_index) if by_index else None


def _get_corrected_score(answer: Answer) -> float:
    return _SIGNS[answer.side] * _CORRECTED_MAGNITUDE


def _find_similar_clauses(tokens: Tokens, answers: list[Answer]) -> list[tuple[Answer, Mask]]:
    """Return the `answers` that have a clause, oldest first, with masks of the similar rows of `tokens`."""
    answers = sorted((answer for answer in answers if answer.clause), key=lambda answer: answer.time)
    tokens = Tokens.join([get_tokenizer()(answer.clause or "" for answer in answers), tokens])
    rows, stems, is_negated = _extract_stems(tokens)
    stem_counts = np.bincount(rows, minlength=len(tokens))
    results = []
    for index, answer in enumerate(answers):
        shared_counts = np.bincount(rows[np.isin(stems, stems[rows == index])], minlength=len(tokens))
        similarities = shared_counts / np.maximum(stem_counts + stem_counts[index] - shared_counts, 1)
        is_similar = (similarities >= _MIN_CLAUSE_SIMILARITY) & (is_negated == is_negated[index])
        results.append((answer, is_similar[len(answers) :]))
    return results


def _extract_stems(tokens: Tokens) -> tuple[Ints, Ints, Mask]:
    """Return the distinct (row, stem id) pairs without function words, and whether each row has a negator."""
    rules = [get_rules(language) for language in LANGUAGES]
    stem_ids: dict[str, int] = {}
    word_stems, is_negator = np.full(len(tokens.words), -1), np.zeros(len(tokens.words), bool)
    for index in np.unique(tokens.ids).tolist():
        word = fold_cached(tokens.words[index])
        is_negator[index] = any(word in rule.negators for rule in rules)
        if tokens.is_word[index] and not any(word in rule.stop_words for rule in rules):
            word_stems[index] = stem_ids.setdefault(stem_word(word), len(stem_ids))
    rows, stems = np.repeat(np.arange(len(tokens)), tokens.lengths), word_stems[tokens.ids]
    is_negated = np.bincount(rows, is_negator[tokens.ids], len(tokens)) > 0
    pair_rows, pair_stems = np.divmod(
        np.unique((rows * len(stem_ids) + stems)[stems >= 0]), len(stem_ids) or 1
    )
    return pair_rows, pair_stems, is_negated
