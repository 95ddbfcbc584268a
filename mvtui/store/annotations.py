"""A run's annotations (tags, themes, answers, the review queue) and the change log that undoes them."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from mvtui.store.database import Store

Kind = Literal[
    "tag", "noise", "theme", "watch", "review", "source", "category", "hidden", "edited", "answer", "analysis"
]
NO_FEATURE = -1

# Values of `changes.undone`. A new change discards the undone ones, which can then no longer be redone.
_APPLIED, _UNDONE, _DISCARDED = range(3)


class Annotation(NamedTuple):
    """One row of the `marks` table. `tag` is the name of the theme that it belongs to, if any.

    `detail` is plain text for the kinds `source` and `category`, and JSON for the other kinds that have one.
    """

    kind: Kind
    tag: str = ""
    feature: int = NO_FEATURE
    detail: str = ""


@dataclass(frozen=True)
class Change:
    id: int
    run: int
    time: float
    summary: str
    undone: bool

    def to_record(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "run": self.run,
            "time": self.time,
            "summary": self.summary,
            "undone": self.undone,
        }


def get_annotations(store: Store, run_id: int) -> set[Annotation]:
    sql = "SELECT kind, tag, feature, detail FROM marks WHERE run = ?"
    return {Annotation(*row) for row in store.query(sql, [run_id], parent=("runs", run_id))}


@contextmanager
def edit_annotations(store: Store, run_id: int, description: str | None) -> Iterator[set[Annotation]]:
    """Yield the run's annotations to edit in place, and store the difference atomically as one change.

    If `description` is None, the change is not logged and cannot be undone.
    """
    with store.transaction():
        before = get_annotations(store, run_id)
        after = set(before)
        yield after
        added, removed = sorted(after - before), sorted(before - after)
        _apply_difference(store, run_id, added, removed)
        if description is not None and (added or removed):
            store.execute("UPDATE changes SET undone = ? WHERE run = ? AND undone", [_DISCARDED, run_id])
            store.execute(
                "INSERT INTO changes (run, time, summary, added, removed) VALUES (?, ?, ?, ?, ?)",
                [run_id, time.time(), description, json.dumps(added), json.dumps(removed)],
            )


def list_changes(store: Store, run_id: int) -> list[Change]:
    """Return the run's changes, newest first."""
    sql = "SELECT id, run, time, summary, undone FROM changes WHERE run = ? ORDER BY id DESC"
    return [
        _decode_change(row, bool(row["undone"]))
        for row in store.query(sql, [run_id], parent=("runs", run_id))
    ]


def undo_change(store: Store, run_id: int | None, kind: Kind | None = None) -> Change | None:
    """Revert the latest applied change of the run, or of any run if `run_id` is None.

    With `kind`, consider only changes whose annotations are all of that kind.
    """
    return _toggle_change(store, run_id, kind, undo=True)


def redo_change(store: Store, run_id: int | None, kind: Kind | None = None) -> Change | None:
    """Apply the earliest undone change again. The parameters are those of `undo_change`."""
    return _toggle_change(store, run_id, kind, undo=False)


def _toggle_change(store: Store, run_id: int | None, kind: Kind | None, *, undo: bool) -> Change | None:
    sql = f"""SELECT * FROM changes WHERE undone = ?1 AND run = coalesce(?2, run) AND NOT EXISTS (
            SELECT 1 FROM (SELECT value FROM json_each(added) UNION SELECT value FROM json_each(removed))
            WHERE json_extract(value, '$[0]') != ?3
        ) ORDER BY id {"DESC" if undo else "ASC"} LIMIT 1"""
    with store.transaction():
        for row in store.query(sql, [_APPLIED if undo else _UNDONE, run_id, kind]):
            added, removed = (json.loads(row[column]) for column in ("added", "removed"))
            _apply_difference(store, row["run"], *((removed, added) if undo else (added, removed)))
            sql = "UPDATE changes SET undone = ? WHERE id = ?"
            store.execute(sql, [_UNDONE if undo else _APPLIED, row["id"]])
            return _decode_change(row, undo)
    return None


def _decode_change(row: sqlite3.Row, undone: bool) -> Change:
    return Change(row["id"], row["run"], row["time"], row["summary"], undone)


def _apply_difference(
    store: Store, run_id: int, added: Iterable[Annotation], removed: Iterable[Annotation]
) -> None:
    delete = "DELETE FROM marks WHERE (run, kind, tag, feature, detail) = (?, ?, ?, ?, ?)"
    store.execute_many(delete, ((run_id, *annotation) for annotation in removed))
    insert = "INSERT OR IGNORE INTO marks VALUES (?, ?, ?, ?, ?)"
    store.execute_many(insert, ((run_id, *annotation) for annotation in added))
