"""Scores as risks at a horizon, allowing for the patients whose follow-up ends before it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, logit

from netassets.core.dataset import GOOD, NO_CLASS, POOR, Dataset
from netassets.core.storable import stored_as
from netassets.prepare.correction import cohort_spans
from netassets.stats.survival import is_timed, kaplan_meier

# Log-odds per standard deviation of score. Where scores show no skill, risks are all but equal, and
# still rank patients as the classifier does.
LEAST_SLOPE = 0.01
_RIDGE = 0.5  # keeps the slope finite when the classes are separated
_FEWEST_IN_A_BIN, _MOST_BINS = 25, 10


def censoring_weights(time: np.ndarray, event: np.ndarray, horizon: float) -> tuple[np.ndarray, np.ndarray]:
    """Who had the event before the horizon, and one over each patient's chance of being followed that long.

    The weight is 0 where follow-up ends too soon to tell. The weighted share with the event is the
    Kaplan-Meier risk.
    """
    had_event = (event == 1) & (time < horizon)
    until = np.minimum(time, horizon)
    curve = kaplan_meier(time, event)
    event_free = np.append(1, curve["survival"])[np.searchsorted(curve["time"], until)]
    at_risk = len(time) - np.searchsorted(np.sort(time), until)
    # To be at risk is to be free of the event and still followed.
    return had_event, (had_event | (time >= horizon)) * event_free * len(time) / at_risk


def states_at(data: Dataset, horizon: float) -> tuple[np.ndarray, np.ndarray]:
    """`censoring_weights` within each cohort. A patient with a class and no time counts once, as classed.

    Unless the horizon was chosen from follow-up: ready-made classes were not drawn at that one.
    """
    poor, weight = data.y == POOR, (data.y != NO_CLASS).astype(float)
    if data.target.window_source == "follow-up":
        weight[~is_timed(data.time, data.event)] = 0
    for span in cohort_spans(data.cohort).values():
        rows = span.start + np.flatnonzero(is_timed(data.time[span], data.event[span]))
        if (data.time[rows] >= horizon).any():
            poor[rows], weight[rows] = censoring_weights(data.time[rows], data.event[rows], horizon)
        elif GOOD not in data.y[rows] and NO_CLASS in data.y[rows]:
            weight[rows] = 0  # nobody was followed to the horizon, so only events could be seen
    if len(set(poor[weight > 0])) < 2:  # classes that were given outright, and that the times do not show
        return data.y == POOR, (data.y != NO_CLASS).astype(float)
    return poor, weight


@stored_as("calibration")
@dataclass(frozen=True, eq=False)
class Calibration:
    """A rising logistic curve from a score to a risk."""

    of_probability: bool
    mean: float
    spread: float
    slope: float
    intercept: float

    @classmethod
    def fit(
        cls, scores: np.ndarray, poor: np.ndarray, weight: np.ndarray, of_probability: bool
    ) -> "Calibration":
        """`scores` is repeats x patients, each from a model that did not see the patient."""
        values = _unbounded(scores, of_probability)
        mean, spread = float(values.mean()), float(values.std()) if np.ptp(values) else 1.0
        z = (values - mean) / spread

        def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
            log_odds = line[0] * z + line[1]
            misfit = weight @ (np.logaddexp(0, log_odds) - poor * log_odds).mean(axis=0)
            excess = weight * (expit(log_odds) - poor) / len(z)
            gradient = np.array([(excess * z).sum() + _RIDGE * line[0], excess.sum()])
            return misfit + _RIDGE * line[0] ** 2 / 2, gradient

        best = minimize(loss, [1.0, 0.0], jac=True, bounds=[(LEAST_SLOPE, None), (None, None)], tol=1e-12)
        return cls(of_probability, mean, spread, *map(float, best.x))

    def risk(self, scores: np.ndarray) -> np.ndarray:
        z = (_unbounded(scores, self.of_probability) - self.mean) / self.spread
        return expit(self.slope * z + self.intercept)


def _unbounded(scores: np.ndarray, of_probability: bool) -> np.ndarray:
    scores = scores.astype(float)
    return logit(0.01 + 0.98 * scores) if of_probability else scores  # a forest can give exactly 0 or 1


def wilson_interval(share: float, weight: np.ndarray) -> tuple[float, float]:
    """The 95% interval of a weighted share of patients, on the weights' effective sample size."""
    from statsmodels.stats.proportion import proportion_confint  # slow to import

    patients = weight.sum() ** 2 / (weight**2).sum()
    return proportion_confint(share * patients, patients, method="wilson")


def calibration_table(risk: np.ndarray, poor: np.ndarray, weight: np.ndarray) -> pd.DataFrame:
    """The `model_calibration` table."""
    line = np.flatnonzero(weight)[np.argsort(risk[weight > 0], kind="stable")]
    groups = np.array_split(line, np.clip(len(line) // _FEWEST_IN_A_BIN, 2, _MOST_BINS))
    predicted, observed = (
        np.array([np.average(values[rows], weights=weight[rows]) for rows in groups])
        for values in (risk, poor)
    )
    low, high = np.transpose(
        [wilson_interval(share, weight[rows]) for share, rows in zip(observed, groups, strict=True)]
    )
    return pd.DataFrame(
        {
            "bin": np.arange(len(groups)) + 1,
            "patients": [len(rows) for rows in groups],
            "predicted": predicted,
            "observed": observed,
            "ci_low": low,
            "ci_high": high,
        }
    )
