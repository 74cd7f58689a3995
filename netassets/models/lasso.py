"""L1 logistic regression on unscaled features, with C given or chosen by inner cross-validation."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit

from netassets.core.storable import stored_as
from netassets.models.lasso_path import LassoPath
from netassets.models.linear import LinearModel, by_gene_of
from netassets.models.tuning import best_penalty, inner_folds

C_GRID = np.array([0.001, 0.01, 0.1, 1, 10, 100])


@stored_as("lasso")
@dataclass(frozen=True, eq=False)
class LogisticModel:
    log_odds: LinearModel
    C: float

    def probability(self, x: np.ndarray) -> np.ndarray:
        return expit(self.log_odds.decision(x))

    def genes_read(self) -> np.ndarray:
        return self.log_odds.genes_read()


def fit_lasso(
    x: np.ndarray, edges: np.ndarray | None, rows: np.ndarray, y: np.ndarray, C: float | None, seed: int
) -> LogisticModel:
    """Fit on `rows`, whose classes are `y`. `seed` deals the inner folds, where C is None."""
    coefficients, intercept, C = lasso_coefficients(by_gene_of(x, rows).T, edges, y, C, seed)
    return LogisticModel(LinearModel.of(coefficients, intercept, edges), C)


def lasso_coefficients(
    x: np.ndarray,
    edges: np.ndarray | None,
    y: np.ndarray,
    C: float | None,
    seed: int,
    weights: np.ndarray | None = None,
) -> tuple[np.ndarray, float, float]:
    """One coefficient a feature, the intercept and C, from all rows of x. `weights` are those of the rows."""
    path_on = partial(LassoPath, np.ascontiguousarray(x.T), edges, y, row_weights=weights)
    if C is None:
        C = (
            1
            / best_penalty(
                path_on, y, inner_folds(y, seed), 1 / C_GRID, patience=len(C_GRID), weights=weights
            )[0]
        )
    path = path_on(np.arange(len(y)))
    path.solve(1 / C, exact=True)
    return path.coefficients(), path.intercept, C
