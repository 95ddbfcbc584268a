"""A model's vocabulary: maps each word to its feature rows, its matrix and its role."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any, Self

import numpy as np

from mvtui.plugin import Ints, Mask, Tokens, offsets_of
from mvtui_mvrnn.kernels.forward import IDENTITY, WEIGHTLESS
from mvtui_mvrnn.preprocessing.lexicon import BOUNDARY_ENTRY, UNKNOWN_ENTRY, Lexicon, format_entry_key
from mvtui_mvrnn.preprocessing.subwords import (
    STEM_LENGTHS,
    SubstringHasher,
    merge_sorted_unique,
    search_sorted,
)
from mvtui_mvrnn.preprocessing.token_roles import NEGATION, get_role

MAX_SUFFIX_LENGTH = 3
_STATE_KEYS = ("hashes", "stems", "gram_sizes", "matrix_keys", "roles")


@dataclass(frozen=True)
class VocabularyEntries:
    """The result of `Vocabulary.look_up`. Word `w` has `features[offsets[w]:offsets[w + 1]]`."""

    features: Ints
    offsets: Ints
    matrices: Ints
    roles: Ints
    known: Mask


@dataclass(frozen=True)
class Vocabulary:
    hashes: Ints  # sorted; one per row of `Weights.vectors`
    stems: Ints  # sorted
    gram_sizes: list[int]
    matrix_keys: list[str]  # one per entry of `Weights.matrices`
    roles: dict[str, int]
    lexicon: Lexicon | None = None

    def to_state(self) -> dict[str, Any]:
        state = {key: getattr(self, key) for key in _STATE_KEYS}
        return state | (self.lexicon.to_state() if self.lexicon else {})

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        return cls(**{key: state[key] for key in _STATE_KEYS}, lexicon=Lexicon.from_state(state))

    def merge(self, pretrained: "Vocabulary") -> "Vocabulary":
        """Add the features, matrices and lexicon of `pretrained`."""
        return Vocabulary(
            merge_sorted_unique(self.hashes, pretrained.hashes),
            merge_sorted_unique(self.stems, pretrained.stems),
            self.gram_sizes,
            list(dict.fromkeys(self.matrix_keys + pretrained.matrix_keys)),
            pretrained.roles | self.roles if pretrained.lexicon else self.roles,
            pretrained.lexicon,
        )

    @cached_property
    def matrix_indices(self) -> dict[str, int]:
        return {key: index for index, key in enumerate(self.matrix_keys)}

    @cached_property
    def is_negator(self) -> Mask:
        """A flag per matrix."""
        return np.array([self.roles.get(key) == NEGATION for key in self.matrix_keys], bool)

    def apply_context(self, tokens: Tokens, merge_phrases: bool = True) -> tuple[Tokens, Ints | None]:
        """Apply `Lexicon.apply_context`, if there is a lexicon."""
        return self.lexicon.apply_context(tokens, merge_phrases) if self.lexicon else (tokens, None)

    def look_up(self, keys: Sequence[str]) -> VocabularyEntries:
        hasher = SubstringHasher(keys)
        hashes, key_indices = hasher.hash_features(self.gram_sizes)
        known = search_sorted(self.stems, hasher.hash_words())[1]
        if self.gram_sizes or self.lexicon:
            stem_lengths = np.clip(hasher.lengths - MAX_SUFFIX_LENGTH, STEM_LENGTHS[0], STEM_LENGTHS[-1])
            has_known_stem = search_sorted(self.stems, hasher.hash_prefixes(stem_lengths))[1]
            known |= has_known_stem & (hasher.lengths > stem_lengths)
        if self.lexicon:
            entries = self.lexicon.find_entries(keys)
            known |= entries != UNKNOWN_ENTRY
            # The characters of an entry's key mean nothing, so it keeps only its word hash.
            is_entry_key = np.fromiter(map(str.__contains__, keys, repeat(" ")), bool, len(keys))
            is_kept = ~is_entry_key[key_indices] | (np.diff(key_indices, prepend=-1) > 0)
            entry_hashes = np.concatenate([self.lexicon.entry_features[entries], hash_entries(entries)])
            nonzero = np.flatnonzero(entry_hashes)
            hashes = np.append(hashes[is_kept], entry_hashes[nonzero])
            key_indices = np.append(key_indices[is_kept], nonzero % max(len(keys), 1))
            operators = self.lexicon.entry_operators[entries].tolist()
            keys = [
                format_entry_key(entry) if entry else key for entry, key in zip(operators, keys, strict=True)
            ]

        rows, is_found = search_sorted(self.hashes, hashes)
        feature_counts = np.bincount(key_indices[is_found], minlength=len(keys))
        matrices = np.array([self.matrix_indices.get(key, IDENTITY) for key in keys], np.int32)
        if self.lexicon:
            matrices[(feature_counts == 0) & (matrices == IDENTITY)] = WEIGHTLESS
        roles = np.array([get_role(key, self.roles) for key in keys], np.uint8)
        features = rows[is_found][np.argsort(key_indices[is_found], kind="stable")].astype(np.int32)
        return VocabularyEntries(features, offsets_of(feature_counts), matrices, roles, known)


def hash_entries(entries: Ints) -> Ints:
    """Return the hash of the feature that the forms of each lexicon entry share; 0 for a reserved entry."""
    return np.where(entries > BOUNDARY_ENTRY, entries.astype(np.uint32) * np.uint32(0x9E3779B1), np.uint32(0))
