"""Questions, answers and the learning state of a theme."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rich.table import Table

from mvtui.hints import format_option
from mvtui.views.features import render_highlighted_text
from mvtui.views.tables import render_key_values, render_table
from mvtui.views.text import truncate_line

if TYPE_CHECKING:
    from mvtui.workflows.feedback.session import FeedbackSession, Question
    from mvtui.workflows.report import Estimate

_MAX_LISTED_WORDS = 30


def render_questions(questions: Sequence["Question"]) -> Table:
    rows = [
        (str(item.row), f"{item.probability:.0%}", render_highlighted_text(item.text, [item.span]))
        for item in questions
    ]
    header = ("Row", "Probability", "Review")
    return render_table(header, rows, right_aligned=header[:2], wrap=header[2:])


def render_answers(records: Sequence[Mapping[str, Any]]) -> Table:
    rows = [
        (
            record["theme"],
            ("yes" if record["mentions"] else "no") + " (sample)" * record["sample"],
            record["side"] or "",
            truncate_line(record["text"] or "(imported without its text)"),
        )
        for record in records
    ]
    return render_table(("Theme", "Mentions it", "Side", "Review"), rows, wrap=["Review"])


def render_session(session: "FeedbackSession") -> Table:
    rows = [
        ("Theme", session.theme),
        ("Answers", f"{session.answer_count:,}"),
        ("Reviews", f"{session.review_count:,}"),
    ]
    for title, words in (("Learned", session.learned_words), ("Now ignores", session.ignored_words)):
        if words:
            rows.append((title, format_words(words)))
    if estimates := session.estimates:
        rows += [
            ("Precision", format_estimate(estimates.precision)),
            ("Recall", format_estimate(estimates.recall)),
        ]
    else:
        rows.append(
            (
                "Precision, recall",
                f"unknown until random questions ({format_option('sample', True)}) are answered",
            )
        )
    return render_key_values(rows)


def format_estimate(estimate: "Estimate") -> str:
    return f"{estimate.value:.0%} ({estimate.low:.0%}–{estimate.high:.0%})"


def format_words(words: Sequence[str]) -> str:
    omitted_count = len(words) - _MAX_LISTED_WORDS
    return ", ".join(words[:_MAX_LISTED_WORDS]) + f" and {omitted_count:,} more" * (omitted_count > 0)
