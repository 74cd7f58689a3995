"""`published_<name>`: a signature from the literature."""

import numpy as np

from netassets.catalogue.feature_types import Features
from netassets.catalogue.method import Method
from netassets.core.dataset import Dataset
from netassets.core.notes import Notes
from netassets.features.classifiers import Classified
from netassets.features.contract import Training
from netassets.features.contrast import weighted_sum
from netassets.features.fitting import training_of
from netassets.features.hazard import follow_up, gene_evidence
from netassets.models.linear import reciprocal
from netassets.prepare.shared_genes import MOST_MISSING
from netassets.stats.significance import Z_95


def fit(training: Training, method: Method) -> Classified:
    """The sum with its own weights. With none, it is the mean of its standardised genes, each signed."""
    assert training.sets
    genes, weights = training.sets.members.indices, training.sets.members.data
    if not training.sets.weighted:
        evidence = gene_evidence(training)
        weights = np.sign(evidence.score[genes]) * reciprocal(evidence.spread[genes]) / len(genes)
    elif _runs_backwards(training):
        weights = -weights
    return weighted_sum(genes, weights, training)


def _runs_backwards(training: Training) -> bool:
    """Whether the weighted sum is clearly higher in the negative class, by a score test.

    A paper's score may be for either class, and one that ran backwards would be easy to beat. Short of clear
    evidence the file's direction stands, or chance would turn a weak signature round in some folds.
    """
    assert training.sets
    members, (rows, likelihood) = training.sets.members, follow_up(training)
    sums = training.patients.x[np.ix_(rows, members.indices)] @ members.data
    residuals = -likelihood.at(np.zeros(len(rows))).slope
    return bool(sums @ residuals < -Z_95 * sums.std() * np.linalg.norm(residuals) and np.ptp(sums))


def note_differences(features: Features, data: Dataset, notes: Notes) -> None:
    """Say where the signature that is tested is not quite the one that was published."""
    listed = data.gene_sets[str(features.sets)]["gene"]
    absent = listed[~listed.isin(data.genes)]
    kind = f"genes of {features.sets} left out, of {len(listed):,}: not measured in every cohort"
    notes.add(
        data.name, kind, absent, severity="caution" if len(absent) > MOST_MISSING * len(listed) else "info"
    )
    training = training_of(features, data, np.arange(len(data.x)), 0, 0)
    if training.sets and training.sets.weighted and _runs_backwards(training):
        kind = f"signature turned round: its weights score {data.target.labels.negative} patients higher"
        notes.caution(data.name, kind, [features.sets])
