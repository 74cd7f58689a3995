"""Enrichment of 500 genes among those of ACES shape, in every GO term."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.harness import cpu_seconds, print_header, print_ratio
from netassets.core.notes import Notes
from netassets.discovery.enrichment import LARGEST_TERM, SMALLEST_TERM, enrich
from netassets.intake.gene_sets import load_gene_sets
from netassets.intake.gene_table import load_gene_names
from netassets.intake.network_files import gene_set_files
from netassets.simulation import simulate_arrays, simulated_dataset
from netassets.sources.downloads import Downloads


def scipy_loop(top, genes, sets):
    """The usual way: a set intersection and two hypergeometric tails for each term."""
    members = {}
    for term, gene in zip(sets["term"].tolist(), sets["gene"].tolist(), strict=True):
        if gene in genes:
            members.setdefault(term, set()).add(gene)
    background = set().union(*members.values())
    listed, found = background.intersection(top), []
    for each in members.values():
        if SMALLEST_TERM <= len(each) <= LARGEST_TERM:
            hits, sizes = len(each & listed), (len(background), len(each))
            fisher = stats.hypergeom.sf(hits - 1, *sizes, len(listed))
            found.append((fisher, stats.hypergeom.sf(hits - 2, *sizes, len(listed) - 1)))
    return stats.false_discovery_control([ease for _, ease in found])


def main():
    data = simulated_dataset(simulate_arrays())
    label, sets = load_gene_sets(None, gene_set_files(None, Downloads(None)), load_gene_names(None), Notes())
    rng = np.random.default_rng(0)
    genes = np.sort(rng.choice(sets["gene"].cat.categories.to_numpy(object), len(data.genes), replace=False))
    top = pd.DataFrame(
        {"features": "gene", "rank": range(500), "gene": rng.choice(genes, 500, replace=False)}
    )
    ours = cpu_seconds(
        partial(enrich, {"biomarker_genes": top}, replace(data, genes=genes), {label: sets}), 3
    )
    theirs = cpu_seconds(partial(scipy_loop, top["gene"], set(genes), sets))
    print_header()
    print_ratio(f"Enrichment, {sets['term'].nunique():,} GO terms", "a SciPy loop", theirs, ours)


if __name__ == "__main__":
    main()
