"""Background threads, so that the event loop never waits for a model, a file or the store."""

import threading
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from textual.message_pump import MessagePump

from mvtui.errors import Cancelled
from mvtui.store.database import Store

FIRST_PAINT_SECONDS = 0.05
"""The delay of heavy imports at start-up, which would otherwise hold the GIL during the first paint."""


@dataclass(eq=False)
class Job:
    """The callbacks run in the message loop of `owner`, and never after it has closed.

    A job with `is_write` always runs, and outlives the app. Any other is superseded, and its result
    discarded, when a newer one joins its queue. Keys for `owner` wait for a job with `blocks_input`.
    """

    owner: MessagePump
    work: Callable[[], Any]
    on_success: Callable[[Any], object]
    on_error: Callable[[BaseException], object]
    on_warning: Callable[[str], object]
    is_write: bool = False
    blocks_input: bool = False
    is_superseded: bool = False

    def post_callback(self, callback: Callable[[Any], object], value: object) -> None:
        self.owner.call_later(lambda: None if self.is_superseded else callback(value))


class JobScheduler:
    """Runs the jobs of each queue in order, in one thread. Textual's thread workers would delay quitting."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._queues: dict[Hashable, deque[Job]] = {}
        self._latest_jobs: dict[Hashable, Job] = {}
        self._blocking_jobs: set[Job] = set()
        self._lock = threading.Lock()
        self._thread_state = threading.local()

    @property
    def is_idle(self) -> bool:
        return not self._queues

    def has_blocking_job(self, owner: MessagePump) -> bool:
        return any(job.owner is owner and not job.is_superseded for job in self._blocking_jobs)

    def submit(self, queue_key: Hashable, job: Job) -> None:
        if not job.is_write:
            if previous_job := self._latest_jobs.get(queue_key):
                previous_job.is_superseded = True
            self._latest_jobs[queue_key] = job
        if job.blocks_input:
            self._blocking_jobs.add(job)
        with self._lock:
            if queue_key not in self._queues:
                self._queues[queue_key] = deque()
                threading.Thread(target=self._run_queue, args=[queue_key], daemon=not job.is_write).start()
            self._queues[queue_key].append(job)

    def release_owner(self, owner: MessagePump) -> None:
        self._latest_jobs = {key: job for key, job in self._latest_jobs.items() if job.owner is not owner}
        self._blocking_jobs = {job for job in self._blocking_jobs if job.owner is not owner}

    def route_warning(self, message: str) -> None:
        """Pass `message` to the job that runs in the calling thread."""
        if job := getattr(self._thread_state, "job", None):
            job.post_callback(job.on_warning, message)

    def _run_queue(self, queue_key: Hashable) -> None:
        while job := self._pop_job(queue_key):
            if not job.is_superseded:
                self._thread_state.job = job
                try:
                    result = job.work()
                except (Exception, Cancelled, SystemExit) as error:
                    job.post_callback(job.on_error, error)
                else:
                    job.post_callback(job.on_success, result)
            if job.blocks_input:
                job.owner.call_later(self._unblock_input, job)
        self._store.close()

    def _unblock_input(self, job: Job) -> None:
        self._blocking_jobs.discard(job)

    def _pop_job(self, queue_key: Hashable) -> Job | None:
        with self._lock:
            if self._queues[queue_key]:
                return self._queues[queue_key].popleft()
            del self._queues[queue_key]
            return None
