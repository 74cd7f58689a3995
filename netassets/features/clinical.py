"""`clinical`: the study's covariates alone.

The model is a logistic or Cox regression, never the classifier. Trees grown to purity overfit a handful of
covariates, and against so weak a control expression would seem to add what it only repeats.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from netassets.catalogue.method import Method
from netassets.core.storable import stored_as
from netassets.features.contract import PROBABILITY_CUTOFF, Patients, Training
from netassets.features.covariates import Covariates, Cox, Logistic
from netassets.features.hazard import follow_up


@stored_as("clinical")
@dataclass(frozen=True, eq=False)
class Clinical:
    covariates: Covariates
    model: Logistic | Cox
    cutoff: float = PROBABILITY_CUTOFF

    def score(self, patients: Patients) -> np.ndarray:
        return self.model.probability(self.covariates.encode(patients.covariates))

    def genes_read(self) -> np.ndarray:
        return np.empty(0, dtype=np.intp)


class Regression(NamedTuple):
    """The clinical model of a training part, ready to be fitted on `table` or on more columns."""

    rows: np.ndarray  # those that it learns from
    covariates: Covariates
    table: np.ndarray
    fit: Callable[[np.ndarray], Logistic | Cox]


def fit(training: Training, method: Method) -> Clinical:
    prepared = regression(training, method)
    return Clinical(prepared.covariates, prepared.fit(prepared.table))


def regression(training: Training, method: Method) -> Regression:
    fit_on: Callable[[np.ndarray], Logistic | Cox]
    if method.clinical_model == "cox" and training.event.any():
        rows, likelihood = follow_up(training)
        fit_on = partial(Cox.fit, likelihood=likelihood, share_poor=float(training.y.mean()))
    else:
        rows, fit_on = training.rows, partial(_logistic_within_strata, training)
    covariates = Covariates.learn(training.patients.covariates, rows)
    return Regression(rows, covariates, covariates.encode(training.patients.covariates)[rows], fit_on)


def _logistic_within_strata(training: Training, table: np.ndarray) -> Logistic:
    """Patients are judged within their cohort and batch, so differences between those teach it nothing.

    They would mislead it: a corrected batch sums to zero, so one of mostly poor patients gets low
    expression scores out of fold.
    """
    means = pd.DataFrame(table).groupby(training.stratum[training.rows]).transform("mean")
    return Logistic.fit(table - means.to_numpy(), training.y)
