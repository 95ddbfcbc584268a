"""Knowledge distillation: a teacher model's predictions for the unlabelled nodes become extra targets."""

import numpy as np

from mvtui.plugin import Batch, Context, Dataset, Ints
from mvtui_mvrnn.kernels.backward import Examples
from mvtui_mvrnn.preprocessing.tree_builder import compute_spans
from mvtui_mvrnn.training.examples import Corpus

_TOTAL_WEIGHT = 0.5
"""Of all the phrases together, relative to that of all the labels."""
_MAX_PHRASES = 30_000
_MAX_PHRASE_TOKENS = 40
_PHRASES_PER_BATCH = 1000


class Teacher:
    def __init__(self, model: str, data: Dataset, corpus: Corpus, context: Context) -> None:
        self._model, self._data, self._examples, self._context = model, data, corpus.examples, context
        starts, ends = compute_spans(corpus.examples.forest)
        unlabelled = np.flatnonzero((corpus.examples.target_rows < 0) & (ends - starts <= _MAX_PHRASE_TOKENS))
        self._nodes = np.sort(np.random.default_rng(context.seed).permutation(unlabelled)[:_MAX_PHRASES])
        tokens = data.whole().tokens()
        # A leaf may stand for several tokens that the lexicon merged.
        self._phrases = tokens.spans(
            *(corpus.token_offsets[bounds[self._nodes]] for bounds in (starts, ends))
        )

    def label_phrases(self, trees: Ints) -> Examples:
        """Return the examples with the phrases' targets. The teacher sees only the labels of `trees`."""
        examples, phrase_count = self._examples, len(self._nodes)
        teacher = self._context.fit(
            self._model, self._data.subset(np.isin(np.arange(self._data.rows), trees))
        )
        weight = _TOTAL_WEIGHT * self._data.rows / max(phrase_count, 1)
        targets = [examples.targets]
        for start in range(0, phrase_count, _PHRASES_PER_BATCH):
            self._context.progress("Labelling phrases", start, phrase_count)
            phrases = self._phrases.take(np.arange(start, min(start + _PHRASES_PER_BATCH, phrase_count)))
            targets.append(weight * teacher.predict(Batch(list(map(" ".join, phrases.rows())))).probabilities)
        target_rows = examples.target_rows.copy()
        target_rows[self._nodes] = len(examples.targets) + np.arange(phrase_count)
        all_targets = np.ascontiguousarray(np.concatenate(targets), np.float32)
        return examples._replace(target_rows=target_rows, targets=all_targets)
