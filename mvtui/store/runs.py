"""Runs: their rows, their directories and their locks."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

from mvtui.errors import MvtuiError
from mvtui.hints import format_command
from mvtui.store.database import Store

Status = Literal["running", "done", "failed", "cancelled", "interrupted"]
RunRef = int | str

# The status of a run that is being imported or deleted. It is never listed, and is erased once unlocked.
_INCOMPLETE = "incomplete"
_JSON_COLUMNS = ("settings", "request", "versions", "metrics", "progress", "notes")
_MAX_NAME_LENGTH = 100


class RunLockedError(MvtuiError):
    pass


@dataclass(frozen=True)
class Progress:
    """The state of a training. `seconds` is the time spent in `stage`; `metrics` has the latest values."""

    stage: str
    done: int = 0
    total: int = 0
    seconds: float = 0.0
    per_second: float | None = None
    metrics: dict[str, float] = field(default_factory=dict)

    @property
    def remaining_seconds(self) -> float | None:
        return max(self.total - self.done, 0) / self.per_second if self.per_second else None

    def to_json(self) -> dict[str, Any]:
        return {
            "stage": self.stage,
            "done": self.done,
            "total": self.total,
            "seconds": self.seconds,
            "per_second": self.per_second,
            "metrics": self.metrics,
        }

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        return cls(*(values[key] for key in ("stage", "done", "total", "seconds", "per_second", "metrics")))


@dataclass(frozen=True)
class Run:
    id: int
    name: str
    model: str
    kind: Literal["sentiment", "features"]
    package: str
    status: Status
    created: float
    seconds: float | None
    seed: int
    data: str
    fingerprint: str
    rows: int
    settings: dict[str, Any]
    request: dict[str, Any]
    versions: dict[str, Any]
    metrics: dict[str, float]
    measured_on: str | None
    progress: Progress | None
    notes: list[str]
    error: str | None


def get_run_directory(store: Store, run_id: int) -> Path:
    return store.home / "runs" / str(run_id)


def get_model_directory(store: Store, run_id: int) -> Path:
    return get_run_directory(store, run_id) / "model"


def get_run(store: Store, reference: RunRef) -> Run:
    text = str(reference)
    runs = _select_runs(store, "id = ?" if _is_id(text) else "name = ?", [text])
    if not runs:
        raise MvtuiError(f"There is no run '{text}'. See {format_command('runs list')}.")
    return runs[0]


def run_exists(store: Store, reference: RunRef) -> bool:
    sql = "SELECT 1 FROM runs WHERE status != ?2 AND (name = ?1 OR CAST(id AS TEXT) = ?1)"
    return bool(store.query(sql, [str(reference), _INCOMPLETE]))


def list_runs(store: Store) -> list[Run]:
    """Return every run, newest first."""
    return _select_runs(store, "TRUE", [])


def list_running_runs(store: Store) -> list[Run]:
    return _select_runs(store, "status = 'running'", [])[::-1]


def validate_name(store: Store, name: str) -> None:
    if not name.strip() or _is_id(name.strip()) or not name.isprintable() or len(name) > _MAX_NAME_LENGTH:
        raise MvtuiError(
            f"A run's name needs 1 to {_MAX_NAME_LENGTH} printable characters, and cannot be a number."
        )
    if run_exists(store, name):
        raise MvtuiError(f"There is already a run named '{name}'. Choose another name, or rename that run.")


def generate_unique_name(store: Store, base_name: str) -> str:
    name, number = base_name, 1
    while run_exists(store, name):
        number += 1
        name = f"{base_name[: _MAX_NAME_LENGTH - 6]}-{number}"
    return name


@contextmanager
def create_run(store: Store, name: str | None, **columns: Any) -> Iterator[int]:
    """Insert a `running` run and yield its id, holding its lock until the block ends."""
    with create_incomplete_run(store, **{"created": time.time(), **columns}) as run_id:
        with store.transaction():
            name = generate_unique_name(store, f"{columns['model']}-{run_id}") if name is None else name
            validate_name(store, name)
            update_run(store, run_id, name=name, status="running")
        yield run_id


@contextmanager
def create_incomplete_run(store: Store, **columns: Any) -> Iterator[int]:
    """Insert a hidden, locked run and yield its id. The block must set its name and status."""
    run_id = None
    try:
        with ExitStack() as stack:
            # The lock is taken before the commit, so that no other process finds the run abandoned.
            with store.transaction():
                run_id = _insert_run(store, {**columns, "status": _INCOMPLETE})
                stack.enter_context(lock_run(store, run_id))
            yield run_id
    except BaseException:
        if run_id is not None:
            with suppress(MvtuiError, OSError):  # the disk is full; a later command retries
                _recover_run(store, run_id, timeout=0)
        raise


def _insert_run(store: Store, columns: dict[str, Any]) -> int:
    # An id whose directory exists is skipped: after a restore, the database may be older than `runs/`.
    rows = store.query("SELECT seq FROM sqlite_sequence WHERE name = 'runs'")
    run_id = rows[0][0] + 1 if rows else 1
    while get_run_directory(store, run_id).exists():
        run_id += 1
    values = _encode_columns({"id": run_id, **columns})
    placeholders = ", ".join("?" * len(values))
    store.execute(f"INSERT INTO runs ({', '.join(values)}) VALUES ({placeholders})", list(values.values()))
    return int(run_id)


def update_run(store: Store, run_id: int, **columns: Any) -> None:
    values = _encode_columns(columns)
    assignments = ", ".join(f"{column} = ?" for column in values)
    store.execute(f"UPDATE runs SET {assignments} WHERE id = ?", [*values.values(), run_id])


def delete_run(store: Store, run_id: int) -> None:
    """Hide the run, then erase it. If this process dies, the next one to read the runs finishes."""
    with lock_run(store, run_id):
        update_run(store, run_id, status=_INCOMPLETE, name=None)
    _recover_run(store, run_id, timeout=60)


@contextmanager
def lock_run(store: Store, run_id: int, timeout: float = 2) -> Iterator[None]:
    """Hold the run's file lock. The operating system releases it however the process ends."""
    from filelock import FileLock, Timeout

    lock = FileLock(store.ensure_directory("runs", str(run_id)) / "lock", timeout=timeout, mode=0o600)
    try:
        lock.acquire()
    except Timeout:
        command = format_command("runs cancel", run_id)
        raise RunLockedError(f"Run {run_id} is still training. Stop it with {command}.") from None
    try:
        yield
    finally:
        lock.release()


def _recover_abandoned_runs(store: Store) -> None:
    for (run_id,) in store.query("SELECT id FROM runs WHERE status IN ('running', ?)", [_INCOMPLETE]):
        # The run is still locked, or the disk is full and a later call retries.
        with suppress(MvtuiError, OSError):
            _recover_run(store, run_id, timeout=0)


def _recover_run(store: Store, run_id: int, timeout: float) -> None:
    """Once the run's lock is free, mark a running run as interrupted, or erase an incomplete one."""
    import shutil

    from mvtui.store.erasure import erase_run

    directory = get_run_directory(store, run_id)
    with lock_run(store, run_id, timeout):
        rows = store.query("SELECT status FROM runs WHERE id = ?", [run_id])
        status = rows[0][0] if rows else None
        if status == "running":
            update_run(store, run_id, status="interrupted")
        elif status == _INCOMPLETE:
            erase_run(store, run_id, directory)
    if status in (None, _INCOMPLETE):
        shutil.rmtree(directory, ignore_errors=True)  # Windows cannot remove the lock file while it is held


def _is_id(text: str) -> bool:
    return text.isascii() and text.isdigit()


def _encode_columns(columns: dict[str, Any]) -> dict[str, Any]:
    return {
        name: json.dumps(value, default=Progress.to_json) if name in _JSON_COLUMNS else value
        for name, value in columns.items()
    }


def _select_runs(store: Store, condition: str, values: list[Any]) -> list[Run]:
    _recover_abandoned_runs(store)
    sql = f"SELECT * FROM runs WHERE {condition} AND status != ? ORDER BY id DESC"
    return [_decode_run(row) for row in store.query(sql, [*values, _INCOMPLETE])]


def _decode_run(row: sqlite3.Row) -> Run:
    progress = json.loads(row["progress"])
    return Run(
        id=row["id"],
        name=row["name"],
        model=row["model"],
        kind=row["kind"],
        package=row["package"],
        status=row["status"],
        created=row["created"],
        seconds=row["seconds"],
        seed=row["seed"],
        data=row["data"],
        fingerprint=row["fingerprint"],
        rows=row["rows"],
        settings=json.loads(row["settings"]),
        request=json.loads(row["request"]),
        versions=json.loads(row["versions"]),
        metrics=json.loads(row["metrics"]),
        measured_on=row["measured_on"],
        progress=progress and Progress.from_json(progress),
        notes=json.loads(row["notes"]),
        error=row["error"],
    )
