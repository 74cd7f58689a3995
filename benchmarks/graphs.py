"""Co-expression graphs and shuffles at ACES shape: python -m benchmarks.graphs"""

import numpy as np

from benchmarks.harness import cpu_seconds, peer, print_header, print_ratio
from netassets import coexpression_edges
from netassets.networks.shuffle import SWEEPS, shuffle_edges
from netassets.simulation import simulate_arrays

K = 84


def with_whole_matrix(x: np.ndarray) -> np.ndarray:
    r = np.corrcoef(x, rowvar=False)
    np.fill_diagonal(r, -np.inf)
    near = np.zeros(r.shape, dtype=bool)
    np.put_along_axis(near, np.argpartition(r, -K)[:, -K:], True, axis=1)
    return np.argwhere(np.triu(near & near.T))


def main() -> None:
    simulation = simulate_arrays()
    x, edges = simulation.x, simulation.edges
    coexpression_edges(x[:, :100], 5)
    print_header()
    theirs, ours = cpu_seconds(lambda: with_whole_matrix(x)), cpu_seconds(lambda: coexpression_edges(x, K))
    print_ratio("A co-expression graph", "`numpy.corrcoef`", theirs, ours)
    if networkx := peer("networkx"):
        graph, swaps = networkx.Graph(edges.tolist()), len(edges)
        theirs = SWEEPS * cpu_seconds(lambda: networkx.double_edge_swap(graph, swaps, 10 * swaps, seed=0))
        ours = cpu_seconds(lambda: shuffle_edges(edges, 0), repeats=3)
        print_ratio("A degree-preserving shuffle", "networkx, scaled", theirs, ours)


if __name__ == "__main__":
    main()
