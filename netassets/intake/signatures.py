"""A published signature's file: a list of genes, or a table of genes and weights."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.prepare.gene_names import GeneNames
from netassets.sources.layout import column_key
from netassets.sources.matrix import GENES
from netassets.sources.numbers import NumberReader
from netassets.sources.ragged import ragged_rows
from netassets.sources.table import open_table

_WEIGHT_HEADINGS = ("weight", "weights", "coefficient", "coef", "beta")
_REMEDY = "Give one gene a line, with or without its weight, or head two columns `gene` and `weight`."


def load_signature(name: str, path: Path, names: GeneNames, notes: Notes) -> pd.DataFrame:
    """A row of `gene` and `weight` for each gene. The weights are NaN if the file has none."""
    written, weights = _cells(path)
    table = pd.DataFrame(
        {"gene": names.resolve(written, notes, name), "weight": _numbers(weights, written, path)}
    )
    table = table.dropna(subset="gene")
    if table.empty:
        raise InputError(f"{path} names no gene. {_REMEDY}")
    notes.add(name, "genes listed twice: any weights are added", table["gene"][table["gene"].duplicated()])
    return table.groupby("gene", as_index=False)["weight"].sum(min_count=1)


def _cells(path: Path) -> tuple[list[str], list[str]]:
    """The genes as written, and each one's weight as written, or ""."""
    rows = list(ragged_rows(open_table(path, header=False)))
    headings = [column_key(cell) for cell in rows[0]] if rows else []
    gene, weight = (
        next((at for at, heading in enumerate(headings) if heading in known), None)
        for known in (GENES, _WEIGHT_HEADINGS)
    )
    if gene is not None:
        if weight is None and sum(map(bool, headings)) > 1:
            raise InputError(f"{path} has columns beside its genes, and none is headed `weight`. {_REMEDY}")
        padded = [[*row, *[""] * len(headings)] for row in rows[1:]]
        return [row[gene] for row in padded], ["" if weight is None else row[weight] for row in padded]
    rows = [[cell for cell in row if cell] for row in rows]
    if len(rows) == 1:  # the genes side by side, as a paper lists them
        return rows[0], [""] * len(rows[0])
    if any(len(row) > 2 for row in rows):
        raise InputError(f"{path} has more than two cells in a row. {_REMEDY}")
    return [row[0] for row in rows], [row[1] if len(row) > 1 else "" for row in rows]


def _numbers(weights: list[str], genes: list[str], path: Path) -> np.ndarray:
    if not any(weights):
        return np.full(len(weights), np.nan)
    # A weight has no thousands to group, so a comma is a decimal mark.
    reader = NumberReader("," if "," in "".join(weights) else ".", "")
    numbers = reader.read(pa.chunked_array([weights]), lambda at: f"{path}, the weight of {genes[at]}")
    for at in np.flatnonzero(~np.isfinite(numbers))[:1]:
        raise InputError(
            f"{path}: the weight of {genes[at]} is '{weights[at]}', which is no number. {_REMEDY}"
        )
    return numbers
