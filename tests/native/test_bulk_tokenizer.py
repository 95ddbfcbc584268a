"""The compiled path of the bulk tokenizer against plain splitting."""

import random
from dataclasses import replace

import numpy as np
import pytest

from mvtui.text import bulk_tokenizer
from mvtui.text.bulk_tokenizer import BulkTokenizer
from mvtui.text.tokens import Tokens
from mvtui.word_cache import WordCache

PIECES = [*"abč😀\ud800\x00ÿ", " ", " ", "\n", "x" * 200]


@pytest.mark.parametrize(("slot_count", "chunks_per_call"), [(8, 1000), (1024, 3), (1024, 1000)])
def test_a_full_table_or_buffer_changes_no_token(monkeypatch, slot_count, chunks_per_call):
    monkeypatch.setattr(bulk_tokenizer, "MIN_CHARACTERS_TO_COMPILE", 0)
    monkeypatch.setattr(bulk_tokenizer, "_MAX_CHUNKS_PER_CALL", chunks_per_call)
    monkeypatch.setattr(bulk_tokenizer, "_SLOT_COUNT", slot_count)
    rng, tokenize = random.Random(0), BulkTokenizer(str.split)
    for _ in range(100):
        texts = ["".join(rng.choices(PIECES, k=rng.randrange(20))) for _ in range(rng.randrange(1, 6))]
        actual, expected = tokenize(texts), Tokens.from_rows(map(str.split, texts))
        assert actual.words == expected.words
        assert (actual.ids.tolist(), actual.offsets.tolist()) == (
            expected.ids.tolist(),
            expected.offsets.tolist(),
        )


@pytest.mark.parametrize("max_cache_size", [5, 1000])
def test_a_word_cache_matches_its_function_and_computes_each_word_once(monkeypatch, max_cache_size):
    monkeypatch.setattr(bulk_tokenizer, "_MAX_CACHE_SIZE", max_cache_size)
    rng, tokenize, computed_words = random.Random(0), BulkTokenizer(str.split), []

    def compute_lengths(words):
        computed_words.extend(words)
        return np.array(list(map(len, words)))

    cache = WordCache(compute_lengths)
    for _ in range(50):
        tokens = tokenize([" ".join("x" * rng.randrange(40) for _ in range(rng.randrange(8)))])
        assert cache.look_up(tokens).tolist() == list(map(len, tokens.words))
    assert (len(computed_words) == len(set(computed_words))) == (max_cache_size == 1000)
    extended = replace(tokens, words=[*tokens.words, "appended"])
    assert cache.look_up(extended).tolist() == list(map(len, extended.words))
