"""A Parquet file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from netassets.sources.files import incomplete, open_bytes
from netassets.sources.layout import PADDING
from netassets.sources.table.base import HEAD_ROWS, InputTable, as_text

BLOCK_CELLS = 1 << 21


class ParquetTable(InputTable):
    def __init__(self, path: Path, member: str | None) -> None:
        self.path, self.member, self.notes = path, member, {}
        with self._open() as file:
            self.fields = file.schema_arrow.names
            self.least_rows = file.metadata.num_rows
            top = next(file.iter_batches(HEAD_ROWS, use_threads=False), None)
            cells = [as_text(column).to_pylist() for column in top.columns] if top else []
        self.columns = [
            "" if name.startswith("__index_level_") else name.strip(PADDING) for name in self.fields
        ]
        self.head = [list(row) for row in zip(*cells, strict=True)]

    def blocks(self, columns: Sequence[int] | None = None, pad: bool = True) -> Iterator[pa.Table]:
        with self._open() as file:
            rows = max(1, BLOCK_CELLS // len(self.fields))
            for batch in file.iter_batches(rows, use_threads=False):
                yield pa.table(batch if columns is None else batch.select(list(columns)))

    @contextmanager
    def _open(self) -> Iterator[Any]:
        from pyarrow.parquet import ParquetFile

        with open_bytes(self.path, self.member) as stream:
            try:
                yield ParquetFile(stream, pre_buffer=False)
            except (pa.ArrowException, OSError):
                raise incomplete(self.path, "it is not a whole Parquet file of plain columns") from None
