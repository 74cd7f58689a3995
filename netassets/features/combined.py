"""`combined`: the plain mean of the probabilities of two forests and two ridge Cox models.

Each pair has a broad member, which reads everything, and a focused one, which trusts the most
promising genes. The broad forest reads the first network's edges, or the genes where there are none.
benchmarks/combined.py compares the plain mean with learnt weights.
"""

from dataclasses import dataclass, replace

import numpy as np

from netassets.catalogue.classifiers import ForestSize
from netassets.catalogue.method import Method
from netassets.core.dataset import Memo
from netassets.core.seeds import seed_for
from netassets.core.storable import stored_as
from netassets.features.classifiers import forest, forest_scores_of
from netassets.features.columns import AllGenes
from netassets.features.contract import PROBABILITY_CUTOFF, Patients, Scored, Selection, Training
from netassets.features.hazard import Hazard, fit_hazards
from netassets.models.forest import Forest

TREES = 300
FOCUS_SHARE, FEWEST_IN_FOCUS = 0.05, 50  # of the genes


@stored_as("combined")
@dataclass(frozen=True, eq=False)
class CombinedPredictor:
    forests: tuple[Forest, ...]
    hazards: tuple[Hazard, ...]
    cutoff: float = PROBABILITY_CUTOFF

    def score(self, patients: Patients) -> np.ndarray:
        return self.member_scores(patients).mean(axis=0)

    def member_scores(self, patients: Patients) -> np.ndarray:
        """Members x patients."""
        members: tuple[Forest | Hazard, ...] = (*self.forests, *self.hazards)
        return np.array([member.probability(patients.x) for member in members])

    def genes_read(self) -> np.ndarray:
        read = [forest.genes_read() for forest in self.forests]
        return np.unique(np.concatenate(read + [hazard.log_hazard.genes_read() for hazard in self.hazards]))


def fit(training: Training, method: Method) -> CombinedPredictor:
    broad, focused, promise = fit_hazards(training)
    size = ForestSize(trees=TREES)
    forests = tuple(forest(*each, size) for each in _forest_inputs(training, promise))
    return CombinedPredictor(forests, (broad, focused))


def score(training: Training, method: Method, test: np.ndarray) -> Scored:
    broad, focused, promise = fit_hazards(training)
    members = [forest_scores_of(*each, TREES, test) for each in _forest_inputs(training, promise)]
    x = training.patients.x[test]
    members += [hazard.probability(x) for hazard in (broad, focused)]
    return Scored(np.mean(members, axis=0), PROBABILITY_CUTOFF, None)


def _forest_inputs(training: Training, promise: np.ndarray) -> list[tuple[Selection, Training]]:
    """The broad forest is that of `<net>_edge` or of `gene`, seed and all, so a fold grows it only once."""
    count = max(round(FOCUS_SHARE * len(promise)), FEWEST_IN_FOCUS)
    genes = np.argsort(-promise, kind="stable")[:count].astype(np.int32)
    network = training.edges if training.edges is not None and len(training.edges) else None
    broad = Selection(AllGenes(), training.patients.x, network, table_memo=training.memo)
    # A gene added to itself splits patients as the gene does.
    focused = replace(broad, edges=np.column_stack([genes, genes]))
    return [
        (broad, training),
        (focused, replace(training, seed=seed_for(training.seed, "focused"), fits=Memo())),
    ]
