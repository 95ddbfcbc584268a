"""The stored reviews that match a feature or a theme, as a renderable and as a review list."""

from dataclasses import dataclass
from pathlib import Path

from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment
from rich.text import Text

from mvtui.store.database import Store
from mvtui.tui.screens.reviews import Review, ReviewListScreen, ReviewSource
from mvtui.views.features import render_document
from mvtui.views.text import get_score_style, truncate_line
from mvtui.workflows.themes.search import Document, compute_label_statistics, find_matching_documents

_MIN_SPACED_WIDTH = 60


@dataclass(frozen=True)
class DocumentLines:
    """About two lines per document, rendered lazily."""

    documents: list[Document]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if not self.documents:
            yield Text("No review matches.", "dim")
        for document in self.documents:
            yield render_document(document, max(2 * options.max_width - 24, 40))
            if options.max_width > _MIN_SPACED_WIDTH:
                yield Segment.line()


def create_document_list(store: Store, run_id: int, target: int | str) -> ReviewListScreen:
    """`target` is a feature id or a theme name."""

    def load_page(offset: int, limit: int) -> list[Review]:
        documents = find_matching_documents(store, run_id, target, offset=offset, limit=limit)
        return [
            Review(
                document.line,
                document.text,
                document.marks,
                _render_badge(document),
                document.columns,
            )
            for document in documents
        ]

    def count_reviews() -> int:
        return compute_label_statistics(store, run_id, target).documents

    def write_reviews(output_path: Path, overwrite: bool) -> None:
        import polars as pl

        from mvtui.io.writers.tables import append_result_columns, write_table

        documents = find_matching_documents(store, run_id, target, limit=count_reviews())
        schema = dict.fromkeys(documents[0].columns, pl.String)
        frame = pl.DataFrame([document.columns for document in documents], schema)
        results = {
            "text": [document.text for document in documents],
            "line": [document.line for document in documents],
            "cosine": [document.cosine for document in documents],
        }
        write_table(output_path, [append_result_columns(frame, results)], overwrite=overwrite)

    theme_name = target if isinstance(target, str) else None
    source = ReviewSource(theme_name or f"Feature {target}", count_reviews, load_page, write_reviews)
    return ReviewListScreen(source, run_id, theme_name)


def _render_badge(document: Document) -> Text:
    cosine = "" if document.cosine is None else f"{document.cosine:.2f} "
    label = "" if document.label is None else f"[{truncate_line(document.label, 8)}]"
    return Text.assemble((cosine, "dim"), (label, get_score_style(document.label_value or 0)))
