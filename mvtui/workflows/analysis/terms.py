"""The content words of a corpus sample, grouped by stem, with the evidence that each is a noun."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from functools import cached_property

import numpy as np

from mvtui.arrays import Floats, Ints, Mask
from mvtui.lang import (
    Language,
    get_rules,
    is_content_word,
    is_generic_sentiment_word,
    stem_vocabulary,
    stem_word,
)
from mvtui.lang.normalization import fold_cached
from mvtui.lang.parts_of_speech import get_noun_rules
from mvtui.text.phrase_matcher import Lexicon
from mvtui.text.segmentation import Break, find_fine_breaks
from mvtui.text.tokens import Tokens

_MAX_TERM_COUNT = 2000
_MIN_TERM_FREQUENCY = 2
_MIN_NOUN_SCORE = 0.1
# An occurrence whose neighbours say nothing counts as this much of a neutral vote.
_ABSTENTION_WEIGHT = 0.1
_OBLIQUE_WEIGHT = 0.1
_MIN_CAPITALIZED_SHARE = 0.6
_MID_SENTENCE_WORD = re.compile(r"(?<=[a-zčćđšž] )[^\W\d_]{3,}")
# Many people drop diacritics, so a spelling with them wins unless it is this many times rarer.
_DIACRITIC_PREFERENCE = 10


class TermIndex:
    """Terms are numbered by descending frequency. `token_terms` holds each token's term, or −1.

    `tokens` are in lower case, so some of their `texts` are needed to tell proper nouns.
    """

    def __init__(self, tokens: Tokens, language: Language, texts: Iterable[str]) -> None:
        self.tokens, self.language, self.rules = tokens, language, get_noun_rules(language)
        self.lexicon = Lexicon(tokens.words)
        self.folded_words = self.lexicon.folded
        self.word_counts = np.bincount(tokens.ids, minlength=len(tokens.words))
        self.forms = self._group_forms()
        self.counts: Ints = np.array([forms.total() for forms in self.forms], np.int64)
        self.form_terms = {form: term for term, forms in enumerate(self.forms) for form in forms}
        self.word_terms = np.array([self.form_terms.get(form, -1) for form in self.folded_words], np.int32)
        self.token_terms: Ints = self.word_terms[tokens.ids]
        self.token_rows: Ints = np.repeat(np.arange(len(tokens)), tokens.lengths)
        self._is_proper_noun, self.is_acronym = self._find_capitalized_terms(texts)
        self._breaks = find_fine_breaks(tokens)
        self.token_clauses: Ints = np.cumsum(self._breaks > Break.AND)

    def __len__(self) -> int:
        return len(self.forms)

    def _group_forms(self) -> list[Counter[str]]:
        form_counts: Counter[str] = Counter()
        for index in np.flatnonzero(self.tokens.is_word & (self.word_counts > 0)).tolist():
            form_counts[self.folded_words[index]] += int(self.word_counts[index])
        forms_by_stem: dict[str, Counter[str]] = defaultdict(Counter)
        for form, stem in zip(form_counts, stem_vocabulary(form_counts, self.language), strict=True):
            forms_by_stem[stem][form] = form_counts[form]
        frequent_stems = (forms for forms in forms_by_stem.values() if forms.total() >= _MIN_TERM_FREQUENCY)
        terms, function_words = [], self.rules.prepositions | self.rules.determiners
        for forms in sorted(frequent_stems, key=lambda forms: (-forms.total(), min(forms))):
            form = forms.most_common(1)[0][0]
            if len(form) > 2 and form.isalpha() and form not in function_words and is_content_word(form):
                terms.append(forms)
            if len(terms) == _MAX_TERM_COUNT:
                break
        return terms

    def sum_by_term(self, token_values: Floats | Mask) -> Floats:
        return np.bincount(self.token_terms + 1, token_values, len(self) + 1)[1:]

    def match_words(self, words: Container[str]) -> Mask:
        """Return a mask of the tokens whose folded word is in `words`."""
        return np.fromiter(map(words.__contains__, self.folded_words), bool).take(self.tokens.ids)

    def match_after(self, mask: Mask) -> Mask:
        """Return, for each token, whether the previous token of its phrase is in `mask`."""
        return np.asarray(np.roll(mask, 1) & (self._breaks == Break.NONE))

    def match_before(self, mask: Mask) -> Mask:
        """Return, for each token, whether the next token of its phrase is in `mask`."""
        return np.asarray(np.roll(mask & (self._breaks == Break.NONE), -1))

    @cached_property
    def is_evaluation(self) -> Mask:
        """Per token, whether it is a generic sentiment word."""
        indices = np.flatnonzero(self.word_counts >= _MIN_TERM_FREQUENCY)
        words = (self.folded_words[index] for index in indices[self.word_terms[indices] < 0].tolist())
        return self.match_words({word for word in words if is_generic_sentiment_word(word, self.language)})

    @cached_property
    def is_opinion_target(self) -> Mask:
        """Per token, whether it is evaluated or described, as in `great staff` and `the staff was`."""
        word_lists, is_evaluation = get_rules(self.language), self.is_evaluation
        is_predicate_start = self.match_words(
            self.rules.copulas | word_lists.degree_words | word_lists.negators
        )
        is_attribute = is_evaluation | (self.match_after(is_evaluation) & (self.token_terms >= 0))
        return self.match_after(is_attribute) | self.match_before(is_evaluation | is_predicate_start)

    @cached_property
    def opinion_counts(self) -> Floats:
        return self.sum_by_term(self.is_opinion_target)

    @cached_property
    def base_forms(self) -> list[str]:
        """Each term's folded base form. An opinion target or a clause's start is mostly a nominative."""
        is_nominative = self.is_opinion_target | (self._breaks > Break.AND)
        word_weights = np.bincount(self.tokens.ids, is_nominative + _OBLIQUE_WEIGHT, len(self.folded_words))
        form_weights: dict[str, float] = defaultdict(float)
        for word in np.flatnonzero(self.word_terms >= 0).tolist():
            form_weights[self.folded_words[word]] += word_weights[word]
        return [
            self.rules.select_base_form({form: form_weights[form] for form in forms}) for forms in self.forms
        ]

    @cached_property
    def roots(self) -> list[str]:
        return [self.rules.find_root(form) for form in self.base_forms]

    @cached_property
    def is_noun(self) -> Mask:
        """Per term, whether its neighbours and its forms make it a common noun."""
        rules, word_lists = self.rules, get_rules(self.language)
        is_content = self.tokens.is_word[self.tokens.ids] & ~self.match_words(word_lists.stop_words)
        is_opener = self.match_words(rules.determiners | rules.prepositions)
        is_copula, is_degree = self.match_words(rules.copulas), self.match_words(word_lists.degree_words)
        is_in_noun_phrase = self.match_after(
            is_opener | self.is_evaluation | (self.match_after(is_opener) & is_content)
        )
        is_phrase_end = ~self.match_before(is_content)
        is_subject = self.match_before(is_copula) & ~self.match_after(is_degree)
        is_predicate = self.match_after(is_degree | self.match_words(rules.predicate_markers))
        noun_votes = self.sum_by_term((is_in_noun_phrase & is_phrase_end) | is_subject)
        other_votes = self.sum_by_term(is_predicate | (self.match_after(is_copula) & is_phrase_end))
        vote_counts = noun_votes + other_votes + 1 + _ABSTENTION_WEIGHT * self.counts
        form_scores = np.array([rules.score_forms(forms) for forms in self.forms])
        scores = (noun_votes - other_votes) / vote_counts + form_scores
        return np.asarray((scores > _MIN_NOUN_SCORE) & ~self._is_proper_noun)

    def match_nouns(self, base_forms: frozenset[str]) -> Mask:
        """Return a mask of the terms that are forms of the nouns `base_forms`."""
        stems = set(map(stem_word, base_forms))
        return np.array(
            [
                not base_forms.isdisjoint(forms) or root in base_forms or stem_word(base_form) in stems
                for forms, base_form, root in zip(self.forms, self.base_forms, self.roots, strict=True)
            ],
            bool,
        )

    def _find_capitalized_terms(self, texts: Iterable[str]) -> tuple[Mask, Mask]:
        """Return masks of the terms that `texts` mostly write as `Name` and as `NAME` within a sentence."""
        counts = np.zeros((3, len(self)))
        for word, count in Counter(_MID_SENTENCE_WORD.findall("\n".join(texts))).items():
            if (term := self.form_terms.get(fold_cached(word.lower()))) is not None:
                counts[word[0].isupper() + word.isupper(), term] += count
        _, is_proper_noun, is_acronym = counts > _MIN_CAPITALIZED_SHARE * (counts.sum(axis=0) + 1)
        return is_proper_noun, is_acronym

    @cached_property
    def spellings(self) -> dict[str, str]:
        """The spelling of each folded form of a term."""
        best: dict[str, tuple[int, str]] = {}
        for index in np.flatnonzero(self.word_terms >= 0).tolist():
            word, form = self.tokens.words[index], self.folded_words[index]
            has_diacritics = word != form and max(word) < "\u0400"
            weight = int(self.word_counts[index]) * (_DIACRITIC_PREFERENCE if has_diacritics else 1)
            best[form] = max(best.get(form, (0, "")), (weight, word))
        return {form: word for form, (_, word) in best.items()}
