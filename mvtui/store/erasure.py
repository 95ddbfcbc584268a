"""Removal of a run's data from every file in the store."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from mvtui.errors import MvtuiError
from mvtui.notifications import note
from mvtui.store import migrations
from mvtui.store.database import Store

_DELETE_RUN = "DELETE FROM runs WHERE id = ?"
_DELETE_UNUSED_CORPORA = "DELETE FROM corpora WHERE NOT EXISTS (SELECT 1 FROM feature_runs WHERE corpus = id)"


def erase_run(store: Store, run_id: int, run_directory: Path) -> None:
    """Delete a run's files, the shared cache, and its rows in the database and in migration backups.

    The run's row is deleted after the files, so that an interrupted call is found and repeated.
    """
    shutil.rmtree(run_directory, ignore_errors=True)
    # Cached embeddings can be inverted to text, and are not attributed to runs.
    shutil.rmtree(store.home / "cache", ignore_errors=True)
    for backup_path in migrations.list_backups(store.path):
        _erase_from_backup(backup_path, run_id)
    with store.transaction():
        store.execute(_DELETE_RUN, [run_id])
        store.execute(_DELETE_UNUSED_CORPORA)
    _compact_database(store)


def _compact_database(store: Store) -> None:
    """Rewrite the database: despite `secure_delete`, a page that was split keeps copies of moved rows."""
    try:
        store.execute("VACUUM")
    except MvtuiError as error:
        note(f"Fragments of the deleted text may remain until the next deletion. {error}")
    if store.query("PRAGMA wal_checkpoint(TRUNCATE)")[0]["busy"]:
        note(f"Another process is reading {store.path}. The deleted text remains until it exits.")


def _erase_from_backup(path: Path, run_id: int) -> None:
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as backup:
            backup.execute("PRAGMA foreign_keys = ON")
            backup.execute("PRAGMA secure_delete = ON")
            backup.execute(_DELETE_RUN, [run_id])
            if backup.execute("SELECT 1 FROM sqlite_master WHERE name = 'corpora'").fetchall():
                backup.execute(_DELETE_UNUSED_CORPORA)
            backup.execute("VACUUM")
    except sqlite3.Error as error:
        note(f"The backup {path} may still hold the run's text ({error}). Delete that file.")
