"""L1-penalised regression on a working set of explicit columns, and its logistic form.

It minimises a summed loss + penalty * |w|₁ by proximal Newton steps. Before each, the gradient of every
feature (one product with the genes, then one addition an edge) picks the few columns that may be
non-zero. A library's solver then takes the weighted least-squares lasso on those. The duality gap
decides when to stop.
"""

from abc import ABC, abstractmethod

import numpy as np
from scipy.special import expit, logit

from netassets.models.linear import per_feature
from netassets.models.quadratic_lasso import QuadraticLasso
from netassets.models.tuning import SMALLEST_PENALTY

# Duality gaps, as a share of the objective. The objective itself is far closer: about their square.
EXACT_GAP = 1e-6
RANKING_GAP = 5e-3
WAYPOINT_GAP = 0.2
LONGEST_STRIDE = 4.0  # the largest ratio between one penalty and the next
INNER_SHARE = 0.1  # of the current gap, to which a Newton step is solved
MAX_STEPS = 200
NEAR_ENTRY = 0.9  # of the penalty: a feature with such a gradient may enter during the step
MIN_ENTRANTS = 50
FEW_COLUMNS = 120
SLOW_PASSES = 3  # a column; by then the active-set method is quicker


class WorkingSetPath(ABC):
    """The model on `rows` of a genes x samples matrix. `residual` is the loss's slope with no feature."""

    def __init__(
        self, by_gene: np.ndarray, edges: np.ndarray | None, rows: np.ndarray, residual: np.ndarray
    ) -> None:
        self._by_gene, self._edges, self._rows = by_gene, edges, rows
        self.features = np.empty(0, dtype=np.intp)
        self.weights = np.empty(0)
        self._collinear = False
        self._spread = self._gene_gradient = np.empty(0)
        self.intercept = 0.0
        # At first, the smallest penalty that selects nothing.
        self.penalty = max(float(self._pull(residual).max()), SMALLEST_PENALTY)

    def solve(self, penalty: float, exact: bool) -> None:
        while self.penalty > LONGEST_STRIDE * penalty:
            self._converge(self.penalty / LONGEST_STRIDE, WAYPOINT_GAP)
        self._converge(penalty, EXACT_GAP if exact else RANKING_GAP)

    def decision(self, rows: np.ndarray) -> np.ndarray:
        return self.weights @ self._columns(self.features, rows) + self.intercept

    def coefficients(self) -> np.ndarray:
        """One for every feature."""
        coefficients = np.zeros(len(self._by_gene if self._edges is None else self._edges))
        coefficients[self.features] = self.weights
        return coefficients

    def _converge(self, penalty: float, tolerance: float) -> None:
        self.penalty = penalty
        decision = self.decision(self._rows)
        for _ in range(MAX_STEPS):
            stepped = self._step(decision, tolerance)
            if stepped is None:
                return
            decision = stepped

    @abstractmethod
    def _step(self, decision: np.ndarray, tolerance: float) -> np.ndarray | None:
        """Take one Newton step and return the new decision values; None at the optimum."""

    @abstractmethod
    def _loss(self, decision: np.ndarray) -> float: ...

    def _working_set(self, residual: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The features that a step may use, their present weights, and their columns."""
        features = np.concatenate([self.features, self._entrants(residual)])
        start = np.concatenate([self.weights, np.zeros(len(features) - len(self.weights))])
        return features, start, self._columns(features, self._rows)

    def _advance(
        self,
        features: np.ndarray,
        start: np.ndarray,
        change: np.ndarray,
        decision: np.ndarray,
        movement: np.ndarray,
    ) -> float:
        """Take as much of a change in the weights as does no harm, and return that share of it."""
        length, highest = 1.0, self._objective(decision, start) * (1 + 1e-12) + 1e-12
        while self._objective(decision + length * movement, start + length * change) > highest:
            length /= 2
        weights = start + length * change
        self.features, self.weights = features[weights != 0], weights[weights != 0]
        return length

    def _minimise(self, problem: QuadraticLasso, gap: float, allowed: float) -> np.ndarray:
        # Coordinate descent is far quicker on many columns, unless they are nearly collinear.
        if self._collinear or len(problem.start) <= FEW_COLUMNS:
            return problem.by_active_set()
        weights, passes = problem.by_coordinate_descent(INNER_SHARE * max(gap, allowed))
        self._collinear = passes > SLOW_PASSES * len(weights)
        return weights

    def _objective(self, decision: np.ndarray, weights: np.ndarray) -> float:
        return self._loss(decision) + self.penalty * np.abs(weights).sum()

    def _pull(self, residual: np.ndarray) -> np.ndarray:
        """The size of every feature's gradient, in the precision of the data: it only picks columns."""
        spread = np.zeros(self._by_gene.shape[1], dtype=self._by_gene.dtype)
        spread[self._rows] = residual
        # A penalty's first step starts where the last one ended, and this product is most of a step's time.
        if not np.array_equal(spread, self._spread):
            self._spread, self._gene_gradient = spread, self._by_gene @ spread
        return np.abs(per_feature(self._gene_gradient, self._edges))

    def _entrants(self, residual: np.ndarray) -> np.ndarray:
        """The unused features that pull hardest, strongest first."""
        pull = self._pull(residual)
        pull[self.features] = 0
        near = np.flatnonzero(pull > NEAR_ENTRY * self.penalty)
        return near[np.argsort(-pull[near], kind="stable")[: max(MIN_ENTRANTS, len(self.features) // 2)]]

    def _columns(self, features: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Features x rows, in float64."""
        if self._edges is None:
            return self._by_gene[features].take(rows, axis=1).astype(np.float64, copy=False)
        first, second = self._edges[features].T
        return np.add(self._by_gene[first], self._by_gene[second], dtype=np.float64).take(rows, axis=1)


class LassoPath(WorkingSetPath):
    """Logistic regression with a free intercept. The classes of `rows` are `y[rows]`.

    `row_weights`, all above 0, are indexed as `y` is. They multiply each row's loss.
    """

    def __init__(
        self,
        by_gene: np.ndarray,
        edges: np.ndarray | None,
        y: np.ndarray,
        rows: np.ndarray,
        row_weights: np.ndarray | None = None,
    ) -> None:
        self._row_weights = np.ones(len(rows)) if row_weights is None else row_weights[rows]
        share = self._row_weights @ y[rows] / self._row_weights.sum()
        super().__init__(by_gene, edges, rows, self._row_weights * (y[rows] - share))
        self._signs = 2.0 * y[rows] - 1
        self.intercept = float(logit(share))

    def _step(self, decision: np.ndarray, tolerance: float) -> np.ndarray | None:
        miss = expit(-self._signs * decision)
        curvature = self._row_weights * np.maximum(miss * np.maximum(1 - miss, 1e-3), 1e-30)
        miss *= self._row_weights
        shift = self._signs @ miss / curvature.sum()  # the intercept's own Newton step
        residual = self._signs * miss - curvature * shift

        features, start, columns = self._working_set(residual)
        means = columns @ curvature / curvature.sum()
        columns -= means[:, None]
        root = np.sqrt(curvature)
        problem = QuadraticLasso(columns * root, residual / root, start, self.penalty)
        gap, allowed = problem.gap(), tolerance * self._objective(decision, start)
        if gap + shift**2 * curvature.sum() <= allowed:
            self.intercept += shift
            return None

        change = self._minimise(problem, gap, allowed) - start
        movement = change @ columns + shift
        length = self._advance(features, start, change, decision, movement)
        self.intercept += length * (shift - change @ means)
        return decision + length * movement

    def _loss(self, decision: np.ndarray) -> float:
        return (self._row_weights * np.logaddexp(0, -self._signs * decision)).sum()
