"""Rendering of a prediction: its verdict, its distribution and its phrase tree."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from mvtui.data.labels import POLARITIES
from mvtui.plugin.models import Node
from mvtui.views.text import POLARITY_STYLES, POLARITY_SYMBOLS, format_bar, get_score_style, truncate_line
from mvtui.workflows.sentiment.explanation import Explanation
from mvtui.workflows.sentiment.scoring import ScoredBatch

# Rich is imported where it is used: output to a file or as JSON does not need it.
if TYPE_CHECKING:
    from rich.text import Text

_MIN_SCORE_CHANGE = 0.05
_MAX_INDENT = 40


def format_polarity_counts(counts: Mapping[str, int]) -> str:
    """Return the non-zero `counts`, as in "3 negative, 2 positive"."""
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)


def format_short_verdict(scored: ScoredBatch, row: int) -> tuple[str, str]:
    """Return the polarity and score of `row` at a fixed width, and their colour."""
    if not scored.answered[row]:
        return "? no answer     ", "bright_black"
    polarity = scored.polarities[row]
    verdict = f"{POLARITY_SYMBOLS[polarity]} {POLARITIES[polarity]:8} {scored.scores[row]:+.2f}"
    return verdict, POLARITY_STYLES[polarity]


def render_verdict(scored: ScoredBatch, row: int = 0) -> "Text":
    from rich.text import Text

    coverage = f"{scored.coverage[row]:.0%} of the words"
    if not scored.answered[row]:
        return Text.assemble(("? no answer", "bold"), f"  the model knows {coverage}")
    verdict, colour = format_short_verdict(scored, row)
    return Text.assemble(
        (verdict, f"bold {colour}"),
        f"  label {truncate_line(scored.labels.names[scored.classes[row]], 30)}",
        ("" if scored.languages is None else f"  language {scored.languages[row]}", "dim"),
        (f"  knows {coverage}" if scored.coverage[row] < 1 else "", "dim"),
    )


def render_distribution(scored: ScoredBatch, row: int = 0, width: int = 30) -> "Text":
    """Return a bar per label, with the most positive label first."""
    from rich.text import Text

    names = [truncate_line(name, 20) for name in scored.labels.names]
    name_width = max(map(len, names))
    lines = [
        Text.assemble(
            f"{name:>{name_width}} ",
            (format_bar(probability, width), POLARITY_STYLES[polarity]),
            f" {probability:4.0%}",
        )
        for name, probability, polarity in zip(
            names, scored.probabilities[row], scored.labels.polarities, strict=True
        )
    ]
    return Text("\n").join(reversed(lines))


def render_tree(explanation: Explanation, width: int = 80, max_lines: int | None = None) -> "Text":
    """Return a line per node, with its score and the effect of its operator."""
    from rich.text import Text

    lines: list[Text] = []
    # Iterative, since a tree may be deeper than the recursion limit.
    stack = [(explanation.root, "", "")] if explanation.root else []
    while stack and len(lines) != max_lines:
        node, branch, indent = stack.pop()
        lines.append(Text.assemble(*_format_node(explanation, node, branch, width)))
        indent = indent[-_MAX_INDENT:]
        for index, child in enumerate(reversed(node.children)):
            stack.append((child, indent + ("├ " if index else "└ "), indent + ("│ " if index else "  ")))
    if stack:
        lines.append(Text("      …", "dim"))
    return Text("\n").join(lines)


def _format_node(explanation: Explanation, node: Node, branch: str, width: int) -> list[tuple[str, str]]:
    """Return the segments of the node's line, each with its style."""
    score = explanation.get_score(node)
    remarks = [_describe_operator(explanation, node)]
    if node.weight is not None:
        remarks.append(f"weight {node.weight:.0%}")
    if not node.known:
        remarks.append("unknown word")
    remark = ", ".join(filter(None, remarks))
    phrase = truncate_line(explanation.get_phrase(node), max(width - len(branch) - len(remark) - 9, 16))
    style = get_score_style(score)
    return [
        (f"{score:+.2f} ", style),
        (branch, "dim"),
        (phrase, style if node.known else "underline dim"),
        (f"  {remark}" if remark else "", "italic dim"),
    ]


def _describe_operator(explanation: Explanation, node: Node) -> str:
    if len(node.children) != 2 or not any(child.operator for child in node.children):
        return ""
    operator, operand = node.children if node.children[0].operator else reversed(node.children)
    before, after = explanation.get_score(operand), explanation.get_score(node)
    if abs(after - before) < _MIN_SCORE_CHANGE:
        verb = "keeps"
    elif abs(before) < _MIN_SCORE_CHANGE:
        verb = "lifts" if after > before else "lowers"
    elif before * after < 0:
        verb = "flips"
    else:
        verb = "strengthens" if abs(after) > abs(before) else "weakens"
    return f"“{truncate_line(explanation.get_phrase(operator), 20)}” {verb} {before:+.2f} → {after:+.2f}"
