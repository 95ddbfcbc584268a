"""New values in `marks.kind` and `runs.status`, which a reader of format 2 would misinterpret."""

from sqlite_utils import Database


def apply(db: Database) -> None:
    """Change no table: the higher format version makes earlier releases refuse the database."""
