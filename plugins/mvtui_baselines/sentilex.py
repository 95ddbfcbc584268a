"""The 2014 paper's SentiLex baseline: the sign of the sum of a lexicon's +1, 0 or −1 for each word."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mvtui.plugin import (
    Batch,
    Context,
    Dataset,
    Floats,
    Ints,
    Labels,
    MvtuiError,
    Predictions,
    Tokens,
    load_state,
    row_sums,
    save_state,
)
from mvtui_baselines import SentilexSettings
from mvtui_baselines.lexicon import Lexicon, load_lexicon, select_bundled_lexicon
from mvtui_baselines.ngrams import WordHasher, find_keys

_FILE_NAME = "sentilex.npz"
_MAX_SUM = 3
_MIN_POLARITY_PROBABILITY = 0.51


@dataclass(frozen=True)
class Sentilex:
    lexicon: Lexicon
    distributions: Floats
    """A row for each sum from −3 to 3."""
    prefix_keys: Ints
    """Of the training words, sorted."""

    def predict(self, batch: Batch) -> Predictions:
        tokens = batch.tokens()
        signs = self.lexicon.get_signs(tokens.words)
        is_known = (
            ~np.isnan(signs) | find_keys(self.prefix_keys, WordHasher.from_words(tokens.words).prefix_keys)[1]
        )
        return Predictions(self.distributions[_compute_sum_indices(tokens, signs)], tokens.coverage(is_known))

    def save(self, directory: Path) -> None:
        save_state(
            directory / _FILE_NAME,
            by_sum=self.distributions,
            stems=self.prefix_keys,
            **self.lexicon.to_state(),
        )


def load_model(directory: Path) -> Sentilex:
    state = load_state(directory / _FILE_NAME)
    return Sentilex(Lexicon.from_state(state), state["by_sum"], state["stems"])


def train_model(data: Dataset, settings: SentilexSettings, context: Context) -> Sentilex:
    context.progress("counting", 0, 0)
    batch = data.whole()
    assert data.labels is not None and batch.targets is not None
    tokens = batch.tokens()
    lexicon = (
        select_bundled_lexicon(tokens)
        if settings.lexicon is None
        else load_lexicon(settings.lexicon, context)
    )
    signs = lexicon.get_signs(tokens.words)
    if not np.nan_to_num(signs)[tokens.ids].any():
        raise MvtuiError(
            "The lexicon rates no word of the training texts. Set `lexicon` to one in their language."
        )
    label_counts = np.eye(2 * _MAX_SUM + 1)[_compute_sum_indices(tokens, signs)].T @ batch.targets
    prefix_keys = np.unique(WordHasher.from_words(tokens.words).prefix_keys[tokens.ids])
    return Sentilex(lexicon, _estimate_distributions(label_counts, data.labels), prefix_keys)


def _compute_sum_indices(tokens: Tokens, signs: Floats) -> Ints:
    sums = row_sums(np.nan_to_num(signs)[tokens.ids], tokens.offsets)
    return sums.clip(-_MAX_SUM, _MAX_SUM).astype(np.int64) + _MAX_SUM


def _estimate_distributions(label_counts: Floats, labels: Labels) -> Floats:
    """The sum's sign decides the polarity, if a label has it. `label_counts` only set the confidence."""
    distributions: Floats = (label_counts + 0.5) / (label_counts + 0.5).sum(axis=1, keepdims=True)
    polarities = 1 + np.sign(np.arange(-_MAX_SUM, _MAX_SUM + 1))
    for row, polarity in zip(distributions, polarities, strict=True):
        has_polarity = labels.polarities == polarity
        if 0 < (probability := row[has_polarity].sum()) < _MIN_POLARITY_PROBABILITY:
            row *= np.where(
                has_polarity,
                _MIN_POLARITY_PROBABILITY / probability,
                (1 - _MIN_POLARITY_PROBABILITY) / (1 - probability),
            )
    return distributions
