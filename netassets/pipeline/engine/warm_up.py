"""Calls the kernels of a default study on a few made-up patients, in the order in which it needs them."""

import numpy as np

from netassets.models.forest import fit_forest, quantise

PATIENTS, GENES = 60, 20


def warm_up() -> None:
    _forest()
    _other_kernels()


def _forest() -> None:
    """It takes longest and is needed soon, so it does not wait for the other imports."""
    x, rows = np.random.default_rng(0).random((PATIENTS, GENES), np.float32), np.arange(PATIENTS)
    fit_forest(quantise(x), None, rows, (rows % 2).astype(np.int8), 1, 0).probability(x)


def _other_kernels() -> None:
    from netassets.discovery import markers
    from netassets.evaluation import cross_validation
    from netassets.evaluation.edge_stats import edge_stats
    from netassets.models.moments import edge_correlations
    from netassets.simulation import simulate_arrays, simulated_dataset
    from netassets.study.stages import Experiment, Markers

    data = simulated_dataset(simulate_arrays(PATIENTS, GENES, cohorts=1))
    experiment = Experiment(features=["ppi_edge", "signature"], folds=2, repeats=1, trees=1)
    cross_validation.plan(data, {"main": experiment}, 0).run()
    edge_stats(data)
    edge_correlations(data.x, np.arange(PATIENTS), data.networks["ppi"])
    markers.plan(data, Markers(permutations=200), 0).run()
