"""Barter's five rankers x three classifiers, per fold, against limma, randomForest and e1071 in R.

Usage: python -m benchmarks.barter [small]. The first shape is that of Barter's ovarian cohort with iRefWeb.
`small` leaves out the second, ACES shape, which takes R several gigabytes.
"""

import itertools
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.harness import cpu_seconds, has_r, print_header, print_ratio, r_prints
from netassets.core.dataset import NO_CLASS, Dataset
from netassets.evaluation.folds import fold_numbers
from netassets.features.fitting import score_fold
from netassets.simulation import simulate_arrays, simulated_dataset
from netassets.study.stages import Experiment

FOLDS, TARGET = 5, 20
SEEDS = itertools.count()  # a fold under a seed that was used before would find its rankings ready
METHODS = Experiment(
    features=["modt", "ppi_median", "ppi_netrank", "ppi_taylor", "ppi_bsswss"],
    classifiers=["rf", "svm_rbf", "dlda"],
    trees=500,
).methods(["ppi"])


def classed(patients: int | None = None, **shape: int) -> Dataset:
    data = simulated_dataset(simulate_arrays(**shape))
    return data.take(np.flatnonzero(data.y != NO_CLASS)[:patients], data.name)


def run_folds(data: Dataset, count: int) -> None:
    fold_of = fold_numbers(data, FOLDS, 0, 0)
    for fold in range(count):
        seed = next(SEEDS)
        train, test = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
        for method in METHODS.values():
            score_fold(method, data, train, test, seed, 0)


def seconds_in_r(data: Dataset, folds: int) -> float:
    with TemporaryDirectory() as name:
        folder = Path(name)
        data.x.tofile(folder / "x.bin")
        pd.DataFrame(data.networks["ppi"]).to_csv(folder / "edges.csv", index=False)
        patients = {"y": data.y, "time": data.time, "fold": fold_numbers(data, FOLDS, 0, 0)}
        pd.DataFrame(patients).to_csv(folder / "patients.csv", index=False)
        return r_prints(Path(__file__).with_suffix(".R"), name, folds)[0]


def compare(data: Dataset, folds: int = FOLDS) -> None:
    run_folds(data, 1)  # compiles, and makes the medians, as R does before its clock starts
    ours = cpu_seconds(lambda: run_folds(data, folds), repeats=2) / folds
    job = f"Barter's 5 rankers x 3 classifiers, a fold of {len(data.x):,} patients"
    print_ratio(job, "vectorised R", seconds_in_r(data, folds), ours, TARGET)


def main(small: bool) -> None:
    if has_r("limma", "randomForest", "e1071", "matrixStats"):
        print_header()
        compare(classed(72, samples=100, genes=12_981, edges=21_049))
        if not small:
            compare(classed(), folds=1)


if __name__ == "__main__":
    main("small" in sys.argv[1:])
