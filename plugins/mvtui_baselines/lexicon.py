"""Sentiment lexicons: words with a sign of +1, 0 or −1."""

import json
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from mvtui.plugin import (
    LANGUAGES,
    STEMMER_VERSION,
    Context,
    Floats,
    Tokens,
    detect_languages,
    find_majority_language,
    fold,
    note,
    stem_word,
)

BUNDLED_LEXICON_PATHS: dict[str, Path] = {
    language: Path(__file__).parent / "lexicons" / f"{language}.json" for language in LANGUAGES
}


@dataclass(frozen=True)
class Lexicon:
    """Folded words with their signs. Lexicons list lemmas, so an unlisted word is looked up by its stem."""

    signs: dict[str, int]
    stemmer_version: int = STEMMER_VERSION

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(state["lexicon"], state.get("stemmer_version", 1))

    def to_state(self) -> dict[str, Any]:
        return {"lexicon": self.signs, "stemmer_version": self.stemmer_version}

    def get_signs(self, words: list[str]) -> Floats:
        """Return the sign of each word, or NaN for an unknown one."""
        signs, stem_signs, version = self.signs, self._stem_signs, self.stemmer_version
        return np.array(
            [
                signs[word] if word in signs else stem_signs.get(stem_word(word, version), np.nan)
                for word in map(fold, words)
            ],
            float,
        )

    @cached_property
    def _stem_signs(self) -> dict[str, int]:
        totals: Counter[str] = Counter()
        for word, sign in self.signs.items():
            totals[stem_word(word, self.stemmer_version)] += sign
        return {stem: (total > 0) - (total < 0) for stem, total in totals.items()}


def select_bundled_lexicon(tokens: Tokens) -> Lexicon:
    return _load_bundled_lexicon(find_majority_language(detect_languages(tokens)))


def load_lexicon(source: str, context: Context) -> Lexicon:
    """Load the bundled lexicon of the language `source`, or the table at the path `source`."""
    if source in BUNDLED_LEXICON_PATHS:
        return _load_bundled_lexicon(source)
    table = context.table(source)
    entries = table.whole()
    assert table.labels is not None
    tokens, signs = entries.tokens(), table.labels.polarities[entries.classes] - 1
    rows = np.flatnonzero(tokens.lengths == 1)
    if skipped_count := len(entries) - len(rows):
        note(
            "Left out of the lexicon, as they are not single words: "
            f"{skipped_count:,} of {len(entries):,} entries."
        )
    words = [fold(tokens.words[index]) for index in tokens.ids[tokens.offsets[rows]].tolist()]
    return Lexicon(dict(zip(words, signs[rows].tolist(), strict=True)))


def _load_bundled_lexicon(language: str) -> Lexicon:
    return Lexicon(json.loads(BUNDLED_LEXICON_PATHS[language].read_bytes()))
