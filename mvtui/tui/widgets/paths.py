"""Parsing and completion of the paths that users type, paste or drop into a field."""

import glob
import os
import re
from itertools import takewhile
from pathlib import Path

# A quoted path, or one whose spaces are escaped: terminals paste a dropped file in either form.
_PATH_TOKEN = re.compile(r""""[^"]*"|'[^']*'|(?:\\ |\S)+""")


def normalize_path(text: str) -> str:
    """Unquote `text` and expand `~`. "-" names a file here, since stdin is the keyboard."""
    path = os.path.expanduser(text.strip().strip("'\""))  # noqa: PTH111 (Path raises on an unknown ~user)
    if not os.path.lexists(path):
        path = path.replace("\\ ", " ")
    return "./-" if path == "-" else path


def split_paths(text: str) -> list[str]:
    """Return the paths in `text`, with wildcards expanded. One path may contain unquoted spaces."""
    if not text.strip():
        return []
    if paths := _expand_path(normalize_path(text)):
        return paths
    tokens = [normalize_path(token.rstrip(",")) for token in _PATH_TOKEN.findall(text) if token != ","]
    if not any(map(_expand_path, tokens)):
        return [normalize_path(text)]
    return [path for token in tokens for path in _expand_path(token) or [token]]


def _expand_path(pattern: str) -> list[str]:
    return [pattern] if os.path.lexists(pattern) else sorted(glob.glob(pattern))  # noqa: PTH207 (may be absolute)


def join_paths(paths: list[str]) -> str:
    return " ".join(f'"{path}"' if " " in path else path for path in paths)


def list_matching_names(prefix: str) -> list[str]:
    """Return the directory entries that the last component of `prefix` could become."""
    directory, name_prefix = os.path.split(prefix)
    try:
        with os.scandir(Path(directory).expanduser()) as entries:
            matches = (entry for entry in entries if name_prefix and entry.name.startswith(name_prefix))
            return sorted(entry.name + os.sep * entry.is_dir() for entry in matches)
    except (OSError, ValueError, RuntimeError):
        return []


def complete_path(prefix: str) -> str | None:
    """Extend `prefix` as far as all matching directory entries agree."""
    if not (names := list_matching_names(prefix)):
        return None
    columns = takewhile(lambda characters: len(set(characters)) == 1, zip(*names, strict=False))
    return prefix + "".join(characters[0] for characters in columns)[len(os.path.split(prefix)[1]) :]


def complete_last_path(text: str) -> str | None:
    head, separator, prefix = text.rpartition(" ")
    completion = complete_path(prefix)
    return complete_path(text) or (completion and head + separator + completion)
