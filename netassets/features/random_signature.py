"""`random_signature`: what a signature of that size achieves with no choice of genes (Venet 2011)."""

import numpy as np

from netassets.catalogue.method import Method
from netassets.core.seeds import rng_for
from netassets.features.classifiers import Classified
from netassets.features.contract import Training
from netassets.features.contrast import weighted_sum
from netassets.features.hazard import gene_evidence
from netassets.features.signature import chosen_size


def fit(training: Training, method: Method) -> Classified:
    size = chosen_size(training, method.parameters.signature_genes)
    genes = rng_for(training.seed, "random signature").choice(len(training.genes), size, replace=False)
    return weighted_sum(genes, np.where(gene_evidence(training).score[genes] < 0, -1, 1) / size, training)
