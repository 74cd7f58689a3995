"""Where a table stands in a file: its separator, its header, and what comes above it."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from netassets.core.missing import MISSING

# Spaces, no-break and zero-width spaces, and the marks and quotes that can be left around a cell.
PADDING = ' \t\r\n\xa0\u2007\u202f\u3000\u200b\ufeff"\x1a'
NUMBER = re.compile(r"[-+\u2212]?(\d[\d.,' \xa0\u202f]*|[.,]\d+)([eE][-+]?\d+)?")

csv.field_size_limit(1 << 30)  # read with the wrong separator, a wide line is one field


@dataclass(frozen=True)
class Layout:
    columns: list[str]  # "" for a column with no name
    start: int  # the number of rows above the data
    shifted: bool = False  # the header has no name for the first column


def column_key(name: str) -> str:
    """What is left of a column's name without case, spaces and punctuation: `Sample ID` is `sampleid`."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def is_text(cells: Sequence[str]) -> bool:
    """Whether most of the cells that hold something are no numbers."""
    if cells and NUMBER.fullmatch(cells[0]) and NUMBER.fullmatch(cells[-1]):
        return False  # as nearly all of thousands of columns are
    written = [cell for cell in cells if cell.lower() not in MISSING and "inf" not in cell.lower()[:4]]
    return 2 * sum(not NUMBER.fullmatch(cell) for cell in written) > len(written)


def split_rows(lines: Iterable[str], separator: str, quoted: bool = True) -> Any:
    """A csv reader, which also counts lines."""
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, quoting=quoting)


def extent(row: Sequence[str]) -> int:
    """The number of cells up to the last that holds something."""
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell.strip(PADDING)), 0)


def find_separator(lines: Sequence[str]) -> str:
    lines = [line for line in lines if line.strip(PADDING)]
    lines = [line for line in lines if not line.startswith(("#", "!"))] or lines

    def agreement(separator: str) -> int:
        """The number of rows of the commonest width, if the separator splits half of the rows."""
        widths = [len(row) for row in split_rows(lines, separator)]
        split = Counter(width for width in widths if width > 1)
        return max(split.values()) if split and 2 * split.total() >= len(widths) else 0

    # Text is seldom full of tabs by chance, and often of spaces. A tie goes to the semicolon, whose
    # files have decimal commas in every row.
    if agreement("\t"):
        return "\t"
    unquoted = re.sub(r'"[^"]*"', "", "".join(lines))
    only_decimal_commas = not re.search(r"(?<!\d),|,(?!\d)", unquoted) and agreement(" ")
    best = max(";|" if only_decimal_commas else ";,|", key=agreement)
    return best if agreement(best) else " " if agreement(" ") else "\t"


def find_layout(rows: Sequence[Sequence[str]], header: bool, expect: Collection[str]) -> Layout | None:
    """The layout of a table that begins with these rows of trimmed cells; None if they hold nothing."""
    filled = [number for number, row in enumerate(rows) if any(row)]
    body = [number for number in filled if not _is_comment(rows[number])] or filled
    if not body:
        return None
    # Titles are narrow, so of two common widths the greater is the table's.
    extents = Counter(extent(rows[number]) for number in body)
    width = max(extents, key=lambda each: (extents[each] * min(each, 3), each))
    if not header:
        first = next(number for number in body if extent(rows[number]) >= min(width, 2))
        return Layout([""] * max(len(rows[number]) for number in body if number >= first), first)
    at = _header_row(rows, filled, body, width, {column_key(name) for name in expect})
    names = [rows[at][0].lstrip("# "), *rows[at][1:]]
    below = [rows[number] for number in body if number > at]
    # R leaves the column of row names out of the header.
    longer = sum(len(row) == len(names) + 1 for row in below)
    if names[0] and 2 * longer > len(below) and any(extent(row) > len(names) for row in below):
        names = ["", *names]
    elif names[0] and not names[-1] and below and all(row[0] and extent(row) == len(names) for row in below):
        # A spreadsheet pads that short header on the right. A last column with no name looks the same,
        # but then the first name is a heading for the rows and not one of a run of like names.
        names = ["", *names[:-1]] if _alike(names[0], names[1:-1]) else names
    return Layout(names, at + 1, shifted=bool(rows[at][0].lstrip("# ")) and not names[0])


def _header_row(
    rows: Sequence[Sequence[str]], filled: list[int], body: list[int], width: int, expect: set[str]
) -> int:
    def is_wide(number: int) -> bool:
        return sum(map(bool, rows[number])) >= min(width, max(2, 0.6 * width))

    def holds_numbers(number: int) -> bool:
        return any(NUMBER.fullmatch(cell) or cell.lower() in MISSING for cell in rows[number][1:] if cell)

    if expect:
        named = {n: len(expect.intersection(map(column_key, rows[n]))) for n in filled[:50] if is_wide(n)}
        best = max(named, key=lambda number: (named[number], number in body), default=None)
        if best is not None and named[best]:
            return best
    wide = [number for number in body if is_wide(number)] or body
    first = wide[0]
    above = [number for number in filled if number < first and _is_comment(rows[number])]
    if (
        above
        and extent(rows[above[-1]]) == width
        and is_wide(above[-1])
        and (holds_numbers(first) or rows[first][0].isdecimal())
    ):
        return above[-1]
    # Rows of words directly above a fuller row of words are titles or headings of groups.
    for below in wide[1:4]:
        if sum(map(bool, rows[below])) <= sum(map(bool, rows[first])) or holds_numbers(below):
            break
        first = below if any(holds_numbers(number) for number in body if number > below) else first
    return first


def _is_comment(row: Sequence[str]) -> bool:
    return row[0].startswith(("#", "!")) and row[0] != "#"


def _alike(name: str, others: Sequence[str]) -> bool:
    return re.sub(r"\d+", "0", name) in {re.sub(r"\d+", "0", other) for other in others}
