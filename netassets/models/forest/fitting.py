"""Forests from Python: checked arguments in; trees, scores or importances out.

In every function, `edges` holds pairs of column numbers, or is None for the columns themselves.
`rows` are the training rows, which may repeat, and `y` their classes, 0 or 1.
"""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from netassets.core.errors import InputError
from netassets.core.vectors import aligned
from netassets.models.forest.compiling import read_only
from netassets.models.forest.growing import Training, grow_trees
from netassets.models.forest.keys import write_recipes
from netassets.models.forest.packing import largest_subtree, pack
from netassets.models.forest.quantised import Quantised
from netassets.models.forest.trees import Forest
from netassets.models.forest.workspace import NODE, Source, room_for_codes, workspace

# Room for the trees of one call of the kernel. It bounds memory, and the wait after Ctrl-C.
_NODES_PER_CALL = 1 << 17
Batch = tuple[np.ndarray, np.ndarray]  # the sizes of some trees, and their nodes


def _numbers(given: np.ndarray, bound: int, what: str, dtype: type = np.int64) -> np.ndarray:
    """Whole numbers from 0 to `bound - 1`, as the kernels take them. The kernels check no index."""
    given = np.asarray(given)
    if given.size and (given.dtype.kind not in "iu" or given.min() < 0 or given.max() >= bound):
        raise InputError(f"The forest's {what} must be whole numbers from 0 to {bound - 1}.")
    return read_only(given.astype(dtype, copy=False))


def _tickets(weights: np.ndarray) -> np.ndarray:
    """Weights as a running total of whole numbers, so that draws are the same on any CPU."""
    return np.rint(weights / weights.max() * 2**32).astype(np.int64).cumsum()


def _source(data: Quantised, edges: np.ndarray, blur: int) -> Source:
    recipes = aligned((len(edges),), np.int64)
    write_recipes(edges.view(np.uint32).ravel(), data.exponents, recipes)
    tries, (samples, genes) = math.isqrt(len(edges)), data.by_sample.shape
    return Source(
        recipes,
        len(edges),
        tries,
        blur,
        samples,
        genes,
        data.values,
        data.by_sample,
        data.steps,
        data.origins,
    )


def _training(source: Source, rows: np.ndarray, y: np.ndarray, weights: np.ndarray | None) -> Training:
    """The samples are numbered by row and class, so that the order in which they came changes nothing."""
    order = np.lexsort((y, rows))
    rows, y = rows[order], y[order].astype(np.int64)
    tickets = np.zeros(1, np.int64) if weights is None else _tickets(weights[order])
    # The smaller class is packed first, as it is the rare one in most nodes.
    distinct = np.flatnonzero(np.diff(rows, prepend=-1))
    distinct = distinct[np.argsort(y[distinct] == (2 * y.sum() > len(y)), kind="stable")]
    packed = room_for_codes(source, len(distinct))
    pack(packed, source, rows[distinct] << 32)
    _, first, places = np.unique(2 * packed.columns[rows] + y, return_index=True, return_inverse=True)
    return Training(packed, (rows << 32 | y)[first], len(first), len(rows), places, tickets, int(tickets[-1]))


class _Grower:
    """The checked arguments of one forest."""

    def __init__(
        self,
        data: Quantised,
        edges: np.ndarray | None,
        rows: np.ndarray,
        y: np.ndarray,
        trees: int,
        seed: int,
        weights: np.ndarray | None = None,
    ) -> None:
        genes, samples = data.values.shape
        blur = 0 if edges is None else 1
        if edges is None:
            edges = np.arange(genes, dtype=np.int32).repeat(2).reshape(genes, 2)
        self.edges = _numbers(edges, genes, "edges", np.int32)
        if self.edges.shape[1:] != (2,) or not len(self.edges):
            raise InputError(
                f"A forest needs one or more pairs of genes, but the shape is {self.edges.shape}."
            )
        rows, y = _numbers(rows, samples, "training rows"), np.asarray(y)
        if rows.ndim != 1 or not len(rows) or y.shape != rows.shape or ((y != 0) & (y != 1)).any():
            raise InputError("A forest needs one or more training rows, and a class of 0 or 1 for each.")
        if trees < 1:
            raise InputError(f"A forest needs one or more trees, not {trees}.")
        self.seed = int(seed) % 2**63
        self.source = _source(data, self.edges, blur)
        self.training = _training(self.source, rows, y, weights)

    def grow(self, trees: range, test_rows: np.ndarray, votes: np.ndarray) -> Iterator[Batch]:
        """Batches of trees. Each overwrites the one before."""
        largest = 2 * self.training.size
        work = workspace(
            self.source, self.training.size, len(test_rows), largest_subtree(self.training.packed.stride)
        )
        per_call = min(len(trees), _NODES_PER_CALL // largest + 1)
        nodes = np.empty(per_call * largest, NODE)
        for first in trees[::per_call]:
            sizes = np.empty(min(per_call, trees.stop - first), np.int64)
            grow_trees(self.source, self.training, self.seed, first, sizes, nodes, test_rows, votes, work)
            yield sizes, nodes[: sizes.sum()]

    def whole_trees(self, trees: range) -> Iterator[Batch]:
        for sizes, nodes in self.grow(trees, read_only(np.empty(0, np.int64)), np.empty(0)):
            yield sizes, nodes.copy()

    def importances(self, batches: Iterator[Batch] | list[Batch]) -> np.ndarray:
        """Each tree shares out one unit by decrease in impurity; the total is scaled to 1."""
        total = np.zeros(len(self.edges))
        for sizes, nodes in batches:
            of_tree = np.add.reduceat(nodes["importance"], sizes.cumsum() - sizes)
            shares = nodes["importance"] / np.where(of_tree > 0, of_tree, 1).repeat(sizes)
            np.add.at(total, nodes["feature"], shares)
        return np.divide(total, total.sum() or 1, out=total)


def grow_forest(
    data: Quantised,
    edges: np.ndarray | None,
    rows: np.ndarray,
    y: np.ndarray,
    trees: int,
    seed: int,
    threads: int = 1,
    weights: np.ndarray | None = None,
) -> tuple[Forest, np.ndarray]:
    """A forest and its features' importances. Neither depends on the number of threads.

    With `weights`, a bootstrap draws each of `rows` with a chance in proportion to its weight.
    """
    grower = _Grower(data, edges, rows, y, trees, seed, weights)
    if threads == 1:
        batches = list(grower.whole_trees(range(trees)))
    else:
        share = math.ceil(trees / (4 * threads))  # several shares a thread, since trees differ in cost
        shares = [range(trees)[first : first + share] for first in range(0, trees, share)]
        with ThreadPoolExecutor(threads) as pool:
            grown = pool.map(lambda share: list(grower.whole_trees(share)), shares)
            batches = [batch for part in grown for batch in part]
    sizes, nodes = (np.concatenate(parts) for parts in zip(*batches, strict=True))
    genes = grower.edges[nodes["feature"]]
    forest = Forest(
        len(data.values), sizes.cumsum() - sizes, genes, nodes["left"].copy(), nodes["value"].copy()
    )
    return forest, grower.importances(batches)


def fit_forest(
    data: Quantised, edges: np.ndarray | None, rows: np.ndarray, y: np.ndarray, trees: int, seed: int
) -> Forest:
    """A forest that can score any samples."""
    return grow_forest(data, edges, rows, y, trees, seed)[0]


def add_votes(
    data: Quantised,
    edges: np.ndarray | None,
    rows: np.ndarray,
    y: np.ndarray,
    test_rows: np.ndarray,
    trees: range,
    seed: int,
    votes: np.ndarray,
) -> None:
    """Add these trees' leaf fractions for `test_rows` to `votes`, growing only the nodes that they reach."""
    grower = _Grower(data, edges, rows, y, len(trees), seed)
    test_rows = _numbers(test_rows, data.values.shape[1], "test rows").ravel()
    assert votes.shape == test_rows.shape and trees.step == 1
    for _ in grower.grow(trees, test_rows, votes):
        pass


def forest_scores(
    data: Quantised,
    edges: np.ndarray | None,
    rows: np.ndarray,
    y: np.ndarray,
    test_rows: np.ndarray,
    trees: int,
    seed: int,
) -> np.ndarray:
    """The probabilities that `fit_forest` would give `test_rows`."""
    votes = np.zeros(np.size(test_rows))
    add_votes(data, edges, rows, y, test_rows, range(trees), seed, votes)
    return votes / trees


def forest_importances(
    data: Quantised, edges: np.ndarray | None, rows: np.ndarray, y: np.ndarray, trees: int, seed: int
) -> np.ndarray:
    """Each feature's mean decrease in impurity, in memory that does not grow with the number of trees."""
    grower = _Grower(data, edges, rows, y, trees, seed)
    return grower.importances(grower.whole_trees(range(trees)))
