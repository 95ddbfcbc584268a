import unicodedata
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mvtui.plugin import WHITESPACE, WORDS, Batch, Break, breaks, fold
from mvtui.text import bulk_tokenizer
from mvtui.text.tokenizers import get_tokenizer

TEXT_FRAGMENTS = [
    *"aščćđžŠĐљњ .,!?:;()-'’<>&/\n\t\u00a0\u030c😀\x1b0",
    "&quot;",
    "<br />",
    "n't",
    ": )",
    "\x1b[31m",
]
TEXT_FRAGMENTS += ["aa", "Žž", "\x1c", "\x85"]
TEXTS = st.lists(st.sampled_from(TEXT_FRAGMENTS), max_size=30).map("".join) | st.text(max_size=30)


def tokenize_text(text, name=WORDS):
    return Batch([text]).tokens(name).rows()[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("врло добро", "vrlo dobro"),
        ("Љубазан, ЊЕЖАН", "ljubazan , nježan"),
        ("los\u030ce LOŠE", "loše loše"),
        ("čaša đak", "čaša đak"),
        ("isn’t good", "is n't good"),
        ("isn't good", "is n't good"),
        ("super😀😀", "super 😀 😀"),
        ("fino : ) ali : (", "fino :) ali :("),
        ("fino:))) ;-)", "fino :) ;-)"),
        ("good<br />bad", "good bad"),
        ("&quot;lo&scaron;e&quot;", '" loše "'),
        ("&amp;quot;fino&amp;quot; &amp; brzo", '" fino " & brzo'),
        ("\x1b[31mcrveno\x1b[0m", "crveno"),
        ("vrlo [smijeh] dobro", "vrlo [ smijeh ] dobro"),
        ("NA null None", "na null none"),
        ("ne-dobro - 4,5 ili 10/10", "ne dobro - 4,5 ili 10/10"),
        ("superrrrr!!!", "superr !"),
        ("cijena <skupo a kvaliteta> slaba", "cijena < skupo a kvaliteta > slaba"),
        ("prvi\nred\u00a0drugi", "prvi red drugi"),
    ],
)
def test_word_tokenizer_output(text, expected):
    assert tokenize_text(text) == expected.split()


def test_whitespace_tokens_are_not_normalized():
    assert tokenize_text("Dobro,  ali\nSKUPO!", WHITESPACE) == ["Dobro,", "ali", "SKUPO!"]


def test_fold_drops_diacritics():
    assert [fold(word) for word in ("Čaša", "đak", "ђак", "los\u030ce")] == ["casa", "djak", "djak", "lose"]


def test_long_document_is_not_truncated():
    assert len(tokenize_text("dobro " * 10_001)) == 10_001


@given(TEXTS, st.sampled_from([WORDS, WHITESPACE]))
def test_each_token_has_a_span_in_order(text, name):
    spans = get_tokenizer(name).find_spans(text)
    assert len(spans) == len(tokenize_text(text, name))
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert spans == sorted(spans)


def test_spans_index_the_original_text():
    text = "Љубав, lo&scaron;e<br />OK : )"
    assert [text[start:end] for start, end in get_tokenizer().find_spans(text)] == [
        "Љубав",
        ",",
        "lo&scaron;e",
        "OK",
        ": )",
    ]


@given(st.lists(TEXTS, max_size=6))
def test_row_is_independent_of_its_batch(rows):
    tokens = Batch(rows).tokens()
    assert tokens.rows() == [tokenize_text(text) for text in rows]
    assert breaks(tokens).tolist() == [level for text in rows for level in breaks(Batch([text]).tokens())]


@given(st.lists(TEXTS, min_size=1, max_size=6), st.sampled_from([WORDS, WHITESPACE]))
def test_large_and_small_batches_give_equal_tokens(rows, name):
    small = get_tokenizer(name)(rows)
    with mock.patch.object(bulk_tokenizer, "MIN_CHARACTERS_TO_COMPILE", 0):
        large = get_tokenizer(name)(rows)
    assert large.words == small.words
    assert (large.ids.tolist(), large.offsets.tolist()) == (small.ids.tolist(), small.offsets.tolist())


@given(st.text("abcčćdđsšzž ", max_size=30))
def test_case_and_composition_do_not_matter(text):
    assert tokenize_text(unicodedata.normalize("NFD", text.upper())) == tokenize_text(text)


def test_clauses_break_at_contrast_and_punctuation():
    tokens = Batch(["Hrana je fina, ali kasni. Skupo, hladno i malo :)"]).tokens()
    boundaries = [
        (word, level) for word, level in zip(tokens.rows()[0], breaks(tokens), strict=True) if level
    ]
    levels = [Break.ROW, Break.CONTRAST, Break.SENTENCE, Break.COMMA, Break.AND]
    assert boundaries == list(zip(["hrana", "ali", "skupo", "hladno", "i"], levels, strict=True))


def test_coverage_counts_words_only():
    tokens = Batch(["dobro qxz !!! 5", "...", "😀", ""]).tokens()
    known = np.array([word != "qxz" for word in tokens.words])
    assert tokens.coverage(known).tolist() == [0.5, 0, 1, 0]
