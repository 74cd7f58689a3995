"""What the page's search knows of each measured gene, as compressed JSON.

A gene's partners and gene sets are given by their places in the lists `genes` and `sets`.
"""

import gzip
import json
from typing import Any

import pandas as pd

from netassets.report import words
from netassets.report.results import StoredResults

MOST_PARTNERS, MOST_SETS = 8, 5

_ALIASES = "SELECT gene, list(alias ORDER BY alias) FROM gene_aliases GROUP BY gene"
_MEASURED = "SELECT gene, list(cohort ORDER BY cohort) FROM raw_blocks WHERE block = 0 GROUP BY gene"
# Edges that hold up come first, and then the strongest.
_PARTNERS = """
    WITH tested AS (FROM edges LEFT JOIN markers USING (network, gene_a, gene_b)),
    ends AS (
        SELECT network, gene_a AS gene, gene_b AS partner, holds_up, rank FROM tested
        UNION ALL SELECT network, gene_b, gene_a, holds_up, rank FROM tested
    )
    SELECT gene, network, count(*), sum(holds_up::INTEGER),
        list(partner ORDER BY holds_up DESC, rank, partner)[:?]
    FROM ends GROUP BY gene, network ORDER BY network
"""
_SETS = """
    SELECT row_number() OVER (ORDER BY holds_up DESC, p_value, mean_z DESC, collection, term) - 1 AS place,
        collection, term, coalesce(nullif(name, ''), term) AS name, holds_up
    FROM marker_sets WHERE features = 'gene'
"""
_MEMBERS = f"""
    SELECT gene, count(*), min(place, ?) FROM gene_sets JOIN ({_SETS}) USING (collection, term) GROUP BY gene
"""


def gene_index(results: StoredResults) -> bytes:
    measured = dict(results.tuples(_MEASURED))
    genes: dict[str, dict[str, Any]] = {name: {"name": name} for name in sorted({*measured, *results.genes})}
    places = {name: place for place, name in enumerate(genes)}
    networks = list(results.settings["networks"])
    tested, sets = results.rows("markers", features="gene"), results.query(f"{_SETS} ORDER BY place")
    weights = results.tuples("SELECT gene, weight FROM signature")

    facts: dict[str, dict[str, Any]] = {
        "only": {
            name: _why_left_out(measured[name], results.cohorts) for name in measured.keys() - results.genes
        },
        "aliases": dict(results.tuples(_ALIASES)),
        "marker": {row.gene_a: _marker(row) for row in tested.itertuples()},
        "partners": {},
        "sets": {gene: rest for gene, *rest in results.tuples(_MEMBERS, MOST_SETS)},
        "weight": {gene: words.number(weight, "+.3g") for gene, weight in weights},
    }
    for gene, network, degree, holding, partners in results.tuples(_PARTNERS, MOST_PARTNERS):
        entry = [networks.index(network), degree, holding, [places[name] for name in partners]]
        facts["partners"].setdefault(gene, []).append(entry)
    for key, by_gene in facts.items():
        for name in by_gene.keys() & genes.keys():
            genes[name][key] = by_gene[name]

    index = {
        "genes": list(genes.values()),
        "networks": networks,
        "sets": [f"{row.name} (stands out)" if row.holds_up else row.name for row in sets.itertuples()],
        "tested": words.several(len(tested), "gene"),
        "measure": words.capital(tested["measure"].iloc[0]) if len(tested) else None,
        "signature": bool(weights),
    }
    return gzip.compress(json.dumps(index, separators=(",", ":")).encode(), compresslevel=4, mtime=0)


def _why_left_out(measured_in: list[str], cohorts: list[str]) -> str:
    if absent := [name for name in cohorts if name not in measured_in]:
        return (
            f"It was not measured in {words.listed(absent)}, and only genes that all cohorts share are kept."
        )
    return "It was measured, but dropped when the cohorts were put together. The notes under Data say why."


def _marker(row: Any) -> dict[str, Any]:
    marker = {
        "rank": row.rank,
        "holds": bool(row.holds_up),
        "direction": row.direction,
        "effect": words.interval(row.effect, row.ci_low, row.ci_high, ".2f"),
        "fdr": words.p_value(row.fdr),
    }
    if pd.notna(row.adjusted_effect):
        marker["adjusted"] = words.interval(
            row.adjusted_effect, row.adjusted_ci_low, row.adjusted_ci_high, ".2f"
        )
    if row.cohorts > 1:
        marker["agreeing"] = f"{row.cohorts_agreeing} of {row.cohorts}"
    return marker
