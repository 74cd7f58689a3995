"""Scores that are a weighted sum of a few genes."""

import numpy as np

from netassets.features.classifiers import Classified
from netassets.features.columns import AllGenes
from netassets.features.contract import DECISION_CUTOFF, Training
from netassets.models.linear import LinearModel


def weighted_sum(genes: np.ndarray, weights: np.ndarray, training: Training) -> Classified:
    """A linear score of these genes, with the intercept that gives the average training patient 0."""
    order = np.argsort(genes)
    genes, weights = genes[order].astype(np.int32), weights[order].astype(float)
    means = training.patients.x[np.ix_(training.rows, genes)].mean(axis=0, dtype=float)
    return Classified(AllGenes(), LinearModel(genes, weights, float(-means @ weights)), DECISION_CUTOFF)
