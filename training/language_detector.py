"""Rebuild the language detector from the training text: `python -m training.language_detector`."""

import random
import re
from collections import Counter

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from mvtui.arrays import Floats
from mvtui.lang import LANGUAGES, Language, get_rules
from mvtui.lang.detection import ALPHABET, WEIGHTS_PATH, encode_trigrams
from mvtui.lang.normalization import fold
from mvtui.text.tokenizers import get_tokenizer
from training import tables

_WORD = re.compile(f"[{ALPHABET.strip()}']+")
_MIN_LISTED_COUNT = 3
_MAX_WORD_SCORE = 5.0
_MARKER_COUNT = 20
_SMOOTHING = 0.15
# Croatian reviews borrow these unchanged, so they are no evidence of English.
_LOANWORDS = """
ok okay okey super top extra full cool fine wow sorry please lol omg mega ultra bravo perfect
pizza pizze pizzu burger burgers hamburger cheeseburger chicken wings nuggets sandwich wrap steak grill sushi
cheesecake smoothie shake muffin brownie pancake ketchup chilli chili curry cola pepsi menu fast food delivery
online web app mail email wifi internet laptop tablet smartphone display software hardware bluetooth update
wok hotel hostel wellness spa fitness parking check shop shopping outlet film thriller horror show remake
"""


def count_words(language: Language) -> Counter[str]:
    """Count the words of the reviews and the rated word lists, with and without diacritics."""
    texts = [text for text, *_ in tables.read_rows(language, "reviews/*.tsv")]
    for table_name in ("adjectives", "nouns", "verbs"):
        texts += tables.load_rated_words(language, table_name)
    rows = get_tokenizer()(texts).rows()
    counts = Counter(word for row in rows for word in row if _WORD.fullmatch(word))
    counts.update({fold(word): count for word, count in counts.items() if not word.isascii()})
    rules = get_rules(language)
    counts.update([*rules.stop_words, *rules.negators, *rules.degree_words] * _MIN_LISTED_COUNT)
    counts.update([*rules.marker_words] * _MARKER_COUNT)
    return counts


def add_elongations(words: list[str]) -> list[str]:
    """Add variants with a doubled letter. The tokenizer makes `doobar` of `dooobar`, which looks English."""
    rng = random.Random(0)
    indices = {word: rng.randrange(len(word)) for word in words[::3]}
    return words + [word[: index + 1] + word[index:] for word, index in indices.items()]


def fit_trigram_weights(croatian_words: list[str], english_words: list[str]) -> Floats:
    """Fit a logistic regression on n-grams of 1 to 3 letters, and sum the weights per trigram."""
    size = len(ALPHABET)
    trigrams = np.arange(size**3)
    is_letter = trigrams // size % size > 0
    ngram_columns = [trigrams, size**3 + trigrams // size, size**3 + size**2 + trigrams % size**2]
    ngram_columns.append(size**3 + 2 * size**2 + trigrams // size % size)
    trigram_features = sparse.csr_array(
        (np.tile(is_letter, 4).astype(float), (np.tile(trigrams, 4), np.concatenate(ngram_columns)))
    )
    codes, starts = encode_trigrams(croatian_words + english_words)
    word_trigrams = sparse.csr_array(
        (np.ones(len(codes)), codes.astype(np.int32), np.append(starts, len(codes))), (len(starts), size**3)
    )
    model = LogisticRegression(alpha=3, fit_intercept=False, class_weight="balanced", max_iter=1000)
    model.fit(word_trigrams @ trigram_features, np.arange(len(starts)) >= len(croatian_words))
    has_diacritic = trigrams // size % size > ALPHABET.index("z")
    weights: Floats = trigram_features @ model.coef_[0] - _MAX_WORD_SCORE * has_diacritic
    return weights


def main() -> None:
    croatian, english = map(count_words, LANGUAGES)
    size_ratio = croatian.total() / english.total()
    scores = {
        word: np.log((english[word] * size_ratio + _SMOOTHING) / (croatian[word] + _SMOOTHING))
        for word, count in sorted((croatian + english).items())
        if count >= _MIN_LISTED_COUNT or (word in croatian and word in english)
    }
    scores |= dict.fromkeys([*_LOANWORDS.split(), *ALPHABET.strip()], 0.0)
    trigram_weights = fit_trigram_weights(
        add_elongations(sorted(croatian.keys() - english)), sorted(english.keys() - croatian)
    )
    np.savez_compressed(
        WEIGHTS_PATH,
        words=np.array(list(scores)),
        word_scores=np.clip(list(scores.values()), -_MAX_WORD_SCORE, _MAX_WORD_SCORE).astype(np.float16),
        trigram_weights=trigram_weights.astype(np.float16),
    )
    print(f"{WEIGHTS_PATH.name}: {len(scores):,} words, {WEIGHTS_PATH.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
