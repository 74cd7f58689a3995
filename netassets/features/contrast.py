"""Scores that are a weighted sum of a few genes, and the evidence from which such genes are chosen."""

from typing import NamedTuple

import numpy as np

from netassets.features.classifiers import Classified
from netassets.features.columns import AllGenes
from netassets.features.contract import DECISION_CUTOFF, Training
from netassets.features.hazard import follow_up
from netassets.models.linear import LinearModel, reciprocal
from netassets.models.moments import moments


def weighted_sum(genes: np.ndarray, weights: np.ndarray, training: Training) -> Classified:
    """A linear score of these genes, with the intercept that gives the average training patient 0."""
    order = np.argsort(genes)
    genes, weights = genes[order].astype(np.int32), weights[order].astype(float)
    means = training.patients.x[np.ix_(training.rows, genes)].mean(axis=0, dtype=float)
    return Classified(AllGenes(), LinearModel(genes, weights, float(-means @ weights)), DECISION_CUTOFF)


class GeneEvidence(NamedTuple):
    """Each gene's Cox score, which is positive for an adverse gene, and its standard deviation."""

    score: np.ndarray
    spread: np.ndarray

    @property
    def z(self) -> np.ndarray:
        """The score per standard deviation: a z-score, but for a factor that all genes share."""
        return self.score * reciprocal(self.spread)


def gene_evidence(training: Training) -> GeneEvidence:
    rows, likelihood = follow_up(training)
    _, squares, products = moments(training.patients.x, rows, -likelihood.at(np.zeros(len(rows))).slope)
    return GeneEvidence(products, np.sqrt(squares / len(rows)))
