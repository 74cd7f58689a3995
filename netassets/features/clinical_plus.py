"""`clinical_plus_<features>`: the clinical model with one more covariate, an expression method's score.

That score is learnt out of fold (pre-validation, Tibshirani and Efron 2002). In its own training part
a forest is always right, and would push every covariate out.
"""

from dataclasses import dataclass, replace

import numpy as np

from netassets.catalogue.method import Method
from netassets.core.storable import stored_as
from netassets.features import clinical, registry
from netassets.features.contract import PROBABILITY_CUTOFF, Patients, Predictor, Scored, Training
from netassets.features.covariates import Covariates, Cox, Logistic, Numeric
from netassets.models.tuning import inner_folds

INNER_TREES = 100  # the inner forests decide one weight, which more trees hardly move


@stored_as("stack")
@dataclass(frozen=True, eq=False)
class Stack:
    covariates: Covariates
    scale: Numeric  # of the expression score
    model: Logistic | Cox  # its last weight is the expression score's

    def probability(self, patients: Patients, expression_scores: np.ndarray) -> np.ndarray:
        columns = self.covariates.encode(patients.covariates), self.scale.encode(expression_scores)
        return self.model.probability(np.hstack(columns))


@stored_as("clinical_plus")
@dataclass(frozen=True, eq=False)
class ClinicalPlus:
    expression: Predictor
    stack: Stack
    cutoff: float = PROBABILITY_CUTOFF

    def score(self, patients: Patients) -> np.ndarray:
        return self.stack.probability(patients, self.expression.score(patients))

    def genes_read(self) -> np.ndarray:
        return self.expression.genes_read()


def fit(training: Training, method: Method) -> ClinicalPlus:
    return ClinicalPlus(registry.fit(training, method), _stack(training, method))


def score(training: Training, method: Method, test: np.ndarray) -> Scored:
    expression = registry.score(training, method, test)
    scores = _stack(training, method).probability(training.patients.take(test), expression.scores)
    return Scored(scores, PROBABILITY_CUTOFF, expression.ranking)


def _stack(training: Training, method: Method) -> Stack:
    if method.trees:
        method = method.with_trees(min(method.trees, INNER_TREES))
    rows, covariates, table, fit_on = clinical.regression(training, method)
    folds, unclassed = inner_folds(training.y, training.seed), np.setdiff1d(rows, training.rows)
    by_row = np.zeros(len(training.stratum))
    for number, (_, places) in enumerate(folds):
        held_out = np.append(training.rows[places], unclassed[number :: len(folds)])
        by_row[held_out] = registry.score(training.without(held_out), method, held_out).scores
    scale = Numeric.learn(by_row[rows])
    model = fit_on(np.hstack([table, scale.encode(by_row[rows])]))
    if model.weights[-1] <= 0:
        # A score that points the wrong way is noise. Without it this is exactly the clinical control.
        alone = fit_on(table)
        model = replace(alone, weights=np.append(alone.weights, 0))
    return Stack(covariates, scale, model)
