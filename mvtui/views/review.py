"""Rendering the outcomes of a carry, and the evidence for a queued match."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.console import Group
from rich.table import Table
from rich.text import Text

from mvtui.lang.normalization import fold
from mvtui.views.features import HIGHLIGHT_STYLE
from mvtui.views.tables import render_table
from mvtui.views.text import truncate_line
from mvtui.workflows.tags.review_queue import REVIEW_REASONS, ReviewItem

if TYPE_CHECKING:
    from mvtui.workflows.tags.transfer import CarryOutcome

_COLUMN_WIDTH = 18
_OUTCOME_STYLES = {"carried": "green", "review": "yellow", "unmatched": "red"}


def render_review_item(item: ReviewItem, width: int) -> Group:
    """Render the old word list beside the candidates'. Shared words are highlighted; proposals have a ✓."""
    candidates = item.candidates[: max(width // _COLUMN_WIDTH - 1, 1)]
    shared_words = {fold(word) for candidate in candidates for word in candidate.shared_words}

    def render_column(title: str, subtitle: str, words: list[str]) -> Text:
        lines = [Text(title, "bold"), Text(truncate_line(subtitle, _COLUMN_WIDTH - 2), "dim")]
        for word in words:
            style = HIGHLIGHT_STYLE if fold(word) in shared_words else ""
            lines.append(Text(truncate_line(word, _COLUMN_WIDTH - 2), style))
        return Text("\n").join(lines)

    columns = [render_column(f"Old {item.old}", item.source, item.old_words)]
    for candidate in candidates:
        title = f"New {candidate.feature}{' ✓' * (candidate.feature in item.proposed)}"
        columns.append(render_column(title, f"{candidate.shared_documents:.0%} same docs", candidate.words))
    grid = Table.grid(padding=(0, 2))
    grid.add_row(*columns)
    heading = Text.assemble(
        (f"{item.id}. {truncate_line(item.title)}", "bold"), f"  {REVIEW_REASONS[item.reason]}"
    )
    return Group(heading, grid)


def format_carry_summary(outcomes: Sequence["CarryOutcome"]) -> str:
    counts = Counter(outcome.outcome for outcome in outcomes)
    return f"{counts['carried']} carried, {counts['review']} to review, {counts['unmatched']} unmatched."


def render_carry_outcomes(outcomes: Sequence["CarryOutcome"]) -> Table:
    """Render a row per outcome. Those that need a decision come last, next to the prompt."""
    rows = (
        (
            truncate_line(item.tag or "(noise)", 30),
            "" if item.old is None else str(item.old),
            "" if item.new is None else str(item.new),
            Text(item.outcome + (f" ({item.reason})" if item.reason else ""), _OUTCOME_STYLES[item.outcome]),
            "" if item.shared_documents is None else f"{item.shared_documents:.0%}",
            "its seeds" if item.kind == "theme" else ", ".join((item.new_words or item.old_words)[:4]),
        )
        for item in sorted(outcomes, key=lambda item: list(_OUTCOME_STYLES).index(item.outcome))
    )
    header = ("Tag", "Old", "New", "Outcome", "Same docs", "Words")
    return render_table(header, rows, right_aligned=("Old", "New", "Same docs"), wrap=("Words",))
