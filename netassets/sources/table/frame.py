"""A table that a library has read already: an R data frame, or the annotation of a matrix."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from netassets.sources.layout import PADDING
from netassets.sources.table.base import HEAD_ROWS, InputTable, as_text


class FrameTable(InputTable):
    """The frame's index is a first column with no name, unless it only counts the rows."""

    def __init__(self, path: Path, frame: pd.DataFrame) -> None:
        named = [(str(name).strip(PADDING), column) for name, column in frame.items()]
        if not isinstance(frame.index, pd.RangeIndex):
            named.insert(0, ("", frame.index.to_series()))
        self.path, self.least_rows, self.notes = path, len(frame), {}
        self.columns = [name for name, _ in named]
        self._cells = pa.table([_to_arrow(column) for _, column in named], names=self.columns)
        top = [as_text(column[:HEAD_ROWS]).to_pylist() for column in self._cells.columns]
        self.head = [list(row) for row in zip(*top, strict=True)]

    def blocks(self, columns: Sequence[int] | None = None, pad: bool = True) -> Iterator[pa.Table]:
        yield self._cells if columns is None else self._cells.select(list(columns))


def as_text_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Every cell as trimmed text, "" where missing. The rows are numbered from 0."""
    columns = dict(enumerate(as_text(_to_arrow(column)).to_pylist() for _, column in frame.items()))
    return pd.DataFrame(columns, range(len(frame)), dtype="str").set_axis(frame.columns.astype("str"), axis=1)


def _to_arrow(column: pd.Series) -> pa.ChunkedArray:
    typed = column if pd.api.types.is_numeric_dtype(column) else column.astype("str")
    return pa.chunked_array(pa.array(typed, from_pandas=True))
