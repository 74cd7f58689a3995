"""A table of numbers with named rows and columns."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from netassets.core.errors import InputError
from netassets.sources.layout import column_key, is_text
from netassets.sources.limits import MOST_SAMPLES, require_few_samples, require_room
from netassets.sources.numbers import NumberReader
from netassets.sources.table import InputTable, as_text

# Headings as `column_key` gives them, the most telling first. "Gene name" is often a description.
SYMBOLS = ("genesymbol", "symbol", "hugosymbol", "hgncsymbol", "genesymbols", "externalgenename")
ENTREZ_IDS = ("entrezgeneid", "entrezid", "entrezgene", "entrez")
ENSEMBL_IDS = ("ensemblgeneid", "ensemblid", "ensembl")
GENES = (*SYMBOLS, "gene", "genes", *ENTREZ_IDS, *ENSEMBL_IDS, "geneid", "genename")
PROBES = ("idref", "probe", "probeid", "probeset", "probesetid", "probename", "id")
SAMPLE_HEADINGS = ("sample", "sampleid", "samplename", "samples", "geoaccession")
SAMPLES = (*SAMPLE_HEADINGS, "patient", "patientid")
ANNOTATIONS = ("description", "length", "genelength", "chr", "chromosome", "start", "end", "strand", "index")
# What Illumina's software writes beside each sample's signal.
QUALITY = re.compile(
    r"detection|p[\W_]?val(ue)?s?(?![a-z])|nbeads|(bead|array)[\W_]std(err|ev)|narrays|(min|max)[\W_]signal",
    re.IGNORECASE,
)
UNNAMED = re.compile(r"|unnamed\d+|rownames?")
IGNORED = "columns or rows ignored: not expression"
FEWEST_ROW_NUMBERS = 8  # fewer could be counts that rise by chance


@dataclass(frozen=True, eq=False)
class Matrix:
    path: Path
    values: np.ndarray  # float32, NaN where missing
    rows: list[str]
    columns: list[str]
    genes_in_rows: bool = False  # known from the format; in a plain table they may be either way
    other_names: list[str] | None = None  # of the rows, where the file has both symbols and ids
    notes: dict[str, list[str]] = field(default_factory=dict)  # what the reader inferred or left out
    clinical: pd.DataFrame | None = None  # text that the file holds, a row for each of `columns`
    platform: str | None = None  # of a GEO series
    corrected: bool = False

    def transposed(self) -> "Matrix":
        return replace(self, values=self.values.T, rows=self.columns, columns=self.rows, other_names=None)


@dataclass(frozen=True)
class Hints:
    """What the study knows of a table of expression before it is read."""

    is_sample: Callable[[str], bool] = lambda name: False
    sample_heading: str = "sample"
    gene_column: str | None = None
    of_probes: bool = False
    decimal: str | None = None
    has_clinical: bool = False
    # Which part of the file to read, by the study's keys of these names.
    sheet: str | None = None
    study: str | None = None
    object: str | None = None
    layer: str | None = None
    value_column: str | None = None
    sample_sheet: Path | None = None


def read_matrix(
    table: InputTable,
    hints: Hints,
    annotation_rows: int = 0,
    clinical_columns: Callable[[list[str]], set[int]] = lambda rows: set(),
) -> Matrix:
    """The numbers of a table, without its first `annotation_rows`.

    `clinical_columns` is given the first rows' names, and says which further columns to leave out.
    """
    if len(table.columns) > MOST_SAMPLES:  # the work on each of so many columns would take long
        require_room(table.path, 1, len(table.columns) - 1)
        require_few_samples(table.path, sum(map(hints.is_sample, table.columns)))
    (named_by, *rivals), labels = label_columns(table, hints, table.head[annotation_rows:])
    labels |= clinical_columns([row[named_by] for row in table.head])
    numeric = [at for at in range(len(table.columns)) if at not in labels]
    if not numeric or not table.head:
        header = ", ".join(table.columns[:5])[:200]
        raise InputError(
            f"{table.path} holds no table of numbers (its header reads: {header}). "
            "It needs a row of sample names, then a row for each gene: its name and its values."
        )
    _refuse_unnamed_values(table, labels - {named_by})
    # Some files have a second header, of units or groups.
    worded = takewhile(lambda row: _is_second_header([row[at] for at in numeric]), table.head[:-1])
    second_headers = [f"row '{row[named_by]}'" for row in worded]
    annotation_rows = max(annotation_rows, len(second_headers))
    columns = [table.columns[at] for at in numeric]
    require_room(table.path, table.least_rows, len(columns))
    numbers = NumberReader(hints.decimal, table.separator)
    rows: list[str] = []
    others: list[str] = []
    second = second_names(table, named_by, rivals)
    values = np.empty((0, len(columns)), np.float32)
    for block in table.blocks(list(dict.fromkeys([named_by, second, *numeric])), pad=False):
        block, annotation_rows = block.slice(annotation_rows), max(0, annotation_rows - block.num_rows)
        names, other_names, part = _read_block(block, table, table.columns[named_by], columns, numbers)
        start = len(rows)
        rows += names
        others += other_names
        require_room(table.path, len(rows), len(columns))
        values.resize((len(rows), len(columns)), refcheck=False)  # in place: joining blocks would copy them
        values[start:] = part
    ignored = [
        table.columns[at] or f"column {at + 1}"
        for at in sorted(labels - {named_by})
        if table.columns[at] or any(row[at] for row in table.head)
    ]
    notes = table.notes | numbers.notes | {IGNORED: sorted(ignored + second_headers)}
    if rivals and not hints.gene_column:
        notes["columns chosen to name the rows"] = [table.columns[named_by] or f"column {named_by + 1}"]
    return Matrix(table.path, values, rows, columns, other_names=others, notes=notes)


def second_names(table: InputTable, named_by: int, rivals: Sequence[int]) -> int:
    """The column that names the genes in another way, such as by Entrez id. `named_by` if there is none."""
    return next((at for at in rivals if column_key(table.columns[at]) in GENES), named_by)


def _refuse_unnamed_values(table: InputTable, unused: set[int]) -> None:
    for at in sorted(unused - {0}):
        cells = [row[at] for row in table.head]
        if not table.columns[at] and any(cells) and not is_text(cells) and at + 1 == len(table.columns):
            raise InputError(
                f"{table.path}: the last column has values but no name, so the samples' names may be one "
                "column too far left. Put a heading such as `gene` above the genes, or remove that column."
            )


def _is_second_header(cells: Sequence[str]) -> bool:
    return all(is_text([cell]) for cell in cells)


def _read_block(
    block: pa.Table, table: InputTable, heading: str, columns: list[str], numbers: NumberReader
) -> tuple[list[str], list[str], np.ndarray]:
    """The rows' names, their second names and their values, from a block of those columns in that order."""
    names = as_text(block.column(0)).to_pylist()
    if heading in names:
        block = _without_repeated_headers(block, names, table.path, heading, columns)
        names = as_text(block.column(0)).to_pylist()
    others = as_text(block.column(block.num_columns - len(columns) - 1)).to_pylist()

    def place(cell: int) -> str:
        return f"{table.path}, row '{names[cell % len(names)]}', column '{columns[cell // len(names)]}'"

    values = numbers.read_columns(block.columns[-len(columns) :], place).T
    filled = [row for row, name in enumerate(names) if name or not np.isnan(values[row]).all()]
    if len(filled) == len(names):
        return names, others, values
    return [names[row] for row in filled], [others[row] for row in filled], values[filled]


def _without_repeated_headers(
    block: pa.Table, names: list[str], path: Path, heading: str, columns: list[str]
) -> pa.Table:
    """Files that were joined end to end repeat their header."""
    kept, samples = np.ones(len(names), bool), set(columns)
    for row, (name, first) in enumerate(
        zip(names, as_text(block.columns[-len(columns)]).to_pylist(), strict=True)
    ):
        if name == heading and first in samples:
            cells = [as_text(column)[0].as_py() for column in block.slice(row, 1).columns[-len(columns) :]]
            if cells != columns and set(cells) == samples:
                raise InputError(
                    f"{path} repeats its header with the samples in another order. Join the parts by "
                    "sample name, under one header."
                )
            kept[row] = cells != columns
    return block.filter(kept)


def label_columns(table: InputTable, hints: Hints, head: list[list[str]]) -> tuple[list[int], set[int]]:
    """The columns that could name the rows, the best first, and all the columns that hold no expression."""
    keys = ["" if UNNAMED.fullmatch(key) else key for key in map(column_key, table.columns)]
    cells = dict(enumerate(zip(*head, strict=True)))
    of_samples = (*SAMPLES, column_key(hints.sample_heading) or "sample")
    if hints.of_probes:
        headings = (*PROBES, *of_samples, "name", "", *GENES)
    else:
        headings = (*GENES, *of_samples, *PROBES, "name", "")
    for at, column in cells.items():
        # Each pass through R or pandas can leave row numbers under another name: `X`, `X.1`, `...1`.
        if keys[at] not in headings and _counts_rows(column) and not hints.is_sample(table.columns[at]):
            keys[at] = ""
    labels = {
        at
        for at, column in cells.items()
        if (
            keys[at] in headings
            or keys[at] in ANNOTATIONS
            or QUALITY.search(table.columns[at])
            or is_text(column)
        )
        and not (keys[at] and hints.is_sample(table.columns[at]))
    }
    if hints.gene_column:
        chosen = table.find(hints.gene_column)
        if chosen is None:
            raise InputError(
                f"{table.path} has no column '{hints.gene_column}'. "
                f"Set `gene_column` to one of: {', '.join(table.columns[:8])}."
            )
        return [chosen], labels | {chosen}
    candidates = [at for at in sorted(labels) if keys[at] not in ANNOTATIONS and _could_name(cells[at])]
    candidates = [at for at in candidates if not QUALITY.search(table.columns[at])]
    known = sorted((at for at in candidates if keys[at] in headings), key=lambda at: headings.index(keys[at]))
    first = [0] if head and _could_name(cells[0]) and not hints.is_sample(table.columns[0]) else []
    ranked = [*known, *candidates, *first]
    if head and not ranked:
        raise InputError(
            f"{table.path} has no column of gene names. Put them first, or name it with `gene_column:`."
        )
    # R and pandas write row numbers in front of the names.
    named = [at for at in ranked if keys[at] or not all(map(str.isdecimal, cells[at]))]
    ranked = list(dict.fromkeys(named or ranked or [0]))
    return ranked, labels | {ranked[0]}


def _counts_rows(cells: Sequence[str]) -> bool:
    return len(cells) >= FEWEST_ROW_NUMBERS and any(
        all(cell == str(number) for number, cell in enumerate(cells, start)) for start in (0, 1)
    )


def _could_name(cells: Sequence[str]) -> bool:
    return any(cells) and (is_text(cells) or all(re.fullmatch(r"\d*(\.0)?|\D*", cell) for cell in cells))
