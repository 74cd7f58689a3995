"""`<net>_netrank`: the genes that rank highest once merit has spread over the network (Winter 2012)."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from netassets.catalogue.method import Method
from netassets.features.contract import Selection, Training
from netassets.features.ranking import best_first, every_gene, ranked, top_genes
from netassets.models.dlda import fit_dlda
from netassets.models.linear import reciprocal
from netassets.models.moments import moments
from netassets.models.tuning import best_penalty, inner_folds
from netassets.networks.edges import adjacency

CANDIDATES = np.arange(10) / 10

items = every_gene


@dataclass(frozen=True, eq=False)
class Diffusion:
    """Solves (I - a W / D) r = (1 - a) c. In terms of r / sqrt(D) the system is symmetric."""

    normalised: sparse.csr_array  # W / sqrt(D D')
    root_degree: np.ndarray

    @classmethod
    def of(cls, edges: np.ndarray, n_genes: int) -> "Diffusion":
        links = adjacency(edges, n_genes)
        root_degree = np.sqrt(np.maximum(np.diff(links.indptr), 1))
        scale = sparse.diags_array(1 / root_degree)
        return cls(sparse.csr_array(scale @ links @ scale), root_degree)

    def rank(self, merit: np.ndarray, a: float) -> np.ndarray:
        system = LinearOperator(self.normalised.shape, lambda v: v - a * (self.normalised @ v), dtype=float)
        return cg(system, (1 - a) * merit / self.root_degree, rtol=1e-10)[0] * self.root_degree


def select(training: Training, method: Method) -> Selection:
    return top_genes(ranked(lambda: netrank(training, method), training, method), training, method)


def netrank(training: Training, method: Method) -> np.ndarray:
    edges, a = training.edges, method.parameters.netrank_a
    assert edges is not None
    diffusion = training.network_memo("diffusion", lambda: Diffusion.of(edges, len(training.genes)))
    return diffusion.rank(merit(training), tuned_a(training, method, diffusion) if a == "tuned" else a)


def merit(training: Training) -> np.ndarray:
    """Each gene's absolute correlation with survival time, or with the class if most times are unknown.

    Only patients with a class count. Most of the others were censored early, and their short times
    would pass for bad outcomes.
    """
    classed = np.isin(training.timed, training.rows)
    rows, target = training.timed[classed], training.time[classed]
    if 2 * len(rows) <= len(training.rows) or np.ptp(target) == 0:
        rows, target = training.rows, training.y
    _, squares, products = moments(training.patients.x, rows, target)
    return np.abs(products) * reciprocal(np.sqrt(squares * len(target) * target.var()))


def tuned_a(training: Training, method: Method, diffusion: Diffusion) -> float:
    """The smallest of the candidates with the best inner AUC."""
    trial_on = partial(_Trial, training, method, diffusion)
    folds = inner_folds(training.y, training.seed)
    return best_penalty(trial_on, training.y, folds, CANDIDATES, patience=len(CANDIDATES))[0]


class _Trial:
    """NetRank on one inner fold. DLDA judges the genes, so that every classifier is given the same ones."""

    def __init__(self, training: Training, method: Method, diffusion: Diffusion, places: np.ndarray) -> None:
        self.training, self.method, self.diffusion = training, method, diffusion
        self.inner = training.part(places)
        self.merit = merit(self.inner)

    def solve(self, penalty: float, exact: bool) -> None:
        ranking = best_first(self.diffusion.rank(self.merit, a=penalty), self.method)
        self.table = top_genes(ranking, self.inner, self.method).table

    def decision(self, rows: np.ndarray) -> np.ndarray:
        model = fit_dlda(self.table, None, self.inner.rows, self.inner.y)
        return model.decision(self.table[self.training.rows[rows]])
