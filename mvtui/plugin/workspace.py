"""The user's runs, themes, mentions and reports, for a plugin's commands and pages."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import mvtui
from mvtui.errors import MvtuiError
from mvtui.hints import format_command

if TYPE_CHECKING:
    import polars as pl

    from mvtui.api.arguments import RunLike
    from mvtui.io.table import Source
    from mvtui.store.runs import Run, RunRef
    from mvtui.views.report.findings import Findings
    from mvtui.workflows.tags.model import Theme


class Workspace:
    """Read access to the store. Every method is thread-safe.

    `run` is an id, a name or a `Run`. It defaults to the feature run that is selected in the app, or else
    to the newest finished one.
    """

    def __init__(self, get_selected_run: Callable[[], "RunRef | None"] = lambda: None) -> None:
        self._get_selected_run = get_selected_run

    def list_runs(self) -> list["Run"]:
        """Return every stored run, newest first."""
        return mvtui.runs()

    def get_run(self, run: "RunLike | None" = None) -> "Run":
        from mvtui.api.arguments import get_run_reference
        from mvtui.store.database import Store
        from mvtui.store.runs import get_run

        if run is not None:
            return get_run(Store(), get_run_reference(run))
        candidates = [each for each in self.list_runs() if (each.kind, each.status) == ("features", "done")]
        if not candidates:
            raise MvtuiError(f"There is no feature run yet. Create one with {format_command('analyze')}.")
        selected = self._get_selected_run()
        return next((each for each in candidates if selected in (each.id, each.name)), candidates[0])

    def list_themes(self, run: "RunLike | None" = None) -> list["Theme"]:
        """Return the themes that a report on the run looks for."""
        from mvtui.store.database import Store
        from mvtui.workflows.themes.listing import list_themes

        return list_themes(Store(), self.get_run(run).id)

    def build_report(
        self, run: "RunLike | None" = None, data: "Source | None" = None, *, by: str | None = None
    ) -> "Findings":
        """Report on the run's own reviews or on `data`, optionally grouped by the column `by`."""
        return mvtui.report(self.get_run(run), data, by=by)

    def find_mentions(self, run: "RunLike | None" = None, data: "Source | None" = None) -> "pl.DataFrame":
        """Return one row per review and theme, for the run's own reviews or for `data`."""
        return self.build_report(run, data).mentions()
