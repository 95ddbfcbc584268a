"""The `feature_runs` and `features` tables: a run's corpus, and each feature's words and statistics."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from mvtui.arrays import Floats
from mvtui.store.blobs import FLOAT32, decode_array, encode_array
from mvtui.store.database import Store
from mvtui.store.matches import LabelStatistics


class FeatureRunRow(NamedTuple):
    corpus_id: int | None
    feature_count: int
    cutoff: float
    mean_label: float | None


class FeatureRow(NamedTuple):
    """`words` are pairs of a word and its cosine."""

    id: int
    statistics: LabelStatistics
    words: list[tuple[str, float]]


def create_feature_run(
    store: Store, run_id: int, corpus_id: int | None, feature_count: int, cutoff: float
) -> None:
    """Insert the run's row, deleting any features and matches of an earlier attempt."""
    with store.transaction():
        store.execute("DELETE FROM feature_runs WHERE run = ?", [run_id])
        sql = "INSERT INTO feature_runs (run, corpus, size, cutoff) VALUES (?, ?, ?, ?)"
        store.execute(sql, [run_id, corpus_id, feature_count, cutoff])


def set_run_labels(store: Store, run_id: int, mean_label: float | None, sample_labels: Floats) -> None:
    sql = "UPDATE feature_runs SET mean_label = ?, sample_labels = ? WHERE run = ?"
    store.execute(sql, [mean_label, encode_array(sample_labels, FLOAT32), run_id])


def add_features(store: Store, run_id: int, features: Iterable[tuple[FeatureRow, Floats]]) -> None:
    """Insert each feature with its values for the documents of `sample_labels`."""
    rows = (
        (run_id, feature.id, *feature.statistics, json.dumps(feature.words), encode_array(sample, FLOAT32))
        for feature, sample in features
    )
    store.execute_many("INSERT INTO features VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)


def get_feature_run_row(store: Store, run_id: int) -> FeatureRunRow | None:
    sql = "SELECT corpus, size, cutoff, mean_label FROM feature_runs WHERE run = ?"
    rows = store.query(sql, [run_id], parent=("runs", run_id))
    return FeatureRunRow(*rows[0]) if rows else None


def get_feature_rows(store: Store, run_id: int, feature: int | None = None) -> list[FeatureRow]:
    """Return the row of `feature`, or every row in order of id if it is None."""
    sql = """SELECT id, words, documents, mean_label, positive, negative FROM features
        WHERE run = ? AND id = coalesce(?, id) ORDER BY id"""
    return [
        FeatureRow(feature_id, LabelStatistics(*statistics), [(w, cosine) for w, cosine in json.loads(words)])
        for feature_id, words, *statistics in store.query(sql, [run_id, feature], parent=("runs", run_id))
    ]


def get_sample(store: Store, run_id: int, feature: int) -> tuple[Floats, Floats]:
    """Return the values of `feature` and the labels for a random sample of documents, matching or not."""
    sql = "SELECT sample, sample_labels FROM features JOIN feature_runs USING (run) WHERE run = ? AND id = ?"
    values, labels = store.query(sql, [run_id, feature], parent=("runs", run_id))[0]
    return decode_array(values, FLOAT32), decode_array(labels, FLOAT32)


def list_earlier_annotated_runs(store: Store, run_id: int) -> list[tuple[int, int]]:
    """Return the run id and corpus id of each earlier run that a user annotated, last changed first."""
    sql = """SELECT run, corpus FROM feature_runs AS other WHERE run < ? AND corpus IS NOT NULL
        AND EXISTS (
            SELECT 1 FROM marks WHERE run = other.run AND kind != 'analysis' GROUP BY tag
            HAVING NOT max(kind = 'source') OR max(kind IN ('edited', 'hidden', 'answer', 'watch'))
        ) ORDER BY (SELECT max(id) FROM changes WHERE run = other.run) DESC"""
    return [(row["run"], row["corpus"]) for row in store.query(sql, [run_id])]
