"""Stochastic gradient descent for word2vec with negative sampling."""

from functools import partial

import numpy as np

from mvtui.plugin import Floats, Ints, jit

_TARGET_COUNT = 6
"""The observed word and five negative samples. `_update_outputs` is unrolled for this number."""
_MAX_LOGIT = 6
_SIGMOID_STEPS = 1024
_SIGMOID_TABLE = (1 / (1 + np.exp(-np.linspace(-_MAX_LOGIT, _MAX_LOGIT, _SIGMOID_STEPS + 1)))).astype(
    np.float32
)
_SIGMOID_TABLE[[0, -1]] = 0, 1

# These helpers allocate nothing, and reference counting would cost more than their arithmetic.
_jit_helper = partial(jit, _nrt=False, forceinline=True)


@_jit_helper
def _draw_integer(state: Ints, bound: int) -> int:
    """Return a uniform integer below `bound`, from a 64-bit linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return int((state[0] >> np.uint64(32)) * np.uint64(bound) >> np.uint64(32))


@_jit_helper
def _compute_sigmoid(logit: np.float32) -> np.float32:
    index = int(
        (logit + np.float32(_MAX_LOGIT)) * np.float32(_SIGMOID_STEPS / (2 * _MAX_LOGIT)) + np.float32(0.5)
    )
    return _SIGMOID_TABLE[min(max(index, 0), _SIGMOID_STEPS)]  # type: ignore[no-any-return]


@_jit_helper
def _update_outputs(hidden: Floats, outputs: Floats, targets: Ints, rate: np.float32, step: Floats) -> None:
    """Train `outputs[targets]` to predict the first target from `hidden`, whose update goes to `step`.

    Reading all six rows in one loop overlaps their cache misses.
    """
    r0, r1, r2 = outputs[targets[0]], outputs[targets[1]], outputs[targets[2]]
    r3, r4, r5 = outputs[targets[3]], outputs[targets[4]], outputs[targets[5]]
    s0 = s1 = s2 = s3 = s4 = s5 = np.float32(0)
    for d in range(len(hidden)):
        s0 += hidden[d] * r0[d]
        s1 += hidden[d] * r1[d]
        s2 += hidden[d] * r2[d]
        s3 += hidden[d] * r3[d]
        s4 += hidden[d] * r4[d]
        s5 += hidden[d] * r5[d]
    # A negative sample that equals the observed word is ignored.
    g0 = rate * (np.float32(1) - _compute_sigmoid(s0))
    g1 = -rate * _compute_sigmoid(s1) * np.float32(targets[1] != targets[0])
    g2 = -rate * _compute_sigmoid(s2) * np.float32(targets[2] != targets[0])
    g3 = -rate * _compute_sigmoid(s3) * np.float32(targets[3] != targets[0])
    g4 = -rate * _compute_sigmoid(s4) * np.float32(targets[4] != targets[0])
    g5 = -rate * _compute_sigmoid(s5) * np.float32(targets[5] != targets[0])
    for d in range(len(hidden)):
        step[d] = g0 * r0[d] + g1 * r1[d] + g2 * r2[d] + g3 * r3[d] + g4 * r4[d] + g5 * r5[d]
    for index, scale in enumerate((g0, g1, g2, g3, g4, g5)):
        _add_scaled(outputs[targets[index]], hidden, scale)


@_jit_helper
def _add_scaled(destination: Floats, source: Floats, scale: np.float32) -> None:
    for d in range(len(destination)):
        destination[d] += scale * source[d]


@jit
def train_replica(
    inputs: Floats,
    outputs: Floats,
    ids: Ints,
    offsets: Ints,
    keep_probabilities: Floats,
    noise_table: Ints,
    window: int,
    is_skipgram: bool,
    start_rate: float,
    end_rate: float,
    seed: int,
) -> None:
    """Update `inputs` and `outputs` with one pass over the documents that `offsets` delimits in `ids`."""
    state, targets = np.full(1, seed, np.uint64), np.empty(_TARGET_COUNT, np.uint32)
    hidden, step = np.empty(inputs.shape[1], np.float32), np.empty(inputs.shape[1], np.float32)
    words = np.empty(offsets[-1] - offsets[0], np.uint32)
    for document in range(len(offsets) - 1):
        length = 0
        for word in ids[offsets[document] : offsets[document + 1]]:
            if _draw_integer(state, 1 << 24) < keep_probabilities[word] * (1 << 24):
                words[length] = word
                length += 1
        progress = (offsets[document] - offsets[0]) / max(len(words), 1)
        rate = np.float32(start_rate + progress * (end_rate - start_rate))
        for centre in range(length if length > 1 else 0):
            radius = 1 + _draw_integer(state, window)
            start, end = max(centre - radius, 0), min(centre + radius + 1, length)
            # Skip-gram shares the negative samples within a window, so their rows stay in the CPU cache.
            targets[0] = words[centre]
            for index in range(1, _TARGET_COUNT):
                targets[index] = noise_table[_draw_integer(state, len(noise_table))]
            if is_skipgram:
                _train_skipgram(inputs, outputs, words, start, centre, end, targets, rate, step)
            else:
                _train_cbow(inputs, outputs, words, start, centre, end, targets, rate, step, hidden)


@_jit_helper
def _train_skipgram(
    inputs: Floats,
    outputs: Floats,
    words: Ints,
    start: int,
    centre: int,
    end: int,
    targets: Ints,
    rate: np.float32,
    step: Floats,
) -> None:
    for position in range(start, end):
        if position != centre:
            _update_outputs(inputs[words[position]], outputs, targets, rate, step)
            _add_scaled(inputs[words[position]], step, np.float32(1))


@_jit_helper
def _train_cbow(
    inputs: Floats,
    outputs: Floats,
    words: Ints,
    start: int,
    centre: int,
    end: int,
    targets: Ints,
    rate: np.float32,
    step: Floats,
    hidden: Floats,
) -> None:
    for d in range(len(hidden)):
        hidden[d] = 0
    for position in range(start, end):
        if position != centre:
            _add_scaled(hidden, inputs[words[position]], np.float32(1 / (end - start - 1)))
    _update_outputs(hidden, outputs, targets, rate, step)
    for position in range(start, end):
        if position != centre:
            _add_scaled(inputs[words[position]], step, np.float32(1))


@jit
def merge_replicas(first: Floats, second: Floats, merged: Floats) -> None:
    """Combine each row's two updates since `merged`, and store the result in all three arrays.

    This is Adasum (Maleki et al. 2021): orthogonal updates are summed, and parallel ones are averaged.
    """
    for row in range(len(merged)):
        a, b, base = first[row], second[row], merged[row]
        aa = bb = ab = np.float32(0)
        for d in range(len(base)):
            aa += (a[d] - base[d]) * (a[d] - base[d])
            bb += (b[d] - base[d]) * (b[d] - base[d])
            ab += (a[d] - base[d]) * (b[d] - base[d])
        if aa + bb > 0:
            scale_a, scale_b = np.float32(1 - ab / (2 * aa + 1e-30)), np.float32(1 - ab / (2 * bb + 1e-30))
            for d in range(len(base)):
                a[d] = b[d] = base[d] = base[d] + scale_a * (a[d] - base[d]) + scale_b * (b[d] - base[d])
