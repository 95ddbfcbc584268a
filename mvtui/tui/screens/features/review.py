"""The review queue: carried tags whose target features are uncertain."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container

from mvtui.tui.base import Page
from mvtui.tui.widgets.line import StatusLine
from mvtui.tui.widgets.pane import Pane
from mvtui.tui.widgets.table import Column, VirtualTable
from mvtui.tui.wording import format_error, format_hint
from mvtui.views.review import render_review_item
from mvtui.views.text import truncate_line
from mvtui.workflows.tags import editing, review_queue
from mvtui.workflows.tags.review_queue import ReviewItem


class TagReviewScreen(Page):
    CSS_PATH = Path(__file__).parent.with_name("screens.tcss")
    AUTO_FOCUS = "VirtualTable"
    DESCRIPTION = (
        "The old feature is on the left, then the new ones that resemble it. A ✓ marks those proposed."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Back"),
        Binding("y,enter", "accept", "Accept", tooltip="Give the tag to the proposed features"),
        Binding(
            "1",
            "accept(0)",
            "Only that one",
            key_display="1-3",
            tooltip="The first, second or third candidate",
        ),
        Binding("2", "accept(1)", show=False),
        Binding("3", "accept(2)", show=False),
        Binding("n", "reject", "Reject", tooltip="The older run keeps its tag"),
        Binding("u", "undo", "Undo"),
    ]

    def __init__(self, run_id: int) -> None:
        super().__init__()
        self._run_id, self._is_storing = run_id, False
        self.table: VirtualTable[ReviewItem] = VirtualTable(
            Column(
                "",
                lambda item: Text(truncate_line(item.tag or "noise"), "bold cyan" if item.tag else "dim"),
                18,
            ),
            Column("", lambda item: review_queue.REVIEW_REASONS[item.reason]),
        )
        self.pane, self.status = Pane(), StatusLine()

    def compose_body(self) -> ComposeResult:
        yield Container(self.table, self.pane, classes="listed short")
        yield self.status

    def on_mount(self) -> None:
        self._store_change(lambda: None)

    def _store_change(self, change: Callable[[], object], message: str = "") -> None:
        """Keys are ignored until the queue has reloaded: they would decide an item that is not yet shown."""

        def apply_change() -> list[ReviewItem]:
            change()
            return review_queue.list_review_items(self.store, self._run_id)

        def show_items(items: list[ReviewItem]) -> None:
            self._is_storing = False
            self.table.set_title(f"{len(items)} to review")
            self.table.set_items(items)
            self.status.show(Text(truncate_line(message)))

        def show_error(error: BaseException) -> None:
            self._is_storing = False
            self.status.show(format_error(error))

        if not self._is_storing:
            self._is_storing = True
            self.run_job("change", apply_change, show_items, show_error, is_write=True)

    @on(VirtualTable.CursorMoved)
    def _show_item(self) -> None:
        item = self.table.current
        self.pane.set_title(f"From {item.source}" if item else "")
        self.pane.show(
            partial(render_review_item, item)
            if item
            else format_hint("Nothing waits for review. `esc` goes back.")
        )

    def action_accept(self, candidate_index: int | None = None) -> None:
        if (item := self.table.current) and (candidate_index or 0) < len(item.candidates):
            features = (
                item.proposed if candidate_index is None else [item.candidates[candidate_index].feature]
            )
            message = f"“{item.tag or 'noise'}” is now on feature {', '.join(map(str, features))}."
            self._store_change(
                partial(review_queue.accept_review_item, self.store, self._run_id, item.id, features), message
            )

    def action_reject(self) -> None:
        if item := self.table.current:
            change = partial(review_queue.reject_review_item, self.store, self._run_id, item.id)
            self._store_change(change, f"Rejected “{item.tag or 'noise'}”.")

    def action_undo(self) -> None:
        self._store_change(partial(editing.undo_last_change, self.store, self._run_id), "Undone.")
