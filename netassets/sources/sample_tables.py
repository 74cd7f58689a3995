"""One matrix from a table for each sample, as HTSeq, STAR, RSEM, featureCounts and the GDC write them."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from netassets.core.errors import InputError
from netassets.sources.layout import NUMBER, column_key
from netassets.sources.limits import require_room
from netassets.sources.matrix import GENES, PROBES, Hints, Matrix, label_columns, second_names
from netassets.sources.numbers import NumberReader
from netassets.sources.sample_files import PACKED, require_some, samples_named_by
from netassets.sources.sample_sheet import is_sample_sheet, read_sample_sheet
from netassets.sources.table import InputTable, as_text, open_table
from netassets.sources.table.frame import FrameTable

# The column that is read where there are several, as `column_key` gives it.
COUNTS = ("unstranded", "expectedcount", "numreads", "estcounts", "rawcount", "count", "counts", "value")
STAR_COLUMNS = ["gene", "unstranded", "stranded_first", "stranded_second"]  # its own files have no header
STAR_FIRST_ROW = "N_unmapped"
GDC_FILE = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(\..*)")


@dataclass(frozen=True, eq=False)
class Sample:
    names: pa.Table  # of the rows: one column or two. Samples with the same rows share this object
    values: np.ndarray
    column: str  # that the values are from; "" where the file has only one
    notes: dict[str, list[str]]


def merge_samples(
    path: Path, files: Iterable[tuple[str, Path]], hints: Hints, sheet: InputTable | None = None
) -> Matrix:
    """`files` are the names and contents of the tables in `path`. A sample sheet may be among them."""
    read: dict[str, Sample | InputError] = {}
    sheets, last = [], None
    for name, file in files:
        try:
            table = _open(file)
            if is_sample_sheet(table):
                sheets.append(FrameTable(path / name, table.frame()))
                continue
            read[name] = last = _read_sample(table, hints, last)
        except InputError as error:  # which counts only if the file turns out to be a sample's
            shown = str(file) if file.name == Path(name).name else f"{name} in {path}"
            read[name] = InputError(str(error).replace(str(file), shown))
        if last:
            require_room(path, len(last.values), len(read))
    require_some(path, read)
    if sheet is None and len(sheets) > 1:
        raise InputError(f"{path} holds {len(sheets)} sample sheets. Name one with `sample_sheet:`.")
    if sheet := sheet or next(iter(sheets), None):
        return _by_sheet(path, read, sheet)
    names = sorted(read)
    matrix = _stack(path, {name: read[name] for name in names}, samples_named_by(names))
    if (
        hints.has_clinical
        and GDC_FILE.fullmatch(Path(names[0]).name)
        and not hints.is_sample(matrix.columns[0])
    ):
        raise InputError(
            f"{path} holds files of the GDC, whose names do not show their samples. Download the cart's "
            "sample sheet, and put it in that folder or name it with `sample_sheet:`."
        )
    return matrix


def _by_sheet(path: Path, read: dict[str, Sample | InputError], sheet: InputTable) -> Matrix:
    rows, heading, absent = read_sample_sheet(sheet, read)
    if rows.empty:
        raise InputError(
            f"{sheet.path} lists none of the files in {path} (first: {min(read)}). "
            "Name the sheet of these files with `sample_sheet:`."
        )
    matrix = _stack(path, {name: read[name] for name in rows.index}, list(rows[heading]))
    if sheet.find("File ID") is not None:
        # The GDC has several files of a sample that was sequenced again. The deepest keeps the name.
        seen: Counter[str] = Counter()
        of_genes = np.array([not name.startswith(("__", "N_")) for name in matrix.rows])[:, None]
        depth = matrix.values.sum(axis=0, dtype=float, where=of_genes & ~np.isnan(matrix.values))
        for at in np.argsort(-depth, kind="stable"):
            sample = matrix.columns[at]
            seen[sample] += 1
            matrix.columns[at] += f"-{seen[sample]}" if seen[sample] > 1 else ""
    matrix.notes["samples of the sheet that have no file"] = absent
    matrix.notes["files ignored: not in the sample sheet"] = sorted(read.keys() - set(rows.index))
    return replace(matrix, clinical=rows.reset_index(drop=True))


def _open(file: Path) -> InputTable:
    table = open_table(file, header=False)
    top = table.head[0]
    if column_key(top[0]) in (*GENES, *PROBES, "") or not any(map(NUMBER.fullmatch, top[1:])):
        return open_table(file)
    numbered = [str(at + 1) for at in range(len(top))]
    table.columns = STAR_COLUMNS if top[0] == STAR_FIRST_ROW and len(top) == 4 else ["gene", *numbered[1:]]
    return table


def _read_sample(table: InputTable, hints: Hints, last: Sample | None) -> Sample:
    (named_by, *rivals), labels = label_columns(
        table, replace(hints, is_sample=lambda name: False), table.head
    )
    numeric = [at for at in range(len(table.columns)) if at not in labels]
    at = table.find(hints.value_column) if hints.value_column else table.find(*COUNTS)
    at = numeric[0] if at is None and len(numeric) == 1 and not hints.value_column else at
    if at is None or at == named_by or not table.head:
        raise InputError(
            f"{table.path} does not have a column of genes and one of values "
            f"(it has {', '.join(table.columns[:10])}). "
            "Choose one with `value_column:`. If it is not the file of one sample, leave it out with a "
            "pattern, as in `expression: counts/*.counts.tsv`; if it is the whole matrix, name it alone."
        )
    naming = list(dict.fromkeys([named_by, second_names(table, named_by, rivals)]))
    cells = pa.concat_tables(table.blocks([at, *naming], pad=False))
    names = pa.table(cells.columns[1:], names=["name", "other"][: len(naming)])
    numbers = NumberReader(hints.decimal, table.separator)
    values = numbers.read(cells.column(0), lambda row: f"{table.path}, row '{names['name'][row]}'")
    with np.errstate(over="ignore"):
        values = values.astype(np.float32)
    names = last.names if last and last.names.equals(names) else names
    return Sample(names, values, table.columns[at] if len(numeric) > 1 else "", numbers.notes)


def _stack(path: Path, read: dict[str, Sample | InputError], columns: list[str]) -> Matrix:
    samples = []
    for each in read.values():
        if isinstance(each, InputError):
            raise each
        samples.append(each)
    _require_one_kind(path, dict(zip(read, samples, strict=True)))
    # A name may occur more than once in a file, so a row is known by its name and its occurrence.
    row_of: dict[tuple[str, int], int] = {}
    others: dict[int, str] = {}
    places = {}
    for key, names in {id(each.names): each.names for each in samples}.items():
        first, second = (pd.Series(as_text(names.column(at)).to_pandas()) for at in (0, -1))
        keys = zip(first.tolist(), first.groupby(first).cumcount().tolist(), strict=True)
        found = [row_of.setdefault(each, len(row_of)) for each in keys]
        others |= zip(found, second.tolist(), strict=True)
        places[key] = np.array(found, np.int32)
    require_room(path, len(row_of), len(samples))
    by_sample = np.full((len(samples), len(row_of)), np.nan, np.float32)
    for values, sample in zip(by_sample, samples, strict=True):
        values[places[id(sample.names)]] = sample.values
    notes = {kind: examples for each in samples for kind, examples in each.notes.items()}
    by_column = f", by their column '{samples[0].column}'" if samples[0].column else ""
    notes[f"files merged, one a sample{by_column}"] = list(read)
    notes["files that lack some of the others' genes"] = [
        name for name, each in zip(read, samples, strict=True) if len(each.values) < len(row_of)
    ]
    rows = [name for name, _ in row_of]
    return Matrix(
        path, np.ascontiguousarray(by_sample.T), rows, columns, True, list(others.values()), notes=notes
    )


def _require_one_kind(path: Path, samples: dict[str, Sample]) -> None:
    """The GDC once gave each sample's counts, FPKM and FPKM-UQ in files that differ only in their ending."""
    kinds = {}
    for name, sample in samples.items():
        of_gdc = GDC_FILE.fullmatch(PACKED.sub("", Path(name).name))
        kinds[sample.column, of_gdc and of_gdc[1]] = name
    if len(kinds) > 1:
        raise InputError(
            f"{path} holds files of different kinds: {', '.join(list(kinds.values())[:3])}. "
            "Choose one kind with a pattern, as in `expression: gdc/*/*.htseq.counts.gz`."
        )
