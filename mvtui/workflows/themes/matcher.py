"""Matching the rows of a batch against a run's themes."""

from dataclasses import dataclass, field

import numpy as np

from mvtui.arrays import Floats, Ints
from mvtui.data.batch import Batch
from mvtui.store.annotations import get_annotations
from mvtui.store.database import Store
from mvtui.store.runs import RunRef, get_run
from mvtui.text.phrase_matcher import TokenBlock, compile_pattern
from mvtui.text.seeds import Definition
from mvtui.workflows.features.model import FeatureModel, load_feature_model
from mvtui.workflows.feedback.answers import ThemeFeedback, collect_feedback, compute_digests
from mvtui.workflows.tags.model import Theme
from mvtui.workflows.themes.listing import list_themes


@dataclass(frozen=True)
class ThemeMatcher:
    """Thread-safe and picklable. Batches may hold texts or tokens."""

    themes: tuple[Theme, ...]
    model: FeatureModel
    feedback: dict[str, ThemeFeedback] = field(default_factory=dict)

    @property
    def cutoff(self) -> np.float32:
        return self.model.cutoff

    def compute_values(self, batch: Batch) -> Floats:
        """Return a column per theme: the maximum of its features, or at least 1 where its definition hits."""
        values = np.zeros((len(batch), len(self.themes)), np.float32, order="F")
        if any(theme.features for theme in self.themes):
            feature_values = self.model.compute_values(batch)
            for column, theme in enumerate(self.themes):
                if theme.features:
                    values[:, column] = feature_values[:, theme.features].max(axis=1)
        if self.feedback or any(theme.definition for theme in self.themes):
            block = TokenBlock.from_tokens(batch.tokens())
            for column, theme in enumerate(self.themes):
                hit_rows, denied_rows = find_theme_rows(
                    block, theme.definition, self.feedback.get(theme.name)
                )
                values[hit_rows, column], values[denied_rows, column] = max(1.0, float(self.cutoff)), 0
        return values


def find_theme_rows(
    block: TokenBlock, definition: Definition | None, feedback: ThemeFeedback | None
) -> tuple[Ints, list[int]]:
    """Return the rows that `definition` and `feedback` match, and those that an answer excludes."""
    positions = compile_pattern(definition).find_starts(block) if definition else np.zeros(0, np.int64)
    if feedback is None:
        return block.get_rows(positions), []
    digests = compute_digests(block.tokens)
    denied_rows = [row for row, answer in feedback.find_answered_rows(digests) if not answer.mentions]
    return block.get_rows(feedback.correct_positions(block, digests, definition, positions)), denied_rows


def load_theme_matcher(store: Store, reference: RunRef, *, untagged: bool = True) -> ThemeMatcher:
    """Return a matcher for the themes of `list_themes`."""
    themes = list_themes(store, reference, untagged=untagged)
    feedback = collect_feedback(get_annotations(store, get_run(store, reference).id))
    return ThemeMatcher(tuple(themes), load_feature_model(store, reference), feedback)
