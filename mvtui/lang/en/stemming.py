"""Suffix stripping. Saved models depend on its output: see `mvtui.lang.stemming`."""

import re
from collections.abc import Iterator

SUFFIX_PATTERN = "ed|ing|ly|e?s"
SHORT_SYLLABLE = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]")


def generate_stems(word: str) -> Iterator[str]:
    if word.endswith(("ies", "ied")):
        yield word[:-3] + "y"
    if word.endswith("s") and not word.endswith(("ss", "us", "is", "news")):
        yield word[:-1]
        if word.endswith(("ses", "xes", "hes", "oes")):
            yield word[:-2]
    elif word.endswith(("ed", "ing")) and not word.endswith("eed"):
        stem = word[:-2] if word[-1] == "d" else word[:-3]
        yield from (stem + "e",) if SHORT_SYLLABLE.fullmatch(stem) else (stem, stem + "e")
        if stem[-1:] == stem[-2:-1]:
            yield stem[:-1]
