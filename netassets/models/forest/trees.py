"""A fitted forest as plain data."""

from dataclasses import dataclass

import numpy as np

from netassets.core.errors import InputError
from netassets.core.storable import stored_as
from netassets.models.forest.compiling import kernel, read_only

_TREES_AT_ONCE = 256  # so that their nodes stay in cache from one sample to the next


@stored_as("forest")
@dataclass(frozen=True, eq=False)
class Forest:
    """Trees laid end to end. A sample goes left if the sum of a node's two genes is at most its value.

    A split on one gene names it twice, and so has twice the gene's threshold.
    """

    n_genes: int
    roots: np.ndarray  # the first node of each tree
    genes: np.ndarray  # nodes x 2
    left: np.ndarray  # how many places further on the left child is; the right one follows it; 0 in a leaf
    value: np.ndarray  # the threshold or, in a leaf, the fraction of class 1

    def __post_init__(self) -> None:
        # The kernel checks no index, and a forest may come from a file.
        count = len(self.left)
        if not (
            self.genes.shape == (count, 2)
            and self.left.shape == self.value.shape == (count,)
            and self.roots.shape == (max(self.roots.size, 1),)
            and {self.roots.dtype.kind, self.genes.dtype.kind, self.left.dtype.kind} == {"i"}
            and self.value.dtype == np.float64
            and ((self.roots >= 0) & (self.roots < count)).all()
            and ((self.genes >= 0) & (self.genes < self.n_genes)).all()
            and ((self.left == 0) | ((self.left > 0) & (self.left < np.arange(count)[::-1]))).all()
        ):
            raise InputError("The forest's trees are damaged. Fit the model again.")

    def probability(self, x: np.ndarray) -> np.ndarray:
        """For each row of samples x genes, the mean over trees of its leaf's fraction of class 1."""
        with np.errstate(over="ignore"):  # a value too large for float32 still falls on the right side
            x = np.asarray(x, np.float32)
        if x.ndim != 2 or x.shape[1] != self.n_genes:
            raise InputError(f"The forest was fitted on {self.n_genes} columns, but the shape is {x.shape}.")
        votes = np.zeros(len(x))
        x, *nodes = map(read_only, (x, self.genes, self.left, self.value))
        for first in range(0, len(self.roots), _TREES_AT_ONCE):
            roots = read_only(self.roots[first : first + _TREES_AT_ONCE])
            _vote(x, roots, *nodes, votes, *np.empty((2, len(roots)), np.uint32))
        if np.isnan(votes).any():
            raise InputError(
                f"Row {np.isnan(votes).argmax()} lacks a value that the forest reads. Impute it."
            )
        return votes / len(self.roots)

    def genes_read(self) -> np.ndarray:
        """The sorted numbers of the genes that some split reads."""
        return np.unique(self.genes[self.left > 0])


@kernel
def _vote(
    x: np.ndarray,
    roots: np.ndarray,
    genes: np.ndarray,
    left: np.ndarray,
    value: np.ndarray,
    votes: np.ndarray,
    reached: np.ndarray,
    walking: np.ndarray,
) -> None:
    # The trees take their steps in turn, so that the CPU can begin one step before the last has ended.
    for sample in range(len(x)):
        for tree in range(len(roots)):
            reached[tree], walking[tree] = roots[tree], tree
        count, missing = len(roots), False
        while count:
            still = np.uint32(0)
            for i in range(count):
                tree = walking[i]
                node = reached[tree]
                total = x[sample, np.uint32(genes[node, 0])] + x[sample, np.uint32(genes[node, 1])]
                splits = left[node] > 0
                missing |= splits & np.isnan(total)
                reached[tree], walking[still] = node + left[node] + (splits & (total > value[node])), tree
                still = np.uint32(still + splits)
            count = int(np.int64(still))
        for tree in range(len(roots)):
            votes[sample] += np.nan if missing else value[reached[tree]]
