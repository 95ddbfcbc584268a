"""The documented limits on input. Each is far above real use, and is checked before memory runs out."""

from mvtui.errors import MvtuiError

MAX_DOCUMENT_CHARACTERS = 1_000_000
MAX_LINE_CHARACTERS = 4_000_000
MAX_COLUMNS = 16_384
MAX_TREE_DEPTH = 1_000
MAX_JSON_DEPTH = 64
MAX_CLASSES = 50

MAX_DECOMPRESSED_BYTES = 4_000_000_000
# Text compresses about 4 to 1. Past the exempt size, a far higher ratio is refused before it fills the disk.
MAX_COMPRESSION_RATIO = 200
RATIO_EXEMPT_BYTES = 250_000_000
# Workbooks and JSON documents cannot be streamed.
MAX_IN_MEMORY_FILE_BYTES = 1_000_000_000
MAX_SHEET_CELLS = 50_000_000

MAX_XLSX_ROWS = 1_048_576
MAX_XLSX_COLUMNS = 16_384
MAX_XLSX_CELL_CHARACTERS = 32_767


def check_document_length(text: str, name: str, hint: str = "Split it into shorter documents.") -> None:
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        limit = f"{MAX_DOCUMENT_CHARACTERS:,} characters for one document"
        raise MvtuiError(f"{name} is longer than the limit of {limit}. {hint}")


def check_column_count(column_count: int, name: str) -> None:
    if column_count > MAX_COLUMNS:
        raise MvtuiError(f"{name} has more than the limit of {MAX_COLUMNS:,} columns.")
