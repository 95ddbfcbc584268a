"""Numbered schema migrations. Add a module and list it; never edit one that has been released."""

import importlib
import sqlite3
from contextlib import closing
from pathlib import Path

from mvtui.atomic_write import write_atomically
from mvtui.errors import MvtuiError

MIGRATIONS = ("m001_runs", "m002_features", "m003_annotation_kinds")


def upgrade_schema(connection: sqlite3.Connection, path: Path) -> None:
    """Migrate the database at `path` to the current format, after backing it up."""
    version = _get_schema_version(connection)
    if version > len(MIGRATIONS):
        raise MvtuiError(
            f"{path} has database format {version}, and this mvtui reads up to {len(MIGRATIONS)}. "
            "Upgrade mvtui."
        )
    if version < len(MIGRATIONS):
        _apply_migrations(connection, path)


def list_backups(path: Path) -> list[Path]:
    return sorted(path.parent.glob(f"{path.stem}.format-*.backup"))


def _get_schema_version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _apply_migrations(connection: sqlite3.Connection, path: Path) -> None:
    from filelock import FileLock
    from sqlite_utils import Database, Migrations

    with FileLock(path.with_suffix(".lock"), mode=0o600):
        version = _get_schema_version(connection)
        if 0 < version < len(MIGRATIONS):
            with write_atomically(path.with_suffix(f".format-{version}.backup")) as temporary_path:
                temporary_path.chmod(0o600)
                with closing(sqlite3.connect(temporary_path)) as backup:
                    connection.backup(backup)
        migrations = Migrations("mvtui")
        for name in MIGRATIONS:
            migrations(name=name)(importlib.import_module(f"{__name__}.{name}").apply)
        database = Database(connection, execute_plugins=False)
        # Shrinks the file after a delete. It can only be set before the first table is created.
        connection.execute("PRAGMA auto_vacuum = FULL")
        database.enable_wal()
        migrations.apply(database)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
