"""The linear SVM and the lasso on edges at ACES shape, against scikit-learn on the edge table.

    python -m benchmarks.linear [--samples N] [--genes N]

The baselines would take hours and 8 GB, so they are timed on a few fits to a tenth of the edges, and
multiplied up by the edges and the fits.
"""

import argparse
from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.svm import SVC

from benchmarks.harness import cpu_seconds, print_header, print_ratio
from netassets.core.dataset import Memo
from netassets.models.lasso import C_GRID, fit_lasso
from netassets.models.svm import fit_svm
from netassets.models.tuning import INNER_FOLDS, Split, inner_folds
from netassets.simulation import Simulation, simulate_arrays
from netassets.simulation.arrays import ACES_GENES, ACES_SAMPLES

EVERY = 10  # a baseline is given every tenth edge


def study_size(description: str) -> tuple[int, int]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--samples", type=int, default=ACES_SAMPLES)
    parser.add_argument("--genes", type=int, default=ACES_GENES)
    arguments = parser.parse_args()
    return arguments.samples, arguments.genes


def folds_of(study: Simulation) -> list[Split]:
    return list(RepeatedStratifiedKFold(n_splits=5, n_repeats=10, random_state=0).split(study.x, study.y))


def edge_table(study: Simulation, rows: np.ndarray) -> np.ndarray:
    x = study.x[rows]
    table = x.take(study.edges[::EVERY, 0], axis=1)
    table += x.take(study.edges[::EVERY, 1], axis=1)
    return table


def our_svm(study: Simulation) -> None:
    memo = Memo()
    for train, test in folds_of(study):
        fit_svm(study.x, study.edges, train, study.y[train], 1.0, memo).decision(study.x[test])


def svc_seconds(study: Simulation) -> float:
    """The table once, and fifty times one fold."""
    folds = folds_of(study)
    tables: list[np.ndarray] = []
    building = cpu_seconds(lambda: tables.extend(edge_table(study, rows) for rows in folds[0]))
    machine, y = SVC(kernel="linear"), study.y[folds[0][0]]
    return building + len(folds) * cpu_seconds(lambda: machine.fit(tables[0], y).decision_function(tables[1]))


def our_lasso(study: Simulation) -> None:
    train, test = folds_of(study)[0]
    fit_lasso(study.x, study.edges, train, study.y[train], None, 0).probability(study.x[test])


def liblinear_seconds(study: Simulation) -> float:
    """The table once, and five times one inner fold's six fits. The final fit is not counted."""
    train, tables = folds_of(study)[0][0], []
    inner = train[inner_folds(study.y[train], 0)[0][0]]
    building = cpu_seconds(lambda: tables.append(edge_table(study, inner)))
    models = [LogisticRegression(C=C, l1_ratio=1, solver="liblinear", random_state=0) for C in C_GRID]
    return building + INNER_FOLDS * cpu_seconds(
        lambda: [each.fit(tables[0], study.y[inner]) for each in models]
    )


def main() -> None:
    study = simulate_arrays(*study_size(__doc__))
    our_lasso(simulate_arrays(60, 50))  # imports and compiles
    print_header()
    for job, ours, baseline, theirs, target in [
        ("Linear SVM on edges, 10 x 5 folds", our_svm, "SVC, scaled", svc_seconds, 500),
        ("Lasso on edges, a fold with its inner CV", our_lasso, "liblinear, scaled", liblinear_seconds, 30),
    ]:
        print_ratio(job, baseline, EVERY * theirs(study), cpu_seconds(partial(ours, study)), target)


if __name__ == "__main__":
    main()
