"""Which gene sets the association with outcome is concentrated in.

A set must pass two tests. Permuted outcomes keep the genes' co-expression and the network's hubs, and say how
far the set could stand out by chance. A rank test says whether it stands out from the other genes, which
matters where thousands of genes go with outcome.
"""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse, stats

from netassets.core.blocks import row_blocks
from netassets.core.compiling import kernel
from netassets.core.dataset import Dataset, digest_of
from netassets.core.jobs import Arrays, Job, Tables, Unit
from netassets.core.notes import Notes
from netassets.discovery.association import association_of, ends_of, permuted_scores_of
from netassets.discovery.gene_sets import LARGEST_TERM, SMALLEST_TERM, Collection, measured_collections
from netassets.discovery.markers import MarkerFamily, screens_of
from netassets.schema import TABLES
from netassets.stats.metrics import share
from netassets.stats.permutation import pooled_p_values
from netassets.study.stages import Markers

GENES_LISTED = 20

Shared = tuple[Dataset, dict[str, Collection]]


def plan(
    data: Dataset,
    markers: pd.DataFrame,
    gene_sets: Mapping[str, pd.DataFrame],
    settings: Markers,
    seed: int,
) -> Job[Tables]:
    """The table `marker_sets`, from the table `markers` and collections with a row for each member."""
    notes = Notes()
    screens = screens_of(data, settings, seed, Notes())
    collections = measured_collections(gene_sets, data.genes, notes)
    members = [digest_of(each.members.indptr, each.members.indices) for each in collections.values()]
    units = [
        Unit(
            ("marker sets", data.digest(screen.networks), screen, members),
            partial(_test, screen),
            f"marker sets: {screen.features}",
            # A copy of the expression, and four tables of genes or sets x permutations in float32.
            memory=data.x.nbytes + 16 * len(data.genes) * screen.permutations,
        )
        for screen in screens
    ]
    # Of a table with a row for every edge, only these are needed: they hold up, or are their family's best.
    best = markers.index.isin(markers.groupby("features")["fdr"].idxmin())
    markers = markers[best | markers["holds_up"].astype(bool)]
    return Job(
        (data, collections), units, partial(_collect, collections, markers, screens, settings.fdr, notes)
    )


def _test(screen: MarkerFamily, shared: Shared) -> Arrays:
    data, collections = shared
    strength, testable = _gene_strengths(screen, data)
    found: Arrays = {"strength": strength[:, 0]}
    for number, collection in enumerate(collections.values()):
        background = np.flatnonzero(testable & collection.annotated)
        members = sparse.csr_array(collection.members[:, background], dtype=np.float32)
        sizes = np.diff(members.indptr)
        terms = np.flatnonzero((sizes >= SMALLEST_TERM) & (sizes <= LARGEST_TERM) & (sizes < len(background)))
        found[f"terms {number}"] = terms
        found[f"tests {number}"] = _test_sets(members[terms], strength, background) if len(terms) else terms
    return found


def _gene_strengths(screen: MarkerFamily, data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Genes x (the real outcomes, then each permutation), and which genes have a feature.

    A gene's strength is the mean |z| of its features. A mean, unlike the best, does not favour hubs.
    """
    ends = ends_of(data, screen.network)
    scores = association_of(data, screen.by_time).scores(ends)
    permuted = permuted_scores_of(data, screen.by_time, screen.permutations, screen.seed)
    strength = np.zeros((len(data.genes), 1 + screen.permutations), np.float32)
    real = np.abs(scores.z).astype(np.float32)
    for block, sizes in scores.permuted_sizes(permuted):
        _add_to_genes(strength, ends[block], real[block], sizes)
    degree = np.bincount(ends.ravel(), minlength=len(data.genes))
    strength /= np.maximum(degree, 1)[:, None]
    return strength, degree > 0


@kernel
def _add_to_genes(totals: np.ndarray, ends: np.ndarray, real: np.ndarray, permuted: np.ndarray) -> None:
    for feature in range(len(ends)):
        for gene in ends[feature]:
            totals[gene, 0] += real[feature]
            for permutation in range(permuted.shape[1]):
                totals[gene, permutation + 1] += permuted[feature, permutation]


def _test_sets(members: sparse.csr_array, strength: np.ndarray, background: np.ndarray) -> np.ndarray:
    """For each set: its size, its mean strength, all genes' mean, and the p-values of the two tests."""
    sizes, total, real = np.diff(members.indptr), len(background), strength[background, 0]
    # `members` has a column for each gene of the background, whose strengths are read without a copy.
    of_all_genes = members.data, background[members.indices], members.indptr
    standardised = sparse.csr_array(of_all_genes, (len(sizes), len(strength))) @ strength
    standardised /= sizes[:, None].astype(np.float32)
    means = standardised[:, 0].copy()
    usual = strength.mean(axis=0, where=np.isin(np.arange(len(strength)), background)[:, None])
    parts = [standardised[rows] for rows in row_blocks(*standardised.shape)]
    for part in parts:
        excess = part - usual
        excess -= excess.mean(axis=1, keepdims=True)
        part[:] = np.nan_to_num(share(excess, excess[:, 1:].std(axis=1, keepdims=True)))
    p_permuted = pooled_p_values(standardised[:, 0], (part[:, 1:] for part in parts))

    # Wilcoxon's rank sum, one-sided, by the normal approximation.
    lead = members @ stats.rankdata(real) - sizes * (total + 1) / 2
    p_rank = stats.norm.sf(lead / np.sqrt(sizes * (total - sizes.astype(float)) * (total + 1) / 12))
    return np.array([sizes, means, np.full(len(sizes), real.mean()), p_permuted, p_rank])


def _collect(
    collections: dict[str, Collection],
    markers: pd.DataFrame,
    screens: list[MarkerFamily],
    level: float,
    notes: Notes,
    results: Iterator[Arrays],
) -> Tables:
    frames = []
    for screen, found in zip(screens, results, strict=True):
        own = markers[markers["features"] == screen.features]
        for number, (label, collection) in enumerate(collections.items()):
            terms = found[f"terms {number}"]
            if not len(terms):
                reason = (
                    f"no set has {SMALLEST_TERM} to {LARGEST_TERM} of their genes, with others outside it"
                )
                notes.skipped(label, f"feature types not tested: {reason}", [screen.features])
                continue
            rows = _tested(found[f"tests {number}"], own["fdr"].min(), level)
            named = {"term": collection.terms[terms], "name": collection.names[terms]}
            listed = _members(collection, terms, found["strength"], own[own["holds_up"]], rows["holds_up"])
            rows = rows.assign(features=screen.features, collection=label, **named, **listed)
            frames.append(rows.sort_values(["p_value", "p_rank", "term"]))
    table = (
        pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=TABLES["marker_sets"].names)
    )
    return {"marker_sets": table, "input_notes": notes.frame()}


def _tested(tests: np.ndarray, best_marker_fdr: float, level: float) -> pd.DataFrame:
    rows = pd.DataFrame(tests.T, columns=["term_size", "mean_z", "background_z", "p_permuted", "p_rank"])
    p_value = np.maximum(rows["p_permuted"], rows["p_rank"])
    # Sets are asked about only once some feature goes with outcome, so they add no false finding to a study
    # of pure noise.
    fdr = np.maximum(stats.false_discovery_control(p_value), best_marker_fdr)
    return rows.astype({"term_size": int}).assign(p_value=p_value, fdr=fdr, holds_up=fdr <= level)


def _members(
    collection: Collection, terms: np.ndarray, strength: np.ndarray, holding: pd.DataFrame, wanted: pd.Series
) -> dict[str, np.ndarray]:
    """For each set, the number of its genes in markers that hold up; for those wanted, the best genes."""
    members = sparse.csr_array(collection.members, dtype=np.int32)[terms]
    columns = {}
    for direction, sign in (("adverse", 1), ("protective", -1)):
        genes = holding.loc[sign * holding["z"] > 0, ["gene_a", "gene_b"]].stack()
        columns[direction] = members @ pd.Index(collection.genes).isin(genes).astype(np.int32)
    columns["genes"] = np.full(len(terms), None, object)
    for row in np.flatnonzero(wanted):
        own = members.indices[members.indptr[row] : members.indptr[row + 1]]
        own = own[np.argsort(-strength[own], kind="stable")][:GENES_LISTED]
        columns["genes"][row] = ", ".join(collection.genes[own[strength[own] > 0]])
    return columns
