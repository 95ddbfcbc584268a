"""A theme's stored feedback, and its effect on the tokens that match the theme.

Answers and learned words are annotations of the kind `answer`, so they are renamed, merged, carried, exported
and undone together. Applying them needs no training.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from mvtui.arrays import Ints
from mvtui.errors import MvtuiError
from mvtui.store.annotations import Annotation
from mvtui.text.phrase_matcher import TokenBlock, compile_pattern
from mvtui.text.seeds import Definition, Term, validate_definition
from mvtui.text.tokens import Tokens
from mvtui.word_cache import WordCache

AnswerSide = Literal["negative", "neutral", "positive"]

# The constants of SplitMix64. Stored digests depend on them.
_POSITION_FACTOR, _MIX_FACTOR = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9)


class Answer(msgspec.Struct, frozen=True, tag="answer", omit_defaults=True):
    """Whether the review with `digest` mentions a theme. The field names are the stored keys.

    `anchor` is the index of a token in the clause that the answer is about. `side` replaces `model_side` for
    that `clause`. An answer to a random question has a `sample_weight`, and is not learned from.
    A bundle without text omits `text` and `clause`.
    """

    digest: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{16}$")]
    time: float
    mentions: bool
    anchor: Annotated[int, msgspec.Meta(ge=0, lt=1 << 31)] = 0
    side: AnswerSide | None = None
    model_side: AnswerSide | None = None
    sample_weight: Annotated[float, msgspec.Meta(gt=0)] | None = None
    text: str | None = None
    clause: str | None = None

    def to_record(self, theme: str) -> dict[str, Any]:
        return {
            "theme": theme,
            "text": self.text,
            "mentions": self.mentions,
            "side": self.side,
            "clause": self.clause,
            "sample": self.sample_weight is not None,
            "time": self.time,
        }


class LearnedSeed(msgspec.Struct, frozen=True, tag="learned"):
    seed: str


class IgnoredWord(msgspec.Struct, frozen=True, tag="ignored"):
    """A folded word at which the theme's own seeds or features no longer match."""

    word: str


Entry = Answer | LearnedSeed | IgnoredWord
_DECODER = msgspec.json.Decoder(Entry)


def encode_entry(theme: str, entry: Entry) -> Annotation:
    # json.dumps, as in a tag file's import, so that importing an export adds no second copy.
    return Annotation("answer", theme, detail=json.dumps(msgspec.to_builtins(entry)))


def decode_entry(annotation: Annotation) -> Entry:
    entry: Entry = _DECODER.decode(annotation.detail)
    return entry


def validate_entry(annotation: Annotation) -> None:
    """Raise `MvtuiError` unless `annotation`, which comes from a file, is a valid entry."""
    try:
        entry = decode_entry(annotation)
    except msgspec.DecodeError as error:
        raise MvtuiError(f"An answer of the theme '{annotation.tag}' is invalid: {error}.") from None
    if isinstance(entry, LearnedSeed):
        validate_definition(Definition((entry.seed,)))


def _hash_words(words: list[str]) -> Ints:
    digests = (blake2b(word.encode(errors="replace"), digest_size=8).digest() for word in words)
    return np.frombuffer(b"".join(digests), "<u8")


_WORD_HASHES = WordCache(_hash_words)


def compute_digests(tokens: Tokens) -> Ints:
    """Return a 64-bit hash per row, which ignores case, script and spacing, as tokens do."""
    positions = np.arange(len(tokens.ids)) - np.repeat(tokens.offsets[:-1], tokens.lengths)
    values = _WORD_HASHES.look_up(tokens)[tokens.ids] + positions.astype(np.uint64) * _POSITION_FACTOR
    values = (values ^ values >> np.uint64(30)) * _MIX_FACTOR
    totals = np.concatenate([np.zeros(1, np.uint64), np.cumsum(values ^ values >> np.uint64(27))])
    return np.diff(totals[tokens.offsets])


@dataclass
class ThemeFeedback:
    """`answers` holds the latest answer for each digest."""

    answers: dict[int, Answer] = field(default_factory=dict)
    learned_seeds: list[str] = field(default_factory=list)
    ignored_words: list[str] = field(default_factory=list)

    def add_entry(self, entry: Entry) -> None:
        if isinstance(entry, LearnedSeed):
            self.learned_seeds.append(entry.seed)
        elif isinstance(entry, IgnoredWord):
            self.ignored_words.append(entry.word)
        elif entry.time >= self.answers.get(digest := int(entry.digest, 16), entry).time:
            self.answers[digest] = entry

    def find_answered_rows(self, digests: Ints) -> list[tuple[int, Answer]]:
        rows = np.flatnonzero(np.isin(digests, np.fromiter(self.answers, np.uint64, len(self.answers))))
        return [(row, self.answers[int(digests[row])]) for row in rows.tolist()]

    def correct_positions(
        self, block: TokenBlock, digests: Ints, definition: Definition | None, positions: Ints
    ) -> Ints:
        """Return the positions at which the theme matches, given those of its own seeds and features."""
        ignored_ids = block.find_ids(Term(frozenset(self.ignored_words)))
        positions = positions[~np.isin(block.ids[positions], ignored_ids)]
        if self.learned_seeds:
            learned = compile_pattern(Definition(tuple(self.learned_seeds), (), "en")).find_starts(block)
            if definition is not None:
                learned = learned[~compile_pattern(definition).match_exclusions(block, learned)]
            positions = np.union1d(positions, learned)
        rows, lengths = block.get_rows(positions), np.diff(block.offsets)
        answered_rows = self.find_answered_rows(digests)
        anchors = [
            block.offsets[row] + min(answer.anchor, lengths[row] - 1)
            for row, answer in answered_rows
            if answer.mentions and lengths[row] and row not in rows
        ]
        is_denied = np.isin(rows, [row for row, answer in answered_rows if not answer.mentions])
        return np.union1d(positions[~is_denied], np.array(anchors, np.int64))


def collect_feedback(annotations: Iterable[Annotation]) -> dict[str, ThemeFeedback]:
    """Return the feedback of each theme that has any."""
    feedback: dict[str, ThemeFeedback] = defaultdict(ThemeFeedback)
    for annotation in sorted(item for item in annotations if item.kind == "answer"):
        feedback[annotation.tag].add_entry(decode_entry(annotation))
    return dict(feedback)
