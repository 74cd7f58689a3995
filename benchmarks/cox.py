"""Ridge and lasso Cox regression on edges at ACES shape, against glmnet or scikit-survival on the table.

    python -m benchmarks.cox [--samples N] [--genes N]

The peers would take hours and over 10 GB, so each is timed on one fit to a tenth of the edges, and multiplied
up by the edges and the fits. They are given no strata, which would slow them; ours are fitted with them.
The target is against the faster peer.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import cpu_seconds, has_r, peer, print_header, print_ratio, r_prints
from benchmarks.linear import EVERY, edge_table, folds_of, study_size
from netassets.core.dataset import Memo
from netassets.models.cox import fit_ridge_cox
from netassets.models.cox_lasso import SHARES, CoxLassoPath, best_cox_penalty, event_folds, fit_cox_lasso
from netassets.models.linear import by_gene_of
from netassets.models.partial_likelihood import PartialLikelihood
from netassets.models.tuning import INNER_FOLDS, PATIENCE
from netassets.simulation import Simulation, simulate_arrays

LEAST_LASSO = 1e-6  # scikit-survival's solver for wide tables needs some share of the lasso in its penalty


def likelihood_of(study: Simulation, rows: np.ndarray) -> PartialLikelihood:
    return PartialLikelihood(study.time, study.event, np.unique(study.cohort, return_inverse=True)[1]).take(
        rows
    )


def our_ridge(study: Simulation) -> None:
    memo = Memo()
    for train, test in folds_of(study):
        fit_ridge_cox(study.x, study.edges, train, likelihood_of(study, train), 1.0, memo).decision(
            study.x[test]
        )


def our_lasso(study: Simulation) -> None:
    train, test = folds_of(study)[0]
    fit_cox_lasso(study.x, study.edges, train, likelihood_of(study, train), None, 0).decision(study.x[test])


def penalties_tried(study: Simulation, train: np.ndarray) -> np.ndarray:
    """A peer gets the part of the path that our search walks, and is spared the slow rest."""
    by_gene, likelihood = by_gene_of(study.x, train), likelihood_of(study, train)
    penalties = (
        SHARES * CoxLassoPath(by_gene, study.edges, likelihood, np.arange(len(train))).penalty / len(train)
    )
    best = best_cox_penalty(by_gene, study.edges, likelihood, event_folds(likelihood, 0), penalties)
    return penalties[: np.argmax(penalties == best) + PATIENCE + 1]


def glmnet_seconds(study: Simulation, train: np.ndarray, penalties: np.ndarray) -> list[float]:
    """Building the table, one ridge fit, and one inner fold's lasso path."""
    parts = {
        "x": study.x[train].T,
        "edges": study.edges[::EVERY].T + 1,
        "time": study.time[train],
        "event": study.event[train],
        "lambda": penalties,
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, values in parts.items():
            values.astype(np.float64).tofile(Path(folder, name))
        return r_prints(Path(__file__).with_suffix(".R"), folder)


def sksurv_seconds(study: Simulation, train: np.ndarray, penalties: np.ndarray) -> list[float]:
    """The same three, with the same penalties."""
    from sksurv.linear_model import CoxnetSurvivalAnalysis
    from sksurv.util import Surv

    tables, inner = [], np.arange(1, len(train) + 1) % INNER_FOLDS != 0
    building = cpu_seconds(lambda: tables.append(edge_table(study, train)))
    table, y = np.asfortranarray(tables[0], float), Surv.from_arrays(study.event[train], study.time[train])
    ridge = CoxnetSurvivalAnalysis(l1_ratio=LEAST_LASSO, alphas=[table.var(axis=0).sum() / len(train)])
    lasso = CoxnetSurvivalAnalysis(l1_ratio=1.0, alphas=penalties)
    fits = partial(ridge.fit, table, y), partial(lasso.fit, np.asfortranarray(table[inner]), y[inner])
    return [building, *map(cpu_seconds, fits)]


def main() -> None:
    study, small = simulate_arrays(*study_size(__doc__)), simulate_arrays(60, 50)
    train = folds_of(study)[0][0]
    penalties = penalties_tried(study, train)
    peers = {"glmnet": glmnet_seconds} if has_r("glmnet") else {}
    peers |= {"scikit-survival": sksurv_seconds} if peer("sksurv.linear_model") else {}
    ridge, lasso = {}, {}
    for name, seconds in peers.items():
        table, one_ridge, one_path = EVERY * np.array(seconds(study, train, penalties))
        ridge[name], lasso[name] = table + len(folds_of(study)) * one_ridge, table + INNER_FOLDS * one_path
    print_header()
    for job, run, theirs, target in [
        ("Ridge Cox on edges, 10 x 5 folds", our_ridge, ridge, 200),
        ("Lasso Cox on edges, a fold with its inner CV", our_lasso, lasso, 20),
    ]:
        run(small)  # compiles
        ours = cpu_seconds(partial(run, study))
        for name, seconds in theirs.items():
            print_ratio(
                job, f"{name}, scaled", seconds, ours, target if seconds == min(theirs.values()) else None
            )


if __name__ == "__main__":
    main()
