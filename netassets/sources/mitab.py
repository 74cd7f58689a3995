"""PSI-MITAB 2.5 to 2.8, as IntAct, BioGRID, iRefIndex and iRefWeb write it. Its columns go by position."""

import re
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from netassets.sources.biogrid import of_one_species, symbol_with_id
from netassets.sources.sieve import Sieve, matches, named_blocks
from netassets.sources.table import InputTable

COLUMNS = {
    **{"id_a": 0, "id_b": 1, "alt_a": 2, "alt_b": 3, "alias_a": 4, "alias_b": 5},
    **{"method": 6, "taxon_a": 9, "taxon_b": 10, "kind": 11, "confidence": 14, "negative": 35},
}
# The branches of the PSI-MI vocabulary for genetic interactions, by name and by number. The last range
# begins with BioGRID's own terms.
GENETIC_TERMS = (208, *range(793, 803), *range(930, 936), *range(1271, 1295), *range(2368, 2403))
GENETIC = "genetic|phenotyp|synthetic|epista|suppress|dosage|" + "|".join(f"MI:{n:04}" for n in GENETIC_TERMS)
# One gene acts on the other, or is predicted to bind it, with no evidence that their products touch.
NO_CONTACT = "MI:2286|functional association|MI:1110|predicted interaction"
GENETIC_METHOD = "MI:0254|genetic interference"

# A cell is a list of `database:value(description)`, joined by bars.
_ENTREZ = r"(?:entrez ?gene(?:/locuslink)?|ncbigene|geneid)"
_SYMBOL = r"(?P<value>[A-Za-z][^|:(\s]*)"
ENTREZ_ID = rf"\|{_ENTREZ}:(?P<value>\d+)[|(]"
SYMBOLS = (
    rf":{_SYMBOL}\(gene name\)",
    rf"\|hgnc:{_SYMBOL}\|",
    rf"\|{_ENTREZ}:{_SYMBOL}\|",
    r"\|ensembl:(?P<value>ENSG\d+)",
)
# Older IntAct files give the gene as an alias with no description. `BRCA2_HUMAN` is not one.
BARE_ALIAS = r"\|uniprotkb:(?P<value>[A-Za-z][^|:(\s_]*)\|"


def is_mitab(table: InputTable) -> bool:
    taxa = slice(COLUMNS["taxon_a"], COLUMNS["taxon_b"] + 1)
    return any(cell.lower().startswith("taxid:") for row in table.head for cell in row[taxa])


def mitab_pairs(table: InputTable, sieve: Sieve, taxon: str, score: str | None) -> Iterator[pa.Table]:
    """Physical pairs of one species, with the confidence value called `score` (by default, the MIscore)."""
    columns = {role: at for role, at in COLUMNS.items() if at < len(table.columns)}
    key = re.escape(score) if score else "(?:intact-)?miscore"
    for rows in named_blocks(table, columns):
        rows = rows.filter(matches(rows["id_a"], ":|^-$"))  # not a header or an empty row
        for end in "ab":
            rows = rows.append_column(end, _gene(rows, end))
        for end in "ab":
            rows = sieve.drop(rows, matches(rows[f"id_{end}"], "^complex:"), "a complex, not a pair")
        rows = of_one_species(rows, sieve, taxon)
        if "kind" in columns:
            # iRefIndex leaves the type of many rows blank.
            untyped = pc.and_(matches(rows["kind"], r"^-?$|MI:0000"), matches(rows["method"], GENETIC_METHOD))
            rows = sieve.drop(rows, pc.or_(matches(rows["kind"], GENETIC), untyped), "genetic, not physical")
            rows = sieve.drop(
                rows, matches(rows["kind"], NO_CONTACT), "functional or predicted, not physical"
            )
        if "negative" in columns:
            rows = sieve.drop(rows, matches(rows["negative"], "^true$"), "shown not to interact")
        if "confidence" in columns:
            rows = rows.append_column(
                "score", _extract(_listed(rows["confidence"]), rf"\|{key}:(?P<value>[^|(]+)")
            )
        yield rows


def _gene(rows: pa.Table, end: str) -> pa.ChunkedArray:
    """An interactor's gene. Where the row gives none, its own id, which matches no gene."""
    ids, aliases = rows[f"id_{end}"], rows[f"alias_{end}"]
    everything = _listed(ids, rows[f"alt_{end}"], aliases)
    found = [_extract(everything, pattern) for pattern in SYMBOLS]
    symbols = pc.coalesce(*found, _extract(_listed(aliases), BARE_ALIAS), "")
    named = symbol_with_id(symbols, _extract(everything, ENTREZ_ID).fill_null(""))
    return pc.if_else(pc.equal(named, ""), pc.replace_substring_regex(ids, r"\|.*", ""), named)


def _listed(*cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cells as one list with a bar on each side of every item, and no quotes."""
    return pc.replace_substring(pc.binary_join_element_wise("", *cells, "", "|"), '"', "")


def _extract(cells: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    return pc.struct_field(pc.extract_regex(cells, f"(?i){pattern}"), "value")
