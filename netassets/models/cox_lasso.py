"""L1 Cox regression on unscaled features, with the penalty given or chosen by inner cross-validation."""

import numpy as np

from netassets.models.lasso_path import WorkingSetPath
from netassets.models.linear import LinearModel, by_gene_of, per_feature
from netassets.models.partial_likelihood import PartialLikelihood
from netassets.models.quadratic_lasso import QuadraticLasso
from netassets.models.tuning import INNER_FOLDS, PATIENCE, Split, deal_folds, first_best

# The penalties that are tried, as shares of the smallest one that selects nothing.
SHARES = 0.8 ** np.arange(1, 21)
UNTUNED_SHARE = 0.5  # with fewer than two events there are no inner folds


class CoxLassoPath(WorkingSetPath):
    """The model on `rows` of a genes x samples matrix. `likelihood` is of those rows."""

    def __init__(
        self, by_gene: np.ndarray, edges: np.ndarray | None, likelihood: PartialLikelihood, rows: np.ndarray
    ) -> None:
        self._likelihood = likelihood
        super().__init__(by_gene, edges, rows, likelihood.at(np.zeros(len(rows))).slope)

    def _step(self, decision: np.ndarray, tolerance: float) -> np.ndarray | None:
        loss = self._likelihood.at(decision)
        features, start, columns = self._working_set(loss.slope)
        design = loss.whiten(columns)
        # The partial likelihood is blind to a feature that is constant within every risk set.
        seen = np.abs(design).max(axis=1, initial=0) > 1e-9 * np.abs(columns).max(axis=1, initial=0)
        features, start, columns = features[seen], start[seen], columns[seen]
        problem = QuadraticLasso(design[seen], loss.residual, start, self.penalty)
        # Much of the loss is a constant, so the gap is measured against the number of events.
        gap, allowed = problem.gap(), tolerance * self._likelihood.event.sum()
        if gap <= allowed:
            return None
        change = self._minimise(problem, gap, allowed) - start
        movement = change @ columns
        return decision + self._advance(features, start, change, decision, movement) * movement

    def _loss(self, decision: np.ndarray) -> float:
        return self._likelihood.at(decision).value


def fit_cox_lasso(
    x: np.ndarray,
    edges: np.ndarray | None,
    rows: np.ndarray,
    likelihood: PartialLikelihood,
    penalty: float | None,
    seed: int,
) -> LinearModel:
    """The log hazard, which is 0 for the average of `rows`. `penalty` is per patient, as glmnet's lambda."""
    coefficients, intercept, _ = cox_lasso_coefficients(x, edges, rows, likelihood, penalty, seed)
    return LinearModel.of(coefficients, intercept, edges)


def cox_lasso_coefficients(
    x: np.ndarray,
    edges: np.ndarray | None,
    rows: np.ndarray,
    likelihood: PartialLikelihood,
    penalty: float | None,
    seed: int,
) -> tuple[np.ndarray, float, float]:
    """One coefficient a feature, the intercept and the penalty."""
    by_gene = by_gene_of(x, rows)
    path = CoxLassoPath(by_gene, edges, likelihood, np.arange(len(rows)))
    if penalty is None:
        largest, folds = path.penalty / len(rows), event_folds(likelihood, seed)
        penalty = UNTUNED_SHARE * largest
        if folds:
            penalty = best_cox_penalty(by_gene, edges, likelihood, folds, SHARES * largest)
    path.solve(penalty * len(rows), exact=True)
    coefficients, means = path.coefficients(), by_gene.mean(axis=1, dtype=np.float64)
    return coefficients, float(-coefficients @ per_feature(means, edges)), penalty


def event_folds(likelihood: PartialLikelihood, seed: int) -> list[Split]:
    """Inner folds that share the events evenly, and each have one at least."""
    return deal_folds(likelihood.event, min(INNER_FOLDS, int(likelihood.event.sum())), seed)


def best_cox_penalty(
    by_gene: np.ndarray,
    edges: np.ndarray | None,
    likelihood: PartialLikelihood,
    folds: list[Split],
    penalties: np.ndarray,
) -> float:
    """The penalty with the best cross-validated partial likelihood (Verweij and van Houwelingen 1993).

    A fold's part is the likelihood of all patients less that of its training patients, so that held-out
    events keep their whole risk sets.
    """
    everyone = np.arange(by_gene.shape[1])
    parts = [(train, likelihood.take(train)) for train, _ in folds]
    paths = [CoxLassoPath(by_gene, edges, part, train) for train, part in parts]

    def merit(penalty: float) -> float:
        total = 0.0
        for path, (train, part) in zip(paths, parts, strict=True):
            path.solve(penalty * len(train), exact=False)
            log_hazard = path.decision(everyone)
            total += part.at(log_hazard[train]).value - likelihood.at(log_hazard).value
        return total

    return first_best(penalties, merit, PATIENCE)[0]
