"""Documents, features and tags. Every BLOB is a packed little-endian array."""

from sqlite_utils import Database

_TABLES = (
    # Its row in `vocabularies` is written last: a corpus without one is incomplete.
    """corpora (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        fingerprint TEXT NOT NULL UNIQUE,
        rows INTEGER NOT NULL,
        columns TEXT NOT NULL,
        text_column TEXT NOT NULL,
        label_column TEXT,
        labels TEXT NOT NULL
    )""",
    """vocabularies (
        corpus INTEGER PRIMARY KEY REFERENCES corpora ON DELETE CASCADE,
        counts BLOB NOT NULL,
        words TEXT NOT NULL
    )""",
    """documents (
        corpus INTEGER NOT NULL REFERENCES corpora ON DELETE CASCADE,
        row INTEGER NOT NULL,
        line INTEGER NOT NULL,
        class INTEGER NOT NULL,
        cells TEXT NOT NULL,
        text TEXT NOT NULL,
        PRIMARY KEY (corpus, row)
    )""",
    # The largest array comes last, so that reading the others skips its overflow pages.
    """blocks (
        corpus INTEGER NOT NULL REFERENCES corpora ON DELETE CASCADE,
        start INTEGER NOT NULL,
        label_values BLOB NOT NULL,
        hashes BLOB NOT NULL,
        lengths BLOB NOT NULL,
        words BLOB NOT NULL,
        tokens BLOB NOT NULL,
        PRIMARY KEY (corpus, start)
    )""",
    """feature_runs (
        run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
        corpus INTEGER REFERENCES corpora,
        size INTEGER NOT NULL,
        cutoff REAL NOT NULL,
        mean_label REAL,
        sample_labels BLOB NOT NULL DEFAULT x''
    )""",
    """features (
        run INTEGER NOT NULL REFERENCES feature_runs ON DELETE CASCADE,
        id INTEGER NOT NULL,
        documents INTEGER NOT NULL,
        mean_label REAL,
        positive REAL,
        negative REAL,
        words TEXT NOT NULL,
        sample BLOB NOT NULL,
        PRIMARY KEY (run, id)
    )""",
    """matches (
        run INTEGER NOT NULL REFERENCES feature_runs ON DELETE CASCADE,
        feature INTEGER NOT NULL,
        start INTEGER NOT NULL,
        rows BLOB NOT NULL,
        cosines BLOB NOT NULL,
        PRIMARY KEY (run, feature, start)
    )""",
    # Every kind of annotation has this one shape, so that one log can undo any of them.
    """marks (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        kind TEXT NOT NULL,
        tag TEXT NOT NULL,
        feature INTEGER NOT NULL,
        detail TEXT NOT NULL,
        PRIMARY KEY (run, kind, tag, feature, detail)
    )""",
    """changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        time REAL NOT NULL,
        summary TEXT NOT NULL,
        undone INTEGER NOT NULL DEFAULT 0,
        added TEXT NOT NULL,
        removed TEXT NOT NULL
    )""",
)


def apply(db: Database) -> None:
    for table in _TABLES:
        db.execute(f"CREATE TABLE {table}")
    db.table("changes").create_index(["run"])
