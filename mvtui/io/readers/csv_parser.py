"""Splitting lines into cells, tolerating quotes that are part of the text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from mvtui import limits
from mvtui.io.schema.header import is_label_or_date

_QUOTED_CONTENT = re.compile(r'(?:[^"]++|"")*+')


class IncompleteRecord(Exception):
    """A quoted cell continues past the available lines."""


@dataclass(frozen=True)
class Dialect:
    """A cell is quoted only if its closing quote ends it. Any other quote is part of the text."""

    delimiter: str | None
    has_quoting: bool = True
    has_space_after_delimiter: bool = False

    def iter_records(self, lines: list[str]) -> Iterator[tuple[int, list[str]]]:
        """Yield the index of each record's first line, and its cells."""
        start = 0
        while start < len(lines):
            cells, end = self.parse_record(lines, start)
            yield start, cells
            start = end

    def parse_record(self, lines: list[str], index: int, is_final: bool = True) -> tuple[list[str], int]:
        """Return the cells of the record at `lines[index]`, and the index of the next record.

        Unless `is_final`, a quoted cell that is still open at the end of `lines` raises `IncompleteRecord`.
        """
        line, delimiter = lines[index], self.delimiter or "\n"
        if not self.has_quoting or '"' not in line:
            return line.split(delimiter), index + 1
        cells, offset = [], 0
        while offset <= len(line):
            start = offset + (self.has_space_after_delimiter and line.startswith(' "', offset))
            quoted = line.startswith('"', start) and self._parse_quoted_cell(
                lines, index, start + 1, is_final
            )
            if quoted:
                cell, index, end = quoted
                line = lines[index]
            else:
                end = line.find(delimiter, offset)
                end = len(line) if end < 0 else end
                cell = line[offset:end]
            cells.append(cell)
            offset = end + 1
        return cells, index + 1

    def _parse_quoted_cell(
        self, lines: list[str], first_index: int, offset: int, is_final: bool
    ) -> tuple[str, int, int] | None:
        """Return the cell whose text starts at `offset`, and the line index and offset of its end."""
        parts, size = [], 0
        for index in range(first_index, len(lines)):
            line = lines[index]
            content = _QUOTED_CONTENT.match(line, offset)
            assert content is not None
            parts.append(content[0])
            size += len(content[0]) + 1
            if content.end() < len(line):
                end = content.end() + 1
                while line.startswith(" ", end):
                    end += 1
                is_cell_end = line[end : end + 1] in ("", self.delimiter)
                if not is_cell_end or self._are_whole_rows(lines[first_index : index + 1]):
                    return None
                return "\n".join(parts).replace('""', '"'), index, end
            if size > limits.MAX_LINE_CHARACTERS:
                return None
            offset = 0
        if not is_final:
            raise IncompleteRecord
        return None

    def _are_whole_rows(self, lines: list[str]) -> bool:
        """Two stray quotes can look like one cell, but then each line between them is a whole row.

        Commas are too common in prose for that to be evidence.
        """
        if self.delimiter in (None, ",") or len(lines) == 1:
            return False
        rows = [line.rstrip(self.delimiter).split(self.delimiter) for line in lines if line]
        if len(rows) == 1 or len({len(row) for row in rows}) > 1 or len(rows[0]) == 1:
            return False
        if len(rows) > (3 if self.delimiter == "\t" else 20):
            return True
        return any(sum(map(is_label_or_date, column)) > len(rows) / 2 for column in zip(*rows, strict=True))
