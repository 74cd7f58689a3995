"""Choosing a penalty by cross-validation inside a training part."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from sklearn.metrics import roc_auc_score

from netassets.core.dealing import deal
from netassets.stats.metrics import auc

INNER_FOLDS = 5
# The published methods with a classifier of their own walk down from the penalty that selects nothing.
PATH = 0.7 ** np.arange(1, 15)
PATIENCE = 3
SMALLEST_PENALTY = 1e-12  # where a path starts if no column is related to the classes at all

Split = tuple[np.ndarray, np.ndarray]


class Path(Protocol):
    """A penalised model on some rows of a table. Each solution is the start of the next."""

    def solve(self, penalty: float, exact: bool) -> None:
        """Move to the optimum: exactly, or near enough to rank held-out rows."""

    def decision(self, rows: np.ndarray) -> np.ndarray: ...


def inner_folds(y: np.ndarray, seed: int) -> list[Split]:
    """Stratified (train, test) positions: fewer than five for a rare class, none for a class of one."""
    return deal_folds(y, min(INNER_FOLDS, np.bincount(y, minlength=2).min()), seed)


def deal_folds(y: np.ndarray, count: int, seed: int) -> list[Split]:
    """So many (train, test) positions, stratified by the values of `y`. One fold is none."""
    if count < 2:
        return []
    fold = deal(np.random.default_rng(seed).permutation(len(y)), count, y)
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(count)]


def best_penalty(
    path_on: Callable[[np.ndarray], Path],
    y: np.ndarray,
    folds: Sequence[Split],
    penalties: np.ndarray,
    patience: int,
    weights: np.ndarray | None = None,
) -> tuple[float, float]:
    """The first of the falling `penalties` with the highest mean held-out AUC, and that AUC.

    The walk ends after `patience` steps without a gain. With no folds it is the middle penalty.
    """
    if not folds:
        return float(penalties[len(penalties) // 2]), 0.5
    paths = [(path_on(train), test) for train, test in folds]

    def held_out_auc(rows: np.ndarray, scores: np.ndarray) -> float:
        if weights is None:
            return auc(y[rows], scores)
        return roc_auc_score(y[rows], scores, sample_weight=weights[rows])

    def mean_auc(penalty: float) -> float:
        for path, _ in paths:
            path.solve(penalty, exact=False)
        return float(np.mean([held_out_auc(test, path.decision(test)) for path, test in paths]))

    return first_best(penalties, mean_auc, patience)


def first_best(penalties: np.ndarray, merit: Callable[[float], float], patience: int) -> tuple[float, float]:
    """The first penalty with the highest merit, and that merit. It gives up `patience` steps after it."""
    merits: list[float] = []
    for penalty in penalties:
        # Rounded, so that equal merits are equal whatever the order in which they were summed.
        merits.append(round(merit(penalty), 12))
        if len(merits) - np.argmax(merits) > patience:
            break
    return float(penalties[np.argmax(merits)]), max(merits)
