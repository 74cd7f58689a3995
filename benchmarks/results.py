"""The rows that benchmarks print, and the two tables of docs/speed.md that are made of them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

_WIDTHS = (62, 28, 9, 9, 14, 8)
_TABLE = re.compile(r"^\| Job \| Baseline \|.*\n(?:\|.*\n)+", re.MULTILINE)


class Row(NamedTuple):
    job: str
    baseline: str
    theirs: str
    ours: str
    ratio: str
    target: str

    def line(self) -> str:
        return _line(cell.strip().ljust(width) for cell, width in zip(self, _WIDTHS, strict=True))


HEADER = Row("Job", "Baseline", "Theirs", "Ours", "Ratio", "Target")
Rows = Mapping[str, list[Row]]  # by the name of their benchmark


def rows_printed(lines: Iterable[str]) -> list[Row]:
    rows = [Row(*_cells(line)) for line in lines if line.startswith("| ")]
    return [row for row in rows if row != HEADER]


def tables(rows: Rows) -> tuple[str, str]:
    """In Markdown: the rows that have a target, and the others."""
    named = [(*row, f"`{name}`") for name, found in rows.items() for row in found]
    header = (*HEADER, "Benchmark")
    with_target = [header, *(row for row in named if row[-2])]
    without = [(*row[:-2], row[-1]) for row in (header, *(row for row in named if not row[-2]))]
    return _table(with_target), _table(without)


def updated_page(page: str, rows: Rows, order: Sequence[str]) -> str:
    """The page with the rows of these benchmarks replaced. Those of other benchmarks stay."""
    merged: dict[str, list[Row]] = {name: [] for name in order}
    for table in _TABLE.findall(page):
        for *cells, name in map(_cells, table.splitlines()[2:]):
            merged.setdefault(name.strip("`"), []).append(Row(*[*cells, ""][: len(HEADER)]))
    made = iter(tables(merged | dict(rows)))
    return _TABLE.sub(lambda _: next(made), page)


def _table(rows: Sequence[Sequence[str]]) -> str:
    header, *body = rows
    rule = "|" + "".join("--:|" if name in ("Theirs", "Ours", "Ratio") else "---|" for name in header)
    return "\n".join([_line(header), rule, *map(_line, body)]) + "\n"


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip()[1:-1].split("|")]
