"""Cells to numbers, with missing values and either decimal mark."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netassets.core.errors import InputError
from netassets.core.missing import MISSING
from netassets.sources.table import as_text

PLAIN = r"(?i)^[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|inf|infinity)$"
# Spelled out, since lowering the case of every cell would cost more than reading it.
SPELLED_MISSING = pa.array([*MISSING, *map(str.upper, MISSING)])
MANY_VALUES = 30  # distinct ones
CERTAIN_POINT = r"^-?(0\.[0-9]+|[0-9]+\.([0-9]{1,2}|[0-9]{4,}))$"
GLANCE = 10_000

Place = Callable[[int], str]


class NumberReader:
    """Reads the numbers of one table, and holds all its cells to one decimal mark."""

    def __init__(self, if_in_doubt: str | None, separator: str) -> None:
        self._decimal: str | None = None
        # Only text has a separator. A workbook or Parquet file stores numbers, and we write the point.
        self._if_in_doubt = if_in_doubt or (None if separator else ".")
        self._usual_mark = "," if separator == ";" else "."
        self._irregular = False
        self.notes: dict[str, list[str]] = {}  # what was inferred, with a cell that shows it

    def read(self, cells: pa.ChunkedArray, place: Place) -> np.ndarray:
        """float64, NaN where missing. `place` words the position of a cell, for messages."""
        if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
            return _floats(cells)
        if pa.types.is_string(cells.type) and (quick := self._read_plain(cells)) is not None:
            return quick
        coded = as_text(cells).combine_chunks().dictionary_encode()
        codes, written = coded.indices.to_numpy(), coded.dictionary

        def first_place(distinct: int) -> str:
            return f"{place(int(np.argmax(codes == distinct)))}: '{written[distinct]}'"

        text = pc.if_else(pc.is_in(pc.utf8_lower(written), pa.array(MISSING)), None, written)
        text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "\u2212", "-")
        self._decimal = self._decimal or self._find_decimal(text, first_place)
        plain = _without_grouping(text, self._decimal or ".")
        if (bad := _first(pc.invert(pc.match_substring_regex(plain, PLAIN)))) is not None:
            mark = f" with '{self._decimal}' as the decimal mark" if self._decimal else ""
            raise InputError(
                f"{first_place(bad)} is not a number{mark}. Write a plain number, or leave the cell empty."
            )
        if (changed := _first(pc.not_equal(plain, text))) is not None:
            kind = "a decimal comma" if self._decimal == "," else "thousands separators"
            self.notes.setdefault(f"tables read with {kind}", [f"{written[changed]} as {plain[changed]}"])
        return _floats(plain)[codes]

    def read_columns(self, columns: list[pa.ChunkedArray], place: Place) -> np.ndarray:
        """float32, a row for each of `columns`. The cells are counted down one column after another."""
        if len({column.type for column in columns}) > 1:
            columns = [as_text(column) for column in columns]
        flat = pa.chunked_array([chunk for column in columns for chunk in column.chunks], columns[0].type)
        with np.errstate(over="ignore", invalid="ignore"):  # R's NA is a NaN that signals
            return self.read(flat, place).astype(np.float32).reshape(len(columns), len(columns[0]))

    def _read_plain(self, cells: pa.ChunkedArray) -> np.ndarray | None:
        """Most files need no cleaning, which takes ten times as long. None if these cells do."""
        # Looking for missing values costs as much as reading the numbers, so it waits for a first one.
        if not self._irregular and (values := self._cast(cells)) is not None:
            return values
        self._irregular = True
        return self._cast(pc.if_else(pc.is_in(cells, SPELLED_MISSING), None, cells))

    def _cast(self, cells: pa.ChunkedArray) -> np.ndarray | None:
        pointed = self._decimal == "." or (
            not self._decimal and _first(pc.match_substring_regex(cells[:GLANCE], CERTAIN_POINT)) is not None
        )
        try:
            values = _floats(cells if pointed else cells.cast(pa.int64()))
        except pa.ArrowInvalid:
            return None
        self._decimal = "." if pointed else self._decimal
        return values

    def _find_decimal(self, text: pa.Array, place: Place) -> str | None:
        """The mark that these distinct cells use; None if they are all whole numbers."""

        def count(pattern: str) -> int:
            return pc.sum(pc.match_substring_regex(text, pattern)).as_py() or 0

        doubtful = r"^[-+]?[1-9][0-9]{0,2}%s[0-9]{3}$"
        marks = {".": r"\.", ",": ","}
        unsure = {mark: count(doubtful % sign) for mark, sign in marks.items()}
        # A mark is decimal where it comes last and once; the other mark is, where this one comes twice.
        votes = {
            mark: count(rf"^[^{mark}]*{marks[mark]}[0-9]+([eE][-+]?[0-9]+)?$")
            - unsure[mark]
            + count(rf"^[-+]?[0-9]+({marks[other]}[0-9]{{3}}){{2,}}$")
            for mark, other in (".,", ",.")
        }
        if any(votes.values()):
            return max(votes, key=votes.__getitem__)
        if not any(unsure.values()):
            return None
        if self._if_in_doubt:
            return self._if_in_doubt
        mark = max(unsure, key=unsure.__getitem__)
        example = _first(pc.match_substring_regex(text, doubtful % marks[mark])) or 0
        # Among grouped whole numbers, many have three digits. Logarithms have none, and a program that
        # wrote 567 for 567.000 would have given its decimal mark away above, with 1.25 for 1.250.
        hundreds = count(r"^[-+]?[0-9]{3}$")
        if hundreds >= MANY_VALUES and not count(r"^[-+]?[0-9]{4,}$"):
            return "," if mark == "." else "."
        if mark == self._usual_mark and not hundreds:
            self.notes["tables read with three decimals, not thousands"] = [text[example].as_py()]
            return mark
        raise InputError(
            f"{place(example)} could have a decimal mark or a thousands separator. Save the file with "
            'decimal points and no separators, or give a cohort `decimal: "."` or `decimal: ","`.'
        )


def _without_grouping(text: pa.Array, decimal: str) -> pa.Array:
    """With a decimal point, and without separators where they stand between groups of three digits."""
    other = "," if decimal == "." else "."
    separator = f"[{other}' \u2019]"
    grouped = rf"^[-+]?[1-9][0-9]{{0,2}}({separator}[0-9]{{3}})+({re.escape(decimal)}[0-9]*)?$"
    is_grouped = pc.match_substring_regex(text, grouped)
    if pc.any(is_grouped).as_py():
        text = pc.if_else(is_grouped, pc.replace_substring_regex(text, separator, ""), text)
    if decimal == ",":
        text = pc.replace_substring(pc.replace_substring(text, ".", "?"), ",", ".")
    return text


def _first(flags: pa.Array) -> int | None:
    position = pc.index(flags, True).as_py()
    return None if position < 0 else position


def _floats(cells: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
