"""The gene of each probe, from a GEO platform or a plain table."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from netassets.core.errors import InputError
from netassets.core.missing import NO_GENE
from netassets.sources.files import file_kind
from netassets.sources.geo import PLATFORM_END, lines_above_platform
from netassets.sources.layout import column_key
from netassets.sources.limits import require_room
from netassets.sources.matrix import ENSEMBL_IDS, ENTREZ_IDS, PROBES, SYMBOLS
from netassets.sources.table import InputTable, open_table

ASSIGNMENT = "geneassignment"
GENE_COLUMNS = (*SYMBOLS, *ENTREZ_IDS, "gene", "geneid", ASSIGNMENT, *ENSEMBL_IDS, "ilmngene", "orf")


def read_probes(path: Path) -> pd.Series:
    """Each probe's genes as written, joined by `///`; "" for a probe with none."""
    table = _open(path)
    require_room(path, table.least_rows, 2)
    probe = table.find("id", *PROBES) or 0
    if not any(table.columns[2:]) and len(table.columns) > 1 and not table.find("gbacc", *GENE_COLUMNS):
        table.columns[1 - probe] = "gene"
    cells = table.frame([probe, *(at for at in map(table.find, GENE_COLUMNS) if at not in (None, probe))])
    require_room(path, len(cells), 2)
    if (genes := genes_in(cells.iloc[:, 1:], GENE_COLUMNS)) is None:
        raise InputError(
            f"{path} has no column of gene symbols or ids (its columns: {', '.join(table.columns[:20])}). "
            "Give `probes:` a table with the columns `probe` and `symbol`."
        )
    # Bioconductor and BioMart give a probe one row for each of its genes.
    genes = genes.set_axis(cells.iloc[:, 0])
    repeated = genes.index.duplicated(keep=False)
    joined = genes[repeated].groupby(level=0).agg(lambda each: "///".join(sorted(set(each) - {""})))
    return pd.concat([genes[~repeated], joined])


def genes_in(cells: pd.DataFrame, headings: Sequence[str]) -> pd.Series | None:
    """The first column under these headings that names any gene, with several genes joined by `///`."""
    columns = {column_key(str(name)): column for name, column in cells.items()}
    for key in filter(columns.__contains__, headings):
        genes = columns[key].mask(columns[key].str.lower().isin(NO_GENE), "")
        genes = genes.map(_assigned_symbols) if key == ASSIGNMENT else genes
        if (genes != "").any():
            return genes.str.replace(r"\s*(?:/{2,}|[,;])\s*", "///", regex=True)
    return None


def _open(path: Path) -> InputTable:
    above = lines_above_platform(path) if file_kind(path) == "text" else None
    if above is not None:
        return open_table(path, expect=["ID"], skip=above, end=PLATFORM_END, quoted=False)
    table = open_table(path, expect=(*PROBES, *GENE_COLUMNS))
    if len(table.columns) == 2 and table.find(*PROBES, *GENE_COLUMNS) is None:
        return open_table(path, header=False)  # if there is a header, it is a probe that no matrix has
    return table


def _assigned_symbols(cell: str) -> str:
    """Affymetrix lists transcripts: `accession // symbol // title // band // Entrez id /// ...`.

    Those with no id, such as Vega's models, count only if there is no other.
    """
    transcripts = [fields for each in cell.split("///") if len(fields := each.split("//")) > 1]
    of_genes = [fields for fields in transcripts if fields[-1].strip().isdecimal()]
    return "///".join(sorted({fields[1].strip() for fields in of_genes or transcripts}))
