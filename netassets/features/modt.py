"""`modt`: the genes with the largest moderated t (Smyth 2004), as limma's `lmFit` and `eBayes` give it."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import digamma, stdtr, zeta

from netassets.catalogue.method import Method
from netassets.features.contract import Selection, Training
from netassets.features.ranking import every_gene, ranked, top_genes
from netassets.models.moments import moments

items = every_gene


class ModeratedT(NamedTuple):
    t: np.ndarray  # positive where poor patients are higher
    freedom: float  # the same for every column, so the order of |t| is that of the p-values

    def p_values(self) -> np.ndarray:
        return 2 * stdtr(self.freedom, -np.abs(self.t))


def select(training: Training, method: Method) -> Selection:
    return top_genes(by_moderated_t(training.patients.x, training, method), training, method)


def by_moderated_t(table: np.ndarray, training: Training, method: Method) -> np.ndarray:
    return ranked(lambda: np.abs(moderated_t(table, training.rows, training.y).t), training, method)


def moderated_t(x: np.ndarray, rows: np.ndarray, y: np.ndarray) -> ModeratedT:
    """Poor against good in each column, over `rows`."""
    _, squares, products = moments(x, rows, y)
    poor = np.count_nonzero(y)
    class_squares = poor * (len(y) - poor) / len(y)
    freedom = max(len(y) - 2, 1)  # an inner fold of a tiny cohort may hold one patient of each class
    variance = np.maximum(squares - products**2 / class_squares, 0) / freedom
    prior, prior_freedom = _variance_prior(variance, freedom)
    shrunken = prior + (variance - prior) * (freedom / (freedom + prior_freedom))
    t = products / np.sqrt(shrunken * class_squares)
    return ModeratedT(t, min(freedom + prior_freedom, freedom * len(t)))


def _variance_prior(variance: np.ndarray, freedom: int) -> tuple[float, float]:
    """The scale and degrees of freedom of the prior, matched to the moments of the log variances."""
    floored = np.maximum(variance, 1e-5 * (np.median(variance) or 1))
    logs = np.log(floored) - digamma(freedom / 2) + np.log(freedom / 2)
    # zeta(2, z) is the trigamma function.
    excess = logs.var(ddof=1) - zeta(2, freedom / 2) if len(logs) > 1 else 0
    if excess < 1e-12:
        return floored.mean(), np.inf
    # 1/z < trigamma(z) < 1/z + 1/z**2 puts the root between these bounds.
    half = brentq(lambda z: zeta(2, z) - excess, 0.5 / excess, 2 / excess + 1)
    return np.exp(logs.mean() + digamma(half) - np.log(half)), 2 * half
