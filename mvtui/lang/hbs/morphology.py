"""Sound changes shared by inflection and stemming, for folded and unfolded words."""

import re

SIBILARIZATIONS = {"k": "c", "g": "z", "h": "s"}
IOTATIONS = {"st": "šć", "sl": "šlj", "sn": "šnj", "t": "ć", "d": "đ", "s": "š", "z": "ž", "c": "č"}
IOTATIONS |= {"l": "lj", "n": "nj"} | {labial: f"{labial}lj" for labial in "pbmv"}

_DEVOICED = {"b": "p", "d": "t", "z": "s", "ž": "š"}
_VOICED = {voiceless: voiced for voiced, voiceless in _DEVOICED.items()}
_FLEETING_A = re.compile(r"(.+[^aeiou])a([nrkcvlmt])")
_FINAL_CLUSTER = re.compile(r"(.*[aeiour].*[^aeiou])([nrkcvlmt])")


def replace_suffix(stem: str, replacements: dict[str, str]) -> str:
    """Apply the first of `replacements` whose key ends `stem`."""
    suffix = next(filter(stem.endswith, replacements), None)
    return stem.removesuffix(suffix) + replacements[suffix] if suffix else stem


def join_consonants(stem: str, consonant: str) -> str:
    """Append `consonant` to `stem` with voicing assimilation: `slad` and `k` give `slatk`."""
    # The spelling keeps d before c: sudac, sudca.
    is_devoiced = consonant == "k" or (consonant == "c" and not stem.endswith("d"))
    return (replace_suffix(stem, _DEVOICED) if is_devoiced else stem) + consonant


def drop_fleeting_a(word: str) -> str | None:
    """Return the oblique stem (`hladn`, `slatk`) if `word` may have a fleeting a (`hladan`, `sladak`)."""
    match = _FLEETING_A.fullmatch(word)
    return join_consonants(match[1], match[2]) if match else None


def insert_fleeting_a(stem: str) -> set[str]:
    """Return the possible nominatives of a `stem` that ends in a consonant cluster: `topl` gives `topao`."""
    match = _FINAL_CLUSTER.fullmatch(stem)
    if not match:
        return set()
    base, consonant = match.groups()
    if consonant == "l":
        return {base + "ao"}
    bases = {base, replace_suffix(base, _VOICED)} if consonant in "kc" else {base}
    return {f"{variant}a{consonant}" for variant in bases}
