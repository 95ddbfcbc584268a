"""Word vectors in memory."""

from dataclasses import dataclass

from mvtui.arrays import Floats, Ints


@dataclass(frozen=True)
class WordVectors:
    """Normalized `words`, a row of `vectors` for each, and their corpus `counts` if known."""

    words: list[str]
    vectors: Floats
    counts: Ints | None = None
