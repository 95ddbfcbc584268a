"""An ordered map over a table's chunks, on local threads or on a Dask cluster."""

import operator
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from mvtui.data.batch import Batch

if TYPE_CHECKING:
    from mvtui.io.table import Chunk

# Schedules a batch, and returns a function that waits for its result.
_Submit = Callable[[Batch], Callable[[], Any]]

# Tokenizing holds the GIL, so more threads only add memory.
_MAX_THREADS = 4


def get_thread_count() -> int:
    return min(os.process_cpu_count() or 1, _MAX_THREADS)


def map_chunks[R](
    job: Callable[[Batch], R], chunks: Iterable["Chunk"], scheduler: str | None = None
) -> Iterator[tuple["Chunk", R]]:
    """Yield each chunk with `job(chunk.batch)`, in order, with a bounded number of chunks in memory.

    With a `scheduler`, `job` must be picklable: a module-level function, a `partial` or a bound method.
    """
    with _use_cluster(job, scheduler) if scheduler else _use_threads(job) as (submit, max_pending):
        pending: deque[tuple[Chunk, Callable[[], R]]] = deque()
        for chunk in chunks:
            pending.append((chunk, submit(chunk.batch)))
            if len(pending) > max_pending:
                oldest_chunk, get_result = pending.popleft()
                yield oldest_chunk, get_result()
        for chunk, get_result in pending:
            yield chunk, get_result()


@contextmanager
def _use_threads(job: Callable[[Batch], object]) -> Iterator[tuple[_Submit, int]]:
    pool = ThreadPoolExecutor(get_thread_count())
    try:
        yield (lambda batch: pool.submit(job, batch).result), get_thread_count()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def _use_cluster(job: Callable[[Batch], object], address: str) -> Iterator[tuple[_Submit, int]]:
    from mvtui.workflows.dask_client import connect_client, wait_for_result

    with connect_client(address) as client:
        # A task rather than scattered data, so that the scheduler can recompute it when its worker dies.
        remote_job = client.submit(_identity, job, pure=False)

        def submit(batch: Batch) -> Callable[[], Any]:
            future = client.submit(operator.call, remote_job, batch, pure=False)
            return partial(wait_for_result, client, address, future)

        yield submit, 2 * sum(client.nthreads().values())


def _identity[T](value: T) -> T:
    return value
