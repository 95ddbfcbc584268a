"""A model's stored lexicon: maps word forms, multiword expressions and word senses to entries.

`training/compiler.py` builds it. All forms of a lemma share one entry.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from mvtui.plugin import Ints, Mask, MvtuiError, Tokens, WordCache
from mvtui_mvrnn.preprocessing.subwords import (
    SubstringHasher,
    merge_sorted_unique,
    normalize_key,
    search_sorted,
)

UNKNOWN_ENTRY = 0
NEUTRAL_ENTRY = 1
BOUNDARY_ENTRY = 2
"""Punctuation. The start and the end of a row count as this entry too."""
NO_RULE = 0
STOP_SEARCH = 1
MAX_SENSE_DISTANCE = 6
_EDGE_FILTER_SIZE = 1 << 18
_REPEATED_LETTER = re.compile(r"([a-z])\1")
_STATE_PREFIX = "lexicon_"


def format_entry_key(entry: int) -> str:
    """Return the word that stands for `entry`. No tokenizer splits a text into such a word."""
    return f"entry {entry}"


@dataclass(frozen=True, eq=False)
class Lexicon:
    form_hashes: Ints  # sorted
    form_entries: Ints  # per form
    entry_features: Ints  # per entry: a hash in `Vocabulary.hashes`, or 0
    entry_operators: Ints  # per entry: the entry under whose key its role and matrix are stored, or 0
    entry_is_cue: Mask  # per entry: it has a vector or a matrix, but is neutral on its own
    entry_classes: Ints  # per entry: its combination of word classes
    # Expressions form a trie with shared subtrees, whose root is state 0.
    trie_edges: Ints  # sorted `state * entry_count + entry`
    trie_states: Ints  # per edge: the next state
    trie_entries: Ints  # per edge: the expression that ends there, or UNKNOWN_ENTRY
    sense_rules: Ints  # 2 (context after, before) × target classes × context classes: a rule index
    rule_distances: Ints  # per rule: the maximum distance of the context word
    rule_entries: Ints  # per rule: the entry that replaces the target

    def to_state(self) -> dict[str, Any]:
        return {_STATE_PREFIX + field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self | None:
        """Return None if `state` has no lexicon."""
        arrays: list[Any] = [state.get(_STATE_PREFIX + field.name) for field in fields(cls)]
        if all(array is None for array in arrays):
            return None
        if not all(isinstance(array, np.ndarray) and array.dtype.kind in "biu" for array in arrays):
            raise MvtuiError("This mvrnn model is damaged: its lexicon is incomplete. Train it again.")
        return cls(*arrays)

    def select_forms(self, hashes: Ints) -> Self:
        """Return a lexicon with only the forms whose hash is in the sorted `hashes`."""
        entry_keys = SubstringHasher(list(map(format_entry_key, range(len(self.entry_classes))))).hash_words()
        is_kept = search_sorted(merge_sorted_unique(hashes, entry_keys), self.form_hashes)[1]
        return replace(self, form_hashes=self.form_hashes[is_kept], form_entries=self.form_entries[is_kept])

    def find_entries(self, keys: Sequence[str]) -> Ints:
        """Return the entry of each of `keys`. An unknown key is tried without doubled letters: `suuper`."""
        entries = self._find_exact(keys)
        indices = [i for i in np.flatnonzero(entries == 0).tolist() if _REPEATED_LETTER.search(keys[i])]
        if indices:
            entries[indices] = self._find_exact([_REPEATED_LETTER.sub(r"\1", keys[i]) for i in indices])
        return entries

    def apply_context(self, tokens: Tokens, merge_phrases: bool) -> tuple[Tokens, Ints | None]:
        """Replace expressions and context-dependent words in `tokens` by the keys of their entries.

        Also return the index in `tokens.ids` at which each new token starts, or None if none was merged.
        """
        ids, offsets, token_starts = tokens.ids, tokens.offsets, None
        word_entries = self._word_entries.look_up(tokens)
        # A rating (10/10) is replaced too, so that it counts as a word in the coverage.
        is_rating = np.strings.isdigit(tokens.initials) & (self.entry_features[word_entries] > 0)
        entries, is_replaced = word_entries[ids], is_rating[ids]
        if merge_phrases:
            starts, ends, phrase_entries = self._match_phrases(entries, _mark_row_starts(offsets))
            if len(starts):
                entries[starts], is_replaced[starts] = phrase_entries, True
                changes = np.zeros(len(ids) + 1, np.int8)
                changes[starts + 1], changes[ends] = 1, -1
                token_starts = np.flatnonzero(np.cumsum(changes[:-1], dtype=np.int8) == 0)
                ids, entries, is_replaced = (
                    ids[token_starts],
                    entries[token_starts],
                    is_replaced[token_starts],
                )
                offsets = np.searchsorted(token_starts, offsets)

        is_row_start = _mark_row_starts(offsets)
        repeats = self._find_repeated_cues(entries, is_row_start)
        targets, sense_entries = self._match_senses(entries, is_row_start)
        entries[targets], entries[repeats] = sense_entries, NEUTRAL_ENTRY
        is_replaced[targets] = is_replaced[repeats] = True

        replaced = np.flatnonzero(is_replaced)
        new_entries, new_ids = np.unique(entries[replaced], return_inverse=True)
        ids = ids.copy()
        ids[replaced] = len(tokens.words) + new_ids
        words = [*tokens.words, *map(format_entry_key, new_entries.tolist())]
        return Tokens(words, ids, offsets, tokens.stable_ids), token_starts

    def _find_exact(self, keys: Sequence[str]) -> Ints:
        indices, is_found = search_sorted(self.form_hashes, SubstringHasher(keys).hash_words())
        return np.where(is_found, self.form_entries[indices], UNKNOWN_ENTRY).astype(np.int32)

    @cached_property
    def _word_entries(self) -> WordCache:
        return WordCache(lambda words: self.find_entries(list(map(normalize_key, words))))

    @cached_property
    def _phrase_starts(self) -> tuple[Ints, Mask]:
        """The trie state after each entry (0 if none), and a one-hash Bloom filter of the trie's edges."""
        entry_count = len(self.entry_classes)
        root_edges = self.trie_edges[self.trie_edges < entry_count]
        first_states = np.zeros(entry_count, np.int64)
        first_states[root_edges] = self.trie_states[: len(root_edges)]
        edge_filter = np.zeros(_EDGE_FILTER_SIZE, bool)
        edge_filter[self.trie_edges & (_EDGE_FILTER_SIZE - 1)] = True
        return first_states, edge_filter

    def _match_phrases(self, entries: Ints, is_row_start: Mask) -> tuple[Ints, Ints, Ints]:
        """Return the starts, ends and entries of the leftmost-longest matches."""
        first_states, edge_filter = self._phrase_starts
        starts = np.flatnonzero(first_states[entries])
        states, length = first_states[entries[starts]], 1
        match_lengths, match_entries = np.zeros(len(entries), np.int8), np.zeros(len(entries), np.int32)
        while len(starts):
            edges = states * len(self.entry_classes) + entries.take(starts + length, mode="clip")
            candidates = np.flatnonzero(edge_filter[edges & (_EDGE_FILTER_SIZE - 1)])
            indices, is_found = search_sorted(self.trie_edges, edges[candidates])
            starts = starts[candidates]
            is_found &= ~is_row_start[starts + length]
            starts, indices, length = starts[is_found], indices[is_found], length + 1
            completed = self.trie_entries[indices]
            match_lengths[starts[completed > 0]] = length
            match_entries[starts[completed > 0]] = completed[completed > 0]
            states = self.trie_states[indices].astype(np.int64)

        starts = np.flatnonzero(match_lengths)
        ends = starts + match_lengths[starts]
        is_kept = _select_disjoint(starts, ends)
        return starts[is_kept], ends[is_kept], match_entries[starts[is_kept]]

    @cached_property
    def _is_sense_target(self) -> Mask:
        has_rule: Mask = (self.sense_rules > STOP_SEARCH).any(axis=(0, 2))[self.entry_classes]
        return has_rule

    def _match_senses(self, entries: Ints, is_row_start: Mask) -> tuple[Ints, Ints]:
        """Return the tokens to which a rule applies, and their new entries. The nearest context word wins."""
        targets = np.flatnonzero(self._is_sense_target[entries])
        target_classes = self.entry_classes[entries[targets]]
        rules = np.zeros(len(targets), np.int64)
        searching = [np.arange(len(targets))] * 2
        for distance in range(1, MAX_SENSE_DISTANCE + 1):
            for side, direction in enumerate((1, -1)):
                active = searching[side][rules[searching[side]] == NO_RULE]
                if not len(active):
                    continue
                neighbours = targets[active] + direction * distance
                is_outside = is_row_start[neighbours + side]
                context = np.where(is_outside, BOUNDARY_ENTRY, entries.take(neighbours, mode="clip"))
                candidates = self.sense_rules[side, target_classes[active], self.entry_classes[context]]
                applies = self.rule_distances[candidates] >= distance
                rules[active[applies]] = candidates[applies]
                searching[side] = active[(candidates != STOP_SEARCH) & (context != BOUNDARY_ENTRY)]
        return targets[rules > 0], self.rule_entries[rules[rules > 0]]

    def _find_repeated_cues(self, entries: Ints, is_row_start: Mask) -> Ints:
        """Return the cues whose next word is the same cue: a repeated cue adds no evidence."""
        is_repeated = np.zeros(len(entries), bool)
        is_repeated[:-2] = (
            (entries[:-2] == entries[2:]) & (entries[1:-1] == BOUNDARY_ENTRY) & ~is_row_start[2:-1]
        )
        is_repeated[:-1] |= entries[:-1] == entries[1:]
        repeats = np.flatnonzero(is_repeated & ~is_row_start[1:])
        cues: Ints = repeats[self.entry_is_cue[entries[repeats]]]
        return cues


def _mark_row_starts(offsets: Ints) -> Mask:
    """Return a flag per token, and a final True for the end of the last row."""
    is_row_start = np.zeros(offsets[-1] + 1, bool)
    is_row_start[offsets] = True
    return is_row_start


def _select_disjoint(starts: Ints, ends: Ints) -> Mask:
    """Select spans greedily from the left. Few overlap, so only those are visited in Python."""
    is_kept = np.ones(len(starts), bool)
    overlapping = np.flatnonzero(starts[1:] < np.maximum.accumulate(ends)[:-1]) + 1
    last_end = 0
    for index in overlapping.tolist():
        if is_kept[index - 1]:
            last_end = ends[index - 1]
        is_kept[index] = starts[index] >= last_end
    return is_kept
