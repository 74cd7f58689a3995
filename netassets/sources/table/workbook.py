"""A sheet of an Excel or OpenDocument workbook."""

import datetime
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from pathlib import Path

import pyarrow as pa

from netassets.core.errors import InputError
from netassets.sources.files import open_bytes
from netassets.sources.layout import PADDING
from netassets.sources.table.base import HEAD_ROWS, InputTable, best_table, from_rows


class SheetTable(InputTable):
    def __init__(
        self,
        path: Path,
        member: str | None,
        header: bool,
        expect: Collection[str],
        sheet: str | None,
        setting: str | None,
    ) -> None:
        self.path = path
        sheets = _read_sheets(path, member, sheet)
        tables = [name for name, rows in sheets.items() if sum(sum(map(bool, r)) > 1 for r in rows) > 1]
        tops = {name: chain(*sheets[name][:HEAD_ROWS]) for name in tables}
        chosen = best_table(path, tops, expect, setting) if tables else next(iter(sheets), "")
        rows = sheets.get(chosen, [])
        self.rows = rows[self._take_layout(rows[:HEAD_ROWS], header, expect).start :]
        self.notes["sheets chosen among several"] = [chosen] if len(sheets) > 1 else []
        self.least_rows = len(self.rows)

    def blocks(self, columns: Sequence[int] | None = None, pad: bool = True) -> Iterator[pa.Table]:
        yield from_rows(self.rows, range(len(self.columns)) if columns is None else columns)


def _read_sheets(path: Path, member: str | None, sheet: str | None) -> dict[str, list[list[str]]]:
    """The cells of the named sheet, or of every visible one."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    with open_bytes(path, member) as stream:
        try:
            book = CalamineWorkbook.from_filelike(stream)
            names = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
            if sheet is not None:
                names = [name for name in book.sheet_names if name.strip().lower() == sheet.strip().lower()]
                if not names:
                    have = ", ".join(book.sheet_names)
                    raise InputError(f"{path} has no sheet '{sheet}'. Name one of: {have}.")
            sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
            return {name: [list(map(_cell_text, row)) for row in sheets[name].to_python()] for name in names}
        except CalamineError as error:
            raise InputError(
                f"{path} cannot be read as a workbook ({error}). Save it again as .xlsx, with no password."
            ) from None


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell).strip(PADDING)
