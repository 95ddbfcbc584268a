import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mvtui.plugin import (
    LANGUAGES,
    UNDETERMINED,
    Batch,
    MvtuiError,
    detect_corpus_language,
    detect_languages,
    find_majority_language,
    parse_language,
    resolve_languages,
)
from mvtui.workflows.datasets.loading import load_dataset


def detect_codes(texts):
    return [
        None if index == UNDETERMINED else LANGUAGES[index]
        for index in detect_languages(Batch(texts).tokens())
    ]


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        ("en", "Awful service.|Terrible|Cold pizza|Never again|Overpriced|I had ćevapi and they were great"),
        (
            "hr",
            "Odlično|Užas|Hladna pizza|nikad vise|Одлична храна|Gledali smo The Dark Knight i bio je dosadan",
        ),
        (None, "|ok|super pizza|10/10|😀|!!!"),
    ],
)
def test_short_texts(expected, texts):
    assert set(detect_codes(texts.split("|"))) == {expected}


@given(st.lists(st.sampled_from(["", "dobra hrana", "good food", "ok"]) | st.text(max_size=20), max_size=6))
def test_row_is_independent_of_its_batch(texts):
    assert detect_codes(texts) == [detect_codes([text])[0] for text in texts]


def test_undetermined_rows_take_the_majority_or_the_fallback():
    indices = detect_languages(Batch(["Awful service.", "ok", "Great food", "Jako dobro"]).tokens())
    assert resolve_languages(indices).tolist() == [1, 1, 1, 0]
    assert resolve_languages(indices, "hr").tolist() == [1, 0, 1, 0]
    assert find_majority_language(indices[1:], default="en") == "en"
    assert find_majority_language(indices[:0]) == "hr"


def test_corpus_language():
    assert detect_corpus_language({"the": 9, "room": 2, "je": 3}) == "en"
    assert detect_corpus_language({"the": 1, "soba": 2, "je": 3}) == detect_corpus_language({}) == "hr"


def test_codes_and_stored_names_are_parsed():
    assert [*map(parse_language, ["slavic", "hr", "english", "en"])] == ["hr", "hr", "en", "en"]
    with pytest.raises(MvtuiError, match="Unknown language 'de'"):
        parse_language("de")


@pytest.mark.parametrize(("name", "language"), [("restaurants-en", "en"), ("restaurants-hr", "hr")])
def test_accuracy_on_public_reviews(data_directory, name, language):
    data = load_dataset([data_directory / "aspects" / f"{name}-polarity.train.csv"], labelled=False)
    assert np.mean([code == language for code in detect_codes(data.whole().texts)]) > 0.98
