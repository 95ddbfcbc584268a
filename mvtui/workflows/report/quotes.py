"""Reviews with the character span of the clause that was counted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from mvtui.arrays import Ints
from mvtui.text.tokenizers import Span, get_tokenizer
from mvtui.workflows.report.ratings import Ratings
from mvtui.workflows.report.source import ReviewSource

_TREE_LEAF = re.compile(r"[^ ]+")


@dataclass(frozen=True)
class Quote:
    """`row` counts from 0 in the report's reviews; `line` is the line number in the file."""

    row: int
    line: int
    text: str
    span: Span | None
    side: str | None
    label: str | None
    columns: dict[str, str | None]

    @property
    def highlights(self) -> list[Span]:
        return [self.span] if self.span else []

    @property
    def clause(self) -> str:
        return self.text[slice(*self.span)].rstrip(",;:-–— \n") if self.span else self.text


@dataclass(frozen=True)
class ClauseReference:
    """Tokens `start:end` of review `row`. An empty range refers to the whole review."""

    row: int
    start: int = 0
    end: int = 0
    side: str | None = None


@dataclass(frozen=True)
class QuoteLoader:
    source: ReviewSource
    ratings: Ratings
    token_counts: Ints

    def load_quotes(self, references: Sequence[ClauseReference]) -> list[Quote]:
        row_numbers = list(dict.fromkeys(reference.row for reference in references))
        rows = dict(zip(row_numbers, self.source.get_rows(row_numbers), strict=True))
        quotes, token_spans, previous_row = [], list[Span](), -1
        for reference in references:
            row, span = rows[reference.row], None
            if reference.end:
                if reference.row != previous_row:
                    token_spans, previous_row = self._find_token_spans(reference.row, row.text), reference.row
                if clause_spans := token_spans[reference.start : reference.end]:
                    span = clause_spans[0][0], clause_spans[-1][1]
            label = self.ratings.get_label(reference.row)
            quotes.append(Quote(reference.row, row.line, row.text, span, reference.side, label, row.cells))
        return quotes

    def _find_token_spans(self, row: int, text: str) -> list[Span]:
        spans = get_tokenizer().find_spans(text)
        if len(spans) == self.token_counts[row]:
            return spans
        # A treebank's tokens are its leaves, which the tokenizer may split differently.
        return [match.span() for match in _TREE_LEAF.finditer(text)]
