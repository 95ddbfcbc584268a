"""A validating wrapper around any plugin's feature model."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from mvtui.arrays import Floats
from mvtui.data.batch import Batch
from mvtui.errors import MvtuiError, format_error
from mvtui.plugin.models import Features
from mvtui.store.database import Store
from mvtui.store.model_files import SavedModel
from mvtui.store.runs import RunRef
from mvtui.workflows.model_loading import load_run_model


def transform_batch(model: Features, batch: Batch) -> Floats:
    """Return the validated result of `model.transform`, with zeros for every empty text."""
    try:
        values = np.asarray(model.transform(batch), np.float32)
    except MvtuiError:
        raise
    except Exception as error:
        raise MvtuiError(f"The model failed while computing features. {format_error(error)}") from error
    if values.shape != (len(batch), model.size):
        raise MvtuiError(
            f"The model returned shape {values.shape} for {len(batch)} rows and {model.size} features."
        )
    if not np.isfinite(values).all():
        raise MvtuiError("The model returned feature values that are NaN or infinite. Train it again.")
    is_empty = batch.is_empty
    return np.where(is_empty[:, None], np.float32(0), values) if is_empty.any() else values


def get_match_threshold(model: Features) -> np.float32:
    """Return the cut-off, kept above zero so that an all-zero row matches no feature."""
    return np.float32(max(model.cutoff, 1e-9))


def get_feature_words(model: Features, feature: int, top: int) -> list[tuple[str, float]]:
    return [(word, round(float(cosine), 4)) for word, cosine in model.words(feature, top)]


@dataclass(frozen=True)
class FeatureModel:
    """A run's model. It is picklable, for Dask."""

    saved: SavedModel

    @property
    def model(self) -> Features:
        return cast(Features, self.saved.model)

    @property
    def cutoff(self) -> np.float32:
        return get_match_threshold(self.model)

    def compute_values(self, batch: Batch) -> Floats:
        """Return a row per text and a column per feature."""
        return transform_batch(self.model, batch)

    def get_top_words(self, feature: int, top: int) -> list[tuple[str, float]]:
        return get_feature_words(self.model, feature, top)


def load_feature_model(store: Store, reference: RunRef) -> FeatureModel:
    return FeatureModel(load_run_model(store, reference, "features"))
