import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mvtui.plugin import Batch, Break, breaks
from mvtui.text.segmentation import find_fine_breaks

WORDS = "hrana dostava je odlična spora i a no samo što the food was great and 2 5 , . ( 😀"
TEXTS = st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join)


def split_clauses(text, find_breaks=find_fine_breaks):
    tokens = Batch([text]).tokens()
    starts = np.flatnonzero(find_breaks(tokens) >= Break.COMMA)
    clauses = tokens.spans(starts, np.append(starts[1:], len(tokens.ids)))
    return " | ".join(map(" ".join, clauses.rows()))


@pytest.mark.parametrize(
    "expected",
    [
        "dostavljač je bio bezobrazan | no pizza je bila odlična",
        "soba čista | a doručak slab",
        "hrana je odlična | i dostava kasni sat vremena",
        "ekran je oštar | i baterija traje dugo",
        "soba čista | i osoblje ljubazno",
        "brza dostava | i ukusna hrana",
        "the room was clean | and the staff were rude",
        "great food | and slow service",
        "sve super | samo što kasne",
        "fino 😀 | kasni | ( opet )",
        "hrana je brza i ukusna",
        "brza i ukusna hrana je stigla",
        "hrana i dostava su odlične",
        "pizza je velika i stigla je topla",
        "naručio sam pizzu i salatu koja je bila hladna",
        "the food and service were great",
        "i ordered pizza and it was cold",
        "they do not have good food and friendly service",
        "there is no salt in a soup",
        "naručili smo a la carte",
        "čekala sam 2 , 5 h",
        "čekali smo 20 - 30 minuta",
        "ocjena 5 , | dostava brza",
    ],
)
def test_fine_breaks(expected):
    assert split_clauses(expected.replace("| ", "")) == expected


def test_segmentation_of_saved_models_is_unchanged():
    text = "hrana je odlična i dostava kasni no čekam 2 , | 5 h"
    assert split_clauses(text.replace("| ", ""), breaks) == text


@given(st.lists(TEXTS, max_size=5))
def test_fine_breaks_of_a_row_are_independent_of_its_batch(texts):
    expected = [level for text in texts for level in find_fine_breaks(Batch([text]).tokens())]
    assert find_fine_breaks(Batch(texts).tokens()).tolist() == expected
