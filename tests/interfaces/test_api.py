import pandas as pd
import polars as pl
import pytest

import mvtui


@pytest.fixture
def frame(reviews_path):
    return pd.read_csv(reviews_path)


def test_paths_lists_and_frames_give_the_same_run(reviews_path, frame):
    stored_runs = [
        mvtui.train("tfidf", reviews_path),
        mvtui.train("tfidf", str(reviews_path)),
        mvtui.train("tfidf", frame),
        mvtui.train("tfidf", pl.read_csv(reviews_path)),
        mvtui.train("tfidf", list(frame.text), list(frame.label)),
    ]
    assert len({run.fingerprint for run in stored_runs}) == 1
    assert mvtui.runs() == stored_runs[::-1]


def test_api_and_cli_agree(cli, reviews_path, frame):
    run = mvtui.train("tfidf", reviews_path)
    expected = [
        row["score"] for row in cli("predict", "--file", reviews_path, "--run", run.id, "--json").json
    ]
    for texts in (reviews_path, frame, list(frame.text)):
        assert mvtui.predict(texts, run)["score"].to_list() == pytest.approx(expected, abs=1e-4)
    assert mvtui.evaluate(mvtui.load(run), reviews_path).metrics["accuracy"] == 1


def test_string_is_one_text_and_never_opens_file(reviews_path):
    assert mvtui.predict("vrlo dobro")["polarity"].to_list() == ["positive"]
    assert mvtui.predict([]).shape[0] == 0
    assert mvtui.predict([None, "grozno"])["polarity"].to_list() == [None, "negative"]
    with pytest.raises(mvtui.MvtuiError, match="Path"):
        mvtui.predict(str(reviews_path))


def test_invalid_arguments_are_reported(reviews_path):
    with pytest.raises(mvtui.MvtuiError, match="2 texts but 1 labels"):
        mvtui.train("tfidf", ["a", "b"], [1])
    with pytest.raises(TypeError, match="epochs"):
        mvtui.train("mvrnn", reviews_path, epochs=3)
