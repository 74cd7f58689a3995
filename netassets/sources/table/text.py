"""Delimited text."""

import io
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.csv

from netassets.core.errors import InputError
from netassets.sources.bounded import LONGEST_LINE
from netassets.sources.files import incomplete, open_text
from netassets.sources.layout import PADDING, extent, find_separator, split_rows
from netassets.sources.limits import require_room
from netassets.sources.table.base import HEAD_ROWS, InputTable, from_rows

HEAD_CHARACTERS = 1 << 20
BLOCK_CHARACTERS = 1 << 24
LINES_IN_A_CELL = 100
MOST_LINES_ABOVE = 100_000  # empty lines and comments


class TextTable(InputTable):
    def __init__(
        self,
        path: Path,
        member: str | None,
        header: bool,
        expect: Collection[str],
        skip: int,
        end: str | None,
        quoted: bool,
    ) -> None:
        self.path, self.member, self.end, self.quoted = path, member, end, quoted
        lines = self._first_lines(skip)
        self.separator = find_separator(lines)
        reader = split_rows(lines, self.separator, quoted)
        rows, lines_read = [], [0]
        for row in reader:
            rows.append([cell.strip(PADDING) for cell in row])
            lines_read.append(reader.line_num)
        self.skip = skip + lines_read[self._take_layout(rows, header, expect).start]
        self._note_encodings(self.encodings)
        self.least_rows = path.stat().st_size // (2 * max(map(len, lines)) + 2)

    def _note_encodings(self, encodings: set[str]) -> None:
        self.notes |= {
            f"files read as {each} text": [self.path.name] for each in sorted(encodings - {"utf-8"})
        }

    def _first_lines(self, skip: int) -> list[str]:
        lines: list[str] = []
        rows = size = 0
        with open_text(self.path, self.member) as text:
            self.encodings = text.encodings
            for line in islice(text, skip, skip + MOST_LINES_ABOVE):
                if self.end and line.startswith(self.end):
                    break
                if len(line) > HEAD_CHARACTERS:  # as cells, it would take fifty times the room
                    require_room(self.path, 1, max(map(line.count, "\t,;| ")))
                # Excel's hint at the separator is no part of the table.
                lines.append("\n" if line.lower().startswith("sep=") else line)
                rows += bool(line.strip()) and not line.startswith(("#", "!"))
                size += len(line)
                if rows >= HEAD_ROWS or (rows >= 8 and size > HEAD_CHARACTERS) or size > 2 * LONGEST_LINE:
                    break
        return lines

    def blocks(self, columns: Sequence[int] | None = None, pad: bool = True) -> Iterator[pa.Table]:
        columns = range(len(self.columns)) if columns is None else columns
        with open_text(self.path, self.member) as text:
            line = sum(1 for _ in islice(text, self.skip))
            while block := self._next_block(text):
                self._note_encodings(text.encodings)
                closed = f"\n{block}".find(f"\n{self.end}") if self.end else -1
                if closed:
                    yield self._parse(block[:closed] if closed > 0 else block, line, columns, pad)
                if closed >= 0:
                    text.read()  # a compressed file's checksum is at its end
                    return
                line += block.count("\n")
        if self.end:
            raise incomplete(self.path, f"its last line, {self.end}, is missing")

    def _next_block(self, text: IO[str]) -> str:
        """Whole lines that do not end inside a quoted cell."""
        parts = [text.read(BLOCK_CHARACTERS), text.readline()]
        quotes = sum(part.count('"') for part in parts if self.quoted and '"' in part)
        while quotes % 2 and len(parts) < LINES_IN_A_CELL:
            parts.append(text.readline())
            quotes += parts[-1].count('"')
        return "".join(parts)

    def _parse(self, block: str, line: int, columns: Sequence[int], pad: bool) -> pa.Table:
        """Arrow parses a block of even rows. It can neither fill a short row nor say where one is."""
        data = block.encode()
        wanted = [str(at) for at in columns]
        names = [str(at) for at in range(len(self.columns))]
        try:
            parsed = pyarrow.csv.read_csv(
                pa.py_buffer(data),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
                pyarrow.csv.ParseOptions(delimiter=self.separator, quote_char='"' if self.quoted else False),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(wanted, pa.string()), include_columns=wanted, check_utf8=False
                ),
            )
        except pa.ArrowInvalid:
            return from_rows(list(self._uneven_rows(block, line, pad)), columns)
        if '"' in block and parsed.num_rows < block.count("\n", 0, -1) + 1:
            return from_rows(list(self._uneven_rows(block, line, pad)), columns)  # cells span lines
        return parsed

    def _uneven_rows(self, block: str, line: int, pad: bool) -> Iterator[list[str]]:
        width, named = len(self.columns), extent(self.columns)
        reader = split_rows(io.StringIO(block), self.separator, self.quoted)
        first = line + 1
        for row in reader:
            place, first, cells = f"{self.path}, line {first}", line + reader.line_num + 1, extent(row)
            if any("\n" in cell and cell.count(self.separator) >= width - 1 > 0 for cell in row):
                raise InputError(f'{place}: a quote (") is opened and not closed. Close it or remove it.')
            if not cells or (row[0].startswith("#") and len(row) != width):
                continue
            if (cells > width and named) or (not pad and cells > 1 and len(row) < named):
                raise InputError(
                    f"{place} ('{row[0][:40]}') has {len(row)} cells, but the header has {width}, so its "
                    "values cannot be placed. Give it one cell for each column, with quotes around a cell "
                    "that holds the separator. If the file was cut short, copy it again."
                )
            yield row
