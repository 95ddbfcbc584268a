"""k-means over term vectors, under the L_k distance."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.sparse import csr_array

from mvtui.plugin import Context, Floats, Ints
from mvtui_doc2feat.geometry import normalize_rows
from mvtui_doc2feat.kernels import assign_nearest_l1

_ITERATION_COUNT = 10
_DUPLICATE_SIMILARITY = 0.75
_SEED_CANDIDATES_PER_CENTRE = 10
_CELLS_PER_PROGRESS_STEP = 1 << 28
_CELLS_PER_NUMPY_CHUNK = 1 << 20


def assign_clusters(
    points: Floats, centres: Floats, norm: float, pool: ThreadPoolExecutor, thread_count: int
) -> Ints:
    """Return the index of each point's nearest centre under the L_`norm` distance."""
    assignments = np.zeros(len(points), np.int32)

    def assign_chunk(rows: slice) -> None:
        if norm == 1:
            assign_nearest_l1(points[rows], centres, assignments[rows])
        else:
            distances = (np.abs(points[rows, None] - centres) ** np.float32(norm)).sum(axis=2)
            assignments[rows] = distances.argmin(axis=1)

    step = -(-len(points) // thread_count) if norm == 1 else max(1, _CELLS_PER_NUMPY_CHUNK // centres.size)
    list(pool.map(assign_chunk, [slice(start, start + step) for start in range(0, len(points), step)]))
    return assignments


def fit_round_robin_centres(
    points: Floats, centre_count: int, norm: float, context: Context, size_offset: int = 0
) -> Floats:
    """Run k-means from point `i` in cluster `i % centre_count`. A centre is `sum / (size + size_offset)`.

    An empty cluster, at which the paper's C tool exits, takes a point from the largest one.
    """
    assignments: Ints = np.arange(len(points)) % centre_count
    ones = np.ones(len(points), np.float32)
    for iteration in range(_ITERATION_COUNT):
        for empty_cluster in np.setdiff1d(np.arange(centre_count), assignments):
            assignments[np.argmax(assignments == np.bincount(assignments).argmax())] = empty_cluster
        centres = _sum_clusters(points, assignments, ones, centre_count)
        centres /= np.bincount(assignments)[:, None] + size_offset
        assignments = _assign_with_progress(points, centres, norm, iteration, context)
    return normalize_rows(centres)


def fit_distinct_centres(
    points: Floats, weights: Floats, max_count: int, norm: float, context: Context
) -> Floats:
    """Return at most `max_count` centres for `points` of norm 1 or 0, by descending weight.

    A centre that becomes empty, or duplicates one of higher weight, is reseeded from an uncovered point.
    """
    weights = weights * points.any(axis=1)
    candidates = np.argsort(-weights, kind="stable")[: _SEED_CANDIDATES_PER_CENTRE * max_count]
    seeder = _CentreSeeder(points[candidates], weights[candidates])
    centres = seeder.add_seeds(points[:0], max_count)
    for iteration in range(_ITERATION_COUNT if len(centres) else 0):
        assignments = _assign_with_progress(points, centres, norm, iteration, context)
        # Peripheral terms are down-weighted, or they would move a centre off its theme.
        cosines = np.einsum("ij,ij->i", points, centres[assignments])
        update_weights = np.sqrt(weights) * np.maximum(cosines, 0) ** 3
        masses = np.bincount(assignments, update_weights, len(centres))
        order = np.argsort(-masses, kind="stable")[: np.count_nonzero(masses)]
        centres = normalize_rows(_sum_clusters(points, assignments, update_weights, len(centres))[order])
        centres = seeder.add_seeds(seeder.remove_duplicates(centres), max_count)
    return centres


class _CentreSeeder:
    """Seeds centres from candidate points, which also define the similarity of two centres.

    Two centres are similar when their cosines to the candidates correlate, so that their word lists overlap.
    """

    def __init__(self, points: Floats, weights: Floats) -> None:
        self._points, self._weights = points, weights
        eigenvalues, eigenvectors = np.linalg.eigh(points.T * weights @ points)
        self._projection = eigenvectors * np.sqrt(np.maximum(eigenvalues, 0))
        self._profiles = normalize_rows(points @ self._projection)

    def remove_duplicates(self, centres: Floats) -> Floats:
        profiles = normalize_rows(centres @ self._projection)
        is_duplicate = np.tril(profiles @ profiles.T > _DUPLICATE_SIMILARITY, -1).any(axis=1)
        return centres.compress(~is_duplicate, axis=0)

    def add_seeds(self, centres: Floats, max_count: int) -> Floats:
        """Greedily append candidates of high weight that duplicate no centre, up to `max_count` centres."""
        similarities = (self._profiles @ normalize_rows(centres @ self._projection).T).max(axis=1, initial=0)
        seeds: list[int] = []
        while len(centres) + len(seeds) < max_count:
            # A steeper penalty would favour outliers, whose features are vague and unstable.
            is_eligible = similarities < _DUPLICATE_SIMILARITY
            scores = self._weights * np.sqrt(
                1 - similarities, where=is_eligible, out=np.zeros_like(similarities)
            )
            if scores.max() <= 0:
                break
            seeds.append(int(scores.argmax()))
            np.maximum(similarities, self._profiles @ self._profiles[seeds[-1]], out=similarities)
        return np.concatenate([centres, self._points[seeds]])


def _assign_with_progress(
    points: Floats, centres: Floats, norm: float, iteration: int, context: Context
) -> Ints:
    step, parts = max(1, _CELLS_PER_PROGRESS_STEP // centres.size // (1 if norm == 1 else 8)), []
    with ThreadPoolExecutor(context.threads) as pool:
        for start in range(0, len(points), step):
            context.progress(
                "Clustering words", iteration * len(points) + start, _ITERATION_COUNT * len(points)
            )
            parts.append(assign_clusters(points[start : start + step], centres, norm, pool, context.threads))
    return np.concatenate(parts)


def _sum_clusters(points: Floats, assignments: Ints, weights: Floats, cluster_count: int) -> Floats:
    membership = csr_array((weights, (assignments, np.arange(len(points)))), (cluster_count, len(points)))
    sums: Floats = membership @ points
    return sums
