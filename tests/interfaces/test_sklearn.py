import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mvtui
from mvtui.sklearn import FeatureTransformer, SentimentClassifier


@pytest.fixture
def frame(reviews_path):
    return pd.read_csv(reviews_path)


def test_classifier_keeps_callers_classes(frame):
    stars = np.where(frame.label == "positive", 10, 2)
    assert (
        cross_val_score(SentimentClassifier("tfidf"), frame.text, stars, cv=3, scoring="roc_auc").min() > 0.95
    )
    fitted = SentimentClassifier("tfidf", label_order=["z", "a"]).fit(
        frame.text, np.where(stars > 5, "a", "z")
    )
    assert list(pickle.loads(pickle.dumps(fitted)).predict(["fina juha", "grozna juha"])) == ["a", "z"]
    assert mvtui.runs() == []


def test_transformer_works_in_pipeline(example_path):
    table = pd.read_csv(example_path)
    pipeline = make_pipeline(FeatureTransformer(), StandardScaler(), LogisticRegression())
    assert cross_val_score(pipeline, table.tekst, table.ocjena > 3, cv=3, scoring="roc_auc").mean() > 0.6
    fitted = FeatureTransformer().fit(table.tekst)
    assert fitted.transform(["hladna pizza"]).shape == (1, len(fitted.get_feature_names_out()))


CONTAINERS = {
    "pandas frame": lambda values: pd.DataFrame({"anything": values}),
    "polars frame": lambda values: pl.DataFrame({"anything": values}),
    "polars series": pl.Series,
    "column array": lambda values: np.array(values).reshape(-1, 1),
    "nested list": lambda values: [[value] for value in values],
    "generator": lambda values: (value for value in values),
}


@pytest.mark.parametrize("wrap", CONTAINERS.values(), ids=CONTAINERS)
def test_estimators_accept_any_single_column(frame, wrap):
    texts, labels = list(frame.text), list(frame.label)
    classifier = SentimentClassifier("tfidf").fit(wrap(texts), wrap(labels))
    assert classifier.predict(wrap(texts)).tolist() == labels
    expected = FeatureTransformer().fit(texts).transform(texts)
    np.testing.assert_array_equal(FeatureTransformer().fit_transform(wrap(texts)), expected)


def test_empty_list_gives_empty_result(frame):
    classifier = SentimentClassifier("tfidf").fit(frame.text, frame.label)
    assert classifier.predict([]).shape == (0,)
    assert classifier.predict_proba([]).shape == (0, 2)
    transformer = FeatureTransformer().fit(frame.text)
    assert transformer.transform([]).shape == (0, len(transformer.get_feature_names_out()))


@pytest.mark.parametrize(
    "method",
    [
        SentimentClassifier().predict,
        SentimentClassifier().predict_proba,
        FeatureTransformer().transform,
        FeatureTransformer().get_feature_names_out,
    ],
)
def test_unfitted_estimator_raises_not_fitted_error(method):
    with pytest.raises(NotFittedError):
        method(["fina juha"])


@pytest.mark.parametrize(
    ("texts", "labels", "expected_message"),
    [
        ([], [], "X and y"),
        (["fino", "grozno"], [1], "not 2 and 1"),
        (["fino", "grozno"], [1, None], "y has missing"),
        (["fino", "grozno"], [[1, 0], [0, 1]], "y must have one column"),
        ("fino", [1], "X must hold"),
        (["fino", "grozno"] * 5, ["jabuka", "kruška"] * 5, "label_order="),
    ],
)
def test_errors_name_arguments(texts, labels, expected_message):
    with pytest.raises(mvtui.MvtuiError, match=expected_message) as error:
        SentimentClassifier("majority").fit(texts, labels)
    assert "--" not in str(error.value)
