import numpy as np
import pytest

from mvtui.text.tokens import Tokens
from mvtui.workflows.report.terms import TermVocabulary

WORDS = ["pizza", "cold", "driver", "late", "soup", "not", "the", "was", "very", "a", ",", "but"]


@pytest.mark.parametrize("add_plain_words", [False, True])
def test_find_rows_agrees_with_extracting_all_terms(add_plain_words):
    rng = np.random.default_rng(0)
    rows = [rng.choice(WORDS, rng.integers(20)).tolist() for _ in range(500)]
    longest_term = ["not", "the", "very", "cold", "the", "was", "a", "pizza"]
    tokens = Tokens.from_rows([*rows, longest_term, []])
    vocabulary = TermVocabulary([tokens], "en")
    terms = vocabulary.extract_terms(tokens, add_plain_words=add_plain_words)
    all_keys = np.unique(terms.keys).tolist()
    assert len(all_keys) > 30

    for keys in (all_keys, *([key] for key in all_keys)):
        found_rows = vocabulary.find_rows(tokens, keys, add_plain_words=add_plain_words)
        for key in keys:
            assert found_rows[key].tolist() == np.unique(terms.rows[terms.keys == key]).tolist()
