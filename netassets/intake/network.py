"""A network file as edges between the study's genes."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from netassets.core.errors import InputError
from netassets.core.notes import EXAMPLES, Notes
from netassets.core.pair_keys import pair_keys
from netassets.intake.network_files import network_files
from netassets.prepare.gene_names import GeneNames
from netassets.sources.downloads import Downloads
from netassets.sources.network import Pairs, distinct_pairs, read_pairs
from netassets.sources.sieve import Sieve
from netassets.sources.string_db import name_proteins
from netassets.study.networks import NetworkEntry

# With fewer of its genes measured than this, on both counts, the names are of another kind or species,
# and the few that agree (C3 and F2 are also mouse symbols) do so by chance.
LEAST_SHARED = 0.01
# P04637, its isoform uniprotkb:P04637-2, A0A024RBG1, or P53_HUMAN.
UNIPROT = re.compile(r"(uniprot(kb)?:)?[A-Z]\d([A-Z0-9]{3}\d){1,2}(-\w+)?|[A-Z0-9]+_HUMAN", re.IGNORECASE)


def load_network(
    name: str,
    entry: NetworkEntry,
    files: Mapping[str, Path],
    genes: np.ndarray,
    names: GeneNames,
    notes: Notes,
) -> np.ndarray:
    """(edges, 2) int32 positions in `genes`: first < second, sorted, each once."""
    measured = set(genes)
    pairs, symbols = _read(
        name, entry, files, lambda cell: cell in measured or names.is_gene(cell), names, notes
    )
    return _among(name, files["network"], pairs, symbols, genes, notes)


def given_network(
    name: str, ends: np.ndarray, genes: np.ndarray, names: GeneNames, notes: Notes
) -> np.ndarray:
    """A network given as edges x 2 names, prepared as a file's would be."""
    numbers, written = pd.factorize(ends.ravel())
    pairs = Pairs(list(written), distinct_pairs(pair_keys(numbers[::2], numbers[1::2])), len(ends))
    return _among(name, Path("network"), pairs, names.resolve(written, notes, name), genes, notes)


def load_whole_network(entry: NetworkEntry, names: GeneNames, notes: Notes) -> np.ndarray:
    """Every edge of a network that belongs to no study, as a pair of gene symbols."""
    name = "network"
    files = network_files(name, entry, Downloads(None))
    pairs, symbols = _read(name, entry, files, names.is_gene, names, notes)
    # A name such as `uniprotkb:P04637` stands for an interactor whose row gives no gene.
    genes = np.array(sorted(each for each in set(symbols) if each and ":" not in each), object)
    return genes[_among(name, files["network"], pairs, symbols, genes, notes)]


def _read(
    name: str,
    entry: NetworkEntry,
    files: Mapping[str, Path],
    is_gene: Callable[[str], bool],
    names: GeneNames,
    notes: Notes,
) -> tuple[Pairs, np.ndarray]:
    """The file's pairs, and the symbol of each of their names."""
    path, sieve = files["network"], Sieve(shown=("a", "b"))
    pairs = read_pairs(path, entry, is_gene, sieve)
    if not pairs.rows:
        raise InputError(
            f"Network '{name}': {path} has no edge to use{sieve.summary()}. Check the file, and any "
            "min_score. For BioGRID's or MITAB rows of a species other than human, give its NCBI id, as in "
            "`taxon: 10090`."
        )
    sieve.note(notes, name, "rows")
    # The first name is the empty one, which no file needs to be told about.
    written = name_proteins(pairs.names[1:], path, files.get("info"))
    return pairs, np.concatenate([[None], names.resolve(written, notes, name)])


def _among(
    name: str, path: Path, pairs: Pairs, symbols: np.ndarray, genes: np.ndarray, notes: Notes
) -> np.ndarray:
    numbers = pd.Index(genes).get_indexer(symbols).astype(np.int32)
    edges = _between_genes(pairs, symbols, numbers, notes, name)
    listed = sorted(set(symbols) - {None})
    shared = len(set(genes).intersection(listed))
    if not len(edges) or shared < LEAST_SHARED * min(len(listed), len(genes)):
        _refuse_uniprot(name, path, listed)
        raise InputError(
            f"Network '{name}' ({path}) and the expression data share {shared} genes, with {len(edges)} "
            f"edges between them. The network has {len(listed):,} genes ({_some(listed)}) and the "
            f"expression data {len(genes):,} ({_some(list(genes))}). Name the genes of both by symbol, "
            "Entrez id or Ensembl gene id, in one species."
        )
    return edges


def _refuse_uniprot(name: str, path: Path, listed: list[str]) -> None:
    proteins = [each for each in listed if UNIPROT.fullmatch(each)]
    if 2 * len(proteins) > len(listed):
        raise InputError(
            f"Network '{name}': {path} names proteins by UniProt accession or entry name "
            f"({_some(proteins)}), and netassets has no table of them. If the file also has columns of gene "
            "symbols or Entrez ids, name them under `columns` (`node_name` in GraphML and CX). If not, turn "
            "the accessions into gene names at https://www.uniprot.org/id-mapping and put those in the file."
        )


def _between_genes(
    pairs: Pairs, symbols: np.ndarray, numbers: np.ndarray, notes: Notes, source: str
) -> np.ndarray:
    first, second = numbers[pairs.ends[:, 0]], numbers[pairs.ends[:, 1]]
    unnamed = pd.isna(symbols)[pairs.ends].any(axis=1)
    kept = (first >= 0) & (second >= 0)
    reasons = {
        "an end names no gene": unnamed,
        "a gene is not among those measured": ~kept & ~unnamed,
        "a gene with itself": kept & (first == second),
    }
    for reason, dropped in reasons.items():
        shown = pairs.ends[np.flatnonzero(dropped)[:EXAMPLES]]
        examples = [" - ".join(symbols[end] or pairs.names[end] for end in ends) for ends in shown]
        notes.add(source, f"edges left out: {reason}", examples, int(dropped.sum()))
    kept &= first != second
    edges = np.ascontiguousarray(distinct_pairs(pair_keys(first[kept], second[kept])))
    repeats = pairs.rows - len(pairs.ends) + int(kept.sum()) - len(edges)
    notes.add(source, "rows merged: the same pair of genes again", [], repeats)
    return edges


def _some(names: list[str]) -> str:
    """A few names from across a sorted list."""
    return ", ".join(names[:: max(1, len(names) // 4)][:4])
