"""Runs a training in a worker thread, while the calling thread records progress and handles cancellation."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path

from mvtui.errors import Cancelled
from mvtui.store import results, runs
from mvtui.store.database import Store
from mvtui.store.runs import Progress

ProgressCallback = Callable[[Progress], object]

_POLL_INTERVAL_SECONDS = 0.1


def get_cancel_flag_path(store: Store, run_id: int) -> Path:
    return runs.get_run_directory(store, run_id) / "cancel"


class Supervisor:
    def __init__(self, store: Store, run_id: int, on_progress: ProgressCallback | None) -> None:
        self._store, self._run_id, self._on_progress = store, run_id, on_progress
        self._progress = Progress("Starting")
        self._pending_points: deque[results.CurvePoint] = deque()
        self._stage_start_time, self._stage_start_step = time.monotonic(), 0
        self._is_stopped = False

    def report_progress(self, stage: str, done: int, total: int, metrics: dict[str, float]) -> None:
        """Record an update from the worker thread, or raise `Cancelled` there once supervision has ended."""
        if self._is_stopped:
            raise Cancelled
        now, previous = time.monotonic(), self._progress
        if stage != previous.stage or done < previous.done:
            self._stage_start_time, self._stage_start_step = now, done
        seconds = now - self._stage_start_time
        rate = (done - self._stage_start_step) / seconds if seconds else None
        latest_metrics = previous.metrics | metrics if stage == previous.stage else metrics
        self._pending_points.extend(results.CurvePoint(stage, done, *metric) for metric in metrics.items())
        self._progress = Progress(stage, done, total, seconds, rate, latest_metrics)

    def run_job[T](self, job: Callable[[], T]) -> T:
        """Return `job()`. Ctrl-C and the cancel flag end the wait, even during a long library call."""
        future: Future[T] = Future()

        def run_in_thread() -> None:
            try:
                future.set_result(job())
            except BaseException as error:
                future.set_exception(error)
            finally:
                self._store.close()

        threading.Thread(target=run_in_thread, daemon=True).start()
        saved_progress = None
        try:
            while True:
                is_finished = bool(wait([future], _POLL_INTERVAL_SECONDS).done)
                if self._progress is not saved_progress:
                    self._save_progress(saved_progress := self._progress)
                if is_finished:
                    return future.result()
                if get_cancel_flag_path(self._store, self._run_id).exists():
                    raise Cancelled
        finally:
            self._is_stopped = True

    def _save_progress(self, progress: Progress) -> None:
        if self._on_progress:
            self._on_progress(progress)
        points = [self._pending_points.popleft() for _ in range(len(self._pending_points))]
        with self._store.transaction():
            results.add_curve_points(self._store, self._run_id, points)
            runs.update_run(self._store, self._run_id, progress=progress)
