"""Ridge-penalised Cox regression.

The best weights are a combination of the samples, so the solver needs only the samples' inner products.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from netassets.core.blocks import row_blocks
from netassets.core.dataset import Memo
from netassets.models.linear import (
    InnerProduct,
    LinearModel,
    centre,
    per_feature,
    shared_gram,
    sums_of_squares,
)
from netassets.models.moments import moments
from netassets.models.partial_likelihood import PartialLikelihood

# The solver stops when a step would gain less log likelihood than this, by the precision of the table.
SMALLEST_GAIN = {np.dtype(np.float32): 1e-6, np.dtype(np.float64): 1e-11}
MAX_STEPS = 10_000
STEPS_REMEMBERED = 10


def fit_cox(
    table: np.ndarray, likelihood: PartialLikelihood, penalty: float, scales: np.ndarray | float = 1.0
) -> np.ndarray:
    """The weights that minimise the loss plus penalty / 2 times the squared length of weights / `scales`."""
    prior = np.square(scales).astype(table.dtype)  # each weight's variance, but for the penalty

    def weights(per_sample: np.ndarray) -> np.ndarray:
        # Without the same type, NumPy would convert the whole table at every step.
        return per_sample.astype(table.dtype) @ table * prior

    def times_gram(vector: np.ndarray) -> np.ndarray:
        return (table @ weights(vector)).astype(np.float64)

    return weights(_minimise(times_gram, likelihood, penalty, SMALLEST_GAIN[table.dtype])).astype(np.float64)


def fit_ridge_cox(
    x: np.ndarray,
    edges: np.ndarray | None,
    rows: np.ndarray,
    likelihood: PartialLikelihood,
    penalty: float,
    memo: Memo,
) -> LinearModel:
    """The log hazard, which is 0 for the average of `rows`. `memo` belongs to this x and these edges."""
    return LinearModel.of(*ridge_cox_coefficients(x, edges, rows, likelihood, penalty, memo), edges)


def ridge_cox_coefficients(
    x: np.ndarray,
    edges: np.ndarray | None,
    rows: np.ndarray,
    likelihood: PartialLikelihood,
    penalty: float,
    memo: Memo,
) -> tuple[np.ndarray, float]:
    """One coefficient a feature, and the intercept.

    The penalty is measured in the features' summed variance, so 1 / penalty is the prior variance of a
    patient's log hazard, whatever the number of features and their unit.
    """
    times_gram: Callable[[np.ndarray], np.ndarray]
    if x.shape[1] < len(rows):
        centred = x[rows].astype(np.float64, copy=False)
        centre(centred)
        inner = InnerProduct(edges, np.ones(x.shape[1] if edges is None else len(edges)), x.shape[1])
        variance = sums_of_squares(centred, edges).sum() / len(rows)

        def times_gram(vector: np.ndarray) -> np.ndarray:
            return centred @ inner.weigh(vector @ centred)
    else:
        variance, times_gram = _centred_part(shared_gram(x, edges, memo), rows)

    per_sample = _minimise(times_gram, likelihood, penalty * variance, SMALLEST_GAIN[np.dtype(np.float64)])
    means, _, per_gene = moments(x, rows, per_sample)
    coefficients = per_feature(per_gene, edges)
    return coefficients, float(-coefficients @ per_feature(means, edges))


def _centred_part(gram: np.ndarray, rows: np.ndarray) -> tuple[float, Callable[[np.ndarray], np.ndarray]]:
    """The features' summed variance in these rows, and the product with their Gram matrix once centred."""
    part = np.empty((len(rows), len(rows)))
    # Measured from the first sample, which keeps the precision and makes constant features exactly 0.
    first = gram[rows[0], rows] - gram[rows[0], rows[0]]
    for block in row_blocks(len(rows), len(gram)):
        products = gram[rows[block]].take(rows, axis=1)
        np.subtract(products - products[:, :1], first, out=part[block])

    def times_gram(vector: np.ndarray) -> np.ndarray:
        product = part @ (vector - vector.mean())
        return product - product.mean()

    return part.trace() / len(rows) - part.mean(), times_gram


def _minimise(
    times_gram: Callable[[np.ndarray], np.ndarray], likelihood: PartialLikelihood, penalty: float, gain: float
) -> np.ndarray:
    """Each sample's share in the weights, by L-BFGS with a Newton step along each direction.

    A vector in the space of weights is held as two rows: the combination of the samples that it is, and
    its inner product with every sample. So a step takes one product with the Gram matrix, which a
    library's solver cannot make use of. The weights' second row is the log hazard.
    """
    weights, last_gradient, move = np.zeros((3, 2, len(likelihood.event)))
    loss = likelihood.at(weights[1])
    history: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=STEPS_REMEMBERED)
    for _ in range(MAX_STEPS):
        per_sample = loss.slope + penalty * weights[0]
        gradient = np.array([per_sample, times_gram(per_sample)])
        change = gradient - last_gradient
        if (overlap := _inner(move, change)) > 0 and _inner(change, change) > 0:
            history.append((move, change, overlap))
        direction = _downhill(gradient, history)

        fall, stiffness = -_inner(gradient, direction), penalty * max(_inner(direction, direction), 0)
        curvature = np.square(loss.whiten(direction[1:])).sum() + stiffness
        step = fall / curvature if fall > 0 and curvature > 0 else 0.0
        while step * fall > gain:
            trial = likelihood.at(weights[1] + step * direction[1])
            if (
                trial.value + step * (penalty * _inner(weights, direction) + step * stiffness / 2)
                < loss.value
            ):
                break
            step /= 2
        else:
            break
        move, last_gradient, loss = step * direction, gradient, trial
        weights = weights + move
    return weights[0]


def _downhill(gradient: np.ndarray, history: deque[tuple[np.ndarray, np.ndarray, float]]) -> np.ndarray:
    """Nocedal's two-loop recursion, over the last moves and the changes that they made to the gradient."""
    direction, parts = -gradient, []
    for move, change, overlap in reversed(history):
        parts.append(_inner(move, direction) / overlap)
        direction -= parts[-1] * change
    if history:
        _, change, overlap = history[-1]
        direction *= overlap / _inner(change, change)
    for move, change, overlap in history:
        direction += (parts.pop() - _inner(change, direction) / overlap) * move
    return direction


def _inner(first: np.ndarray, second: np.ndarray) -> float:
    return first[0] @ second[1]
