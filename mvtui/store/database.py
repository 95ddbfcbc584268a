"""The store's directory and its SQLite connections.

sqlite-utils defines and migrates the schema. Queries use sqlite3 directly, because importing
sqlite-utils would double the time of every quick command.
"""

import atexit
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

from platformdirs import user_data_path

from mvtui.errors import MvtuiError, format_error
from mvtui.store import migrations

BUSY_TIMEOUT_SECONDS = 120

_opened_paths: set[Path] = set()


class DeletedRunError(MvtuiError):
    """A run was deleted while it was being read."""


class _Connection(sqlite3.Connection):
    """Closes with its store or its thread. Python warns about a connection that is only dereferenced."""

    def __del__(self) -> None:
        with suppress(sqlite3.Error):  # it may never have opened
            self.close()


@atexit.register
def _checkpoint_databases() -> None:
    """Move committed data from the write-ahead logs into the database files, so that a copy is complete.

    SQLite does that when the last connection closes, but daemon threads and frozen objects never close.
    """
    for path in list(_opened_paths):
        with suppress(OSError, sqlite3.Error):
            if Path(f"{path}-wal").stat().st_size:
                with closing(sqlite3.connect(path, timeout=0.2)) as connection:
                    connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


class Store:
    """The database and the run directories, created on first use. Each thread gets its own connection."""

    def __init__(self, home: str | Path | None = None) -> None:
        home = home or os.environ.get("MVTUI_HOME") or user_data_path("mvtui", appauthor=False)
        self.home = Path(home).expanduser().absolute()
        self.path = self.home / "mvtui.db"
        self._local = threading.local()

    def ensure_directory(self, *parts: str) -> Path:
        """Return the directory `home/parts`, creating each missing level with mode 0700."""
        with self._translate_errors():
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            directory = self.home
            for part in parts:
                directory /= part
                directory.mkdir(mode=0o700, exist_ok=True)
        return directory

    def query(
        self,
        sql: str,
        values: Sequence[Any] = (),
        *,
        parent: tuple[Literal["runs", "corpora"], int] | None = None,
    ) -> list[sqlite3.Row]:
        """Return all rows of `sql`.

        `parent` is the table and id of the row that owns them. If that row was deleted, an empty result
        raises `DeletedRunError`, so that no reader mistakes it for the end of the data.
        """
        with self._translate_errors():
            rows = self._get_connection().execute(sql, values).fetchall()
        if parent and not rows and not self.query(f"SELECT 1 FROM {parent[0]} WHERE id = ?", [parent[1]]):
            raise DeletedRunError("The run was deleted while it was being read, so the result is incomplete.")
        return rows

    def execute(self, sql: str, values: Sequence[Any] = ()) -> sqlite3.Cursor:
        """Execute `sql`, and commit unless inside `transaction`."""
        with self._translate_errors():
            return self._get_connection().execute(sql, values)

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        with self.transaction():
            self._get_connection().executemany(sql, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Run the block in a write transaction. A nested block joins the outer transaction."""
        with self._translate_errors():
            connection = self._get_connection()
            if connection.in_transaction:
                yield
                return
            # IMMEDIATE, because a read transaction cannot wait for the write lock when it upgrades.
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield

    def close(self) -> None:
        """Close the calling thread's connection."""
        if connection := vars(self._local).pop("connection", None):
            connection.close()

    def _get_connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            self.ensure_directory()
            if not self.path.exists():
                self.path.touch(mode=0o600)
            new_connection = _Connection(
                self.path, timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
            )
            migrations.upgrade_schema(new_connection, self.path)
            new_connection.execute("PRAGMA foreign_keys = ON")
            new_connection.execute("PRAGMA secure_delete = ON")
            new_connection.row_factory = sqlite3.Row
            self._local.connection = new_connection
            _opened_paths.add(self.path)
        connection: sqlite3.Connection = self._local.connection
        return connection

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        hint = "Set MVTUI_HOME to a writable directory."
        try:
            yield
        except OSError as error:
            raise MvtuiError(f"Cannot use the store in {self.home}. {format_error(error)}\n{hint}") from error
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise MvtuiError(
                    f"The database {self.path} is damaged ({error}), and was left unchanged.\n"
                    "Restore it from a backup, or set MVTUI_HOME to another directory."
                ) from error
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise MvtuiError(
                    f"Cannot write to {self.path} ({error}); its contents are intact.\n"
                    "The disk may be full: free some space and try again."
                ) from error
            if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
                raise MvtuiError(f"Cannot write to {self.path} ({error}).\n{hint}") from error
            if code == sqlite3.SQLITE_BUSY:
                raise MvtuiError(
                    f"Another process has kept {self.path} locked for {BUSY_TIMEOUT_SECONDS} s. "
                    "Try again when it has finished."
                ) from error
            if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_CONSTRAINT_FOREIGNKEY:
                raise DeletedRunError("The run was deleted while it was being changed.") from error
            raise
