"""Training progress on stderr: one live line in a terminal, or periodic lines in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mvtui.cli.output import create_console, print_stderr
from mvtui.store.runs import Progress
from mvtui.views.runs import render_progress

_LOG_INTERVAL_SECONDS = 2


@contextmanager
def display_progress() -> Iterator[Callable[[Progress], None]]:
    """Yield a callback that displays each update."""
    console = create_console(stderr=True)
    if console.is_terminal:
        from rich.live import Live

        with Live(console=console, transient=True, auto_refresh=False, redirect_stdout=False) as live:
            yield lambda progress: live.update(render_progress(progress), refresh=True)
        return
    last_log_time, last_phase = 0.0, ("", False)

    def log_progress(progress: Progress) -> None:
        nonlocal last_log_time, last_phase
        phase = (progress.stage, bool(progress.metrics))
        if phase != last_phase or time.monotonic() - last_log_time > _LOG_INTERVAL_SECONDS:
            print_stderr(render_progress(progress).plain)
            last_log_time, last_phase = time.monotonic(), phase

    yield log_progress
