"""Expression and networks as DataFrames, read as a study reads them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

from netassets.api.new_patients import Reader
from netassets.api.output_files import FilePath
from netassets.core.errors import InputError
from netassets.core.notes import Notes, warn_of
from netassets.core.pair_keys import pair_keys
from netassets.estimators.edges import edge_ends
from netassets.intake.gene_table import load_gene_names
from netassets.intake.network import load_whole_network
from netassets.networks import shuffle
from netassets.networks.edges import edges_of
from netassets.study.networks import NetworkEntry

EDGE_COLUMNS = ["gene_a", "gene_b"]


def read_expression(
    path: FilePath,
    *,
    scale: str | None = None,
    probes: FilePath | None = None,
    gene_table: FilePath | None = None,
    reading: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Samples x genes on a log2 scale, by current gene symbol, from any file or folder of a cohort."""
    notes, names = Notes(), load_gene_names(Path(gene_table) if gene_table else None)
    table = Reader(names, np.empty(0, object), notes, scale, probes, reading=reading).expression(Path(path)).T
    warn_of(notes)
    return table


def read_network(
    path: FilePath | None = None, *, gene_table: FilePath | None = None, **settings: Any
) -> pd.DataFrame:
    """Each edge once, as `gene_a` and `gene_b`. `settings` are a study's, such as `min_score`."""
    try:
        entry = NetworkEntry.model_validate({"path": path, **settings})
    except ValidationError as error:
        raise InputError(f"read_network: {error.errors()[0]['msg'].removeprefix('Value error, ')}.") from None
    notes, names = Notes(), load_gene_names(Path(gene_table) if gene_table else None)
    edges = load_whole_network(entry, names, notes)
    warn_of(notes)
    return pd.DataFrame(edges, columns=EDGE_COLUMNS)


def shuffle_edges(edges: Any, random_state: int | None = None) -> Any:
    """The network rewired at random, with every gene keeping its degree. Repeats and self-edges are dropped.

    A DataFrame or a networkx graph gives one of its own kind, and anything else an array of pairs.
    """
    numbers, genes = pd.factorize(edge_ends(edges).ravel(), sort=True)
    first, second = numbers.reshape(-1, 2).T
    distinct = edges_of(np.unique(pair_keys(first, second)[first != second]))
    seed = int(np.random.default_rng(random_state).integers(2**31))
    shuffled = np.asarray(genes)[shuffle.shuffle_edges(distinct, seed)]
    if isinstance(edges, pd.DataFrame):
        return pd.DataFrame(shuffled, columns=edges.columns)
    if hasattr(edges, "edges"):
        graph = type(edges)(shuffled.tolist())
        graph.add_nodes_from(edges.nodes(data=True))
        return graph
    return shuffled
