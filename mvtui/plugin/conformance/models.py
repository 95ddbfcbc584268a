"""Conformance checks for models."""

import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from mvtui import notifications
from mvtui.arrays import Floats
from mvtui.data.batch import Batch
from mvtui.errors import Cancelled, MvtuiError
from mvtui.example import REVIEWS
from mvtui.plugin.conformance.result import CheckResult, require, run_checks
from mvtui.plugin.spec import ModelSpec
from mvtui.workflows.datasets.loading import load_dataset
from mvtui.workflows.sentiment.scoring import score_batch
from mvtui.workflows.training.context import create_standalone_context

_SEED = 1
_GIBBERISH = ["qzxv wkpf", "xjqw vvkz qpzt"]
_PICKLE_PREFIXES = tuple(bytes([0x80, protocol]) for protocol in (2, 3, 4, 5))


def check_model(spec: ModelSpec, settings: Mapping[str, object] | None = None) -> Iterator[CheckResult]:
    """Train the model on the bundled example with `settings`, and check what the host relies on."""
    checker = _ModelChecker(spec, settings or {})
    checks = {
        "trains": checker.check_training,
        "saves and loads": checker.check_round_trip,
        "same seed, same model": checker.check_determinism,
        "rows are independent": checker.check_row_independence,
        "empty and unknown text": checker.check_unknown_text,
        "can be cancelled": checker.check_cancellation,
    }
    return run_checks("model", spec.name, checks)


def _are_close(first: Floats, second: Floats) -> bool:
    return first.shape == second.shape and np.allclose(first, second, atol=1e-4)


class _ModelChecker:
    def __init__(self, spec: ModelSpec, values: Mapping[str, object]) -> None:
        self.spec, self.settings = spec, spec.configure(values=values)
        if spec.needs and not getattr(self.settings, "vectors", True):
            self.settings = replace(self.settings, vectors=str(REVIEWS))
        with notifications.suppress_notes():
            self.data = load_dataset([REVIEWS], labelled=spec.kind == "sentiment")
        self.texts = self.data.whole().texts[:40]

    @cached_property
    def model(self) -> Any:
        return self.spec.train_and_validate(self.data, self.settings, create_standalone_context(_SEED))

    @cached_property
    def expected_output(self) -> Floats:
        return self.compute_output(self.model, self.texts)

    def compute_output(self, model: Any, texts: list[str]) -> Floats:
        """Return the model's validated output as one matrix, with a row per text."""
        if self.spec.kind == "sentiment":
            assert self.data.labels is not None
            scores = score_batch(self.spec.name, model, self.data.labels, Batch(texts))
            probabilities = scores.probabilities
            require(
                (probabilities >= 0).all() and np.allclose(probabilities.sum(axis=1), 1, atol=1e-3),
                "Each row of probabilities must be non-negative and sum to 1.",
            )
            require(((scores.coverage >= 0) & (scores.coverage <= 1)).all(), "Coverage must be from 0 to 1.")
            return np.column_stack([probabilities, scores.coverage])
        values = np.asarray(model.transform(Batch(texts)))
        expected_shape = (len(texts), model.size)
        require(values.shape == expected_shape, f"transform gave shape {values.shape}, not {expected_shape}.")
        require(np.isfinite(values).all(), "transform gave NaN or infinity.")
        return values

    def check_training(self) -> None:
        self.compute_output(self.model, self.texts)
        if self.spec.kind == "features":
            word_counts = [len(self.model.words(feature, 3)) for feature in range(self.model.size)]
            require(
                all(1 <= count <= 3 for count in word_counts), "words(feature, 3) must give 1 to 3 words."
            )

    def check_round_trip(self) -> None:
        with tempfile.TemporaryDirectory() as parent:
            (directory := Path(parent, "saved")).mkdir()
            self.model.save(directory)
            for path in directory.rglob("*"):
                content = path.read_bytes() if path.is_file() else b""
                require(
                    not (content.startswith(_PICKLE_PREFIXES) and content.endswith(b".")),
                    f"{path.name} is a pickle, which executes code when loaded. Use save_state.",
                )
            loaded_model = self.spec.load(directory.rename(Path(parent, "moved")))
            require(
                _are_close(self.compute_output(loaded_model, self.texts), self.expected_output),
                "The loaded model's output differs from the saved model's. Save all of its state.",
            )

    def check_determinism(self) -> None:
        second_model = self.spec.train(self.data, self.settings, create_standalone_context(_SEED))
        require(
            _are_close(self.compute_output(second_model, self.texts), self.expected_output),
            "Two trainings with one seed gave different outputs. Draw all randomness from context.seed.",
        )

    def check_row_independence(self) -> None:
        single_outputs = np.vstack([self.compute_output(self.model, [text]) for text in self.texts[:5]])
        require(
            _are_close(single_outputs, self.expected_output[:5]),
            "A text's output changes with the other texts in its batch.",
        )

    def check_unknown_text(self) -> None:
        self.compute_output(self.model, ["", " ", "!", "😀", "dobro " * 2000])
        output = self.compute_output(self.model, ["", *_GIBBERISH])
        if self.spec.kind == "features":
            require((output < self.model.cutoff).all(), "An empty or unknown text must match no feature.")
            return
        assert self.data.labels is not None
        # A constant model, such as a majority vote, need not abstain.
        depends_on_text = np.ptp(self.expected_output, axis=0).any()
        scores = score_batch(self.spec.name, self.model, self.data.labels, Batch(_GIBBERISH))
        require(
            not (depends_on_text and scores.answered.any()),
            "It reports coverage for gibberish, so it would never abstain. Use Tokens.coverage.",
        )

    def check_cancellation(self) -> None:
        calls = []

        def raise_cancelled(*arguments: object) -> None:
            calls.append(arguments)
            raise Cancelled

        try:
            self.spec.train(self.data, self.settings, create_standalone_context(_SEED, raise_cancelled))
        except Cancelled:
            return
        require(calls, "train never calls context.progress, so it shows no progress and cannot be cancelled.")
        raise MvtuiError("train caught Cancelled and continued. Let it propagate.")
