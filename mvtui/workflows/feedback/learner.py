"""Storing a theme's answers together with the words that it learns from them."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
from scipy.sparse import csr_array, vstack

from mvtui.arrays import Ints, Mask
from mvtui.data.batch import Batch
from mvtui.errors import MvtuiError
from mvtui.formatting import format_count
from mvtui.lang import find_majority_language
from mvtui.store.annotations import Annotation, edit_annotations, get_annotations
from mvtui.store.database import Store
from mvtui.store.runs import RunRef
from mvtui.text.phrase_matcher import TokenBlock, compile_pattern
from mvtui.text.seeds import MAX_SEED_LENGTH, Term, qualify_seed
from mvtui.text.tokenizers import get_tokenizer
from mvtui.workflows.features.listing import get_feature_run
from mvtui.workflows.feedback.answers import (
    Answer,
    AnswerSide,
    Entry,
    IgnoredWord,
    LearnedSeed,
    ThemeFeedback,
    collect_feedback,
    compute_digests,
    encode_entry,
)
from mvtui.workflows.feedback.noisy_or import Posterior, build_prior
from mvtui.workflows.feedback.vocabulary import build_stem_vocabulary
from mvtui.workflows.report.clause_sentiment import split_clauses
from mvtui.workflows.report.corrections import FeedbackEditor
from mvtui.workflows.report.mentions import MentionExtractor
from mvtui.workflows.report.theme_assignment import ThemeAssigner
from mvtui.workflows.sentiment.prediction import load_predictor
from mvtui.workflows.tags.editing import edit_themes, get_theme
from mvtui.workflows.tags.model import select_annotations
from mvtui.workflows.themes.matcher import load_theme_matcher
from mvtui.workflows.themes.options import get_analysis_options

# Fitting is cubic in the number of answers. Older ones still decide their own reviews.
MAX_TRAINING_ANSWERS = 1_000
# In a long review, an answer is evidence only about the tokens within this distance of its anchor.
_EVIDENCE_RADIUS = 25


@dataclass(frozen=True)
class NewAnswer:
    """The fields are those of `Answer`. Without an `anchor`, the most indicative token is chosen."""

    text: str
    mentions: bool
    anchor: int | None = None
    side: AnswerSide | None = None
    model_side: AnswerSide | None = None
    clause: str | None = None
    sample_weight: float | None = None


class ThemeLearner:
    """Learns the theme `name`. `texts` are reviews from outside the run's corpus that will be answered."""

    def __init__(self, store: Store, reference: RunRef, name: str, texts: Sequence[str] = ()) -> None:
        self.store, self.run = store, get_feature_run(store, reference)
        # The first answer turns an untagged feature into a tag.
        self.theme = replace(get_theme(store, self.run.id, name), tagged=True)
        assigner = ThemeAssigner.from_matcher(load_theme_matcher(store, self.run.id))
        self._feature_assigner = replace(assigner, themes=[replace(self.theme, definition=None)])
        answer_texts = [answer.text for answer in self.get_feedback().answers.values() if answer.text]
        answer_tokens = get_tokenizer()(dict.fromkeys([*answer_texts, *texts]))
        self.vocabulary = build_stem_vocabulary(store, self.run, assigner.model, answer_tokens)
        sample = self.vocabulary.sample
        item_counts = np.bincount(self.encode_rows(sample).indices, minlength=2 * len(self.vocabulary))
        self._prior = build_prior(self.vocabulary, item_counts, len(sample.tokens))
        # A stem that occurs only where the theme already matches is nothing to learn.
        unmatched_counts, matched_counts = np.split(item_counts, 2)
        self._is_new_stem = self.vocabulary.is_learnable & ((unmatched_counts > 0) | (matched_counts == 0))
        self._encoded_examples: dict[tuple[str, int], csr_array] = {}

    def get_feedback(self) -> ThemeFeedback:
        return self._select_feedback(get_annotations(self.store, self.run.id))

    def _select_feedback(self, annotations: set[Annotation]) -> ThemeFeedback:
        own_annotations = select_annotations(annotations, self.theme.name, "answer")
        return collect_feedback(own_annotations).get(self.theme.name, ThemeFeedback())

    def encode_tokens(self, block: TokenBlock) -> Ints:
        """Return the item of each token, or −1 for one that cannot indicate the theme."""
        stems = self.vocabulary.get_token_stems(block.tokens)
        items = np.where(np.append(self.vocabulary.is_learnable, False)[stems], stems, -1)
        matches: list[Ints] = [np.zeros(0, np.int64)]
        if self.theme.definition is not None:
            pattern = compile_pattern(self.theme.definition)
            candidates = np.flatnonzero(items >= 0)
            items[candidates[pattern.match_exclusions(block, candidates)]] = -1
            matches.append(pattern.find_starts(block))
        if self.theme.features and len(block.ids):
            matches.append(self._feature_assigner.assign(block.tokens, split_clauses(block.tokens)).anchors)
        positions = np.concatenate(matches)
        positions = positions[stems[positions] >= 0]
        items[positions] = len(self.vocabulary) + stems[positions]
        return items

    def encode_rows(self, block: TokenBlock, anchors: Sequence[int] = ()) -> csr_array:
        """Return a binary matrix of the items in each row; with `anchors`, of those near the row's anchor."""
        items = self.encode_tokens(block)
        if anchors:
            centres = np.repeat(block.offsets[:-1] + anchors, np.diff(block.offsets))
            items[abs(np.arange(len(items)) - centres) > _EVIDENCE_RADIUS] = -1
        positions, shape = np.flatnonzero(items >= 0), (len(block.tokens), 2 * len(self.vocabulary))
        offsets = np.searchsorted(positions, block.offsets).astype(np.int32)
        matrix = csr_array((np.ones(len(positions), np.float32), items[positions], offsets), shape=shape)
        matrix.sum_duplicates()
        matrix.data[:] = 1
        return matrix

    def fit(self, feedback: ThemeFeedback) -> Posterior:
        answers = sorted(feedback.answers.values(), key=lambda answer: (answer.time, answer.digest))
        answers = [answer for answer in answers if answer.text and answer.sample_weight is None]
        answers = answers[-MAX_TRAINING_ANSWERS:]
        keys = [(answer.text or "", answer.anchor) for answer in answers]
        new_keys = [key for key in keys if key not in self._encoded_examples]
        matrix = self.encode_rows(create_block([text for text, _ in new_keys]), [key[1] for key in new_keys])
        self._encoded_examples |= {key: matrix[[row]] for row, key in enumerate(new_keys)}
        items = vstack([matrix[:0], *(self._encoded_examples[key] for key in keys)], format="csr")
        return Posterior(self._prior, items, np.array([answer.mentions for answer in answers], bool))

    def find_anchor(self, text: str, posterior: Posterior) -> int:
        """Return the index of the token of `text` that most indicates the theme."""
        return int(np.append(posterior.logits, -np.inf)[self.encode_tokens(create_block([text]))].argmax())

    def extract_mention(self, text: str) -> tuple[int, AnswerSide | None]:
        """Return the anchor and the uncorrected side of the report's mention, if `text` is answered yes."""
        feedback, (digest,) = self.get_feedback(), _compute_text_digests([text])
        answer = _create_answer(digest, 0, NewAnswer(text, True, self.find_anchor(text, self.fit(feedback))))
        editor = FeedbackEditor([self.theme], {0: replace(feedback, answers={digest: answer})})
        predictor = load_predictor(
            self.store, pretrained=get_analysis_options(self.store, self.run.id).pretrained
        )
        extractor = MentionExtractor(replace(self._feature_assigner, themes=[self.theme]), predictor, editor)
        mentions = extractor.extract(Batch([text])).mentions
        return int(mentions.anchors[0]), (*get_args(AnswerSide), None)[mentions.sides[0]]

    def _find_learned_words(self, feedback: ThemeFeedback) -> Ints:
        forms = frozenset(seed[1:] for seed in feedback.learned_seeds if seed.startswith("="))
        return self.vocabulary.lexicon.find_term(Term(forms))

    def match_items(self, feedback: ThemeFeedback) -> Mask:
        """Return whether each item matches under the stored `feedback`, possibly another run's."""
        vocabulary = self.vocabulary
        is_match = np.repeat([False, True], len(vocabulary))
        is_match[vocabulary.word_stems[self._find_learned_words(feedback)]] = True
        ignored_words = vocabulary.lexicon.find_term(Term(frozenset(feedback.ignored_words)))
        is_match[len(vocabulary) + vocabulary.word_stems[ignored_words]] = False
        return is_match

    def add_answers(self, new_answers: Sequence[NewAnswer]) -> tuple[ThemeFeedback, Posterior]:
        """Store `new_answers` and what the theme learns from all its answers, as one change."""
        digests, name = _compute_text_digests([answer.text for answer in new_answers]), self.theme.name
        with self.store.transaction():
            with edit_themes(self.store, self.run.id, [name], "tag {} to store its answers"):
                pass
            description = f"{format_count(len(new_answers), 'answer')} for '{name}'"
            with edit_annotations(self.store, self.run.id, description) as annotations:
                feedback = self._select_feedback(annotations)
                answer_time = max([time.time(), *(item.time + 1e-3 for item in feedback.answers.values())])
                for digest, new in zip(digests, self._fill_anchors(new_answers, feedback), strict=True):
                    previous = feedback.answers.get(digest)
                    feedback.answers[digest] = _create_answer(digest, answer_time, new, previous)
                posterior = self.fit(feedback)
                entries = [*feedback.answers.values(), *self._list_learned_entries(feedback, posterior)]
                annotations -= select_annotations(annotations, name, "answer")
                annotations.update(encode_entry(name, entry) for entry in entries)
                return self._select_feedback(annotations), posterior

    def _fill_anchors(self, answers: Sequence[NewAnswer], feedback: ThemeFeedback) -> Sequence[NewAnswer]:
        if all(answer.anchor is not None for answer in answers):
            return answers
        posterior = self.fit(feedback)
        return [
            replace(answer, anchor=self.find_anchor(answer.text, posterior))
            if answer.anchor is None
            else answer
            for answer in answers
        ]

    def _list_learned_entries(self, feedback: ThemeFeedback, posterior: Posterior) -> list[Entry]:
        """Express the accepted and rejected items as seeds and words, so that they apply to any file."""
        vocabulary, lexicon = self.vocabulary, self.vocabulary.lexicon
        is_learned, is_kept = np.split(posterior.is_accepted, 2)
        is_learned &= self._is_new_stem
        learned_words, ignored_words = (
            {lexicon.folded[index] for index in np.flatnonzero(is_selected[vocabulary.word_stems]).tolist()}
            for is_selected in (is_learned, ~is_kept)
        )
        seeds = {f"={word}" for word in learned_words if len(word) < MAX_SEED_LENGTH}
        # Once most of a catalog theme is learned, its other seeds cover words that the corpus lacks.
        memberships = vocabulary.theme_memberships
        is_theme_learned = 2 * (is_learned @ memberships) > np.maximum(memberships.sum(axis=0), 2)
        language = find_majority_language(vocabulary.sample.languages)
        seeds.update(
            qualify_seed(item.seed, language, "en")
            for item in vocabulary.catalog_seeds
            if is_theme_learned[item.theme] and is_learned[item.stems].all()
        )
        if any(answer.text is None for answer in feedback.answers.values()):
            # Answers from a bundle without text cannot be fitted again, so what they taught is kept.
            seeds.update(feedback.learned_seeds)
            ignored_words.update(feedback.ignored_words)
        return [*map(LearnedSeed, seeds), *map(IgnoredWord, ignored_words)]

    def list_learned_words(self, feedback: ThemeFeedback) -> list[str]:
        """Return the most frequent form of each learned stem, most frequent first."""
        vocabulary, indices = self.vocabulary, self._find_learned_words(feedback)
        indices = indices[np.argsort(-vocabulary.word_counts[indices], kind="stable")]
        _, first_indices = np.unique(vocabulary.word_stems[indices], return_index=True)
        return [vocabulary.lexicon.words[index] for index in indices[np.sort(first_indices)].tolist()]


def create_block(texts: Sequence[str]) -> TokenBlock:
    return TokenBlock.from_tokens(get_tokenizer()(texts))


def _compute_text_digests(texts: Sequence[str]) -> list[int]:
    tokens = get_tokenizer()(texts)
    if not tokens.lengths.all():
        raise MvtuiError("A review without text cannot be answered.")
    return list(map(int, compute_digests(tokens)))


def _create_answer(digest: int, answer_time: float, new: NewAnswer, previous: Answer | None = None) -> Answer:
    """A `yes` keeps an earlier sign correction, and an answered sample review stays in the sample."""
    sign_source = previous if previous and new.mentions and new.side is None else new
    return Answer(
        f"{digest:016x}",
        answer_time,
        new.mentions,
        new.anchor or 0,
        sign_source.side,
        sign_source.model_side,
        new.sample_weight or (previous.sample_weight if previous else None),
        new.text,
        sign_source.clause,
    )
