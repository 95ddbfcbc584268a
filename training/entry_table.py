"""Numbers a language's entries, and maps each word form and each sequence of entries to one of them."""

import re
from functools import cache
from itertools import product, zip_longest

from mvtui.plugin import Batch
from mvtui_mvrnn.preprocessing import subwords
from mvtui_mvrnn.preprocessing.lexicon import BOUNDARY_ENTRY
from training import derivation
from training.language import Entry, Language
from training.ratings import NEUTRAL, is_polar

PUNCTUATION = [".", ",", "!", "?", ";", ":", "...", "-", "–", "—", "(", ")"]
MIN_DISTANCE_FOR_MISSPELLINGS = 2

normalize_key = cache(subwords.normalize_key)


def tokenize(texts: list[str]) -> list[list[str]]:
    # A clitic ('ll) is a token only after a word.
    rows = Batch([re.sub(r"(^| )'", r"\1host'", text) for text in texts]).tokens().rows()
    return [
        [
            word
            for word, after in zip_longest(row, row[1:], fillvalue="")
            if word != "host" or after[:1] != "'"
        ]
        for row in rows
    ]


class EntryTable:
    def __init__(self, language: Language) -> None:
        self.language = language
        # In the order of UNKNOWN_ENTRY, NEUTRAL_ENTRY and BOUNDARY_ENTRY.
        self.entries = [Entry(kind, kind, NEUTRAL) for kind in ("unknown", "neutral", "boundary")]
        self.forms = dict.fromkeys(PUNCTUATION, BOUNDARY_ENTRY)
        self.phrases: dict[tuple[int, ...], int] = {}
        self._word_entries: dict[str, list[int]] = {}

        texts: list[str] = []
        indices: list[int] = []
        for entry in language.entries:
            if entry.forms:
                texts += entry.forms
                indices += [self.add_entry(entry)] * len(entry.forms)
        rows = list(zip(tokenize(texts), indices, strict=True))
        for words, index in rows:
            if len(words) == 1:
                self.forms.setdefault(normalize_key(words[0]), index)
        # All punctuation shares one entry, so no expression can contain any.
        for words, index in rows:
            if len(words) > 1 and set(words).isdisjoint(PUNCTUATION):
                for sequence in self.list_sequences(words):
                    self.phrases.setdefault(sequence, index)

    def add_entry(self, entry: Entry) -> int:
        self.entries.append(entry)
        return len(self.entries) - 1

    def list_sequences(self, words: list[str]) -> list[tuple[int, ...]]:
        """Return every sequence of entries that `words` stands for."""
        return list(product(*map(self._find_word_entries, words)))

    def add_derived_forms(self) -> None:
        for entry in derivation.derive_entries(self.language):
            if new_keys := [key for key in map(normalize_key, entry.forms) if key not in self.forms]:
                self.forms |= dict.fromkeys(new_keys, self.add_entry(entry))
        for key, index in list(self.forms.items()):
            for variant in derivation.generate_variants(self.language, key):
                self.forms.setdefault(variant, index)
        lemmas = [entry.name for entry in self.language.get_entries("adjective", "verb")]
        for word in [*(word for word, _ in self.language.word_counts.most_common()), *lemmas]:
            index = self.forms.get(normalize_key(word), 0)
            if abs(self.entries[index].rating - NEUTRAL) >= MIN_DISTANCE_FOR_MISSPELLINGS:
                for misspelling in derivation.generate_misspellings(normalize_key(word)):
                    self.forms.setdefault(misspelling, index)

    def _find_word_entries(self, word: str) -> list[int]:
        """Return the entries of all forms of `word`, if it is a lemma. An unlisted word gets a new entry."""
        if word not in self._word_entries:
            keys = [normalize_key(form) for form in (word, *self.language.paradigms.get(word, ()))]
            if keys[0] not in self.forms:
                self.forms[keys[0]] = self.add_entry(Entry(word, "unlisted", NEUTRAL))
            entry = self.forms[keys[0]]
            indices = {self.forms.get(key, entry) for key in keys}
            self._word_entries[word] = sorted(
                index for index in indices if index == entry or self._is_same_word(entry, index)
            )
        return self._word_entries[word]

    def _is_same_word(self, lemma_index: int, form_index: int) -> bool:
        """Reject homographs: the operator `malo` as a form of `mali`, the polar `sirovi` as one of `sir`."""
        lemma, form = self.entries[lemma_index], self.entries[form_index]
        is_unrelated = lemma.rating == NEUTRAL and is_polar(form.rating) and form.name != lemma.name
        return not (form.operator or is_unrelated)
