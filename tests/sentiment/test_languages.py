"""The choice of a bundled model for each row."""

import pickle

import numpy as np
import pytest

import mvtui
from mvtui.plugin import Batch

ROWS = [
    ("Awful service.", "en", "negative"),
    ("Grozna usluga, nikad više.", "hr", "negative"),
    ("The staff were friendly and the food was great.", "en", "positive"),
    ("Odlično", "hr", "positive"),
    ("Rude", "en", "negative"),
]
TEXTS = [text for text, _, _ in ROWS]


def get_results(records):
    return [(record["text"], record["language"], record["polarity"]) for record in records]


def test_each_interface_reads_a_row_in_its_own_language(cli, tmp_path):
    (path := tmp_path / "mixed.txt").write_text("\n".join(TEXTS), encoding="utf-8")
    assert get_results(cli("predict", *TEXTS, "--json").json) == ROWS
    assert get_results(cli("predict", "--file", path, "--lang", "auto", "--json").json) == ROWS
    assert get_results(cli("explain", text, "--json").json[0] for text in TEXTS) == ROWS
    assert get_results(mvtui.predict(TEXTS).to_dicts()) == ROWS
    assert [mvtui.explain(text).language for text in TEXTS] == [language for _, language, _ in ROWS]


def test_a_row_scores_the_same_as_with_its_language_forced():
    for (text, language, _), score in zip(ROWS, mvtui.predict(TEXTS)["score"], strict=True):
        assert mvtui.predict([text], lang=language)["score"][0] == score


def test_a_forced_language_applies_to_every_row_and_abstentions_get_a_hint(cli, tmp_path):
    (path := tmp_path / "english.txt").write_text(f"{TEXTS[2]}\n" * 6, encoding="utf-8")
    result = cli("predict", "--file", path, "--lang", "hr", "--json")
    assert get_results(result.json) == [(TEXTS[2], "hr", None)] * 6
    assert "6 of 6 texts got no answer" in result.stderr


@pytest.mark.parametrize("text", ["xqzw wzqx", "Das Essen schmeckte schrecklich und kam viel zu spät", ""])
def test_other_languages_get_no_answer_and_no_tree(cli, text):
    [record] = cli("explain", text, "--json").json
    assert (record["polarity"], record["nodes"]) == (None, [])


def test_clauses_take_the_given_languages():
    predictor = mvtui.load()
    scored = predictor.score_clauses(Batch(["super", "super"]), np.array(["hr", "en"]))
    expected = [mvtui.load(lang=language).score_texts(["super"]).scores[0] for language in ("hr", "en")]
    assert scored.scores == pytest.approx(expected)


def test_a_predictor_can_be_sent_to_a_worker():
    predictor = mvtui.load()
    copy = pickle.loads(pickle.dumps(predictor))
    assert np.array_equal(copy.score_texts(TEXTS).scores, predictor.score_texts(TEXTS).scores)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--lang", "de"], "auto"),
        (["--lang", "en", "--run", 1], "--lang applies to the bundled models"),
        (["--pretrained", "--run", 1], "--pretrained applies to the bundled models"),
    ],
)
def test_invalid_options_are_named(cli, options, message):
    assert message in cli("predict", "dobro", *options, ok=False).stderr
