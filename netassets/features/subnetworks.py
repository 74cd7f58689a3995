"""What the methods that rank hubs share."""

import numpy as np

from netassets.features.contract import Training
from netassets.models.moments import edge_correlations
from netassets.networks.hubs import Subnetworks, subnetworks


def every_hub(n_genes: int, edges: np.ndarray) -> np.ndarray:
    return subnetworks(edges, n_genes).hubs


def subnetworks_of(training: Training) -> Subnetworks:
    edges = training.edges
    assert edges is not None
    return training.network_memo("subnetworks", lambda: subnetworks(edges, len(training.genes)))


def take(parts: Subnetworks, places: np.ndarray) -> Subnetworks:
    """These subnetworks, in this order."""
    neighbours = [parts.neighbours[parts.starts[i] : parts.starts[i + 1]] for i in places]
    return Subnetworks(parts.hubs[places], np.cumsum([0, *map(len, neighbours)]), np.concatenate(neighbours))


def class_correlations(training: Training) -> tuple[np.ndarray, np.ndarray]:
    """Each edge's correlation among the poor, and among the good."""
    x, edges, poor = training.patients.x, training.edges, training.y == 1
    assert edges is not None
    return edge_correlations(x, training.rows[poor], edges), edge_correlations(x, training.rows[~poor], edges)


def hub_means(training: Training, per_edge: np.ndarray) -> np.ndarray:
    """The mean of a value over the edges of each hub."""
    parts, edges = subnetworks_of(training), training.edges
    assert edges is not None
    first, second = (np.bincount(end, per_edge, len(training.genes)) for end in edges.T)
    return (first + second)[parts.hubs] / np.diff(parts.starts)
