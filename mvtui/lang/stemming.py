"""Light stemming of folded words.

Saved models stem when they predict and record the `version` that they were trained with, so a change in
output needs a new version. Version 2 added voicing assimilation (`sladak`, `slatka`).
"""

import re
from collections import Counter
from collections.abc import Mapping

from mvtui.lang.codes import Language
from mvtui.lang.en import stemming as en
from mvtui.lang.hbs import stemming as hbs
from mvtui.lang.rules import get_rules

STEMMER_VERSION = 2
MIN_STEM_LENGTH = 3

_MAX_ENGLISH_FREQUENCY_RATIO = 20
_SUFFIX = re.compile(f"(?<=...)({hbs.SUFFIX_PATTERN}|{en.SUFFIX_PATTERN})$")


def find_stem_candidates(word: str, language: Language, version: int = STEMMER_VERSION) -> list[str]:
    """Return the stems that the suffix of `word` allows, most likely first. A stop word has none."""
    stop_words = get_rules(language).stop_words
    if language == "hr" and word in hbs.IRREGULAR_STEMS:
        return [hbs.IRREGULAR_STEMS[word]]
    if word in stop_words:
        return []
    stems = en.generate_stems(word) if language == "en" else hbs.generate_stems(word, version)
    return [stem for stem in stems if len(stem) >= MIN_STEM_LENGTH and stem not in stop_words]


def stem_vocabulary(word_counts: Mapping[str, int], language: Language) -> list[str]:
    """Return one stem per word, chosen among its candidates by the evidence in `word_counts`."""
    candidates = {word: find_stem_candidates(word, language) for word in word_counts}
    if language == "en":
        # The stem must be a word that is not much rarer, or `boring` would be a form of `bor`.
        def is_attested(stem: str, word: str) -> bool:
            return _MAX_ENGLISH_FREQUENCY_RATIO * word_counts.get(stem, 0) >= word_counts[word]

        return [
            next((stem for stem in stems if is_attested(stem, word)), word) if stems else word
            for word, stems in candidates.items()
        ]
    form_counts = Counter(stem for stems in candidates.values() for stem in stems)
    return [max(stems, key=form_counts.__getitem__, default=word) for word, stems in candidates.items()]


def stem_word(word: str, version: int = STEMMER_VERSION) -> str:
    """Return one stem for a word of either language, without corpus evidence."""
    return hbs.reduce_stem(_SUFFIX.sub("", word), version)
