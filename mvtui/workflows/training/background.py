"""Training in a detached process, which outlives the terminal or the app that started it."""

import json
import os
import pkgutil
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from mvtui import notifications, shutdown
from mvtui.errors import Cancelled, MvtuiError, format_error
from mvtui.hints import format_option, get_hint_formatter, use_hint_formatter
from mvtui.store import runs
from mvtui.store.database import Store
from mvtui.store.runs import Run, RunRef
from mvtui.workflows.training.request import TrainRequest

_NICENESS = 10
# CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP | BELOW_NORMAL_PRIORITY_CLASS: a hidden console of its own.
# DETACHED_PROCESS would make a virtual environment's launcher open a visible one.
_WINDOWS_CREATION_FLAGS = 0x08000000 | 0x00000200 | 0x00004000


def train_in_background(store: Store, request: TrainRequest) -> Run:
    """Return once the data is read and the run exists, so that an invalid request still raises here."""
    return _start_process(store, {"train": request.to_json()}, reads_stdin=not request.reads_only_files)


def resume_in_background(store: Store, reference: RunRef) -> Run:
    return _start_process(store, {"resume": runs.get_run(store, reference).id}, reads_stdin=False)


def get_detach_options(platform: str = sys.platform) -> dict[str, Any]:
    """Return the `Popen` arguments that shield a process from Ctrl-C and from its terminal closing."""
    return {"creationflags": _WINDOWS_CREATION_FLAGS} if platform == "win32" else {"start_new_session": True}


def _start_process(store: Store, job: dict[str, Any], reads_stdin: bool) -> Run:
    formatter_class = type(get_hint_formatter())
    formatter_name = f"{formatter_class.__module__}:{formatter_class.__qualname__}"
    # -P keeps the working directory off the import path, so that a `numpy.py` there is not executed.
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(store.home), json.dumps(job), formatter_name],
        stdin=None if reads_stdin else subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        **get_detach_options(),
    )
    threading.Thread(target=process.wait, daemon=True).start()  # reaps it while the app stays open
    assert process.stdout is not None
    with process.stdout as messages:
        for line in messages:
            kind, value = json.loads(line)
            if kind == "run":
                return runs.get_run(store, value)
            if kind == "error":
                raise MvtuiError(value)
            notifications.note(value)
    raise MvtuiError(
        f"The training process exited during startup. Train without {format_option('detach')} to see why."
    )


def _lower_process_priority() -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    # Linux divides CPU time between sessions first, and this process has its own session.
    with suppress(OSError):
        Path("/proc/self/autogroup").write_text(str(_NICENESS))


def _run_job(store: Store, job: dict[str, Any]) -> None:
    from mvtui.workflows.training.trainer import resume_training, train_model

    # Messages get a private copy of stdout, so that a plugin's print can neither corrupt nor break them.
    messages = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def send_message(kind: str, value: object) -> None:
        if not messages.closed:
            print(json.dumps([kind, value]), file=messages, flush=True)

    def on_start(run_id: int) -> None:
        send_message("run", run_id)
        messages.close()
        _lower_process_priority()

    shutdown.handle_termination_signals()
    try:
        with notifications.subscribe(lambda text: send_message("note", text)):
            if "resume" in job:
                resume_training(store, job["resume"], on_start=on_start)
            else:
                train_model(store, TrainRequest.from_json(job["train"]), on_start=on_start)
    except (Exception, Cancelled) as error:
        send_message("error", format_error(error))
        shutdown.exit_without_joining_threads(1)


if __name__ == "__main__":
    with use_hint_formatter(pkgutil.resolve_name(sys.argv[3])()):
        _run_job(Store(sys.argv[1]), json.loads(sys.argv[2]))
