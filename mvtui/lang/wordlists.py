"""Parsers for the word lists in the language modules."""


def parse_words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def parse_word_groups(*lines: str) -> dict[str, frozenset[str]]:
    """Map each word to all the words of its line."""
    return {word: parse_words(line) for line in lines for word in line.split()}
