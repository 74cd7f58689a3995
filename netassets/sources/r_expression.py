"""Expression in an R file: a matrix, a data frame, or an experiment of Bioconductor."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from netassets.core.errors import InputError
from netassets.sources.annotated import annotated_matrix, choose_layer
from netassets.sources.layout import column_key
from netassets.sources.matrix import Hints, Matrix
from netassets.sources.r_objects import EXPORT, Experiment, Table, read_r_objects
from netassets.sources.table import InputTable
from netassets.sources.table.frame import FrameTable

# A table of expression has this many times the cells of the tables of its samples or genes, at least.
FAR_LARGER = 5
MOST_CLINICAL_CELLS = 1_000_000


def read_r_expression(path: Path, hints: Hints, read_table: Callable[[InputTable, Hints], Matrix]) -> Matrix:
    objects = read_r_objects(path, hints.object, "object")
    sizes = {
        name: len(each.genes) * len(each.samples) if isinstance(each, Experiment) else each.size
        for name, each in objects.items()
    }
    rivals = [name for name in sizes if hints.object or FAR_LARGER * sizes[name] >= max(sizes.values())]
    if len(rivals) > 1 and not hints.object:
        raise InputError(f"{path} holds {', '.join(rivals)}. Name the one with the expression in `object:`.")
    chosen = objects.pop(rivals[0])
    if isinstance(chosen, Experiment):
        layers = list(chosen.assays)
        values = chosen.assays[layer := choose_layer(path, layers, hints.layer, next(iter(layers), None))]
        if values is None or not all(map(pd.api.types.is_numeric_dtype, values.dtypes)):
            raise InputError(f"{path}: the assay '{layer}' is not a matrix of numbers in this file. {EXPORT}")
        matrix = annotated_matrix(path, values.to_numpy(), chosen.genes, chosen.samples, hints, layer, layers)
    elif hints.layer:
        raise InputError(f"{path} holds a plain table, with no layers. Remove `layer:`, or use `object:`.")
    elif isinstance(chosen.columns, pd.RangeIndex):
        raise InputError(f"{path}: the matrix has no column names. Give it dimnames, and save it again.")
    else:
        matrix = read_table(FrameTable(path, chosen), hints)
    if objects and not hints.object:
        matrix.notes["R objects chosen among several (see `object`)"] = rivals
    if matrix.clinical is None or len(matrix.clinical.columns) == 1:  # which names the samples
        beside = [rows for each in objects.values() if (rows := _rows_of(path, each, matrix)) is not None]
        if len(beside) == 1:
            return replace(matrix, clinical=beside[0], genes_in_rows=True)
    return matrix


def _rows_of(path: Path, frame: Table, matrix: Matrix) -> pd.DataFrame | None:
    """The frame in the order of the samples, if its row names or a column name most of them once each."""
    samples = list(map(column_key, matrix.columns))
    if isinstance(frame, Experiment) or frame.size > MOST_CLINICAL_CELLS or len(set(samples)) < len(samples):
        return None
    cells = FrameTable(path, frame).frame()
    keys = [column.map(column_key) for _, column in cells.items() if column.is_unique]
    keys = [each for each in keys if each.is_unique and 2 * each.isin(samples).sum() > len(samples)]
    if not keys or not all(map(keys[0].equals, keys)):
        return None
    return cells.set_axis(keys[0]).reindex(samples, fill_value="").reset_index(drop=True)
