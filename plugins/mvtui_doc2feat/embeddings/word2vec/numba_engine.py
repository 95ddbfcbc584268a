"""word2vec by numba kernels, parallel and yet reproducible.

Threads that share weights, as in gensim, give another result each time. Here each half of a step trains its
own replica, and the two are then merged. The number of replicas is fixed, so the number of threads changes
nothing.
"""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from mvtui.plugin import Floats, Ints
from mvtui_doc2feat.documents import Documents
from mvtui_doc2feat.embeddings.word2vec import SUBSAMPLING_THRESHOLD, Parameters
from mvtui_doc2feat.embeddings.word2vec.kernels import merge_replicas, train_replica

_COST_PER_STEP = 2e8
_MIN_STEPS_PER_EPOCH = 16
"""The replicas of a small corpus must still be merged often, or they diverge."""
_MIN_TOKENS_PER_STEP = 500
_RATE_FACTOR = math.sqrt(2)
"""Square-root scaling of the learning rate, as the merge averages parallel updates of two replicas."""
_NOISE_EXPONENT = 0.75
_NOISE_ENTRIES_PER_TERM = 16


def _allocate_aligned(shape: tuple[int, ...]) -> Floats:
    """Return zeros that start on a cache line. numpy's 16-byte alignment splits half of the SIMD accesses."""
    buffer = np.zeros(math.prod(shape) + 16, np.float32)
    start = -buffer.ctypes.data % 64 // buffer.itemsize
    return buffer[start : start + math.prod(shape)].reshape(shape)


class NumbaTrainer:
    def __init__(self, term_counts: Ints, parameters: Parameters, seed: int, thread_count: int) -> None:
        self._parameters, self._thread_count = parameters, min(thread_count, 2)
        self._rng = np.random.default_rng(seed % 2**32)
        token_count, shape = int(term_counts.sum()), (len(term_counts), parameters.dimensions)
        max_tokens = min(_COST_PER_STEP / parameters.cost_per_token, token_count / _MIN_STEPS_PER_EPOCH)
        self.tokens_per_step = max(int(max_tokens), _MIN_TOKENS_PER_STEP)

        # Axis 0 is the two replicas and their last merged state; axis 1 is the input and the output layer.
        self._weights = _allocate_aligned((3, 2, *shape))
        self._weights[:, 0] = (2 * self._rng.random(shape, np.float32) - 1) / parameters.dimensions
        ratios = SUBSAMPLING_THRESHOLD * token_count / term_counts
        self._keep_probabilities = (np.sqrt(ratios) + ratios).astype(np.float32)
        noise_cdf = np.cumsum(term_counts**_NOISE_EXPONENT)
        table_size = _NOISE_ENTRIES_PER_TERM * len(term_counts)
        quantiles = (np.arange(table_size) + 0.5) / table_size
        self._noise_table = np.searchsorted(noise_cdf, quantiles * noise_cdf[-1]).astype(np.uint32)

    def train_step(self, documents: Documents, start_rate: float, end_rate: float) -> None:
        ids, parameters = documents.ids.astype(np.uint32), self._parameters
        seeds = self._rng.integers(1, 2**63, 2, np.uint64)
        rates = _RATE_FACTOR * start_rate, _RATE_FACTOR * end_rate
        boundaries = 0, len(ids) // 2, len(ids)

        def train_half(replica: int) -> None:
            offsets = documents.offsets.clip(boundaries[replica], boundaries[replica + 1])
            inputs, outputs = self._weights[replica]
            train_replica(
                inputs, outputs, ids, offsets, self._keep_probabilities, self._noise_table,
                parameters.window, parameters.is_skipgram, *rates, seeds[replica],
            )  # fmt: skip

        with ThreadPoolExecutor(self._thread_count) as pool:
            list(pool.map(train_half, range(2)))
            list(pool.map(merge_replicas, *self._weights))

    def get_vectors(self) -> Floats:
        vectors: Floats = self._weights[2, 0].copy()
        return vectors
