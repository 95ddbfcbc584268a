"""The report's wording and display selection, shared by the terminal, the app and the HTML page."""

import re
from dataclasses import dataclass, replace

from mvtui.lang import LANGUAGES, get_rules
from mvtui.lang.normalization import fold
from mvtui.views.report.localization import ENGLISH, Locale
from mvtui.workflows.report import (
    Category,
    EmergingSubject,
    EmergingTerm,
    Estimate,
    Proportion,
    ProportionChange,
    Quote,
    Report,
    Section,
    Side,
    ThemeStatistics,
)
from mvtui.workflows.report.comparison import MIN_GROUP_SIZE
from mvtui.workflows.report.grouping import BLANK, UNREADABLE_DATE, UNREADABLE_NUMBER

LEGEND = (
    "▼ and ▲ count the reviews with a negative or a positive clause on the theme. Percentages are of "
    "the reviews that mention it, with their 95% interval; the rest are neutral."
)
SIDE_TITLES: dict[Side, str] = {"negative": "Complaints", "positive": "Praise"}
NO_EMERGING_TERMS = "No word or phrase is new or significantly more frequent."
NOT_SIGNIFICANT = "too small to trust"

_MAX_LISTED_THEMES, _MIN_LISTED_UNTAGGED = 40, 5
_MAX_CONTEXT_CELLS, _MAX_CELL_LENGTH = 4, 30
_MAX_LISTED_GROUPS = 6
_RUN_BASELINE = re.compile(r"the reviews of '(.*)'", re.DOTALL)


@dataclass(frozen=True)
class ThemeChange:
    theme: str
    side: Side
    change: ProportionChange

    @property
    def is_improvement(self) -> bool:
        return (self.change.difference > 0) == (self.side == "positive")

    @property
    def verdict(self) -> str:
        return (
            ("better" if self.is_improvement else "worse") if self.change.is_significant else NOT_SIGNIFICANT
        )


def get_top_themes(section: Section, side: str, count: int = 3) -> list[tuple[str, int]]:
    """Return the names and counts of the themes with the most reviews on `side`."""
    pairs = [(theme.theme, theme.get_proportion(side).count) for theme in section.themes if not theme.repeats]
    return sorted((pair for pair in pairs if pair[1]), key=lambda pair: -pair[1])[:count]


def get_mentioned_themes(section: Section) -> list[ThemeStatistics]:
    return [theme for theme in section.themes if theme.review_count]


def get_listed_themes(section: Section) -> list[ThemeStatistics]:
    """Return every mentioned tag, and the largest other themes up to `_MAX_LISTED_THEMES` in all."""
    themes = get_mentioned_themes(section)
    untagged = [theme for theme in themes if not theme.tagged and not theme.repeats]
    untagged.sort(key=lambda theme: -max(2 * theme.negative.count, theme.positive.count))
    capacity = max(_MAX_LISTED_THEMES - sum(theme.tagged for theme in themes), _MIN_LISTED_UNTAGGED)
    names = {theme.theme for theme in untagged[:capacity]}
    return [theme for theme in themes if theme.tagged or theme.theme in names]


def filter_categories(section: Section, themes: list[ThemeStatistics]) -> list[Category]:
    """Return the categories of `section`, reduced to `themes`."""
    names = {theme.theme for theme in themes}
    categories = (
        replace(category, themes=[theme for theme in category.themes if theme.theme in names])
        for category in section.categories
    )
    return [category for category in categories if category.themes]


def find_priority(section: Section) -> ThemeStatistics | None:
    """Return the complaint that costs the most stars in total, or else the most frequent one.

    The lower confidence bound is used, so that a small theme with an uncertain cost does not come first.
    """
    themes = [theme for theme in section.themes if theme.negative.count and not theme.repeats]
    return max(
        themes,
        key=lambda theme: max(theme.star_cost.low, 0) * theme.negative.count if theme.star_cost else 0,
        default=None,
    )


def list_changes(section: Section, max_insignificant_count: int = 0) -> list[ThemeChange]:
    """Return all significant changes, deteriorations first, and then the largest few of the others."""
    sides: tuple[Side, ...] = ("negative", "positive")
    changes = [
        ThemeChange(theme.theme, side, change)
        for theme in section.themes
        for side, change in zip(sides, (theme.complaint_change, theme.praise_change), strict=True)
        if change and change.difference and not theme.repeats
    ]
    changes.sort(
        key=lambda item: (
            not item.change.is_significant,
            item.verdict != "worse",
            -abs(item.change.difference),
        )
    )
    return changes[: sum(item.change.is_significant for item in changes) + max_insignificant_count]


def list_group_changes(report: Report) -> list[tuple[str, ThemeChange]]:
    """Return the significant changes of all groups but the latest period, deteriorations first."""
    sections = [section for section in report.groups if section is not report.latest_comparison]
    changes = [(section.group or "", item) for section in sections for item in list_changes(section)]
    return sorted(changes, key=lambda pair: (pair[1].is_improvement, -abs(pair[1].change.difference)))


def format_percent(value: float) -> str:
    """A rare event is not rounded to never, nor a nearly certain one to always."""
    return "<1%" if 0 < value < 0.005 else ">99%" if 0.995 <= value < 1 else f"{value:.0%}"


def format_interval(proportion: Proportion) -> str:
    low, high = proportion.interval
    return f"{100 * low:.0f}–{100 * high:.0f}"


def format_stars(report: Report, mean: float | None, locale: Locale = ENGLISH) -> str:
    return "" if mean is None else locale.format_number(mean, ".1f" if report.ratings.are_stars else "+.2f")


def format_star_cost(cost: Estimate | None, locale: Locale = ENGLISH) -> str:
    """Format the cost as a change in the rating, such as "−1.2★"."""
    return f"{_format_star_change(-cost.value, locale)}★" if cost else ""


def _format_star_change(value: float, locale: Locale, decimals: int = 1) -> str:
    return locale.format_number(value, f"+.{decimals}f") if round(value, decimals) else "0"


def format_cost_interval(cost: Estimate, locale: Locale = ENGLISH) -> str:
    decimals = 2 if cost.high - cost.low < 0.2 else 1
    low, high = (_format_star_change(-bound, locale, decimals) for bound in (cost.high, cost.low))
    return locale.translate("{low} to {high}", low=low, high=high)


def format_change(change: ProportionChange, locale: Locale = ENGLISH) -> str:
    return " → ".join(locale.format_number(part.value, ".1%") for part in (change.baseline, change.current))


def format_quote(quote: Quote) -> str:
    """Return the clause without a leading conjunction, for display on its own."""
    clause = " ".join(quote.clause.split())
    first_word, _, rest = clause.partition(" ")
    rules = [get_rules(language) for language in LANGUAGES]
    is_conjunction = any(fold(first_word) in rule.conjunctions | rule.contrast_words for rule in rules)
    # "I" and "no" are conjunctions only in Croatian.
    if rest and is_conjunction and quote.span and quote.span[0] and first_word.casefold() not in ("i", "no"):
        return f"…{rest}"
    return clause


def get_rating_label(report: Report) -> str:
    return "Stars" if report.ratings.are_stars else "Label"


def describe_good_reviews(report: Report) -> str:
    """Return the positive ratings, such as "4–5★" or "positive"."""
    names = report.ratings.positive_names
    if not report.ratings.are_stars or not names:
        return names[0] if len(names) == 1 else "good"
    return "–".join(dict.fromkeys((names[0], names[-1]))) + "★"


def describe_section(report: Report, section: Section, locale: Locale = ENGLISH) -> str:
    parts = [locale.format_count(section.review_count, "review")]
    if section.mean_stars is not None and report.ratings.are_stars:
        parts.append(
            locale.translate("{mean}★ on average", mean=format_stars(report, section.mean_stars, locale))
        )
    return ", ".join(parts)


def describe_priority(
    report: Report, section: Section, theme: ThemeStatistics, locale: Locale = ENGLISH
) -> str:
    """Explain why `theme` is the one to fix first."""
    share = theme.negative.count / section.review_count
    sentences = [
        locale.translate(
            "Complaints: {count} of {total} ({share}).",
            count=locale.format_number(theme.negative.count),
            total=locale.format_count(section.review_count, "review"),
            share=format_percent(share),
        )
    ]
    if theme.star_cost and theme.star_cost.low > 0:
        sentences.append(
            locale.translate(
                "They cost the most stars: about {cost}★ each, and {gain}★ of the average rating.",
                cost=locale.format_number(theme.star_cost.value, ".1f"),
                gain=locale.format_number(theme.star_cost.value * share, ".2f"),
            )
        )
    elif all(other.negative.count < theme.negative.count for other in section.themes if other is not theme):
        sentences.append(locale.translate("No other theme has as many."))
    return " ".join(sentences)


def describe_baseline(section: Section, locale: Locale = ENGLISH) -> str:
    name = section.baseline_name or ""
    if match := _RUN_BASELINE.fullmatch(name):
        return locale.translate("the reviews of '{run}'", run=match[1])
    return locale.translate(name) if name == "the rest" else name


def describe_comparison(report: Report, section: Section, locale: Locale = ENGLISH) -> str:
    """Name both sides of the section's comparison, with their sizes."""
    change = section.themes[0].complaint_change
    count = section.compared_review_count
    is_added = count < section.review_count
    text = locale.translate(
        "{current} ({count}) against {baseline} ({baseline_count}).",
        current=section.group or (locale.translate("The added reviews") if is_added else report.source),
        count=locale.format_number(count) if is_added else locale.format_count(count, "review"),
        baseline=describe_baseline(section, locale),
        baseline_count=locale.format_number(change.baseline.total if change else 0),
    )
    if section.has_too_few_reviews:
        text += " " + locale.translate("That is too few reviews: only a very large change can show.")
    return text


def describe_rise(report: Report, item: EmergingSubject | EmergingTerm, locale: Locale = ENGLISH) -> str:
    """Return the shares of reviews before and now, since the counts are of samples of different sizes."""
    if report.latest is None or not item.baseline_count:
        return locale.translate("new")
    totals = (int(sample.is_selected.sum()) for sample in (report.latest.current, report.latest.baseline))
    current, baseline = map(Proportion, (item.review_count, item.baseline_count), totals)
    return format_change(ProportionChange(current, baseline, is_significant=True), locale)


def describe_context(quote: Quote, locale: Locale = ENGLISH) -> str:
    """Return the review's row and line, and its short cells, such as the stars, the date and the branch."""
    cells = [
        f"{name} {cell}" for name, cell in quote.columns.items() if cell and len(cell) <= _MAX_CELL_LENGTH
    ]
    location = locale.translate("line {line}", line=locale.format_number(quote.line))
    return " · ".join([location, *cells[:_MAX_CONTEXT_CELLS]])


def build_legend(report: Report, section: Section, locale: Locale = ENGLISH) -> str:
    sentences = [locale.translate(LEGEND)]
    if any(theme.star_cost for theme in section.themes):
        sentences.append(
            locale.translate(
                "Cost is the change in a review's stars with the complaint, adjusted for its other themes."
            )
        )
    if report.ratings.labels:
        sentences.append(
            locale.translate("The last column counts complaints inside reviews with a good rating.")
        )
    return " ".join(sentences)


def build_footnotes(report: Report, locale: Locale = ENGLISH) -> list[str]:
    """Return notes on what the numbers omit."""
    overall, index, notes = report.overall, report.index, list[str]()

    def add_note(message: str, count: int, noun: str = "review", **values: str) -> None:
        if count:
            notes.append(locale.translate(message, count=locale.format_count(count, noun), **values))

    share = format_percent(overall.unmatched_count / max(overall.review_count, 1))
    add_note("No theme: {count} ({share}).", overall.unmatched_count, share=share)
    add_note(
        "Mentioned by no review: {count}.", len(overall.themes) - len(get_mentioned_themes(overall)), "theme"
    )
    add_note(
        "Left out for naming no subject: {count} ({examples}). A tag brings one back.",
        len(report.generic_features),
        "untagged feature",
        examples="; ".join(report.generic_features[:2]) + "; …" * (len(report.generic_features) > 2),
    )
    add_note("Left out for having no text: {count}.", index.row_count - overall.review_count, "row")
    if report.groups or overall.baseline_name:
        repeat_count = overall.review_count - int(index.is_distinct.sum())
        add_note(
            "Exact repeats of another row, which cannot make a change significant: {count}.",
            repeat_count,
            "row",
        )
    for section in report.groups:
        if section.group == BLANK:
            add_note(
                "'{column}' is blank in {count}; they are a group.",
                section.review_count,
                column=report.by or "",
            )
        elif section.group in (UNREADABLE_DATE, UNREADABLE_NUMBER):
            message = "'{column}' is unreadable in {count}; they are a group."
            add_note(message, section.review_count, column=report.by or "")
    if small_groups := [section.group or "" for section in report.groups if section.has_too_few_reviews]:
        names = ", ".join(
            ["…"] * (len(small_groups) > _MAX_LISTED_GROUPS) + small_groups[-_MAX_LISTED_GROUPS:]
        )
        message = "Too few reviews (under {minimum}) for a reliable comparison: {groups}."
        notes.append(locale.translate(message, minimum=MIN_GROUP_SIZE, groups=names))
    add_note(
        "Counted on neither side, as the sentiment model knew too few of the words: {count}.",
        sum(theme.unread_count for theme in overall.themes),
        "mention",
    )
    notes.append(
        locale.translate("Sentiment is by {model}, clause by clause.", model=report.predictor.description)
    )
    return notes
