"""A Dask client whose failures and timeouts raise `MvtuiError`."""

import time
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from mvtui.errors import MvtuiError
from mvtui.hints import format_option

CONNECT_TIMEOUT_SECONDS = 3
WORKER_TIMEOUT_SECONDS = 10
_POLL_INTERVAL_SECONDS = 1


@contextmanager
def connect_client(address: str) -> Iterator[Any]:
    """Yield a client of the scheduler at `address`, once that has a worker."""
    option = format_option("scheduler")
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise MvtuiError(
            f'{option} needs the cluster extra. In mvtui\'s source directory, run: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MvtuiError(
            f"No Dask scheduler answers at {address}. Check the address, or omit {option}."
        ) from error
    with client, warnings.catch_warnings():
        # The model is sent once, with the first task, which Dask warns about.
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            _wait_for_worker(client, address)
            yield client
        except (CancelledError, KilledWorker) as error:
            raise MvtuiError(f"The cluster at {address} dropped the job: {error}") from error


def wait_for_result(client: Any, address: str, future: Any) -> Any:
    """Return the result of `future`. Dask alone would wait forever after its last worker has died."""
    while True:
        try:
            return future.result(timeout=_POLL_INTERVAL_SECONDS)
        except TimeoutError:
            if future.done():  # the task itself raised it, or has just finished
                return future.result()
            _wait_for_worker(client, address)


def _wait_for_worker(client: Any, address: str) -> None:
    deadline = time.monotonic() + WORKER_TIMEOUT_SECONDS
    try:
        while not client.nthreads():
            if time.monotonic() > deadline:
                raise MvtuiError(
                    f"The scheduler at {address} has had no worker for {WORKER_TIMEOUT_SECONDS} s. "
                    f"Start one with `dask worker {address}`."
                )
            time.sleep(0.1)
    except OSError as error:
        raise MvtuiError(f"The connection to the Dask scheduler at {address} was lost.") from error
