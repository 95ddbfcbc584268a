"""A compiled kernel that numbers the space-separated chunks of UTF-8 text in a hash table.

A chunk is identified by a randomly seeded 64-bit hash. Comparing its bytes too would double the time.
"""

import numpy as np

from mvtui.arrays import Ints

SPACE = 0x20
ROW_SEPARATOR = 0xFF
"""Never occurs in UTF-8."""
END_OF_ROW = 0
"""The id that follows the chunks of each row."""
ID_BITS = 20
"""A slot holds a chunk's id in these low bits and its hash in the rest; the low hash bits pick the slot."""
_ID_MASK = (1 << ID_BITS) - 1
_MULTIPLIER = 0x2545F4914F6CDD1D


def _hash_chunk(data: Ints, start: int, seed: int) -> tuple[int, int]:
    """Return the end and the hash of the chunk at `start`. Compiled multiplication wraps at 64 bits."""
    end, digest = start, seed
    while data[np.uintp(end)] != SPACE and data[np.uintp(end)] != ROW_SEPARATOR:
        product = (digest ^ data[np.uintp(end)]) * _MULTIPLIER
        digest = product ^ ((product >> 32) & 0xFFFFFFFF)
        end += 1
    return end, digest


def _find_slot(slots: Ints, digest: int) -> int:
    """Return the slot that holds `digest`, or the next free one."""
    slot = digest & (len(slots) - 1)
    while slots[slot] and (slots[slot] ^ digest) >> ID_BITS:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


def intern_chunks(
    data: Ints, slots: Ints, next_id: int, seed: int, chunk_ids: Ints, new_chunks: Ints, totals: Ints
) -> None:
    """Write the id of each chunk of `data`, which ends in `ROW_SEPARATOR`, to `chunk_ids`.

    Append each new chunk and a space to `new_chunks`. Stop when `chunk_ids` is full or `slots` half full.
    `totals` receives the number of bytes read, of ids written and of bytes written.
    """
    start = id_count = new_size = 0
    while start < len(data) and id_count + 2 <= len(chunk_ids) and 2 * next_id < len(slots):
        end, digest = _hash_chunk(data, start, seed)
        if end > start:
            slot = _find_slot(slots, digest)
            if not slots[slot]:
                slots[slot] = (digest & ~_ID_MASK) | next_id
                next_id += 1
                for index in range(start, end):
                    new_chunks[new_size + index - start] = data[index]
                new_size += end - start + 1
                new_chunks[new_size - 1] = SPACE
            chunk_ids[id_count] = slots[slot] & _ID_MASK
            id_count += 1
        if data[end] == ROW_SEPARATOR:
            chunk_ids[id_count] = END_OF_ROW
            id_count += 1
        start = end + 1
    totals[0], totals[1], totals[2] = start, id_count, new_size
