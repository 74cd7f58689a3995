"""Stratified Cox and logistic regressions, a small one for each of many features at once.

A design is terms x patients x features. Features come last, so that every inner loop runs along them.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from netassets.core.compiling import inner, kernel

_MOST_STEPS = 60
_TOLERANCE = 1e-3  # of a Newton step, which leaves an error of about its square
_RIDGE = 1e-9  # keeps the information matrix of a constant term invertible
_LARGEST_LOG = 40  # beyond it, single precision overflows in the sums
_DIVERGED = 10  # a coefficient this large on a standardised term means that the likelihood has no maximum


@dataclass(frozen=True, eq=False)
class Response:
    """The outcomes to regress on, sorted by stratum and, within one, latest time first."""

    stratum: np.ndarray
    event: np.ndarray  # 1.0 or 0.0; without times, the class
    time: np.ndarray | None  # None: logistic regression, with an intercept for each stratum

    @cached_property
    def bounds(self) -> np.ndarray:
        """Where each stratum starts, and where the last one ends."""
        return np.append(np.flatnonzero(np.diff(self.stratum, prepend=-1)), len(self.stratum))

    @property
    def strata(self) -> list[slice]:
        return [slice(start, stop) for start, stop in pairwise(self.bounds)]

    def residuals(self) -> np.ndarray:
        """Observed less expected events with no term in the model. They sum to 0 in each stratum."""
        expected = np.empty(len(self.event))
        for rows in self.strata:
            event = self.event[rows]
            if self.time is None:
                expected[rows] = event.mean()
                continue
            # Nelson and Aalen's cumulative hazard.
            rising = -self.time[rows]
            hazard = event / rising.searchsorted(rising, "right")
            expected[rows] = hazard[::-1].cumsum()[::-1][rising.searchsorted(rising)]
        return self.event - expected

    def derivatives(self, design: np.ndarray, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log-likelihood's gradient (terms x features) and information (terms x terms x features)."""
        log_risk = np.einsum("tpf,tf->pf", design, coefficients.astype(design.dtype))
        risk = np.exp(log_risk.clip(-_LARGEST_LOG, _LARGEST_LOG, out=log_risk), out=log_risk)
        if self.time is None:
            return _logistic(design, risk, self.event, self.bounds)
        return _cox(design, risk, self.event, self.time, self.bounds)


def fit_each(response: Response, design: np.ndarray, start: np.ndarray | float = 0.0) -> np.ndarray:
    """The coefficients and their standard errors, 2 x terms x features, by Newton's method.

    Terms should be standardised. Only the first is held to converge, since a rare category among the others
    may have no finite coefficient. Where the first has none, the result is NaN.
    """
    terms, _, features = design.shape
    coefficients = np.zeros((terms, features)) + start
    found = np.full((2, terms, features), np.nan)
    left = np.arange(features)
    longest, last = np.ones(features), np.zeros((terms, features))
    for _ in range(_MOST_STEPS):
        gradient, information = response.derivatives(design, coefficients)
        covariance = np.linalg.inv(information.transpose(2, 0, 1) + _RIDGE * np.eye(terms))
        step = np.einsum("fst,tf->sf", covariance, gradient)
        # A step that turns back has overshot, so that feature's steps are kept shorter from then on.
        turned = (step * last).sum(axis=0) < 0
        longest = np.where(turned, np.abs(last).max(axis=0) / 2, np.minimum(2 * longest, 1))
        done = (np.abs(step[0]) < _TOLERANCE) & ((step * gradient).sum(axis=0) < _TOLERANCE)
        last = step / np.maximum(np.abs(step).max(axis=0) / longest, 1)
        coefficients += last
        errors = np.sqrt(np.abs(np.einsum("ftt->tf", covariance)))
        found[:, :, left[done]] = coefficients[:, done], errors[:, done]
        going = ~done & (np.abs(coefficients[0]) < _DIVERGED)
        if not going.any():
            break
        if not going.all():
            left, longest = left[going], longest[going]
            coefficients, last, design = (
                coefficients[:, going],
                last[:, going],
                design.compress(going, axis=2),
            )
    found[:, :, ~(found[1, 0] < 1 / np.sqrt(2 * _RIDGE))] = np.nan  # a constant first term
    return found


@inner(inline="always")
def _add_moments(sums: np.ndarray, design: np.ndarray, patient: int, weight: np.ndarray) -> None:
    """Add a patient to the lower triangle of the weighted sums of products of (1, term 1, term 2, ...)."""
    for feature in range(len(weight)):
        sums[0, 0, feature] += weight[feature]
    for one in range(len(design)):
        for feature in range(len(weight)):
            sums[one + 1, 0, feature] += np.float64(weight[feature]) * design[one, patient, feature]
        for other in range(one + 1):
            for feature in range(len(weight)):
                product = np.float64(design[one, patient, feature]) * design[other, patient, feature]
                sums[one + 1, other + 1, feature] += weight[feature] * product


@inner(error_model="numpy")
def _add_covariance(information: np.ndarray, sums: np.ndarray, as_mean: bool) -> None:
    """Add the centred sums of products, or with `as_mean` the covariance that they give."""
    for one in range(len(information)):
        for other in range(one + 1):
            for feature in range(sums.shape[2]):
                inverse = 1 / sums[0, 0, feature]
                centred = sums[one + 1, other + 1, feature] - (
                    sums[one + 1, 0, feature] * sums[other + 1, 0, feature] * inverse
                )
                information[one, other, feature] += centred * inverse if as_mean else centred
            for feature in range(sums.shape[2]):
                information[other, one, feature] = information[one, other, feature]


@kernel(error_model="numpy")
def _cox(
    design: np.ndarray, risk: np.ndarray, event: np.ndarray, time: np.ndarray, bounds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    # Efron's rule: of d tied events, the k-th has k / d of each tied patient taken out of its risk set.
    terms, _, features = design.shape
    gradient, information = np.zeros((terms, features)), np.zeros((terms, terms, features))
    at_risk = np.zeros((terms + 1, terms + 1, features))
    share = np.empty(features, risk.dtype)
    for stratum in range(len(bounds) - 1):
        at_risk.fill(0)
        first = bounds[stratum]
        while first < bounds[stratum + 1]:
            stop, tied = first, 0
            while stop < bounds[stratum + 1] and time[stop] == time[first]:
                if event[stop]:
                    tied += 1
                else:
                    _add_moments(at_risk, design, stop, risk[stop])
                stop += 1
            # The tied events enter the risk set a d-th at a time, which gives the same d sets.
            for _ in range(tied):
                for patient in range(first, stop):
                    if event[patient]:
                        for feature in range(features):
                            share[feature] = risk[patient, feature] / tied
                        _add_moments(at_risk, design, patient, share)
                _add_covariance(information, at_risk, True)
                for term in range(terms):
                    for feature in range(features):
                        gradient[term, feature] -= at_risk[term + 1, 0, feature] / at_risk[0, 0, feature]
            first = stop
    for term in range(terms):
        for patient in range(len(event)):
            for feature in range(features):
                gradient[term, feature] += event[patient] * design[term, patient, feature]
    return gradient, information


@kernel(error_model="numpy")
def _logistic(
    design: np.ndarray, odds: np.ndarray, event: np.ndarray, bounds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    # Of the profile likelihood: each stratum's intercept is first brought to its own optimum.
    terms, _, features = design.shape
    gradient, information = np.zeros((terms, features)), np.zeros((terms, terms, features))
    sums = np.zeros((terms + 1, terms + 1, features))
    chance, weight = np.empty(features, odds.dtype), np.empty(features, odds.dtype)
    for stratum in range(len(bounds) - 1):
        first, stop = bounds[stratum], bounds[stratum + 1]
        baseline = _baseline_odds(odds[first:stop], event[first:stop].sum())
        sums.fill(0)
        for patient in range(first, stop):
            for feature in range(features):
                own = baseline[feature] * odds[patient, feature]
                chance[feature] = own / (1 + own)
                weight[feature] = own / (1 + own) / (1 + own)
            _add_moments(sums, design, patient, weight)
            for term in range(terms):
                for feature in range(features):
                    gradient[term, feature] += (event[patient] - chance[feature]) * design[
                        term, patient, feature
                    ]
        _add_covariance(information, sums, False)
    return gradient, information


@inner(error_model="numpy")
def _baseline_odds(odds: np.ndarray, events: float) -> np.ndarray:
    """For each feature, the factor on its patients' odds at which the expected events are those observed."""
    patients, features = odds.shape
    baseline = np.full(features, events / (patients - events))
    expected, slope = np.empty(features), np.empty(features)
    for _ in range(_MOST_STEPS):
        expected.fill(0)
        slope.fill(0)
        for patient in range(patients):
            for feature in range(features):
                spared = 1 / (1 + baseline[feature] * odds[patient, feature])
                expected[feature] += 1 - spared
                slope[feature] += spared * (1 - spared)
        longest = 0.0
        for feature in range(features):
            step = min(max((events - expected[feature]) / (slope[feature] + _RIDGE), -1.0), 1.0)
            baseline[feature] *= np.exp(step)
            longest = max(longest, abs(step))
        if longest < _TOLERANCE:
            break
    return baseline
