"""The public view of a report, for the Python API and for exporter plugins."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from mvtui.workflows.report import Highlight, Report, Selection, Side, ThemeStatistics, records


@dataclass(frozen=True)
class Findings:
    """A finished report. `details` is the underlying object, which may change between releases."""

    details: Report

    @property
    def run(self) -> str:
        """The name of the feature run."""
        return self.details.run

    @property
    def themes(self) -> list[ThemeStatistics]:
        """The themes by complaint count, descending."""
        return self.details.overall.themes

    def records(self) -> list[records.Record]:
        """Return one record per theme, as `report --json` prints them."""
        return records.serialize_themes(self.details)

    def table(self) -> pl.DataFrame:
        """Return the rows of `report --out FILE.csv`."""
        return records.build_summary_frame(self.details)

    def highlights(self, side: Side = "negative", *, group: str | None = None) -> list[Highlight]:
        """Return the five main complaints, or the five main praises for `side="positive"`."""
        return self.details.get_highlights(side, group)

    def reviews(
        self, theme: str | None, side: Side = "all", *, group: str | None = None, limit: int | None = None
    ) -> pl.DataFrame:
        """Return the reviews behind a number, the best quotes first.

        A `theme` of None gives those without one.
        """
        quotes = self.details.get_reviews(Selection(theme, side, group), limit=limit)
        return records.build_review_frame(self.details, quotes)

    def mentions(self) -> pl.DataFrame:
        """Return one row per review and theme, as `report --mentions` does."""
        return pl.concat(records.iter_mention_frames(self.details))

    def emerging(self) -> pl.DataFrame:
        """Return one row per new or rising term, as `report --emerging` does; none without a baseline."""
        return records.build_emerging_frame(self.details)

    def write(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write the report in the format that the suffix of `path` selects."""
        from mvtui.views.report.export import write_report

        write_report(self.details, path, overwrite=overwrite)

    def __repr__(self) -> str:
        review_count = self.details.overall.review_count
        return f"<Findings on {self.details.source}: {review_count} reviews, {len(self.themes)} themes>"
