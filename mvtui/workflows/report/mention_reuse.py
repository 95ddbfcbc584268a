"""Reuse of a report's mentions after an edit that changes no match, such as a rename."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from mvtui.store.annotations import get_annotations
from mvtui.store.database import Store
from mvtui.workflows.report.mention_index import MentionIndex
from mvtui.workflows.report.theme_assignment import ThemeAssigner
from mvtui.workflows.themes.matcher import load_theme_matcher

ThemeSignatures = Mapping[str, Hashable]
"""For each theme, in the report's order, everything that its mentions depend on."""


def compute_theme_signatures(store: Store, run_id: int) -> ThemeSignatures:
    answers = [annotation for annotation in get_annotations(store, run_id) if annotation.kind == "answer"]
    return {
        theme.name: (
            theme.features,
            theme.definition,
            bool(theme.features) and (theme.tagged, theme.watch),  # they set a feature's threshold
            frozenset(answer.detail for answer in answers if answer.tag == theme.name),
        )
        for theme in ThemeAssigner.from_matcher(load_theme_matcher(store, run_id)).themes
    }


def renumber_mentions(
    index: MentionIndex, theme_names: Sequence[str], old: ThemeSignatures, new: ThemeSignatures
) -> MentionIndex | None:
    """Renumber `index` from `theme_names` to the `new` themes, or return None if any matches differently."""
    new_indices = {signature: theme_index for theme_index, signature in enumerate(new.values())}
    if list(old) != list(theme_names) or not len(old) == len(new) == len(new_indices):
        return None
    if set(old.values()) != set(new_indices):
        return None
    permutation = np.array(
        [new_indices[signature] for signature in old.values()], index.mentions.themes.dtype
    )
    return replace(index, mentions=replace(index.mentions, themes=permutation[index.mentions.themes]))
