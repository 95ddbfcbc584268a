"""A report as JSON records and data frames. The keys here are a documented format."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from mvtui.io.writers.tables import append_result_columns
from mvtui.workflows.report.aggregation import Section, ThemeStatistics
from mvtui.workflows.report.quotes import Quote
from mvtui.workflows.report.result import Report, Selection

Record = dict[str, Any]

_DECIMALS = 4
_EMERGING_SCHEMA = {
    "term": pl.String,
    "subject": pl.String,
    "reviews": pl.Int64,
    "reviews_before": pl.Int64,
    "total_reviews": pl.Int64,
    "total_reviews_before": pl.Int64,
    "negative_reviews": pl.Int64,
    "quote": pl.String,
    "row": pl.Int64,
}


def _serialize_statistics(section: Section, theme: ThemeStatistics) -> Record:
    record: Record = {
        "reviews": theme.review_count,
        "positive": theme.positive.value,
        "negative": theme.negative.value,
    }
    for side, proportion in (("positive", theme.positive), ("negative", theme.negative)):
        low, high = proportion.interval
        record |= {f"{side}_low": low, f"{side}_high": high, f"{side}_reviews": proportion.count}
    record |= {
        "neutral_reviews": theme.neutral_count,
        "unread_reviews": theme.unread_count,
        "effect": theme.net_sentiment,
        "mean_stars": theme.mean_stars,
        "hidden_complaints": theme.hidden_complaint_count,
        "total_reviews": section.review_count,
        "no_theme_reviews": section.unmatched_count,
    }
    if section.group is None:
        cost = theme.star_cost
        value, low_cost, high_cost = (cost.value, cost.low, cost.high) if cost else (None, None, None)
        record |= {"star_cost": value, "star_cost_low": low_cost, "star_cost_high": high_cost}
    for name, change in (("complaints", theme.complaint_change), ("praise", theme.praise_change)):
        if change:
            record |= {
                "against": section.baseline_name,
                f"{name}_before": change.baseline.value,
                f"{name}_now": change.current.value,
                f"{name}_change_clear": change.is_significant,
            }
    if section.group is not None or section.baseline_name:
        record["too_few_reviews"] = section.has_too_few_reviews
    return {key: round(value, _DECIMALS) if type(value) is float else value for key, value in record.items()}


def serialize_quote(quote: Quote) -> Record:
    start, end = quote.span or (None, None)
    return {
        "row": quote.row,
        "line": quote.line,
        "text": quote.text,
        "label": quote.label,
        "side": quote.side,
        "clause": quote.clause if quote.span else None,
        "start": start,
        "end": end,
        "columns": quote.columns,
    }


def serialize_themes(report: Report) -> list[Record]:
    """Return one record per theme, in ranking order."""
    records = []
    for theme in report.overall.themes:
        name = theme.theme
        record = {"theme": name, "category": theme.category, "source": theme.source}
        record |= _serialize_statistics(report.overall, theme)
        details: Record = {"tagged": theme.tagged, "watch": theme.watch, "repeats": theme.repeats}
        for side in ("positive", "negative"):
            selection = Selection(name, side)
            details[f"{side}_quotes"] = [quote.clause for quote in report.get_quotes(selection)]
            details[f"{side}_phrases"] = [
                {"phrase": phrase.text, "reviews": phrase.count} for phrase in report.get_phrases(selection)
            ]
        if theme.watch:
            details["hits"] = [serialize_quote(quote) for quote in report.get_reviews(Selection(name))]
        if report.groups:
            details["groups"] = [
                {"group": section.group, **_serialize_statistics(section, section.get_theme(name))}
                for section in report.groups
            ]
        records.append(record | details)
    return records


def list_theme_rows(report: Report) -> list[Record]:
    rows = []
    for theme in report.overall.themes:
        row: Record = {"theme": theme.theme, "kind": "theme"} | ({"group": None} if report.groups else {})
        row |= {"category": theme.category, "source": theme.source} | _serialize_statistics(
            report.overall, theme
        )
        for side in ("positive", "negative"):
            selection = Selection(theme.theme, side)
            phrases = [f"{phrase.text} ({phrase.count})" for phrase in report.get_phrases(selection)]
            row[f"{side}_quote"] = next((quote.clause for quote in report.get_quotes(selection, 1)), None)
            row[f"{side}_phrases"] = "; ".join(phrases) or None
        rows.append(row)
    return rows


def list_group_rows(report: Report) -> list[Record]:
    return [
        {"theme": theme.theme, "kind": "group", "group": section.group, "category": theme.category}
        | _serialize_statistics(section, theme)
        for section in report.groups
        for theme in section.themes
    ]


def build_summary_frame(report: Report, *, include_groups: bool = True) -> pl.DataFrame:
    """Return a row for each hit of a watched theme, each theme, and each theme in each group; see `kind`."""
    hits = [
        {"theme": theme, "kind": "watched", "line": quote.line, "label": quote.label, "text": quote.text}
        for theme in report.watched_themes
        for quote in report.get_reviews(Selection(theme))
    ]
    rows = list_theme_rows(report) + (list_group_rows(report) if include_groups else [])
    columns = dict.fromkeys(key for row in rows + hits for key in row if include_groups or key != "group")
    return pl.DataFrame({column: [row.get(column) for row in hits + rows] for column in columns})


def build_group_frame(report: Report) -> pl.DataFrame:
    """Return a row for each theme in each group; without grouping, only the first columns."""
    rows = list_group_rows(report)
    columns = dict.fromkeys(("group", "theme", "category", "reviews", *(key for row in rows for key in row)))
    return pl.DataFrame({column: [row.get(column) for row in rows] for column in columns if column != "kind"})


def build_review_frame(report: Report, quotes: list[Quote]) -> pl.DataFrame:
    """Return the reviews with their own columns, followed by `line`, `side` and `clause`."""
    rows = [{report.text_column: quote.text} | quote.columns for quote in quotes]
    frame = pl.DataFrame(
        {name: pl.Series([row.get(name) for row in rows], dtype=pl.String) for name in report.columns}
    )
    records = [serialize_quote(quote) for quote in quotes]
    return append_result_columns(
        frame, {key: [record[key] for record in records] for key in ("line", "side", "clause")}
    )


def iter_mention_frames(report: Report) -> Iterator[pl.DataFrame]:
    """Yield one row per review and theme, in row order."""
    mentions, grouping = report.index.mentions, report.grouping
    names = pl.Series(report.theme_names, dtype=pl.String)
    categories = pl.Series([report.overall.get_theme(name).category for name in names], dtype=pl.String)
    for indices, quotes in report.iter_mention_quotes():
        rows, themes = mentions.rows[indices], mentions.themes[indices]
        columns = {
            "row": pl.Series(rows, dtype=pl.Int64),
            "theme": names.gather(themes),
            "category": categories.gather(themes),
            "side": pl.Series([quote.side for quote in quotes], dtype=pl.String),
            "score": pl.Series(
                mentions.scores[indices].astype(np.float64).round(_DECIMALS) + 0.0, nan_to_null=True
            ),
            "clause": pl.Series([quote.clause for quote in quotes], dtype=pl.String),
            "line": pl.Series([quote.line for quote in quotes], dtype=pl.Int64),
            "label": pl.Series([quote.label for quote in quotes], dtype=pl.String),
        }
        if grouping:
            columns["group"] = pl.Series(grouping.names).gather(grouping.codes[rows])
        yield pl.DataFrame(columns)


def build_emerging_frame(report: Report) -> pl.DataFrame:
    """Return one row per new or rising term, the most significant subject first."""
    if report.latest is None:
        return pl.DataFrame(schema=_EMERGING_SCHEMA)
    totals = [int(sample.is_selected.sum()) for sample in (report.latest.current, report.latest.baseline)]
    rows = [
        (
            *(term.text, subject.name, term.review_count, term.baseline_count, *totals),
            *(term.complaint_count, term.quote.clause, term.quote.row),
        )
        for subject in report.emerging_subjects
        for term in subject.terms
    ]
    return pl.DataFrame(rows, _EMERGING_SCHEMA, orient="row")
