"""Text formatting shared by the views."""

import re

# Control characters could drive the terminal, and bidirectional overrides could reorder a line.
_UNSAFE_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

POLARITY_STYLES = ("red", "yellow", "green")
POLARITY_SYMBOLS = ("▼", "●", "▲")


def escape_control_characters(text: str) -> str:
    """Return `text` with control characters escaped. Wrap the result in `Text`, or Rich parses markup."""
    return _UNSAFE_CHARACTERS.sub(lambda match: repr(match[0])[1:-1], text.replace("\r\n", "\n"))


def truncate_line(text: str, width: int = 200) -> str:
    """Return `text` as one escaped line of at most `width` characters."""
    line = escape_control_characters(" ".join(text[: 4 * width].split()))
    return line if len(line) <= width and len(text) <= 4 * width else line[: width - 1] + "…"


def format_bar(fraction: float, width: int) -> str:
    """Return a bar of `width` cells. It is thin, because full blocks in adjacent rows would merge."""
    full_count, half_count = divmod(round(min(max(fraction, 0), 1) * width * 2), 2)
    return ("━" * full_count + "╸" * half_count).ljust(width)


def format_sparkline(values: list[float]) -> str:
    low, high = min(values), max(values)
    return "".join("▁▂▃▄▅▆▇█"[round(7 * (value - low) / (high - low or 1))] for value in values)


def get_score_style(score: float) -> str:
    return "green" if score > 0.15 else "red" if score < -0.15 else "default"
