"""The gene table: the bundled one, or the user's in the same layout or NCBI's."""

from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from netassets.core.bundled import GENE_TABLE
from netassets.core.errors import InputError
from netassets.prepare.gene_names import GeneNames
from netassets.sources.addresses import HUMAN
from netassets.sources.table import InputTable, as_text, open_table

HEADINGS = {
    "entrez": ("entrez_id", "GeneID", "entrez"),
    "symbol": ("symbol", "gene_symbol"),
    "aliases": ("aliases", "synonyms"),
    "ensembl": ("ensembl_ids", "ensembl_id", "dbXrefs"),
    "taxon": ("tax_id",),
}


def load_gene_names(path: Path | None) -> GeneNames:
    return _bundled() if path is None else _read(path)


def forget_gene_names() -> None:
    """Free the 45 MB of the bundled table, until it is next asked for."""
    _bundled.cache_clear()


@cache
def _bundled() -> GeneNames:
    return _read(GENE_TABLE)


def _read(path: Path) -> GeneNames:
    table = open_table(path, expect=[name for names in HEADINGS.values() for name in names])
    found = {role: at for role, names in HEADINGS.items() if (at := table.find(*names)) is not None}
    if "symbol" not in found or not found.keys() & {"entrez", "aliases", "ensembl"}:
        raise InputError(
            f"{path} is not a gene table: its columns are {', '.join(table.columns[:8])}. Give NCBI's "
            "gene_info file, or a table with the column symbol and any of entrez_id, aliases and ensembl_ids."
        )
    genes = _rows(table, found)

    def cells(role: str) -> list[str]:
        if role not in found:
            return [""] * genes.num_rows
        column = genes[role]
        if found[role] == table.find("dbXrefs"):
            column = pc.replace_substring_regex(column, r"Ensembl:([^|]*\|?)|[^|]+\|?", r"\1")
        return pc.utf8_trim(pc.if_else(pc.equal(column, "-"), "", column), "|").to_pylist()

    rows = zip(*map(cells, ("entrez", "symbol", "aliases", "ensembl")), strict=True)
    return GeneNames.of(row for row in rows if row[1])


def _rows(table: InputTable, found: dict[str, int]) -> pa.Table:
    """NCBI's file may hold many species. Then its human rows are meant."""
    kept, taxa = [], set()
    for block in table.blocks(list(found.values())):
        rows = pa.table(list(map(as_text, block.columns)), names=list(found))
        if "taxon" in found:
            taxa.update(rows["taxon"].unique().to_pylist())
        kept.append(rows)
        if len(taxa - {""}) > 1:
            kept = [pa.concat_tables(kept).filter(pc.field("taxon") == HUMAN)]
    if not sum(rows.num_rows for rows in kept):
        raise InputError(f"{table.path} lists no human gene. Give a table of the one species that you study.")
    return pa.concat_tables(kept)
