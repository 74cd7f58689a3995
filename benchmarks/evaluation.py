"""What deriving the tables adds to Adnan's 100 x 5 experiment, and the AUC of every edge at ACES shape."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.harness import cpu_seconds, print_header, print_ratio
from netassets.core.dataset import NO_CLASS, Dataset
from netassets.core.jobs import Arrays, Job
from netassets.evaluation.comparisons import compare
from netassets.evaluation.cross_validation import plan
from netassets.evaluation.edge_stats import edge_stats
from netassets.evaluation.fold_scores import READS
from netassets.simulation import simulate_arrays
from netassets.study.stages import Experiment

FOLDS, REPEATS = 5, 100
EXPERIMENTS = {"main": Experiment(features=["gene", "ppi_edge", "ce_edge"], folds=FOLDS, repeats=REPEATS)}
SAMPLED = 200  # the baseline is timed on this many edges, and scaled up


def pooled(**shape: int) -> Dataset:
    drawn = simulate_arrays(**shape)
    kept = ("x", "genes", "cohort", "sample", "y", "time", "event", "subtype", "covariates")
    networks = {"ppi": drawn.edges, "ce": drawn.edges[::-1]}
    return Dataset(name="pooled", networks=networks, **{name: getattr(drawn, name) for name in kept})


def with_cohorts(data: Dataset) -> list[Dataset]:
    return [data, *(data.take(np.flatnonzero(data.cohort == name), name) for name in np.unique(data.cohort))]


def made_up_results(job: Job) -> list[Arrays]:
    """Results shaped as the units' own, so that tables can be timed without the fitting."""
    rng, real = np.random.default_rng(0), job.units[0].call(job.shared)
    real["peak_bytes"] = np.zeros(1)
    return [real | {"scores": rng.integers(100, size=len(real["scores"])) / 100} for _ in job.units]


def derive(work: list[tuple[Job, list[Arrays]]]) -> None:
    found = [job.collect(iter(results)) for job, results in work]
    read = {name: pd.concat([tables[name] for tables in found]) for name in READS}
    compare(read, EXPERIMENTS, ["ppi", "ce"])


def finished_jobs() -> list[tuple[Job, list[Arrays]]]:
    jobs = [plan(data, EXPERIMENTS, 0) for data in with_cohorts(pooled(genes=100))]
    return [(job, made_up_results(job)) for job in jobs]


def main() -> None:
    print_header()
    work = finished_jobs()
    ours = cpu_seconds(partial(derive, work), repeats=2)
    folds = FOLDS * REPEATS * len(EXPERIMENTS["main"].features) * len(work)

    data = pooled()
    fitting = 0.0
    for each in with_cohorts(data):
        units = plan(each, EXPERIMENTS, 0).units
        for first in range(0, REPEATS * len(EXPERIMENTS["main"].features), REPEATS):
            units[first].call(each)  # also prepares what all repeats share
            fitting += REPEATS * cpu_seconds(partial(units[first + 1].call, each))
    print_ratio(f"The tables of {folds:,} folds", "fitting them, scaled", fitting, ours, target=10)

    edges, classed = data.networks["ppi"], data.y != NO_CLASS
    edge_stats(pooled(genes=100))
    theirs = cpu_seconds(
        lambda: [
            roc_auc_score(data.y[classed], data.x[:, edge].sum(axis=1)[classed]) for edge in edges[:SAMPLED]
        ]
    )
    ours = cpu_seconds(partial(edge_stats, data))
    print_ratio(
        f"The AUC of {2 * len(edges):,} edges",
        "scikit-learn, scaled",
        theirs * 2 * len(edges) / SAMPLED,
        ours,
    )


if __name__ == "__main__":
    main()
