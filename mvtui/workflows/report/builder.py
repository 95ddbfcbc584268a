"""Building a report from a feature run, a sentiment model and a review source."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from mvtui.errors import MvtuiError
from mvtui.hints import format_command, format_option
from mvtui.io.options import ReadOptions
from mvtui.io.table import Source
from mvtui.notifications import note
from mvtui.store.database import Store
from mvtui.store.runs import RunRef, get_run
from mvtui.workflows.features.listing import get_feature_run
from mvtui.workflows.report.aggregation import build_sections
from mvtui.workflows.report.comparison import (
    Comparison,
    Counts,
    compare_counts,
    compare_groups,
    find_latest_period,
)
from mvtui.workflows.report.corrections import load_feedback_editor
from mvtui.workflows.report.emerging import Sample
from mvtui.workflows.report.grouping import Grouping, group_rows
from mvtui.workflows.report.mention_index import MentionIndex, collect_mentions
from mvtui.workflows.report.mentions import MentionExtractor
from mvtui.workflows.report.ratings import Ratings
from mvtui.workflows.report.result import LatestComparison, Report
from mvtui.workflows.report.source import FileReviews, ReviewSource, StoredReviews
from mvtui.workflows.report.star_cost import estimate_star_costs
from mvtui.workflows.report.theme_assignment import ThemeAssigner
from mvtui.workflows.sentiment.prediction import Predictor, load_predictor
from mvtui.workflows.themes.matcher import load_theme_matcher
from mvtui.workflows.themes.options import get_analysis_options

_DEFAULT_OPTIONS = ReadOptions()


def build_report(
    store: Store,
    run: RunRef,
    *,
    sources: Sequence[Source] = (),
    sentiment: Predictor | RunRef | Path | None = None,
    language: str | None = None,
    pretrained: bool | None = None,
    by: str | None = None,
    options: ReadOptions = _DEFAULT_OPTIONS,
    include_untagged: bool = True,
    known_mentions: MentionIndex | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Report:
    """Report on the run's own reviews, or on `sources` with the run's reviews as the baseline.

    `pretrained` and `by` default to what the run remembers; an empty `by` turns grouping off.
    `known_mentions` covers the run's first rows, which are then not extracted again. `progress` may raise
    `Cancelled`.
    """
    feature_run = get_feature_run(store, run)
    analysis = get_analysis_options(store, feature_run.id)
    assigner = ThemeAssigner.from_matcher(load_theme_matcher(store, feature_run.id), include_untagged)
    themes = assigner.themes
    if not themes:
        raise MvtuiError(
            f"Run '{feature_run.name}' has no themes to report on. Add one with {format_command('tags add')}."
        )
    if not sources and options != ReadOptions(date=options.date, date_order=options.date_order):
        raise MvtuiError(
            f"The reading options need {format_option('file')}. The run's reviews are already read."
        )
    source: ReviewSource = FileReviews(sources, options) if sources else StoredReviews(store, feature_run)
    baseline = StoredReviews(store, feature_run) if sources and feature_run.corpus_id is not None else None
    if sources and baseline is None:
        note(f"Run '{feature_run.name}' was imported without its reviews, so changes cannot be shown.")
    if not sources:
        options = options.merge_defaults(
            ReadOptions.from_mapping(get_run(store, feature_run.id).request.get("options", {}))
        )
    grouping = _group_rows(source, by, analysis.by, options)
    if isinstance(sentiment, Predictor):
        predictor = sentiment
    else:
        pretrained = (analysis.pretrained and sentiment is None) if pretrained is None else pretrained
        predictor = load_predictor(store, sentiment, language, pretrained=pretrained)

    extractor = MentionExtractor(assigner, predictor, load_feedback_editor(store, feature_run.id, themes))
    done_count, total_count = 0, source.row_count + (baseline.row_count if baseline else 0)

    def report_progress(row_count: int) -> None:
        nonlocal done_count
        done_count += row_count
        progress(done_count, total_count)

    index = collect_mentions(
        extractor, source, scheduler, report_progress, None if sources else known_mentions
    )
    ratings, single_group = Ratings(source.labels, index.classes), np.zeros(index.row_count, np.int32)
    comparison: Comparison | None = None
    samples: tuple[Sample, Sample] | None = None
    if baseline:
        baseline_index = collect_mentions(extractor, baseline, scheduler, report_progress, known_mentions)
        current_counts, baseline_counts = (
            Counts.from_index(part, len(themes), np.zeros(part.row_count, np.int32), 1)
            for part in (index, baseline_index)
        )
        (comparison,) = compare_counts(
            current_counts, baseline_counts, [f"the reviews of '{feature_run.name}'"], [1]
        )
        samples = Sample(source, index.is_distinct), Sample(baseline, baseline_index.is_distinct)
    elif not sources and analysis.baseline_row_count:
        is_added = np.arange(index.row_count) >= analysis.baseline_row_count
        counts = Counts.from_index(index, len(themes), is_added.astype(np.int32), 2)
        added_counts, earlier_counts = (
            counts.pool(np.array([row])) for row in ((False, True), (True, False))
        )
        (comparison,) = compare_counts(
            added_counts, earlier_counts, [f"the reviews of '{analysis.baseline_name}'"], [1]
        )
        samples = Sample(source, index.is_distinct & is_added), Sample(source, index.is_distinct & ~is_added)
    star_costs = estimate_star_costs(index, ratings.values) if ratings.are_stars else {}
    (overall,) = build_sections(themes, index, ratings, [None], single_group, [comparison], star_costs)
    latest = LatestComparison(overall, *samples) if comparison and samples else None

    groups = []
    if grouping:
        counts = Counts.from_index(index, len(themes), grouping.codes, len(grouping.names))
        comparisons = compare_groups(counts, grouping)
        groups = build_sections(themes, index, ratings, grouping.names, grouping.codes, comparisons, {})
        period = find_latest_period(grouping, counts.reviews.tolist())
        if latest is None and period is not None and comparisons[period]:
            is_baseline = np.isin(grouping.codes, grouping.get_baseline_periods(period))
            masks = (index.is_distinct & (grouping.codes == period), index.is_distinct & is_baseline)
            latest = LatestComparison(groups[period], *(Sample(source, mask) for mask in masks))
    return Report(
        run=feature_run.name,
        overall=overall,
        groups=groups,
        generic_features=assigner.generic_features,
        theme_names=[theme.name for theme in themes],
        grouping=grouping,
        index=index,
        ratings=ratings,
        review_source=source,
        predictor=predictor,
        latest=latest,
    )


def _group_rows(
    source: ReviewSource, by: str | None, remembered_by: str | None, options: ReadOptions
) -> Grouping | None:
    if by is not None or not remembered_by:
        return group_rows(source, by, options) if by else None
    try:
        return group_rows(source, remembered_by, options)
    except MvtuiError as error:
        note(f"The run's grouping by '{remembered_by}' is not applied. {error}")
        return None
