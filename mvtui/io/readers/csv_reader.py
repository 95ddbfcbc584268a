"""CSV, TSV and plain text. Polars parses the regular lines, and `Dialect` the few others."""

import codecs
from collections.abc import Iterator

import numpy as np
import polars as pl

from mvtui.arrays import Mask
from mvtui.io.formula_escaping import unescape_formulas
from mvtui.io.options import ReadOptions
from mvtui.io.raw_table import SAMPLE_ROWS, RawTable, RowBlock
from mvtui.io.readers.csv_parser import Dialect, IncompleteRecord
from mvtui.io.readers.csv_sniffer import Layout, detect_layout
from mvtui.io.schema.non_data_rows import remove_non_data_rows
from mvtui.io.text_file import BLOCK_BYTES, TextFile

_QUOTED_CELL = '"(?:[^"]|"")*"'
_BLOCK_BYTES_PER_COLUMN = 5000
_FORMAT_NAMES = {
    None: "text, one review a line",
    "\t": "TSV",
    ",": "CSV",
    ";": "CSV with semicolons",
    "|": "CSV with bars",
}


def read_delimited(text_file: TextFile, head: list[str], options: ReadOptions) -> RawTable:
    """Read `text_file`, whose first lines are `head`."""
    layout = detect_layout(head, text_file.file.suffix, options)
    # Files that mvtui wrote have a byte order mark and a header. In others, an apostrophe is text.
    is_escaped = text_file.file.read_head(3) == codecs.BOM_UTF8 and layout.header_index == 0
    first_body_line = layout.body_index + 1
    # Each block has a fixed cost per column, so blocks of a fixed size would take quadratic time.
    block_bytes = max(BLOCK_BYTES, _BLOCK_BYTES_PER_COLUMN * len(layout.columns))

    def iter_blocks() -> Iterator[RowBlock]:
        pending, first_line = pl.Series(dtype=pl.String), first_body_line
        for line_number, lines in text_file.iter_blocks(block_bytes):
            if len(pending):
                block, used_count = _parse_lines(pending, first_line, layout, is_escaped, is_final=False)
                yield block
                pending, first_line = pending[used_count:], first_line + used_count
            pending = pl.concat([pending, lines[max(0, first_body_line - line_number) :]])
        yield _parse_lines(_strip_empty_lines(pending, layout), first_line, layout, is_escaped)[0]

    head_lines = pl.Series(head[layout.body_index : layout.body_index + SAMPLE_ROWS], dtype=pl.String)
    head_block, _ = _parse_lines(_strip_empty_lines(head_lines, layout), first_body_line, layout, is_escaped)
    table = RawTable(
        _FORMAT_NAMES[layout.dialect.delimiter],
        head_block.frame,
        iter_blocks,
        has_header=layout.header_index is not None,
        header_line=None if layout.header_index is None else layout.header_index + 1,
        encoding=text_file.encoding,
    )
    # In a plain list, every line is a review.
    is_plain_list = layout.dialect.delimiter is None and not layout.body_index
    return table if is_plain_list else remove_non_data_rows(table, head_block)


def _strip_empty_lines(lines: pl.Series, layout: Layout) -> pl.Series:
    end = len(lines)
    while end and not lines[end - 1].strip(f" \t\x1a{layout.dialect.delimiter or ''}"):
        end -= 1
    return lines[:end]


def _parse_lines(
    lines: pl.Series, first_line: int, layout: Layout, is_escaped: bool, is_final: bool = True
) -> tuple[RowBlock, int]:
    """Return the rows and the number of lines used. The rest are a record that the next block completes."""
    is_regular = _find_regular_lines(lines, layout)
    irregular_indices = np.flatnonzero(~is_regular).tolist()
    line_list = lines.to_list() if irregular_indices else []
    records, record_indices, repaired_lines, end, used_count = [], [], [], 0, len(lines)
    for start in irregular_indices:
        # An empty line is no row of a table.
        if start < end or not line_list[start].strip(" "):
            continue
        try:
            cells, end = layout.dialect.parse_record(line_list, start, is_final)
        except IncompleteRecord:
            used_count = start
            is_regular[start:] = False
            break
        is_regular[start:end] = False
        cells, is_repaired = layout.fit_cells(cells)
        records.append([cell or None for cell in cells])
        record_indices.append(start)
        if is_repaired:
            repaired_lines.append(first_line + start)

    schema = {f"{index}": pl.String for index in range(len(layout.columns))}
    frame = _parse_regular_lines(lines.filter(is_regular), schema, layout.dialect)
    indices = np.flatnonzero(is_regular)
    if records:
        indices = np.concatenate([indices, record_indices])
        order = indices.argsort()
        frame, indices = frame.vstack(pl.DataFrame(records, schema, orient="row"))[order], indices[order]
    if layout.dialect.has_space_after_delimiter:
        frame = frame.select(pl.all().str.strip_prefix(" ").replace("", None))
    if is_escaped and lines.str.contains("'", literal=True).any():
        frame = frame.select(unescape_formulas(pl.all()).name.keep())
    frame.columns = layout.columns
    return RowBlock(frame, indices + first_line, repaired_lines), used_count


def _find_regular_lines(lines: pl.Series, layout: Layout) -> Mask:
    """Return a mask of the lines that are one whole row with standard quoting."""
    delimiter = layout.dialect.delimiter
    if delimiter is None:
        is_quoted = lines.str.starts_with('"') & layout.dialect.has_quoting
        return (~is_quoted | lines.str.contains(f"^{_QUOTED_CELL}$")).to_numpy(writable=True)
    escaped = f"\\x{ord(delimiter):02x}"
    cell = f'(?:[^"{escaped}\\x{{feff}}]*|{_QUOTED_CELL})'
    width = len(layout.columns)
    if width <= 16:
        return lines.str.contains(f"^{cell}(?:{escaped}{cell}){{{width - 1}}}$").to_numpy(writable=True)
    # A counted repetition makes the automaton too large for a wide table, so the delimiters are counted.
    delimiter_counts = lines.str.replace_all('"[^"]*"', "").str.count_matches(delimiter, literal=True)
    is_well_formed = lines.str.contains(f"^{cell}(?:{escaped}{cell})*$")
    return (is_well_formed & (delimiter_counts == width - 1)).to_numpy(writable=True)


def _parse_regular_lines(
    lines: pl.Series, schema: dict[str, type[pl.String]], dialect: Dialect
) -> pl.DataFrame:
    delimiter = dialect.delimiter
    if delimiter is None and dialect.has_quoting:
        unquoted = lines.str.slice(1).str.strip_suffix('"').str.replace_all('""', '"', literal=True)
        lines = unquoted.zip_with(lines.str.starts_with('"'), lines)
    if delimiter is None or lines.is_empty():
        return pl.DataFrame([lines.replace("", None)] if delimiter is None else None, schema)
    # The header keeps Polars from taking a review's first bytes for the magic number of a compressed file.
    content = pl.concat([pl.Series([delimiter.join(schema)]), lines, pl.Series([""])]).str.join("\n")
    return pl.read_csv(content.cast(pl.Binary).item(), separator=delimiter, schema=schema, null_values="")
