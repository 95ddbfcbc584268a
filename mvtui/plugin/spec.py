"""The declaration of a model, which the host reads without importing the implementation."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, cast

from mvtui.arrays import Mask
from mvtui.data.dataset import Dataset
from mvtui.data.word_vectors import WordVectors
from mvtui.errors import MvtuiError, create_unknown_name_error
from mvtui.plugin.models import Context, Features, Model, Sentiment
from mvtui.plugin.settings import NoSettings, parse_settings

_PROTOCOLS: dict[str, tuple[type, str]] = {
    "sentiment": (Sentiment, "predict and save"),
    "features": (Features, "size, cutoff, transform, words and save"),
}


@dataclass(frozen=True)
class LazyFunction:
    target: str

    def resolve(self) -> Callable[..., Any]:
        return cast(Callable[..., Any], pkgutil.resolve_name(self.target))

    def __call__(self, *arguments: Any) -> Any:
        return self.resolve()(*arguments)


def lazy(target: str) -> Callable[..., Any]:
    """Return the function `package.module:name`, imported on its first call so that startup stays fast."""
    return LazyFunction(target)


@dataclass(frozen=True, kw_only=True)
class ModelSpec:
    name: str
    kind: Literal["sentiment", "features"]
    summary: str
    train: Callable[[Dataset, Any, Context], Model]
    load: Callable[[Path], Model]
    settings: type = NoSettings
    presets: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    bundled: Mapping[str, Path] = field(default_factory=dict)
    """Pretrained model directories by language code."""
    needs: str | None = None
    """A requirement besides the data, such as "a download". `compare` skips the model unless it is named."""
    embed: Callable[[Dataset, int, Context], WordVectors] | None = None
    """Learns word vectors of a given dimension from a corpus, for `Context.vectors`."""
    train_with_holdout: Callable[[Dataset, Mask, Any, Context], tuple[Model, Sentiment]] | None = None
    """Replaces two calls of `train`, to share work between them. It gets all rows and a holdout mask, and
    returns the model of all rows and a model that has not seen the held-out labels."""

    def configure(self, preset: str | None = None, values: Mapping[str, object] | None = None) -> Any:
        """Return the settings: the defaults, overridden by `preset`, overridden by `values`."""
        if preset is not None and preset not in self.presets:
            raise create_unknown_name_error(f"{self.name} preset", preset, self.presets)
        return parse_settings(self.settings, {**(self.presets[preset] if preset else {}), **(values or {})})

    def train_and_validate(self, data: Dataset, settings: object, context: Context) -> Model:
        return self.validate_model(self.train(data, settings, context))

    def validate_model(self, model: Model) -> Model:
        """Return `model` if it implements the protocol of `kind`."""
        protocol, members = _PROTOCOLS[self.kind]
        if not isinstance(model, protocol):
            raise MvtuiError(
                f"Training '{self.name}' must return a model with {members}; it returned {model!r:.60}."
            )
        return model
