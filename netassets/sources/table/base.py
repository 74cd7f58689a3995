"""What a table offers, whatever its format."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from netassets.core.errors import InputError
from netassets.sources.layout import PADDING, Layout, column_key, find_layout

HEAD_ROWS = 60


class InputTable(ABC):
    """A table whose header and first rows have been read. The rest is read on demand, in blocks."""

    path: Path
    columns: list[str]  # as written; "" for a column with no name
    head: list[list[str]]  # the first rows of data, trimmed, each as wide as `columns`
    least_rows: int  # a low estimate, known without reading them
    separator = ""
    notes: dict[str, list[str]]  # what was inferred about the file: each kind of note, with its examples

    @abstractmethod
    def blocks(self, columns: Sequence[int] | None = None, pad: bool = True) -> Iterator[pa.Table]:
        """These columns (by position; default all), some megabytes at a time and untrimmed.

        Cells are text, or of their own type in Parquet. A row that ends early is filled with empty
        cells, or refused if `pad` is false.
        """

    def frame(self, columns: Sequence[int] | None = None) -> pd.DataFrame:
        """These columns as trimmed text, "" where empty, without the rows that are empty in all of them."""
        columns = range(len(self.columns)) if columns is None else columns
        blocks = list(self.blocks(columns)) or [from_rows([], columns)]
        texts = [as_text(column) for column in pa.concat_tables(blocks).columns]
        frame = pa.table(texts, names=[str(number) for number in columns]).to_pandas()
        frame = frame[(frame != "").any(axis=1)].reset_index(drop=True)
        return frame.set_axis([self.columns[number] for number in columns], axis=1)

    def find(self, *names: str) -> int | None:
        """The position of the first of these names that is a column, whatever its case and punctuation."""
        keys = [column_key(column) for column in self.columns]
        return next((keys.index(key) for key in map(column_key, names) if key in keys), None)

    def _take_layout(self, rows: list[list[str]], header: bool, expect: Collection[str]) -> Layout:
        layout = find_layout(rows, header, expect)
        if layout is None:
            raise InputError(f"{self.path} holds no table. Check that it is the right file.")
        width = len(layout.columns)
        self.columns = layout.columns
        self.head = [(row + [""] * width)[:width] for row in rows[layout.start :] if any(row)]
        above = [row for row in rows[: layout.start - header] if any(row)]
        self.notes = {
            "lines skipped: above the header": [next(filter(None, row))[:40] for row in above],
            "headers read as lacking a name for the first column": [self.path.name] if layout.shifted else [],
        }
        return layout


def best_table(
    path: Path, headings: Mapping[str, Iterable[str]], expect: Collection[str], setting: str | None
) -> str:
    """The name of the one table in a file whose `headings` have most of those that are expected."""
    wanted = set(map(column_key, expect))
    fit = {name: len(wanted.intersection(map(column_key, each))) for name, each in headings.items()}
    best = [name for name in fit if fit[name] == max(fit.values())]
    if len(best) > 1:
        raise InputError(
            f"{path} holds the tables {', '.join(best)}. Save the right one as a file of its own"
            + (f", or name it in the study with `{setting}:`." if setting else ".")
        )
    return best[0]


def as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cells as trimmed text, "" where empty."""
    return pc.utf8_trim(cells.cast(pa.string()), PADDING).fill_null("")


def from_rows(rows: Sequence[Sequence[str]], columns: Sequence[int]) -> pa.Table:
    arrays = [pa.array([row[at] if at < len(row) else "" for row in rows], pa.string()) for at in columns]
    return pa.table(arrays, names=[str(at) for at in columns])
