"""`<net>_taylor`: the edges of the hubs whose correlations differ most between the classes (Taylor 2009)."""

import numpy as np

from netassets.catalogue.method import Method
from netassets.features.columns import SomeGenes
from netassets.features.contract import Selection, Training
from netassets.features.subnetworks import best_hubs, every_hub, subnetworks_of, take

items = every_hub


def select(training: Training, method: Method) -> Selection:
    parts = subnetworks_of(training)
    best = best_hubs(training, method).taylor
    kept = take(parts, best[: method.top])
    # Hub minus neighbour is an edge between the hub's column and the neighbour's negated one. So the
    # table grows with the genes, not with the edges, of which one hub may have thousands.
    neighbours, places = np.unique(kept.neighbours, return_inverse=True)
    columns = SomeGenes(np.concatenate([kept.hubs, neighbours]), negated=len(neighbours))
    edges = np.column_stack([np.repeat(np.arange(len(kept)), np.diff(kept.starts)), len(kept) + places])
    return Selection(columns, columns.of(training.patients.x), edges.astype(np.int32), parts.hubs[best])
