"""What the methods that rank hubs share."""

from typing import NamedTuple

import numpy as np

from netassets.catalogue.method import Method
from netassets.features.contract import Training
from netassets.features.ranking import best_first, remembered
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


class HubMeasures(NamedTuple):
    """How far the correlations along each hub's edges differ between the classes."""

    taylor: np.ndarray  # the mean absolute difference
    bsswss: np.ndarray  # the between-class over the within-class sum of squares


def hub_measures(training: Training) -> HubMeasures:
    x, edges, is_poor = training.patients.x, training.edges, training.y == 1
    assert edges is not None
    poor, good = (edge_correlations(x, training.rows[each], edges) for each in (is_poor, ~is_poor))
    parts, ends = subnetworks_of(training), np.ascontiguousarray(edges.T, np.intp)

    def hub_means(per_edge: np.ndarray) -> np.ndarray:
        first, second = (np.bincount(end, per_edge, len(training.genes)) for end in ends)
        return (first + second)[parts.hubs] / np.diff(parts.starts)

    poor_mean, good_mean = hub_means(poor), hub_means(good)
    within = hub_means(poor**2 + good**2) - poor_mean**2 - good_mean**2  # the number of edges cancels
    between = (poor_mean - good_mean) ** 2 / 2
    return HubMeasures(hub_means(np.abs(poor - good)), between / np.maximum(within, 1e-12))


def best_hubs(training: Training, method: Method) -> HubMeasures:
    """`best_first` by each measure. The correlations are most of the work, so both rank at once."""

    def rank() -> np.ndarray:
        return np.array([best_first(measure, method) for measure in hub_measures(training)])

    return HubMeasures(*remembered(("hub measures", method.top), rank, training))
