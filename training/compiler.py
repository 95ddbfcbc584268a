"""Compiles a language's entries, expressions and senses to the vocabulary of a bundled model."""

from collections.abc import Iterable

import numpy as np

from mvtui.plugin import LANGUAGES, Ints, get_rules
from mvtui_mvrnn.preprocessing.lexicon import Lexicon, format_entry_key
from mvtui_mvrnn.preprocessing.subwords import STEM_LENGTHS, SubstringHasher, merge_sorted_unique
from mvtui_mvrnn.preprocessing.token_roles import FOREIGN, NATIVE
from mvtui_mvrnn.preprocessing.vocabulary import Vocabulary
from training import tables
from training.entry_table import EntryTable, normalize_key
from training.language import Language
from training.ratings import NEUTRAL, Operator, is_polar
from training.senses import build_sense_tables, load_sense_rules

RATING_STEP = 0.25
type _TrieNode = dict[int, _TrieNode]


def compile_vocabulary(language: Language) -> Vocabulary:
    table = EntryTable(language)
    rules = load_sense_rules(table)
    hasher = SubstringHasher(list(table.forms))
    stems = merge_sorted_unique(*map(hasher.hash_prefixes, STEM_LENGTHS))
    table.add_derived_forms()
    # `Lexicon.apply_context` names entries by their keys.
    forms = {format_entry_key(index): index for index in range(len(table.entries))} | table.forms
    # Of forms with the same hash, `unique` keeps the first.
    form_hashes, first_indices = np.unique(_hash_keys(forms), return_index=True)

    representatives: dict[Operator, int] = {}
    entry_operators = [
        representatives.setdefault(entry.operator, index) if entry.operator else 0
        for index, entry in enumerate(table.entries)
    ]
    features = _compute_features(table)
    has_effect = (features > 0) | np.array(entry_operators, bool)
    lexicon = Lexicon(
        form_hashes=form_hashes,
        form_entries=np.array(list(forms.values()), np.uint16)[first_indices],
        entry_features=features,
        entry_operators=np.array(entry_operators, np.uint16),
        entry_is_cue=has_effect & np.array([not is_polar(entry.rating) for entry in table.entries]),
        **_build_trie(table),
        **build_sense_tables(table, rules),
    )
    roles = {format_entry_key(index): operator.role for operator, index in representatives.items()}
    hashes = merge_sorted_unique(features[features > 0])
    return Vocabulary(hashes, stems, [], list(roles), _get_marker_roles(table) | roles, lexicon)


def _hash_keys(keys: Iterable[str]) -> Ints:
    return SubstringHasher(list(keys)).hash_words()


def _compute_features(table: EntryTable) -> Ints:
    """Return each entry's feature hash. Entries of one rating, or of one operator, share a vector.

    A neutral word has none, so it never takes the sign of the reviews that mention it. A vector per
    lemma scored no better on the public `train` files, and let words drift from their ratings.
    """
    names = []
    for entry in table.entries:
        if entry.operator:
            names.append("" if entry.operator.only_scales else str(entry.operator))
        else:
            is_adjective, step = entry.kind == "adjective", round(entry.rating / RATING_STEP)
            names.append("" if entry.rating == NEUTRAL else f"rating {step} {is_adjective}")
    return np.where(np.array(names) == "", 0, _hash_keys(names)).astype(np.uint32)


def _build_trie(table: EntryTable) -> dict[str, Ints]:
    """Build the trie of the expressions. Equal subtrees share their states."""
    root: _TrieNode = {}
    for phrase in table.phrases:
        node = root
        for entry in phrase:
            node = node.setdefault(entry, {})
    states: dict[tuple[tuple[int, int, int], ...], int] = {}

    def list_edges(node: _TrieNode, prefix: tuple[int, ...]) -> tuple[tuple[int, int, int], ...]:
        edges = []
        for entry, child in sorted(node.items()):
            child_edges = list_edges(child, (*prefix, entry))
            state = states.setdefault(child_edges, len(states) + 1)
            edges.append((entry, state, table.phrases.get((*prefix, entry), 0)))
        return tuple(edges)

    rows = [
        (state * len(table.entries) + entry, next_state, phrase_entry)
        for state, edges in enumerate([list_edges(root, ()), *states])
        for entry, next_state, phrase_entry in edges
    ]
    return dict(
        zip(("trie_edges", "trie_states", "trie_entries"), np.array(rows, np.int32).T.copy(), strict=True)
    )


def _get_marker_roles(table: EntryTable) -> dict[str, int]:
    """Return the function words that identify this language, and those that identify any other."""
    foreign_words = [
        word for _, words in tables.read_rows("", "foreign_markers.tsv") for word in words.split()
    ]
    roles = {key: FOREIGN for key in map(normalize_key, foreign_words) if key not in table.forms}
    for code in sorted(LANGUAGES, key=lambda code: code == table.language.code):
        role = NATIVE if code == table.language.code else FOREIGN
        roles |= dict.fromkeys(map(normalize_key, sorted(get_rules(code).marker_words)), role)
    return roles
