"""The reviews that row numbers refer to: a run's corpus, or input files."""

from collections.abc import Iterator, Sequence

from mvtui.errors import MvtuiError
from mvtui.io.options import ReadOptions
from mvtui.io.table import Source
from mvtui.store.database import Store
from mvtui.store.runs import RunRef
from mvtui.text.tokenizers import get_tokenizer
from mvtui.text.tokens import Tokens
from mvtui.workflows.datasets.loading import load_dataset
from mvtui.workflows.features.listing import get_feature_run
from mvtui.workflows.report.source import StoredReviews


class ReviewTexts:
    """The reviews of `sources`, which are held in memory as `file_texts`, or else those of the run."""

    def __init__(
        self,
        store: Store,
        reference: RunRef,
        sources: Sequence[Source] = (),
        options: ReadOptions | None = None,
    ) -> None:
        self.file_texts: list[str] = []
        self._stored = None if sources else StoredReviews(store, get_feature_run(store, reference))
        if self._stored is None:
            dataset = load_dataset(sources, options or ReadOptions(), labelled=False)
            self.file_texts = [text for chunk in dataset.iter_chunks() for text in chunk.batch.texts]
            self._name, self._row_count = dataset.name, len(self.file_texts)
        else:
            self._name, self._row_count = f"run '{self._stored.name}'", self._stored.row_count

    def get_texts(self, rows: Sequence[int]) -> list[str]:
        """Return the text of each of `rows`, or raise `MvtuiError` for a row that is unknown or empty."""
        for row in rows:
            if not 0 <= row < self._row_count:
                raise MvtuiError(
                    f"There is no row {row} in {self._name}, whose rows are 0 to {self._row_count - 1}."
                )
        stored = self._stored
        texts = (
            [row.text for row in stored.get_rows(rows)] if stored else [self.file_texts[row] for row in rows]
        )
        for row, text in zip(rows, texts, strict=True):
            if not text.strip():
                raise MvtuiError(f"Row {row} of {self._name} has no text.")
        return texts

    def iter_token_blocks(self) -> Iterator[Tokens]:
        if self._stored is None:
            return iter([get_tokenizer()(self.file_texts)])
        return (tokens for _, tokens in self._stored.iter_token_blocks())
