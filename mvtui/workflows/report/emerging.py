"""Words and phrases that are new, or much more frequent than in a baseline."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from mvtui.arrays import Floats, Ints, Mask, offsets_of
from mvtui.data.batch import Batch
from mvtui.lang import Language
from mvtui.text.tokens import Tokens
from mvtui.workflows.report.clause_sentiment import score_spans, split_clauses
from mvtui.workflows.report.mentions import NEUTRAL, SIDE_NAMES, UNREAD, rate_quote_lengths
from mvtui.workflows.report.quotes import ClauseReference, Quote, QuoteLoader
from mvtui.workflows.report.source import ReviewSource
from mvtui.workflows.report.statistics import compute_adjusted_binomial_p_values
from mvtui.workflows.report.terms import (
    TermOccurrences,
    TermVocabulary,
    choose_surface_form,
    get_stems,
    list_surface_forms,
)
from mvtui.workflows.sentiment.predictors import Predictor

MAX_SUBJECT_COUNT = 20

# Terms are counted in a hash table of fixed size, and only the candidates are then counted exactly.
_BUCKET_BITS = 21
_MIN_REVIEW_COUNT, _MIN_RATE_RATIO = 4, 2.0
_MAX_CANDIDATE_COUNT, _MAX_TERMS_PER_SUBJECT = 150, 6
# Limits on the adjusted p-value. Few terms occur mostly in complaints, so theirs can be higher at little
# cost.
_ALPHA, _ALPHA_FOR_COMPLAINTS, _ALPHA_FOR_RELATED_TERMS = 0.005, 0.08, 2.0
# A larger baseline adds time, and hardly any power.
_MAX_BASELINE_RATIO, _MIN_BASELINE_SAMPLE_SIZE = 20, 10_000
_MIN_SUBJECT_OVERLAP = 0.5
_MIN_PHRASE_COVERAGE = 0.8


@dataclass(frozen=True)
class Sample:
    """The rows of `source` that are marked in `is_selected`."""

    source: ReviewSource
    is_selected: Mask

    def limit_rows(self, max_count: int) -> "Sample":
        rows = np.flatnonzero(self.is_selected)
        is_selected = np.zeros_like(self.is_selected)
        is_selected[np.random.default_rng(0).permutation(rows)[:max_count]] = True
        return Sample(self.source, is_selected)

    def iter_blocks(self) -> Iterator[tuple[Ints, Tokens]]:
        """Yield the row numbers and the tokens of the selected rows, block by block."""
        for start_row, tokens in self.source.iter_token_blocks(int(self.is_selected.argmax())):
            is_selected, lengths = self.is_selected[start_row : start_row + len(tokens)], tokens.lengths
            if is_selected.any():
                # For a dense selection, a mask is faster than the indices of `Tokens.take`.
                ids, offsets = tokens.ids[np.repeat(is_selected, lengths)], offsets_of(lengths[is_selected])
                yield np.flatnonzero(is_selected) + start_row, replace(tokens, ids=ids, offsets=offsets)


@dataclass(frozen=True)
class EmergingTerm:
    """Counts are of distinct reviews.

    `complaint_count` of the current ones have the term in a negative clause.
    """

    text: str
    review_count: int
    baseline_count: int
    complaint_count: int
    quote: Quote


@dataclass(frozen=True)
class EmergingSubject:
    """Terms that occur in much the same reviews, the most significant first.

    `references` holds one clause per current review, the best quote first.
    """

    terms: list[EmergingTerm]
    baseline_count: int
    references: list[ClauseReference] = field(repr=False)

    @property
    def name(self) -> str:
        return self.terms[0].text

    @property
    def seeds(self) -> list[str]:
        """Seed words for a theme that covers the subject."""
        return [term.text.replace(" … ", " ") for term in self.terms]

    @property
    def rows(self) -> list[int]:
        return [reference.row for reference in self.references]

    @property
    def review_count(self) -> int:
        return len(self.references)


@dataclass
class _Candidate:
    """`clauses` maps each current row with the term to a quote score and the clause."""

    p_value: float = np.inf
    forms: list[str] = field(default_factory=list)
    clauses: dict[int, tuple[float, ClauseReference]] = field(default_factory=dict)
    baseline_rows: set[int] = field(default_factory=set)

    def count_side(self, side: str) -> int:
        return sum(reference.side == side for _, reference in self.clauses.values())

    @property
    def is_significant(self) -> bool:
        is_complaint = 2 * self.count_side("negative") >= len(self.clauses)
        return self.p_value <= (_ALPHA_FOR_COMPLAINTS if is_complaint else _ALPHA)


def find_emerging_subjects(
    current: Sample, baseline: Sample, predictor: Predictor, language: Language, quote_loader: QuoteLoader
) -> list[EmergingSubject]:
    """Return the subjects whose terms are more frequent in `current`, the most significant first."""
    if not current.is_selected.any() or not baseline.is_selected.any():
        return []
    blocks = (tokens for sample in (current, baseline) for _, tokens in sample.iter_blocks())
    vocabulary = TermVocabulary(blocks, language)
    max_baseline_count = max(_MAX_BASELINE_RATIO * int(current.is_selected.sum()), _MIN_BASELINE_SAMPLE_SIZE)
    p_values = _test_buckets(current, baseline.limit_rows(max_baseline_count), vocabulary)
    buckets = np.flatnonzero(p_values <= _ALPHA_FOR_RELATED_TERMS)
    if not (p_values[buckets] <= _ALPHA_FOR_COMPLAINTS).any():
        return []
    is_candidate = np.zeros(len(p_values), bool)
    is_candidate[buckets[np.argsort(p_values[buckets], kind="stable")[:_MAX_CANDIDATE_COUNT]]] = True

    candidates = _collect_candidates(current, vocabulary, is_candidate, predictor)
    for rows, tokens in baseline.iter_blocks():
        for key, block_rows in vocabulary.find_rows(tokens, list(candidates), add_plain_words=True).items():
            candidates[key].baseline_rows.update(rows[block_rows].tolist())
    for key, candidate in candidates.items():
        candidate.p_value = p_values[_hash_keys(np.array([key]))[0]]
    size_ratio = float(current.is_selected.sum() / baseline.is_selected.sum())
    return [_build_subject(cluster, quote_loader) for cluster in _cluster_candidates(candidates, size_ratio)]


def _hash_keys(keys: Ints) -> Ints:
    hashes = keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    hashes ^= hashes >> np.uint64(32)
    return ((hashes * np.uint64(0xD6E8FEB86659FD93)) >> np.uint64(64 - _BUCKET_BITS)).astype(np.int64)


def _iter_terms(sample: Sample, vocabulary: TermVocabulary) -> Iterator[tuple[Ints, Tokens, TermOccurrences]]:
    for rows, tokens in sample.iter_blocks():
        yield rows, tokens, vocabulary.extract_terms(tokens, add_plain_words=True)


def _count_buckets(sample: Sample, vocabulary: TermVocabulary) -> Ints:
    """Return the number of reviews that have a term in each hash bucket."""
    counts = np.zeros(1 << _BUCKET_BITS, np.int32)
    for _, _, terms in _iter_terms(sample, vocabulary):
        pairs = np.sort((terms.rows << _BUCKET_BITS) + _hash_keys(terms.keys))
        np.add.at(counts, pairs[np.diff(pairs, prepend=-1) > 0] & (len(counts) - 1), np.int32(1))
    return counts


def _test_buckets(current: Sample, baseline: Sample, vocabulary: TermVocabulary) -> Floats:
    counts, baseline_counts = _count_buckets(current, vocabulary), _count_buckets(baseline, vocabulary)
    totals = counts + baseline_counts
    row_count, baseline_row_count = current.is_selected.sum(), baseline.is_selected.sum()
    # Longer reviews raise every term's rate, so the larger of the shares of rows and of terms is expected.
    probability = max(row_count / (row_count + baseline_row_count), counts.sum() / (totals.sum() + 1))
    odds = _MIN_RATE_RATIO * probability / (1 - probability)
    min_counts = (
        np.ceil(np.arange(totals.max() + 1) * odds / (1 + odds)).astype(int).clip(min=_MIN_REVIEW_COUNT)
    )
    tested = np.flatnonzero(totals >= _MIN_REVIEW_COUNT)
    p_values = np.full(len(counts), np.inf)
    p_values[tested] = compute_adjusted_binomial_p_values(
        counts[tested], totals[tested], probability, min_counts
    )
    return p_values


def _collect_candidates(
    current: Sample, vocabulary: TermVocabulary, is_candidate: Mask, predictor: Predictor
) -> dict[int, _Candidate]:
    """Find and score the clauses of the terms in the buckets marked by `is_candidate`."""
    candidates = defaultdict[int, _Candidate](_Candidate)
    for rows, tokens, terms in _iter_terms(current, vocabulary):
        terms, clauses = terms.take(is_candidate[_hash_keys(terms.keys)]), split_clauses(tokens)
        indices, inverse = np.unique(clauses.locate_tokens(terms.ends - 1), return_inverse=True)
        starts, ends, offsets = (
            clauses.starts[indices],
            clauses.ends[indices],
            tokens.offsets[clauses.rows[indices]],
        )
        languages = predictor.detect_languages(Batch(tokens=tokens))[clauses.rows[indices]]
        scores = score_spans(predictor, tokens, starts, ends, languages)
        sides = np.where(np.isnan(scores), UNREAD, NEUTRAL + np.sign(scores)).astype(int)
        quote_scores = (rate_quote_lengths(ends - starts) * (1 + abs(np.nan_to_num(scores)))).tolist()
        columns = (rows[clauses.rows[indices]], starts - offsets, ends - offsets, np.array(SIDE_NAMES)[sides])
        references = list(map(ClauseReference, *(column.tolist() for column in columns)))
        forms = list_surface_forms(tokens, terms)
        for key, form, index in zip(terms.keys.tolist(), forms, inverse.tolist(), strict=True):
            candidates[key].forms.append(form)
            candidates[key].clauses.setdefault(
                references[index].row, (quote_scores[index], references[index])
            )
    # Of terms that collide in one bucket, only the most frequent can account for its p-value.
    by_bucket = {
        int(_hash_keys(np.array([key]))[0]): key
        for key in sorted(candidates, key=lambda key: len(candidates[key].clauses))
    }
    return {
        key: candidates[key]
        for key in by_bucket.values()
        if len(candidates[key].clauses) >= _MIN_REVIEW_COUNT
        and vocabulary.count_generic_stems(key) < len(get_stems(key))
    }


def _cluster_candidates(candidates: dict[int, _Candidate], size_ratio: float) -> list[list[_Candidate]]:
    """Group terms by shared reviews. Only a significant term starts a cluster.

    A term joins the cluster that explains its rise. `size_ratio` is current reviews per baseline review.
    """
    terms: dict[int, _Candidate] = {}
    for key in sorted(
        candidates, key=lambda key: (candidates[key].p_value, -len(candidates[key].clauses), -key)
    ):
        candidate, stems = candidates[key], set(get_stems(key))
        # Of a word and a phrase that accounts for most of its occurrences, the more significant is kept.
        if not any(
            stems.intersection(get_stems(other_key))
            and len(candidate.clauses.keys() & other.clauses.keys())
            >= _MIN_PHRASE_COVERAGE * max(len(candidate.clauses), len(other.clauses))
            for other_key, other in terms.items()
        ):
            terms[key] = candidate
    clusters: list[tuple[set[int], list[_Candidate]]] = []
    for candidate in sorted(terms.values(), key=lambda candidate: not candidate.is_significant):
        overlaps = [len(rows & candidate.clauses.keys()) for rows, _ in clusters]
        excess_count = len(candidate.clauses) - size_ratio * len(candidate.baseline_rows)
        if max(overlaps, default=0) >= max(_MIN_SUBJECT_OVERLAP * excess_count, 1):
            rows, members = clusters[overlaps.index(max(overlaps))]
            if len(members) < _MAX_TERMS_PER_SUBJECT:
                members.append(candidate)
                rows.update(candidate.clauses)
        elif candidate.is_significant:
            clusters.append((set(candidate.clauses), [candidate]))
    return [members for _, members in clusters[:MAX_SUBJECT_COUNT]]


def _rank_clauses(candidate: _Candidate) -> list[ClauseReference]:
    """Return the clauses on the term's most frequent side first, each side by quote score."""
    main_side = max(SIDE_NAMES, key=candidate.count_side)
    ranking = sorted(candidate.clauses.values(), key=lambda entry: (entry[1].side != main_side, -entry[0]))
    return [reference for _, reference in ranking]


def _build_subject(candidates: list[_Candidate], quote_loader: QuoteLoader) -> EmergingSubject:
    rankings = [_rank_clauses(candidate) for candidate in candidates]
    quotes = quote_loader.load_quotes([ranking[0] for ranking in rankings])
    terms = [
        EmergingTerm(
            choose_surface_form(candidate.forms),
            len(candidate.clauses),
            len(candidate.baseline_rows),
            candidate.count_side("negative"),
            quote,
        )
        for candidate, quote in zip(candidates, quotes, strict=True)
    ]
    references: dict[int, ClauseReference] = {}
    for ranking in rankings:
        references |= {reference.row: reference for reference in ranking if reference.row not in references}
    baseline_rows = set[int]().union(*(candidate.baseline_rows for candidate in candidates))
    return EmergingSubject(terms, len(baseline_rows), list(references.values()))
