"""Rendering a comparison: the ranking, its verdict, and the texts on which the models disagree."""

from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.text import Text

from mvtui.formatting import format_duration
from mvtui.views.runs import STATUS_STYLES
from mvtui.views.tables import render_key_values, render_table
from mvtui.views.text import escape_control_characters, truncate_line

if TYPE_CHECKING:
    from mvtui.workflows.comparison.ranking import Comparison, Disagreement, Entry

_NUMERIC_COLUMNS = ("run", "macro-F1", "KL", "abstains", "train", "predict")


def render_ranking(comparison: "Comparison") -> RenderableType:
    """Render a running or finished `comparison`, without its empty columns."""
    rows = [_render_cells(entry) for entry in comparison.entries if entry.status != "skipped"]
    names = ["model", "macro-F1", "95% range", "gap to best", "KL", "abstains", "train", "predict", "run"]
    header = [name for name in names if any(row.get(name) for row in rows)]
    return render_table(
        header,
        [[row.get(name, "") for name in header] for row in rows],
        right_aligned=_NUMERIC_COLUMNS,
        wrap=["gap to best", "95% range"],
    )


def _render_cells(entry: "Entry") -> dict[str, RenderableType]:
    cells: dict[str, RenderableType] = {"model": entry.model, "run": str(entry.run or "")}
    if entry.status != "done":
        return cells | {"macro-F1": Text(entry.status, STATUS_STYLES.get(entry.status, "dim"))}
    metrics = entry.metrics
    return cells | {
        "macro-F1": Text(f"{100 * metrics['macro_f1']:.1f}", "bold"),
        "95% range": "–".join(f"{100 * bound:.1f}" for bound in entry.interval or ()),
        "gap to best": _render_gap(entry),
        "KL": f"{metrics['kl']:.3f}" if "kl" in metrics else "",
        "abstains": f"{metrics['abstained']:.1%}" if metrics["abstained"] else "",
        "train": _format_seconds(entry.train_seconds),
        "predict": _format_seconds(entry.predict_seconds),
    }


def _render_gap(entry: "Entry") -> Text:
    if entry.gap is None:
        return Text()
    if not entry.gap:
        return Text("best", "green")
    verdict, style = ("clear", "red") if entry.clearly_behind else ("noise", "yellow")
    return Text(f"{f'−{100 * entry.gap:.1f}':>5} {verdict}", style)


def _format_seconds(seconds: float | None) -> str:
    return f"{1000 * seconds:.0f} ms" if seconds is not None and seconds < 1 else format_duration(seconds)


def render_verdict(comparison: "Comparison") -> Text:
    ranked = [entry for entry in comparison.entries if entry.gap is not None]
    if len(ranked) < 2:
        return Text()
    best = ranked[0].model
    tied_models = ", ".join(entry.model for entry in ranked[1:] if not entry.clearly_behind)
    if tied_models:
        return Text(f"{best} leads, but these rows cannot tell it from {tied_models}.")
    return Text(f"{best} is ahead of every other model by more than noise.")


def render_failures(comparison: "Comparison") -> RenderableType:
    """Render the reasons for which models failed or were skipped."""
    return render_key_values(
        (f"{entry.model} {entry.status}", entry.reason) for entry in comparison.entries if entry.reason
    )


def render_disagreements(comparison: "Comparison", count: int = 5) -> RenderableType:
    parts: list[Text] = []
    for example in comparison.disagreements[:count]:
        parts += [Text(truncate_line(example.text)), _render_answers(example)]
    return Group(*parts)


def _render_answers(example: "Disagreement") -> Text:
    """Render each label with the models that predicted it, the true label first."""
    models_by_label: dict[str | None, list[str]] = {example.label: []}
    for model, label in example.answers.items():
        models_by_label.setdefault(label, []).append(model)
    line = Text()
    for label, models in models_by_label.items():
        symbol, style = ("✓", "green") if label == example.label else ("✗", "red")
        line.append(f"  {symbol} {truncate_line(label or 'no answer', 20)}", style)
        line.append(f": {', '.join(models) or 'no model'}", "dim")
    return line


def render_comparison(comparison: "Comparison") -> RenderableType:
    parts: list[RenderableType] = [
        Text(escape_control_characters(f"Measured on {comparison.measured_on}:")),
        render_ranking(comparison),
    ]
    if conclusion := render_verdict(comparison):
        parts += ["", conclusion]
    if any(entry.reason for entry in comparison.entries):
        parts += ["", render_failures(comparison)]
    if comparison.disagreements:
        parts += ["", Text("Where they disagree", "bold"), render_disagreements(comparison)]
    return Group(*parts)
