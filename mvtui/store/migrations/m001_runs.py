"""Runs, their curves, their evaluations and their dependencies."""

from sqlite_utils import Database


def apply(db: Database) -> None:
    # AUTOINCREMENT, so that a deleted run's id never names another run.
    db.execute("""
        CREATE TABLE runs (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT UNIQUE,
            model TEXT NOT NULL,
            kind TEXT NOT NULL,
            package TEXT NOT NULL,
            status TEXT NOT NULL,
            created REAL NOT NULL,
            seconds REAL,
            seed INTEGER NOT NULL,
            data TEXT NOT NULL,
            fingerprint TEXT NOT NULL,
            rows INTEGER NOT NULL,
            settings TEXT NOT NULL,
            request TEXT NOT NULL,
            versions TEXT NOT NULL,
            metrics TEXT NOT NULL DEFAULT '{}',
            measured_on TEXT,
            progress TEXT NOT NULL DEFAULT 'null',
            notes TEXT NOT NULL DEFAULT '[]',
            error TEXT
        )""")
    db.execute("""
        CREATE TABLE curves (
            run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
            stage TEXT NOT NULL,
            step INTEGER NOT NULL,
            metric TEXT NOT NULL,
            value REAL NOT NULL
        )""")
    db.table("curves").create_index(["run"])
    db.execute("""
        CREATE TABLE evaluations (
            run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
            detail TEXT NOT NULL
        )""")
    db.execute("""
        CREATE TABLE run_uses (
            run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
            used INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
            PRIMARY KEY (run, used)
        )""")
