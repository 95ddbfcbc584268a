"""Theme definitions, and the syntax of their seeds. docs/features.md is the reference."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from mvtui.errors import MvtuiError
from mvtui.lang import LANGUAGES, STORED_LANGUAGE_NAMES, Language, parse_language
from mvtui.lang.inflection import is_function_word
from mvtui.lang.normalization import fold, normal
from mvtui.text.tokenizers import get_tokenizer

MAX_SEED_COUNT = 1_000
MAX_SEED_LENGTH = 100
MAX_GAP_TOKENS = 3

_LANGUAGE_PREFIXES = {f"{language}:": language for language in LANGUAGES}
_WORD_AND_SEPARATOR = re.compile(r"([\s_]*)([^\s_]+)")


@dataclass(frozen=True)
class Definition:
    """The seeds and exclusions of a theme.

    A seed with a prefix such as `en:` applies to the rows of that language. The other seeds are inflected
    by the rules of `language`, and apply to the remaining rows.
    """

    words: tuple[str, ...]
    exclusions: tuple[str, ...] = ()
    language: Language = "hr"

    def to_record(self) -> dict[str, Any]:
        return {
            "words": list(self.words),
            "exclusions": list(self.exclusions),
            "language": STORED_LANGUAGE_NAMES[self.language],
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        """Read a stored record. Pass the result of an untrusted one to `validate_definition`."""
        return cls(
            tuple(record["words"]),
            tuple(record.get("exclusions", ())),
            parse_language(record["language"]),
        )

    def merge(self, other: "Definition") -> "Definition":
        """Return the union of both definitions, in the language of this one."""

        def merge_seeds(own_seeds: tuple[str, ...], other_seeds: tuple[str, ...]) -> tuple[str, ...]:
            qualified = (qualify_seed(seed, other.language, self.language) for seed in other_seeds)
            return tuple(dict.fromkeys((*own_seeds, *qualified)))

        return Definition(
            merge_seeds(self.words, other.words),
            merge_seeds(self.exclusions, other.exclusions),
            self.language,
        )


@dataclass(frozen=True)
class Term:
    """One position of a phrase, which matches any of `forms`, `prefixes`, `stems` or `lemmas`.

    `forms` and `prefixes` are folded. `stems` are declined, and `lemmas` inflected as any part of speech.
    `max_gap` is the number of tokens allowed before the term.
    """

    forms: frozenset[str] = frozenset()
    prefixes: frozenset[str] = frozenset()
    stems: frozenset[str] = frozenset()
    lemmas: frozenset[tuple[str, Language]] = frozenset()
    max_gap: int = MAX_GAP_TOKENS


Phrase = tuple[Term, ...]


def unite_terms(terms: Iterable[Term]) -> Term:
    """Return a term that matches what any of `terms` matches."""
    columns = zip(*((term.forms, term.prefixes, term.stems, term.lemmas) for term in terms), strict=True)
    forms, prefixes, stems, lemmas = (frozenset[Any]().union(*column) for column in columns)
    return Term(forms, prefixes, stems, lemmas)


def split_seed_language(seed: str) -> tuple[Language | None, str]:
    """Return the language of the seed's prefix, if it has one, and the rest of the seed."""
    language = _LANGUAGE_PREFIXES.get(seed[:3])
    return (language, seed[3:]) if language else (None, seed)


def qualify_seed(seed: str, language: Language, default_language: Language) -> str:
    """Write a seed of `language` for a definition of `default_language`."""
    seed_language, text = split_seed_language(seed)
    language = seed_language or language
    return text if language == default_language else f"{language}:{text}"


def tokenize_seed(seed: str) -> list[str]:
    """Return the folded words of `seed`, without its syntax."""
    text = re.sub(r"[*|_]|-(?!\w)", " ", split_seed_language(seed)[1].lstrip("="))
    return [fold(word) for word in _tokenize(text)]


def _tokenize(text: str) -> list[str]:
    # Catalogs have thousands of plain words, and the tokenizer has a fixed cost per call.
    if text.isalpha() and not re.search(r"(.)\1\1", text) and (text.isascii() or max(text) < "\u0500"):
        return [normal(text)]
    return get_tokenizer()([text]).rows()[0]


def parse_seed(seed: str, language: Language) -> list[Phrase]:
    """Return the phrases that `seed` matches. Two content words may come in either order."""
    is_exact = seed.startswith("=")
    terms: list[Term] = []
    is_ordered = is_exact
    for separator, word in _WORD_AND_SEPARATOR.findall(seed.lstrip("=")):
        alternatives = [_parse_word(option, language, is_exact) for option in word.split("|")]
        alternatives = [alternative for alternative in alternatives if alternative]
        if len(alternatives) > 1:
            if any(len(alternative) > 1 for alternative in alternatives):
                raise MvtuiError(f"In '{seed}', each alternative between | must be a single word.")
            alternatives = [[unite_terms(alternative[0] for alternative in alternatives)]]
        for first_term, *other_terms in alternatives:
            is_adjacent = "_" in separator and bool(terms)
            terms += [replace(first_term, max_gap=0) if is_adjacent else first_term, *other_terms]
            is_ordered = is_ordered or is_adjacent
    if not terms:
        raise MvtuiError(f"'{seed}' has no word to look for.")
    if len(terms) != 2 or is_ordered or any(is_function_word(word, language) for word in tokenize_seed(seed)):
        return [tuple(terms)]
    return [tuple(terms), tuple(terms[::-1])]


def _parse_word(word: str, language: Language, is_exact: bool) -> list[Term]:
    """Return a term per token of `word`, such as two for `isn't`."""
    is_exact = is_exact or word.startswith("=")
    is_prefix, is_stem = word.endswith("*"), word.endswith("-") and word[-2:-1].isalpha()
    tokens = _tokenize(word.removesuffix("-" * is_stem).replace("*", " ").strip("= "))
    terms = [
        Term(frozenset([fold(token)])) if is_exact else Term(lemmas=frozenset([(token, language)]))
        for token in (tokens[:-1] if is_prefix or is_stem else tokens)
    ]
    if tokens and is_prefix:
        terms.append(Term(prefixes=frozenset([fold(tokens[-1])])))
    elif tokens and is_stem:
        terms.append(Term(stems=frozenset(tokens[-1:])))
    return terms


def validate_definition(definition: Definition) -> Definition:
    """Return `definition` with normalized whitespace and no repeated seed, or raise `MvtuiError`."""
    words, exclusions = (
        tuple(dict.fromkeys(" ".join(seed.split()) for seed in seeds))
        for seeds in (definition.words, definition.exclusions)
    )
    if not words:
        raise MvtuiError("A theme needs at least one word or phrase.")
    if len(words + exclusions) > MAX_SEED_COUNT or max(map(len, words + exclusions)) > MAX_SEED_LENGTH:
        raise MvtuiError(
            f"A theme takes up to {MAX_SEED_COUNT:,} words or phrases, of {MAX_SEED_LENGTH} characters each."
        )
    for seed in words + exclusions:
        language, text = split_seed_language(seed)
        parse_seed(text, language or definition.language)
    return Definition(words, exclusions, definition.language)
