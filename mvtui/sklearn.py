"""Any plugin's model as a scikit-learn estimator. Fitting one stores no run."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from mvtui import notifications
from mvtui.api.arguments import ReadKeywords, build_read_options, resolve_sources
from mvtui.arrays import Floats
from mvtui.data.dataset import Dataset
from mvtui.errors import MvtuiError
from mvtui.io.options import ReadOptions
from mvtui.io.schema.cell_types import normalize_label
from mvtui.io.table import Source
from mvtui.plugin import registry
from mvtui.store.model_files import SavedModel, create_temporary_copy
from mvtui.workflows.datasets.loading import load_dataset, load_labelled_dataset
from mvtui.workflows.features.model import FeatureModel
from mvtui.workflows.sentiment.prediction import predict_tables
from mvtui.workflows.sentiment.predictors import Predictor
from mvtui.workflows.themes.annotation import Annotator
from mvtui.workflows.training.context import create_standalone_context
from mvtui.workflows.training.trainer import validate_seed

Texts = Source | Iterable[str]


def _flatten_column(values: Any, argument: str) -> list[Any]:
    """Return the cells of an iterable, a series, or a frame or array of one column. A missing one is None."""
    if isinstance(values, str | bytes) or not hasattr(values, "__iter__"):
        raise MvtuiError(f"{argument} must hold one value per text, not be a {type(values).__name__}.")
    if hasattr(values, "iloc"):
        values = values.to_numpy(object, na_value=None)
    elif hasattr(values, "to_numpy"):
        values = values.to_numpy()
    cells = values.tolist() if isinstance(values, np.ndarray) else list(values)
    if any(isinstance(cell, list | tuple) and len(cell) != 1 for cell in cells):
        raise MvtuiError(f"{argument} must have one column. Select it before passing {argument}.")
    return [cell[0] if isinstance(cell, list | tuple) else cell for cell in cells]


def _resolve_texts(X: Texts) -> Source:
    """Return `X` as a list of texts, unless it is a file or a frame whose text column must be inferred."""
    if isinstance(X, str | Path) or len(getattr(X, "columns", ())) > 1:
        return X  # type: ignore[return-value]
    return _flatten_column(X, "X")


def _is_empty(source: Source) -> bool:
    return isinstance(source, list) and not source


class _Estimator(BaseEstimator):  # type: ignore[misc]
    model: str
    preset: str | None
    settings: Mapping[str, object] | None
    seed: int

    def _train_model(self, data: Dataset, kind: str) -> SavedModel:
        spec = registry.get_model_spec(self.model)
        if spec.kind != kind:
            raise MvtuiError(f"model={self.model!r} gives {spec.kind}, and this estimator needs {kind}.")
        validate_seed(self.seed)
        settings = spec.configure(self.preset, self.settings)
        model = spec.train_and_validate(data, settings, create_standalone_context(self.seed))
        return create_temporary_copy(spec.name, model, data.labels)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


class SentimentClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """A sentiment model that never abstains, since scikit-learn requires a class for every row."""

    def __init__(
        self,
        model: str = "mvrnn",
        *,
        preset: str | None = None,
        settings: Mapping[str, object] | None = None,
        label_order: Sequence[object] | None = None,
        seed: int = 0,
    ) -> None:
        self.model, self.preset, self.settings, self.seed = model, preset, settings, seed
        self.label_order = label_order

    def fit(self, X: Texts, y: Iterable[object]) -> Self:
        texts, labels = _flatten_column(X, "X"), _flatten_column(y, "y")
        if not texts or len(texts) != len(labels):
            raise MvtuiError(f"X and y need equal, nonzero lengths, not {len(texts):,} and {len(labels):,}.")
        if any(label is None or label != label for label in labels):
            raise MvtuiError("y has missing values. Drop those rows from X and y.")
        keywords = ReadKeywords() if self.label_order is None else ReadKeywords(label_order=self.label_order)
        classes = np.unique(labels)
        with notifications.suppress_notes():
            data = load_labelled_dataset(resolve_sources(texts, labels), build_read_options(keywords))
            assert data.labels is not None
            columns = _find_class_columns(classes, data.labels.names)
            self.predictor_ = Predictor(self._train_model(data, "sentiment"))
        self.classes_, self.columns_ = classes, columns
        return self

    def predict_proba(self, X: Texts) -> Floats:
        check_is_fitted(self)
        if _is_empty(source := _resolve_texts(X)):
            return np.empty((0, len(self.classes_)))
        chunks = predict_tables(self.predictor_, [source], ReadOptions())
        probabilities: Floats = np.concatenate([scores.probabilities for _, scores in chunks])[
            :, self.columns_
        ]
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        return probabilities

    def predict(self, X: Texts) -> NDArray[Any]:
        class_indices = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[class_indices])


def _find_class_columns(classes: NDArray[Any], label_names: Sequence[str]) -> list[int]:
    """Return the index in `label_names` of each of `classes`."""
    indices = {normalize_label(name): index for index, name in enumerate(label_names)}
    keys = [normalize_label(str(label)) for label in classes]
    if len(set(keys)) < len(keys) or not set(keys) <= set(indices):
        raise MvtuiError(
            f"The classes of y were read as {', '.join(label_names)}. "
            "Use one spelling of each, and list them in label_order=, worst first."
        )
    return [indices[key] for key in keys]


class FeatureTransformer(TransformerMixin, _Estimator):  # type: ignore[misc]
    """Converts texts to dense feature vectors. Each column is named after its feature's top words."""

    def __init__(
        self,
        model: str = "doc2feat",
        *,
        preset: str | None = None,
        settings: Mapping[str, object] | None = None,
        seed: int = 0,
    ) -> None:
        self.model, self.preset, self.settings, self.seed = model, preset, settings, seed

    def fit(self, X: Texts, y: object = None) -> Self:
        if _is_empty(source := _resolve_texts(X)):
            raise MvtuiError("X has no texts.")
        with notifications.suppress_notes():
            data = load_dataset([source], labelled=False)
            self.features_ = FeatureModel(self._train_model(data, "features"))
        return self

    def fit_transform(self, X: Texts, y: object = None) -> Floats:
        source = _resolve_texts(X)  # once, because a generator cannot be read twice
        return self.fit(source).transform(source)

    def transform(self, X: Texts) -> Floats:
        check_is_fitted(self)
        return Annotator.from_features(self.features_).compute_matrix([_resolve_texts(X)])

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        model = self.features_.model
        top_words = (" ".join(word for word, _ in model.words(index, 3)) for index in range(model.size))
        return np.array([f"{index} {words}" for index, words in enumerate(top_words)], object)
