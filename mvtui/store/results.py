"""A run's results besides its model: curves, an evaluation, and its dependencies on other runs."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from mvtui.store.database import Store


class CurvePoint(NamedTuple):
    stage: str
    step: int
    metric: str
    value: float


def add_curve_points(store: Store, run_id: int, points: Iterable[CurvePoint]) -> None:
    store.execute_many("INSERT INTO curves VALUES (?, ?, ?, ?, ?)", ((run_id, *point) for point in points))


def get_curve_points(store: Store, run_id: int) -> list[CurvePoint]:
    sql = "SELECT stage, step, metric, value FROM curves WHERE run = ? ORDER BY rowid"
    return [CurvePoint(*row) for row in store.query(sql, [run_id], parent=("runs", run_id))]


def save_evaluation(store: Store, run_id: int, evaluation: dict[str, Any]) -> None:
    store.execute("INSERT OR REPLACE INTO evaluations VALUES (?, ?)", [run_id, json.dumps(evaluation)])


def get_evaluation(store: Store, run_id: int) -> dict[str, Any] | None:
    rows = store.query("SELECT detail FROM evaluations WHERE run = ?", [run_id], parent=("runs", run_id))
    return json.loads(rows[0][0]) if rows else None


def add_dependency(store: Store, run_id: int, dependency_id: int) -> None:
    store.execute("INSERT OR IGNORE INTO run_uses VALUES (?, ?)", [run_id, dependency_id])


def get_dependent_run_names(store: Store, run_id: int) -> list[str]:
    """Return the names of the runs that were built on `run_id`."""
    sql = "SELECT name FROM runs JOIN run_uses ON run = id WHERE used = ? AND name IS NOT NULL ORDER BY id"
    return [row[0] for row in store.query(sql, [run_id])]


def get_run_names_sharing_corpus(store: Store, run_id: int) -> list[str]:
    """Return the names of the other runs that hold the same stored documents as `run_id`."""
    sql = """SELECT name FROM runs JOIN feature_runs ON run = id WHERE id != ?1 AND name IS NOT NULL
        AND corpus = (SELECT corpus FROM feature_runs WHERE run = ?1) ORDER BY id"""
    return [row[0] for row in store.query(sql, [run_id])]
