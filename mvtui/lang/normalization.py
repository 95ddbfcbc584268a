"""Normalization of case, script and diacritics."""

import html
import re
import unicodedata
from functools import lru_cache

# Scraped text is often escaped twice: &amp;quot;
ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,8};)")

_CYRILLIC_LETTERS = "абвгдђежзијклљмнњопрстћуфхцчџш"
_LATIN_LETTERS = "a b v g d đ e ž z i j k l lj m n nj o p r s t ć u f h c č dž š"
# Western keyboards and code pages turn đ into ð. The last five characters are invisible.
_TRANSLATION_TABLE = str.maketrans(
    dict(zip(_CYRILLIC_LETTERS, _LATIN_LETTERS.split(), strict=True))
    | dict.fromkeys("’‘`´ʼ", "'")
    | {"ð": "đ"}
    | dict.fromkeys("\u00ad\u200b\u200c\ufe0f\ufeff", "")
)
# Fast path: most non-ASCII words need only lowercasing.
_NORMALIZED_TEXT = re.compile("[ -_a-~čćđšž]*")
_COMBINING_MARKS = re.compile("[\u0300-\u036f]")


def normal(text: str) -> str:
    """Return `text` in lowercase Latin script and NFKC, with HTML entities decoded and diacritics kept."""
    if "&" in text:
        text = ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), text)
    if text.isascii():
        return text.lower().replace("`", "'")
    text = text.lower()
    if _NORMALIZED_TEXT.fullmatch(text):
        return text
    return unicodedata.normalize("NFKC", text.translate(_TRANSLATION_TABLE)).lower()


def fold(text: str) -> str:
    """Return `normal(text)` without diacritics: `Čaša` becomes `casa`, and `đak` becomes `djak`."""
    text = normal(text)
    if text.isascii():
        return text
    return _COMBINING_MARKS.sub("", unicodedata.normalize("NFD", text.replace("đ", "dj")))


fold_cached = lru_cache(maxsize=1 << 17)(fold)
"""`fold` for single words, which recur."""
