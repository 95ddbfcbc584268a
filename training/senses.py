"""Compiles LANGUAGE/words/senses.tsv to the lookup tables of a `Lexicon`.

A row gives its `target` a new meaning if its `context` is within `before` or `after` tokens in the same
clause. Both cells hold patterns and `@classes`, separated by commas.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from mvtui.plugin import Ints
from mvtui_mvrnn.preprocessing.lexicon import MAX_SENSE_DISTANCE, STOP_SEARCH
from mvtui_mvrnn.preprocessing.token_roles import CONTRAST, NEGATION
from training import tables
from training.entry_table import EntryTable, normalize_key, tokenize
from training.language import Entry, parse_meaning
from training.patterns import expand_pattern, insert_lists
from training.ratings import NEUTRAL, Operator, is_polar


class SenseRule(NamedTuple):
    targets: set[int]
    contexts: set[int]
    max_distances: tuple[int, int]  # after, before
    entry: int


def load_sense_rules(table: EntryTable) -> list[SenseRule]:
    """Read the rules, and add to `table` an entry for each sense and each new context phrase."""
    rules = []
    for target, context, before, after, meaning in tables.read_rows(table.language.code, "words/senses.tsv"):
        max_distances = int(after), int(before)
        if max(max_distances) > MAX_SENSE_DISTANCE:
            raise ValueError(f"The sense of {target} has a distance above {MAX_SENSE_DISTANCE}.")
        targets, contexts = _resolve_cell(table, target), _resolve_cell(table, context)
        rules.append(
            SenseRule(targets, contexts, max_distances, table.add_entry(parse_meaning(target, meaning)))
        )
    return rules


def _resolve_cell(table: EntryTable, cell: str) -> set[int]:
    indices: set[int] = set()
    for item in cell.split(", "):
        indices |= _find_class(table, item[1:]) if item.startswith("@") else _resolve_pattern(table, item)
    return indices


def _resolve_pattern(table: EntryTable, pattern: str) -> set[int]:
    indices: set[int] = set()
    new_entries: dict[Operator | None, int] = {}
    for words in tokenize(expand_pattern(insert_lists(pattern, table.language.lists))):
        for sequence in table.list_sequences(words):
            if len(sequence) > 1 and sequence not in table.phrases:
                # The phrase replaces its words, so it keeps their operator.
                operator = next(filter(None, (table.entries[index].operator for index in sequence)), None)
                if operator not in new_entries:
                    new_entries[operator] = table.add_entry(
                        Entry(pattern, "context", NEUTRAL, operator=operator)
                    )
                table.phrases[sequence] = new_entries[operator]
            indices.add(table.phrases.get(sequence, sequence[0]))
    return indices


def _find_class(table: EntryTable, name: str) -> set[int]:
    if name != "negated":
        return {index for index, entry in enumerate(table.entries) if name in _list_classes(entry)}
    # The verbal negators, and the expressions that mostly contain one.
    negators = {table.forms[normalize_key(word)] for word in table.language.lists["negator"].split("|")}
    flags = defaultdict(list)
    for sequence, index in table.phrases.items():
        flags[index].append(not negators.isdisjoint(sequence))
    return negators | {index for index, has_negator in flags.items() if np.mean(has_negator) > 0.5}


def _list_classes(entry: Entry) -> list[str]:
    """Return the names by which senses.tsv can refer to `entry` with `@`."""
    if entry.operator:
        if entry.operator.only_scales:
            return ["scaling"]
        return {CONTRAST: ["boundary"], NEGATION: ["rated"]}.get(entry.operator.role, [])
    classes = [entry.kind, "rated"] if is_polar(entry.rating) else [entry.kind]
    polarity = (
        "good" if entry.rating > NEUTRAL + 0.5 else "bad" if entry.rating < NEUTRAL - 0.5 else "neutral"
    )
    if entry.kind == "comparative":
        classes.append(f"{polarity}_comparative")
    elif entry.kind == "adjective":
        classes.append(polarity)
    elif entry.rating == NEUTRAL:
        classes.append("plain")
    return classes


def build_sense_tables(table: EntryTable, rules: list[SenseRule]) -> dict[str, Ints]:
    boundaries = _find_class(table, "boundary")
    # An entry's class is the set of cells that name it.
    memberships: defaultdict[int, list[int]] = defaultdict(list)
    for cell, indices in enumerate([boundaries, *(indices for rule in rules for indices in rule[:2])]):
        for index in indices:
            memberships[index].append(cell)
    classes: dict[tuple[int, ...], int] = {}
    entry_classes = np.array(
        [classes.setdefault(tuple(memberships[index]), len(classes)) for index in range(len(table.entries))],
        np.uint16,
    )
    rule_indices = np.zeros((2, len(classes), len(classes)), np.uint8)
    rule_indices[:, :, entry_classes[list(boundaries)]] = STOP_SEARCH
    distances, entries = [0, 0], [0, 0]
    # Written in reverse, so that the first rule for a pair of classes stays.
    for targets, contexts, max_distances, sense in reversed(rules):
        cells = np.ix_(np.unique(entry_classes[list(targets)]), np.unique(entry_classes[list(contexts)]))
        for side, distance in enumerate(max_distances):
            if distance:
                rule_indices[side][cells] = len(distances)
                distances.append(distance)
                entries.append(sense)
    return {
        "entry_classes": entry_classes,
        "sense_rules": rule_indices,
        "rule_distances": np.array(distances, np.uint8),
        "rule_entries": np.array(entries, np.uint16),
    }
