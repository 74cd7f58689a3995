"""How a method's columns meet a classifier."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import numpy as np

from netassets.catalogue.classifiers import (
    CLASSIFIERS,
    FixedPenalty,
    ForestSize,
    LassoPenalty,
    RidgePenalty,
    TunedPenalty,
)
from netassets.catalogue.method import Method
from netassets.catalogue.parameters import Parameters
from netassets.core.dataset import Memo, digest_of
from netassets.core.storable import stored_as
from netassets.features.contract import (
    DECISION_CUTOFF,
    PROBABILITY_CUTOFF,
    Columns,
    Patients,
    Selection,
    Training,
)
from netassets.features.hazard import Hazard, follow_up
from netassets.models.cox import fit_ridge_cox
from netassets.models.cox_lasso import fit_cox_lasso
from netassets.models.dlda import fit_dlda
from netassets.models.forest import Quantised, add_votes, fit_forest, quantise
from netassets.models.lasso import fit_lasso
from netassets.models.svm import fit_svm
from netassets.models.svm_rbf import fit_svm_rbf


@stored_as("classified")
@dataclass(frozen=True, eq=False)
class Classified:
    """A classifier fitted on a method's columns."""

    columns: Columns
    model: Any
    cutoff: float

    def score(self, patients: Patients) -> np.ndarray:
        return self.score_table(self.columns.of(patients.x))

    def score_table(self, table: np.ndarray) -> np.ndarray:
        """A model has `probability` or `decision`, whichever its classifier declares."""
        return (self.model.probability if hasattr(self.model, "probability") else self.model.decision)(table)

    def genes_read(self) -> np.ndarray:
        return self.columns.genes_behind(self.model.genes_read())


def classify(selection: Selection, training: Training, method: Method) -> Classified:
    declared = CLASSIFIERS[method.classifier]
    model = resolve_name(declared.fit)(selection, training, method.classifier_parameters)
    return Classified(
        selection.columns,
        model,
        PROBABILITY_CUTOFF if method.classifier_gives_probability else DECISION_CUTOFF,
    )


def score_rows(
    selection: Selection, training: Training, method: Method, test: np.ndarray
) -> tuple[np.ndarray, float]:
    """The scores that `classify` would give these rows, and its cutoff. A forest is not stored on the way."""
    if method.classifier != "rf":
        fitted = classify(selection, training, method)
        return fitted.score_table(selection.table[test]), fitted.cutoff
    assert method.trees is not None
    return forest_scores_of(selection, training, method.trees, test), PROBABILITY_CUTOFF


def forest_scores_of(selection: Selection, training: Training, trees: int, test: np.ndarray) -> np.ndarray:
    """Several methods hold the forest on all genes, or on all edges. Its trees are grown once for them.

    A smaller forest is the first trees of a larger one, which goes on from its votes.
    """
    whole = selection.table is training.patients.x and selection.edges is training.edges
    by_size: dict[int, np.ndarray] = training.fits(("votes", digest_of(test)), dict) if whole else {}
    grown = max((size for size in list(by_size) if size <= trees), default=0)  # another thread may add to it
    votes = by_size[grown].copy() if grown else np.zeros(len(test))
    if grown < trees:
        sample = quantised(selection.table, selection.table_memo), selection.edges, training.rows, training.y
        add_votes(*sample, test, range(grown, trees), training.seed, votes)
        by_size[trees] = votes
    return votes / trees


def forest(selection: Selection, training: Training, size: ForestSize) -> Any:
    values = quantised(selection.table, selection.table_memo)
    return fit_forest(values, selection.edges, training.rows, training.y, size.trees, training.seed)


def linear_svm(selection: Selection, training: Training, penalty: FixedPenalty) -> Any:
    return fit_svm(
        selection.table, selection.edges, training.rows, training.y, penalty.C, selection.edges_memo
    )


def lasso(selection: Selection, training: Training, penalty: TunedPenalty) -> Any:
    return fit_lasso(selection.table, selection.edges, training.rows, training.y, penalty.C, training.seed)


def radial_svm(selection: Selection, training: Training, penalty: FixedPenalty) -> Any:
    return fit_svm_rbf(selection.table, selection.edges, training.rows, training.y, penalty.C)


def dlda(selection: Selection, training: Training, _: Parameters) -> Any:
    return fit_dlda(selection.table, selection.edges, training.rows, training.y)


def ridge_cox(selection: Selection, training: Training, ridge: RidgePenalty) -> Hazard:
    sample = selection.table, selection.edges, *follow_up(training)
    return Hazard(fit_ridge_cox(*sample, ridge.penalty, selection.edges_memo), float(training.y.mean()))


def lasso_cox(selection: Selection, training: Training, lasso: LassoPenalty) -> Hazard:
    sample = selection.table, selection.edges, *follow_up(training)
    return Hazard(fit_cox_lasso(*sample, lasso.penalty, training.seed), float(training.y.mean()))


def quantised(table: np.ndarray, memo: Memo) -> Quantised:
    return memo("quantised", lambda: quantise(table))
