"""Cox's partial likelihood, stratified, with Breslow's rule for ties."""

from typing import NamedTuple

import numpy as np

from netassets.core.compiling import kernel


class PartialLikelihood:
    """Of patients with these times and events (1 or 0), who are compared only within a stratum."""

    def __init__(self, time: np.ndarray, event: np.ndarray, stratum: np.ndarray) -> None:
        self.time, self.event, self.stratum = time, event.astype(np.float64), stratum
        # In line by stratum, latest time first: a risk set is its stratum's patients up to some place.
        self._line = np.lexsort((-time, stratum))
        self._opens_stratum = np.diff(stratum[self._line], prepend=-np.inf) != 0
        self._opens_time = self._opens_stratum | (np.diff(time[self._line], prepend=-np.inf) != 0)

    def take(self, rows: np.ndarray) -> "PartialLikelihood":
        return PartialLikelihood(self.time[rows], self.event[rows], self.stratum[rows])

    def at(self, log_hazard: np.ndarray) -> "Loss":
        """Minus its logarithm, with the first two derivatives, at one log hazard a patient."""
        lined_up = self._line, self._opens_stratum, self._opens_time
        return Loss(self._line, *_expand(log_hazard.astype(np.float64, copy=False), self.event, *lined_up))


class Loss(NamedTuple):
    """The loss near some log hazards, as a least-squares problem.

    To second order, adding v to the log hazards changes it by |residual - whiten(v)|² / 2, less a constant.
    The curvature is a sum of variances within nested risk sets. Welford's recurrence writes each as a sum
    of squared distances of a patient from the mean of those before, so the Hessian has a square root that
    takes one pass over the patients.
    """

    line: np.ndarray
    value: float
    slope: np.ndarray  # in each patient's log hazard
    residual: np.ndarray
    share: np.ndarray  # by place in line: the patient's part of the hazard of all up to that place
    root_weight: np.ndarray

    def whiten(self, columns: np.ndarray) -> np.ndarray:
        """Columns x patients, times the square root of the Hessian."""
        return _whiten(np.ascontiguousarray(columns), self.line, self.share, self.root_weight)


@kernel
def _expand(
    log_hazard: np.ndarray, event: np.ndarray, line: np.ndarray, opens_stratum: np.ndarray, opens: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    count = len(line)
    hazard, total, tied_events = np.empty(count), np.empty(count), np.empty(count)
    value, highest = 0.0, -np.inf
    for each in log_hazard:  # Numba's own `max` of an array takes half a second to compile
        highest = max(highest, each)
    for place in range(count):
        row = line[place]
        relative = max(log_hazard[row] - highest, -600.0)  # exp neither overflows nor gives 0
        hazard[place] = np.exp(relative)
        total[place] = hazard[place] + (0.0 if opens_stratum[place] else total[place - 1])
        tied_events[place] = event[row] + (0.0 if opens[place] else tied_events[place - 1])
        value -= event[row] * relative

    share = hazard / total
    slope, residual, root_weight = np.empty(count), np.zeros(count), np.zeros(count)
    baseline = 0.0  # Breslow's cumulative hazard at this patient's time
    for place in range(count - 1, -1, -1):
        row = line[place]
        if (place == count - 1 or opens[place + 1]) and tied_events[place] > 0:
            value += tied_events[place] * np.log(total[place])
            baseline += tied_events[place] / total[place]
        expected = hazard[place] * baseline
        slope[row] = expected - event[row]
        if opens_stratum[place]:
            baseline = 0.0
        elif expected > 0:
            root_weight[place] = np.sqrt(expected * (total[place - 1] / total[place]))
            residual[place] = (event[row] - share[place] * tied_events[place]) / root_weight[place]
    return value, slope, residual, share, root_weight


@kernel
def _whiten(columns: np.ndarray, line: np.ndarray, share: np.ndarray, root_weight: np.ndarray) -> np.ndarray:
    whitened = np.empty(columns.shape)
    for column in range(len(columns)):
        mean = 0.0
        for place in range(len(line)):
            distance = columns[column, line[place]] - mean
            whitened[column, place] = root_weight[place] * distance
            mean += share[place] * distance  # a stratum's first patient has a share of 1
    return whitened
