"""A matrix that comes with tables of its genes and samples, as in AnnData and Bioconductor."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from netassets.core.errors import InputError
from netassets.sources.files import incomplete
from netassets.sources.layout import column_key
from netassets.sources.matrix import SAMPLES, Hints, Matrix
from netassets.sources.probes import GENE_COLUMNS, genes_in
from netassets.sources.table.frame import as_text_frame

GENE_ANNOTATIONS = (
    *GENE_COLUMNS,
    *("genes", "genename", "genenames", "geneshortname", "featurename", "features", "geneids", "name"),
)


def choose_layer(path: Path, layers: Sequence[str], wanted: str | None, usual: str | None) -> str:
    """The layer or assay that the study names, or else the format's `usual` one."""
    chosen = wanted or usual
    if chosen is None or chosen not in layers:
        raise InputError(
            f"{path} has no values in '{chosen}'. Set `layer:` to one of: {', '.join(layers) or '(none)'}."
        )
    return chosen


def annotated_matrix(
    path: Path,
    values: np.ndarray,
    genes: pd.DataFrame,
    samples: pd.DataFrame,
    hints: Hints,
    layer: str,
    layers: Sequence[str],
) -> Matrix:
    """`values` are genes x samples, from `layer`. The indexes of the two tables name them."""
    if values.shape != (len(genes), len(samples)):
        raise incomplete(path, "its matrix does not have a value for each gene and sample")
    wanted = column_key(hints.gene_column or "")
    headings = [wanted] if wanted else GENE_ANNOTATIONS
    named = as_text_frame(genes.loc[:, [column_key(str(each)) in headings for each in genes]])
    rows, others = list(map(str, genes.index)), genes_in(named, headings)
    if wanted and others is not None:
        rows = list(others)
    elif wanted and hints.gene_column != genes.index.name:
        raise InputError(
            f"{path} has no column '{hints.gene_column}' in its table of genes. Remove `gene_column`, or "
            f"set it to one of: {', '.join(map(str, genes.columns[:20])) or '(none)'}."
        )
    clinical, columns = as_text_frame(samples), list(map(str, samples.index))
    if any(columns == list(map(str, range(first, first + len(columns)))) for first in (0, 1)):
        # Row numbers could match a table of numbered patients, and be one off.
        named_by = (each for name, each in clinical.items() if column_key(str(name)) in (*SAMPLES, "id"))
        columns = next((list(each) for each in named_by if each.is_unique), columns)
    with np.errstate(invalid="ignore"):  # R's NA is a NaN that signals
        values = np.array(values, np.float32, order="C")
    passed_over = [each for each in layers if each != layer]
    notes = {f"layers not read: the values are those of '{layer}' (see `layer`)": passed_over}
    if others is None and not clinical.size:  # a bare matrix may have been stored the other way round
        return Matrix(path, values, rows, columns, notes=notes)
    second, platforms = None if others is None else list(others), set(clinical.get("platform_id", ()))
    platform = platforms.pop() if len(platforms) == 1 else None  # as GEOquery records it
    return Matrix(
        path, values, rows, columns, True, second, notes, clinical if clinical.size else None, platform
    )
