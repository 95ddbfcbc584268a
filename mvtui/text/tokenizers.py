"""The named, versioned tokenizers. Saved models depend on them: a change in output needs a new name."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

from mvtui.errors import create_unknown_name_error
from mvtui.lang.normalization import ENTITY, normal
from mvtui.text.bulk_tokenizer import BulkTokenizer
from mvtui.text.tokens import Tokens

WORDS = "words-1"
WHITESPACE = "whitespace-1"

Span = tuple[int, int]

# A chunk is text between whitespace. HTML tags, ANSI escapes and spaced emoticons may span several.
_MULTI_CHUNK_MARKUP = re.compile(
    r"</?[a-zA-Z][a-zA-Z0-9]{0,9}(?:\s[^<>=]{0,30}=[^<>]{0,300})?\s?/?>"
    r"|&lt;/?br\s?/?&gt;"
    r"|\x1b\[[0-9;]{0,20}[a-zA-Z]"
    r"|: (?:- )?[()DP](?=[\s()]|$)"
    r"|; (?:- )?\)(?=[\s)]|$)"
)
_TOKEN = re.compile(
    r"""
      (?:https?://|www\.)\S+
    | [^\W\d_]+?(?=n't\b) | n't\b | (?<=[^\W\d_])'(?:s|re|ve|ll|d|m)\b
    | [^\W\d_]+
    | \d+(?:[.,:/]\d+)*
    | (?:[:;=]'?-?(?:\)+|\(+|d+|p|/|\*)|<3+)(?!\w)
    | [.]{2,} | !+ | \?+
    | (?<!\w)-+ | -{2,} | -(?!\w)
    | [^\w\s\-\x00-\x1f\x7f-\x9f\u0300-\u036f\u200d\U0001f3fb-\U0001f3ff]
    """,
    re.VERBOSE,
)
_TRIPLE_CHARACTER = re.compile(r"(.)\1\1+")
_REPEATED_CHARACTER = re.compile(r"(.)\1+")
_CHUNK = re.compile(r"\S+")
_CHARACTER = re.compile(f"{ENTITY.pattern}|.[\u0300-\u036f]*", re.DOTALL)


def _mask_markup(match: re.Match[str]) -> str:
    """Join a spaced emoticon, or blank other markup. The length is kept, so that spans stay valid."""
    markup = match[0]
    return markup.replace(" ", "\u200b") if markup[0] in ":;" else " " * len(markup)


def _collapse_repeats(token: str) -> str:
    if token[0].isalpha():
        return _TRIPLE_CHARACTER.sub(r"\1\1", token) if _TRIPLE_CHARACTER.search(token) else token
    if len(token) == 1 or token[0].isdigit():
        return token
    return "..." if token.startswith("..") else _REPEATED_CHARACTER.sub(r"\1", token)


def _tokenize_chunk(chunk: str) -> Sequence[str]:
    text = normal(chunk)
    if text.isalpha():
        return (_collapse_repeats(text),)
    return tuple(map(_collapse_repeats, _TOKEN.findall(text)))


@lru_cache(maxsize=20_000)
def _find_chunk_spans(chunk: str) -> list[Span]:
    spans = [token.span() for token in _TOKEN.finditer(normal(chunk))]
    if chunk.isascii() and "&" not in chunk:
        return spans
    # Normalization can change the length (љ, &scaron;), so map each character to its source.
    source_spans = [part.span() for part in _CHARACTER.finditer(chunk) for _ in normal(part[0])]
    last = len(source_spans) - 1
    return [(source_spans[min(start, last)][0], source_spans[min(end - 1, last)][1]) for start, end in spans]


@dataclass(frozen=True)
class Tokenizer:
    preprocess: Callable[[str], str]
    bulk_tokenizer: BulkTokenizer
    find_chunk_spans: Callable[[str], list[Span]]

    def __call__(self, texts: Iterable[str]) -> Tokens:
        return self.bulk_tokenizer(list(map(self.preprocess, texts)))

    def find_spans(self, text: str) -> list[Span]:
        """Return the character range of each token in `text`. It is too slow for whole files."""
        return [
            (chunk.start() + start, chunk.start() + end)
            for chunk in _CHUNK.finditer(self.preprocess(text))
            for start, end in self.find_chunk_spans(chunk[0])
        ]


_TOKENIZERS = {
    WORDS: Tokenizer(
        partial(_MULTI_CHUNK_MARKUP.sub, _mask_markup), BulkTokenizer(_tokenize_chunk), _find_chunk_spans
    ),
    WHITESPACE: Tokenizer(str, BulkTokenizer(str.split), lambda chunk: [(0, len(chunk))]),
}


def get_tokenizer(name: str = WORDS) -> Tokenizer:
    if name not in _TOKENIZERS:
        raise create_unknown_name_error("tokenizer", name, _TOKENIZERS)
    return _TOKENIZERS[name]
