"""`edges` as the estimators take it, matched to the columns of `X`."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from netassets.core.errors import InputError
from netassets.core.notes import EXAMPLES, Notes, warn_of
from netassets.estimators.expression import ExpressionEstimator

ABSENT = -1
NAME_THE_COLUMNS = (
    "Give X as a DataFrame whose columns are named by text, and edges by those names "
    '(in a pipeline, also call set_output(transform="pandas")).'
)


class EdgeEstimator(ExpressionEstimator):
    """An estimator with the parameter `edges`, where None means the genes themselves."""

    edges: Any

    def _training_expression(self, X: Any, **checks: Any) -> np.ndarray:
        """Also sets `kept_edges_`, a mask over the edges as given, and `edges_`, the kept ones' columns."""
        x = super()._training_expression(X, **checks)
        self.edges_: np.ndarray | None = None
        self.kept_edges_: np.ndarray | None = None
        if self.edges is not None:
            numbers = _columns_of_ends(self.edges, x.shape[1], self.columns_)
            self.kept_edges_ = (numbers[:, 0] != ABSENT) & (numbers[:, 1] != ABSENT)
            self.edges_ = numbers.compress(self.kept_edges_, axis=0).astype(np.int32)
        return x

    def _for_given_edges(self, of_kept: np.ndarray) -> np.ndarray:
        """A value for each edge as given, which is 0 for one that was left out."""
        if self.kept_edges_ is None:
            return of_kept
        values = np.zeros(len(self.kept_edges_))
        values[self.kept_edges_] = of_kept
        return values

    def _for_kept_edges(self, of_given: np.ndarray) -> np.ndarray:
        return of_given if self.kept_edges_ is None else of_given[self.kept_edges_]


def edge_ends(network: Any) -> np.ndarray:
    """Edges x 2, from a table of two columns, a list or array of pairs, or a networkx graph."""
    is_graph = hasattr(network, "edges") and not hasattr(network, "shape")
    pairs = network.edges() if is_graph else network
    ends = np.asarray(list(pairs) if hasattr(pairs, "__iter__") and not hasattr(pairs, "shape") else pairs)
    if ends.ndim != 2 or ends.shape[1] != 2 or not len(ends):
        raise InputError(
            f"The network has the shape {ends.shape}. Give one or more pairs, as two columns of genes."
        )
    if pd.isna(ends).any():
        raise InputError("The network has missing values. Remove the edges that lack an end.")
    return ends


def column_numbers(ends: np.ndarray, n_genes: int) -> np.ndarray:
    """Edges that are written as column numbers. One past the end shows that the columns have moved."""
    if ends.dtype.kind in "iu" and ends.min(initial=0) >= 0 and ends.max(initial=0) < n_genes:
        return ends.astype(np.intp)
    numbers = pd.RangeIndex(n_genes).get_indexer(ends.ravel())
    if (numbers == ABSENT).any():
        raise InputError(
            f"The network has genes that are not columns of X (first: {ends.ravel()[numbers.argmin()]}). "
            f"Column numbers run from 0 to {n_genes - 1}, and cannot follow a step that drops genes. "
            f"{NAME_THE_COLUMNS}"
        )
    return numbers.reshape(-1, 2)


def _columns_of_ends(edges: Any, n_genes: int, columns: pd.Index | None) -> np.ndarray:
    """Edges x 2 column numbers, ABSENT for a gene that X lacks. At least one edge has both ends."""
    if isinstance(edges, str | PathLike):
        ends, names = _read(Path(edges), _names(columns))
    else:
        ends = edge_ends(edges)
        numeric = pd.api.types.infer_dtype(ends.ravel()) in ("integer", "floating", "mixed-integer-float")
        if numeric and not _labelled_by_id(columns):
            _require_unmoved(columns)
            return column_numbers(ends, n_genes)
        names = _names(columns)
    codes, genes = pd.factorize(ends.ravel())
    numbers = names.get_indexer(_as_text(genes))[codes].reshape(-1, 2)
    if (numbers == ABSENT).any(axis=1).all():
        raise InputError(
            f"No edge has both of its genes among the {n_genes:,} columns of X. The network names "
            f"{', '.join(_as_text(genes[:EXAMPLES]))}, and X names {', '.join(_names(columns)[:EXAMPLES])}. "
            "Name the genes of both alike, by text, or keep more genes."
        )
    return numbers


def _as_text(labels: Any) -> pd.Index:
    """Labels as text, so that 7157, 7157.0 and "7157" are one gene."""
    return pd.Index(
        [str(int(each) if isinstance(each, float) and each.is_integer() else each) for each in labels]
    )


def _names(columns: pd.Index | None) -> pd.Index:
    if columns is None:
        raise InputError(f"edges holds gene names, but X has no column names. {NAME_THE_COLUMNS}")
    names = _as_text(columns)
    if names.has_duplicates:
        raise InputError(
            f"X has several columns named {names[names.duplicated()][0]}. Keep one for each gene."
        )
    return names


def _labelled_by_id(columns: pd.Index | None) -> bool:
    """Whether most labels are whole numbers, as Entrez IDs are. pandas's own 0, 1, ... do not count."""
    if columns is None or columns.equals(pd.RangeIndex(len(columns))):
        return False
    return bool(np.mean(_as_text(columns).str.isdecimal()) > 0.5)


def _require_unmoved(columns: pd.Index | None) -> None:
    """scikit-learn calls columns x0, x1, ... if they had no names or integer ones, so gaps show a selection.

    Whether the edges' numbers were places or Entrez IDs can no longer be told.
    """
    if columns is None or not (names := _as_text(columns)).str.fullmatch(r"x\d+").all():
        return
    if list(names) != [f"x{place}" for place in range(len(names))]:
        raise InputError(
            f"edges holds numbers, but an earlier step has dropped or moved columns of X, and renamed them "
            f"{', '.join(names[:EXAMPLES])}. Name the columns by text before that step, as with "
            "pd.DataFrame(X).rename(columns=str), and the numbers will be read as those names."
        )


def _read(path: Path, names: pd.Index) -> tuple[np.ndarray, pd.Index]:
    """A file's edges and X's columns, both by current gene symbol."""
    # The readers of files are slow to import, and only a path needs them.
    from netassets.intake.gene_table import load_gene_names
    from netassets.intake.network import load_whole_network
    from netassets.study.networks import NetworkEntry

    table, notes = load_gene_names(None), Notes()
    ends = load_whole_network(NetworkEntry(path=path), table, notes)
    warn_of(notes)
    symbols = pd.Series(table.resolve(names, Notes(), "X"), dtype=object)
    # A column keeps its own name where another has its symbol.
    renamed = symbols.notna() & ~symbols.isin(names) & ~symbols.duplicated()
    return ends, pd.Index(np.where(renamed, symbols, names))
