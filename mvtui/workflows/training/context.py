"""The host's implementation of `Context`: progress, other models and word vectors for a training."""

import math
import shutil
import tempfile
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self, cast

from mvtui.data.dataset import Dataset
from mvtui.data.labels import Labels
from mvtui.data.word_vectors import WordVectors
from mvtui.errors import MvtuiError
from mvtui.io.word2vec_format import is_vector_file, read_vectors
from mvtui.plugin import registry
from mvtui.plugin.models import HasVectors, Sentiment
from mvtui.store import results, runs
from mvtui.store.database import Store
from mvtui.store.model_files import SavedModel, load_model
from mvtui.workflows.datasets.loading import load_dataset
from mvtui.workflows.model_loading import is_model_directory, load_run_model
from mvtui.workflows.parallel import get_thread_count

ProgressReporter = Callable[[str, int, int, dict[str, float]], None]


@dataclass(frozen=True)
class HostContext:
    seed: int
    checkpoint: Path
    cache: Path
    report_progress: ProgressReporter
    store: Store | None = None
    run_id: int | None = None
    stage_prefix: str = ""
    threads: int = field(default_factory=get_thread_count)

    def progress(self, stage: str, done: int, total: int, **metrics: float) -> None:
        if not math.isfinite(metrics.get("loss", 0)):
            raise MvtuiError("The loss became NaN or infinite. Train again with a lower learning rate.")
        finite_metrics = {name: float(value) for name, value in metrics.items() if math.isfinite(value)}
        self.report_progress(self.stage_prefix + stage, int(done), int(total), finite_metrics)

    def create_child(self, name: str) -> Self:
        """Return the context of a nested training, with its own stage prefix and checkpoint directory."""
        checkpoint = self.checkpoint / f"within-{name}"
        checkpoint.mkdir(exist_ok=True)
        return replace(self, checkpoint=checkpoint, stage_prefix=f"{self.stage_prefix}{name}: ")

    def fit(self, model: str, data: Dataset, **settings: object) -> Sentiment:
        spec = registry.get_model_spec(model)
        if spec.kind != "sentiment":
            raise MvtuiError(f"'{model}' is not a sentiment model, so it cannot be a teacher.")
        # A new checkpoint directory, because one training may fit many teachers and none may resume another.
        with tempfile.TemporaryDirectory(dir=self.checkpoint) as directory:
            child = replace(self, checkpoint=Path(directory), stage_prefix=f"{self.stage_prefix}{model}: ")
            return cast(Sentiment, spec.train(data, spec.configure(values=settings), child))

    def model(self, source: str) -> tuple[Sentiment, Labels]:
        store = self.store or Store()
        if is_model_directory(store, source):
            saved_model = load_model(Path(source))
        else:
            saved_model = self._load_dependency(store, source, "sentiment")
        if not isinstance(saved_model.model, Sentiment) or saved_model.labels is None:
            raise MvtuiError(f"{source} is not a sentiment model.")
        return saved_model.model, saved_model.labels

    def table(self, source: str) -> Dataset:
        return load_dataset([source], labelled=True)

    def vectors(self, source: str, size: int, keep_case: bool = False) -> WordVectors:
        if self.store is not None and runs.run_exists(self.store, source):
            model = self._load_dependency(self.store, source, "features").model
            if not isinstance(model, HasVectors):
                raise MvtuiError(f"Run '{source}' has no word vectors.")
            return model.word_vectors()
        if not Path(source).exists():
            raise MvtuiError(
                f"'{source}' is neither a run nor a file. Name a run, a vector file or a corpus."
            )
        if is_vector_file(Path(source)):
            return read_vectors(Path(source), keep_case=keep_case)
        for spec in registry.get_model_specs().values():
            if spec.embed is not None:
                return spec.embed(load_dataset([source], labelled=False), size, self.create_child("vectors"))
        raise MvtuiError("No installed plugin learns word vectors from a corpus. Name a vector file instead.")

    def _load_dependency(
        self, store: Store, reference: str, kind: Literal["sentiment", "features"]
    ) -> SavedModel:
        """Load the model of the run `reference`, and record that this run is built on it."""
        saved_model = load_run_model(store, reference, kind)
        if self.run_id is not None:
            results.add_dependency(store, self.run_id, runs.get_run(store, reference).id)
        return saved_model


def create_standalone_context(seed: int = 0, report: ProgressReporter = lambda *_: None) -> HostContext:
    """Return a context for training outside the store. Its directories are removed with it."""
    directory = Path(tempfile.mkdtemp(prefix="mvtui-"))
    context = HostContext(seed, directory, directory, report)
    weakref.finalize(context, shutil.rmtree, directory, ignore_errors=True)
    return context
