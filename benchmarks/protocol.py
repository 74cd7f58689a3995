"""Adnan's whole protocol at ACES shape with two networks, estimated from timed parts.

The forests for importance are timed at their real size. Cross-validation is timed as `netassets check` does
it, on the pooled patients and on every fourth cohort. Fits that methods share are counted for each of them.
"""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from benchmarks.forest import Fold, explicit_table
from benchmarks.harness import cpu_seconds, print_figure, print_header, print_ratio, print_time
from netassets.catalogue.feature_types import parse_features
from netassets.core.dataset import NO_CLASS, Dataset
from netassets.discovery import biomarkers, robustness
from netassets.discovery.importance import FeaturePool
from netassets.evaluation import cross_validation
from netassets.networks.shuffle import shuffle_edges
from netassets.pipeline.engine.estimate import unit_seconds
from netassets.pipeline.engine.threads import one_blas_thread
from netassets.simulation import simulate_arrays, simulated_dataset
from netassets.study.defaults import Shape, fill_in
from netassets.study.stages import Biomarkers, Experiment, Robustness

TARGET, MOST_HOURS = 150, 18
THEIR_TREES, EVERY = 12, 4
NETWORKS = ["ppi", "ce"]
# The two networks have as many edges, so one is timed for both.
TIMED = {"gene": ("genes", 1), "ppi_edge": ("edges", len(NETWORKS))}


def our_forest(data: Dataset, pool: FeaturePool, rows: np.ndarray, trees: int) -> float:
    pool.importances(data, rows, 1, 0)  # quantises the dataset, once for all its forests
    return cpu_seconds(partial(pool.importances, data, rows, trees, 0))


def their_forest(data: Dataset, pool: FeaturePool, rows: np.ndarray, trees: int) -> float:
    """Only the cost of further trees is scaled. The table is free, since many forests would share it."""
    table = explicit_table(Fold(data.x[rows], data.y[rows], pool.edges(data)))

    def seconds(count: int) -> float:
        forest = RandomForestClassifier(count, random_state=0)
        return cpu_seconds(lambda: forest.fit(table, data.y[rows]).feature_importances_)

    one = seconds(1)
    return one + (seconds(THEIR_TREES) - one) * (trees - 1) / (THEIR_TREES - 1)


def compared(job: str, data: Dataset, pool: FeaturePool, rows: np.ndarray, trees: int) -> float:
    ours, theirs = our_forest(data, pool, rows, trees), their_forest(data, pool, rows, trees)
    print_ratio(f"{job}, {trees:,} trees", "scikit-learn, scaled", theirs, ours, TARGET)
    return ours


def importance_seconds(data: Dataset, halved: Robustness, resampled: Biomarkers) -> dict[str, float]:
    seconds: dict[str, float] = Counter()
    half, resample = robustness.halves(data, 0, 1)[0], biomarkers.resample(data, 0, 0)
    for name, (label, alike) in TIMED.items():
        features = parse_features(name, NETWORKS)
        pool, setting = FeaturePool(features), partial(halved.number, features=name)
        on_half = compared(f"Importance of {label} on half of ACES", data, pool, half, setting("trees"))
        on_all = our_forest(data, pool, np.flatnonzero(data.y != NO_CLASS), setting("coverage_trees"))
        seconds["robustness and coverage"] += alike * (
            2 * setting("splits") * setting("forests") * on_half + max(halved.coverage) * on_all
        )
        trees = biomarkers.trees_for(features, data, resampled)
        on_resample = compared(f"Importance of {label} on a bootstrap of ACES", data, pool, resample, trees)
        seconds["biomarkers"] += alike * resampled.number("bootstraps", name) * on_resample
    return seconds


def cross_validation_seconds(data: Dataset, experiments: dict[str, Experiment]) -> float:
    job = cross_validation.plan(data, experiments, 0)
    units = [unit for unit in job.units if unit.trial]
    first = {unit.kind: unit for unit in reversed(units)}
    counts = Counter(unit.kind for unit in units)
    return sum(count * unit_seconds(first[kind], job.shared) for kind, count in counts.items())


def main(**shape: int) -> None:
    one_blas_thread()
    data = simulated_dataset(simulate_arrays(**shape))
    data = replace(data, networks={**data.networks, "ce": shuffle_edges(data.networks["ppi"], 0)})
    cohorts = list(np.unique(data.cohort))
    stages = fill_in({"protocol": "adnan2020"}, Shape(cohorts, NETWORKS, has_covariates=True))
    experiments = {name: Experiment(**settings) for name, settings in stages["experiments"].items()}
    print_header()
    seconds = importance_seconds(data, Robustness(**stages["robustness"]), Biomarkers(**stages["biomarkers"]))
    some = [data.take(np.flatnonzero(data.cohort == name), name) for name in cohorts[::EVERY]]
    in_a_cohort = np.mean([cross_validation_seconds(each, experiments) for each in some])
    seconds["cross-validation"] = cross_validation_seconds(data, experiments) + len(cohorts) * in_a_cohort
    for stage, total in seconds.items():
        print_time(f"Adnan's protocol, estimated: {stage}", total)
    print_figure("Adnan's whole protocol, estimated", sum(seconds.values()) / 3600, "core-hours", MOST_HOURS)


if __name__ == "__main__":
    main()
