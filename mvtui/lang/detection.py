"""Language detection by a linear model over words and character trigrams.

It separates `hr` from `en` only. `python -m training.language_detector` rebuilds the weights.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from heapq import nlargest
from itertools import repeat
from pathlib import Path
from typing import Protocol

import numpy as np

from mvtui.arrays import Floats, Ints
from mvtui.lang.codes import LANGUAGES, Language
from mvtui.word_cache import StableIds, WordCache

UNDETERMINED = -1
WEIGHTS_PATH = Path(__file__).with_name("detector.npz")
ALPHABET = " abcdefghijklmnopqrstuvwxyzčćđšž"
"""Every other character is encoded as the space, which is the word boundary."""

_MAX_TRIGRAM_SCORE = 3.0
"""Below the score of a marker word, so that a foreign title or brand does not outweigh its sentence."""
_MIN_ROW_SCORE = 2.0
_CORPUS_SAMPLE_SIZE = 2000
_LETTER_CODES = np.zeros(ord(max(ALPHABET)) + 2, np.int16)
_LETTER_CODES[[ord(letter) for letter in ALPHABET]] = np.arange(len(ALPHABET))


class TokenizedRows(Protocol):
    """The part of `Tokens` that detection reads."""

    @property
    def words(self) -> list[str]: ...

    @property
    def stable_ids(self) -> StableIds | None: ...

    @property
    def ids(self) -> Ints: ...

    @property
    def offsets(self) -> Ints: ...


def detect_languages(tokens: TokenizedRows) -> Ints:
    """Return, per row, an index into `LANGUAGES`, or `UNDETERMINED` where the evidence is weak."""
    nonempty_rows = np.flatnonzero(np.diff(tokens.offsets))
    languages = np.full(len(tokens.offsets) - 1, UNDETERMINED, np.int8)
    if len(nonempty_rows):
        scores = np.add.reduceat(_WORD_SCORES.look_up(tokens).take(tokens.ids), tokens.offsets[nonempty_rows])
        languages[nonempty_rows] = np.where(abs(scores) < _MIN_ROW_SCORE, UNDETERMINED, scores > 0)
    return languages


def find_majority_language(indices: Ints, default: Language = "hr") -> Language:
    """Return the most frequent language among `indices`, or `default` on a tie."""
    counts = np.bincount(indices[indices != UNDETERMINED], minlength=len(LANGUAGES))
    return default if counts[LANGUAGES.index(default)] == counts.max() else LANGUAGES[counts.argmax()]


def resolve_languages(indices: Ints, fallback: Language | None = None) -> Ints:
    """Replace `UNDETERMINED` with the index of `fallback`, which defaults to the majority language."""
    fallback_index = LANGUAGES.index(fallback or find_majority_language(indices))
    return np.where(indices == UNDETERMINED, fallback_index, indices).astype(np.int8)


def detect_corpus_language(word_counts: Mapping[str, int]) -> Language:
    """Return the predominant language of a corpus, or `hr` if there is no evidence."""
    words = nlargest(_CORPUS_SAMPLE_SIZE, word_counts, key=word_counts.__getitem__)
    return "en" if words and _score_words(words) @ [word_counts[word] for word in words] > 0 else "hr"


def encode_trigrams(words: Sequence[str]) -> tuple[Ints, Ints]:
    """Return the code of the trigram centred on each character, and each word's offset among them."""
    text = f" {' '.join(words)}  ".encode("utf-32-le", "replace")
    letters = _LETTER_CODES.take(np.frombuffer(text, np.uint32), mode="clip")
    codes = (letters[:-2] * len(ALPHABET) + letters[1:-1]) * len(ALPHABET) + letters[2:]
    strides = np.fromiter(map(len, words), np.int64, len(words)) + 1
    return codes, np.cumsum(strides) - strides


def _score_words(words: Sequence[str]) -> Floats:
    """Return each word's log-odds of being English."""
    word_scores, trigram_weights = _load_weights()
    codes, starts = encode_trigrams(words)
    trigram_scores = np.add.reduceat(trigram_weights.take(codes), starts)
    listed_scores = np.fromiter(map(word_scores.get, words, repeat(np.nan)), np.float32, len(words))
    return np.where(
        np.isnan(listed_scores), trigram_scores.clip(-_MAX_TRIGRAM_SCORE, _MAX_TRIGRAM_SCORE), listed_scores
    )


_WORD_SCORES = WordCache(_score_words)


@cache
def _load_weights() -> tuple[dict[str, float], Floats]:
    with np.load(WEIGHTS_PATH, allow_pickle=False) as weights:
        word_scores = dict(zip(weights["words"].tolist(), weights["word_scores"].tolist(), strict=True))
        return word_scores, weights["trigram_weights"].astype(np.float32)
