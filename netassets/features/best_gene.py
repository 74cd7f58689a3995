"""`best_gene`: the one gene with the largest Cox score statistic."""

import numpy as np

from netassets.catalogue.method import Method
from netassets.features.classifiers import Classified
from netassets.features.contract import Training
from netassets.features.contrast import weighted_sum
from netassets.features.hazard import gene_evidence


def fit(training: Training, method: Method) -> Classified:
    z = gene_evidence(training).z
    best = np.abs(z).argmax(keepdims=True)
    return weighted_sum(best, np.where(z[best] < 0, -1, 1), training)
