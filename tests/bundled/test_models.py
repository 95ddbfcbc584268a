"""The bundled models, through the command line."""

import unicodedata
from itertools import pairwise

import pytest

from benchmarks.bundled_data import UNLISTED_NOUNS
from mvtui.store.database import Store
from mvtui.workflows.model_loading import load_bundled_model
from mvtui.workflows.sentiment.prediction import load_predictor
from mvtui_mvrnn import BUNDLED_DIRECTORIES
from training.language import load_language
from training.orderings import measure_orderings


@pytest.fixture
def predict(cli):
    return lambda *texts, lang="hr": cli("predict", "--json", "--lang", lang, "--", *texts).json


@pytest.mark.parametrize(
    ("lang", "best_first"),
    [
        ("hr", ["vrlo dobro", "dobro", "nije dobro"]),
        ("hr", ["nije loše", "loše", "užasno loše"]),
        ("hr", ["užasno dobro", "dobro", "donekle dobro", "pomalo loše", "loše"]),
        ("hr", ["skupo, ali odlično", "odlično, ali skupo"]),
        ("en", ["very good", "good", "not good"]),
        ("en", ["not bad", "bad", "terribly bad"]),
        ("en", ["slow, but delicious", "delicious, but slow"]),
    ],
)
def test_operators_order_phrases(predict, lang, best_first):
    scores = [row["score"] for row in predict(*best_first, lang=lang)]
    assert all(better > worse for better, worse in pairwise(scores)), scores


@pytest.mark.parametrize("lang", BUNDLED_DIRECTORIES)
def test_orderings_hold_on_held_out_pairs(cli, lang):
    results = measure_orderings(load_language(lang), load_predictor(Store(), language=lang))
    for kind, (share, phrase_count) in results.items():
        assert phrase_count > 500 and share > 0.95, kind


@pytest.mark.parametrize(
    ("lang", "polarity", "texts"),
    [
        ("hr", "positive", ["užasno dobro", "Konobarica je bila jako ljubazna.", "nemam što prigovoriti"]),
        ("hr", "positive", ["lepo i uvek sveže", "mnogo dobra klopa", "hljeb je bio baš lijep"]),
        ("hr", "positive", ["super😀😀", "😍", ": )"]),
        ("hr", "positive", ["nije loše", "pizza je super", "niske cijene", "stiglo prije roka", "suuuper"]),
        ("hr", "negative", ["dostava kasni", "male porcije", "visoke cijene", "niska kvaliteta"]),
        ("hr", "negative", ["nisu donijeli sok", "čekali smo sat i pol", "Aplikacija se stalno ruši."]),
        ("hr", "negative", ["nisu doneli hleb", "kahva je bila hladna", "😡😡", "👎"]),
        (
            "hr",
            "neutral",
            ["dostava", "baterija", "stol", "Film je snimljen 1999. u Zagrebu.", "Naručili smo dvije juhe."],
        ),
        ("en", "positive", ["awfully good", "Works like a charm.", "I couldn't be happier"]),
        ("en", "negative", ["It stopped working after a week.", "We waited an hour.", "would not recommend"]),
        ("en", "positive", ["not bad", "high quality", "low prices", "better than expected"]),
        ("en", "negative", ["low quality", "high prices", "the app won't load"]),
        ("en", "neutral", ["price", "service", "table", "The film is set in London."]),
    ],
)
def test_everyday_texts_get_their_polarity(predict, lang, polarity, texts):
    assert {row["text"]: row["polarity"] for row in predict(*texts, lang=lang)} == dict.fromkeys(
        texts, polarity
    )


@pytest.mark.parametrize(
    ("lang", "plain", "typed"),
    [
        ("hr", "loše", "lose"),
        ("hr", "loše", "LOŠE"),
        ("hr", "loše", unicodedata.normalize("NFD", "loše")),
        ("hr", "odlično", "odlicno"),
        ("hr", "vrlo dobro", "врло добро"),
        ("hr", "svađa", "svadja"),
        ("en", "isn't good", "isn’t good"),
        ("en", "good bad", "good<br />bad"),
    ],
)
def test_spelling_does_not_matter(predict, lang, plain, typed):
    expected, actual = predict(plain, typed, lang=lang)
    assert expected["score"] is not None and actual["score"] == expected["score"]


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("hr", "xqzt vbnm"),
        ("hr", "asdfgh jklč qwrtz"),
        ("hr", "very good"),
        ("hr", "The pizza was super and the hotel is top."),
        ("hr", "Das Essen war wirklich schlecht."),
        ("hr", "这家餐厅很好"),
        ("en", "Service client horrible, produit cassé"),
        ("en", "xqzt vbnm"),
        ("en", "Hrana je bila odlična, a pizza super."),
    ],
)
def test_gibberish_and_other_languages_get_no_answer(predict, lang, text):
    [row] = predict(text, lang=lang)
    assert (row["label"], row["polarity"], row["score"], row["probabilities"]) == (None,) * 4


def test_the_last_words_of_a_long_text_count(predict):
    start = "stol " * 10_000
    praise, complaint = predict(start + "Odlično! " * 2_000, start + "Užasno! " * 2_000)
    assert (praise["polarity"], complaint["polarity"]) == ("positive", "negative")


def test_the_models_together_are_under_15_megabytes():
    assert (
        sum(path.stat().st_size for folder in BUNDLED_DIRECTORIES.values() for path in folder.iterdir())
        < 15e6
    )


@pytest.mark.parametrize(
    ("lang", "word"),
    [("en", word) for word in ("table", "the", "so", "only", "very", "if")]
    + [("hr", word) for word in ("stol", "stol,", "je", "samo", "vrlo", "dostava.")],
)
def test_a_repeated_neutral_word_stays_neutral(predict, lang, word):
    assert [row["polarity"] for row in predict(word, f"{word} " * 10_000, lang=lang)] == ["neutral"] * 2


@pytest.mark.parametrize(("lang", "frame"), [("en", "this is the {}"), ("hr", "ovo je {}")])
def test_a_word_without_evidence_changes_no_score(predict, lang, frame):
    nouns = UNLISTED_NOUNS[lang].split()
    assert not load_bundled_model(lang).model.vocabulary.lexicon.find_entries(nouns).any()
    rows = predict(*map(frame.format, ["", "-", *nouns]), lang=lang)
    assert {(row["polarity"], row["score"]) for row in rows} == {("neutral", rows[0]["score"])}
