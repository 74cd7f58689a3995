"""The units of cross-validation: one repeat of one method on one dataset, and the memory of one fold."""

import tracemalloc
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from time import thread_time
from typing import NamedTuple

import numpy as np

from netassets.catalogue.method import Method
from netassets.core.dataset import Dataset, Memo
from netassets.core.jobs import Arrays, Unit
from netassets.core.seeds import rng_for, seed_for
from netassets.evaluation.folds import fold_numbers, validation_part
from netassets.evaluation.thresholds import midpoint
from netassets.features.contract import NotApplicableError
from netassets.features.estimator import table_bytes
from netassets.features.fitting import FoldResult, score_fold
from netassets.stats.metrics import optimal_threshold
from netassets.stats.stability import TOPS

TRIAL_TREES = 25


class Repeat(NamedTuple):
    number: int  # from 1; it decides the folds
    again: bool = False  # a refit: the same folds with other seeds, which shows a method's own randomness


REFIT = Repeat(1, again=True)


class Fold(NamedTuple):
    test: np.ndarray
    scores: np.ndarray
    cutoff: float  # NaN unless the scheme finds it by fitting
    selection: np.ndarray
    seconds: float


@dataclass(frozen=True)
class Scheme:
    """All that decides the scores of a dataset's repeats. It holds no label, so experiments can share it."""

    method: Method
    folds: int
    optimal: bool  # whether part of each training set is set aside to choose the threshold
    seed: int
    midpoint: bool = False  # whether a second fit finds the score midway between the classes

    def units(self, data: Dataset, repeats: int, kind: str) -> list[Unit]:
        return [self.unit(data, Repeat(number), kind) for number in range(1, repeats + 1)]

    def unit(self, data: Dataset, repeat: Repeat, kind: str) -> Unit:
        small = self._small()
        times = self.folds * (self.method.trees or 1) / (small.method.trees or 1)
        call, trial = partial(run_repeat, self, repeat), partial(_first_fold, small)
        return Unit((*self._key(data), repeat), call, kind, (trial, times), table_bytes(self.method, data))

    def memory_unit(self, data: Dataset, kind: str) -> Unit:
        """The tracer counts the whole process and slows all of it, so this unit runs alone."""
        key, call = (*self._key(data), "memory"), partial(_peak_memory, self)
        return Unit(key, call, f"{kind}, memory", alone=True)

    def _key(self, data: Dataset) -> tuple:
        features = self.method.features
        return "cv", data.name, data.digest(features.networks, features.reads_covariates, features.sets), self

    def _small(self) -> "Scheme":
        """The same with a smaller forest, where nearly all of the time goes into its trees."""
        if self.method.features.kind not in ("gene", "edge") or (self.method.trees or 0) <= TRIAL_TREES:
            return self
        return replace(self, method=self.method.with_trees(TRIAL_TREES))


def run_repeat(scheme: Scheme, repeat: Repeat, data: Dataset) -> Arrays:
    """Every patient's held-out score, with each fold's cutoff, selection and time; or why there are none."""
    fold_of = fold_numbers(data, scheme.folds, repeat.number, scheme.seed)
    # The refit takes no forest or signature size from another method, so it gives the times in `costs`.
    shared = None if repeat.again else data.memo(("fits", data.digest()), Memo)
    try:
        done = [_run_fold(scheme, repeat, data, fold_of, fold, shared) for fold in range(scheme.folds)]
    except NotApplicableError as reason:
        return {"skipped": np.array([str(reason)])}
    scores = np.empty(len(fold_of))
    for result in done:
        scores[result.test] = result.scores
    return {
        "scores": scores,
        "cutoffs": np.array([result.cutoff for result in done], dtype=float),
        "selections": np.concatenate([result.selection for result in done]).astype(str),
        "selection_sizes": np.array([len(result.selection) for result in done]),
        "seconds": np.array([result.seconds for result in done]),
    }


def _first_fold(scheme: Scheme, data: Dataset) -> None:
    with suppress(NotApplicableError):  # a run skips such a method, with a note
        _run_fold(scheme, Repeat(1), data, fold_numbers(data, scheme.folds, 1, scheme.seed), 0)


def _peak_memory(scheme: Scheme, data: Dataset) -> Arrays:
    """The most bytes that one fold holds at once, by Python's tracer, which sees NumPy's and Numba's too."""
    _first_fold(scheme._small(), data)  # compiles the kernels, and makes what all folds share
    already_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        tracemalloc.reset_peak()
        before = tracemalloc.get_traced_memory()[0]
        _first_fold(scheme, data)
        return {"peak_bytes": np.array([tracemalloc.get_traced_memory()[1] - before], dtype=float)}
    finally:
        if not already_tracing:
            tracemalloc.stop()


def _run_fold(
    scheme: Scheme, repeat: Repeat, data: Dataset, fold_of: np.ndarray, fold: int, shared: Memo | None = None
) -> Fold:
    start = thread_time()
    draw = ("again",) if repeat.again else ()
    name = (data.name, scheme.folds, repeat.number, fold, *draw)
    seeds = seed_for(scheme.seed, "fit", *name), seed_for(scheme.seed, "shuffle", repeat.number, *draw)

    def fit_and_score(train: np.ndarray, test: np.ndarray) -> FoldResult:
        result = score_fold(scheme.method, data, train, test, *seeds, shared)
        if not np.isfinite(result.scores).all():
            raise FloatingPointError(f"{scheme.method} gave scores that are not finite on {data.name}")
        return result

    train, test = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
    also_scored, cutoff = train if scheme.midpoint else train[:0], np.nan
    if scheme.optimal:
        also_scored = validation_part(data, train, rng_for(scheme.seed, "validation", *name))
        train = np.setdiff1d(train, also_scored, assume_unique=True)
    result = fit_and_score(train, np.concatenate([test, also_scored]))
    scores, other_scores = np.split(result.scores, [len(test)])
    if scheme.optimal:
        # A score at the threshold is poor, so the cutoff is the number just below it.
        cutoff = np.nextafter(optimal_threshold(data.y[also_scored], other_scores), -np.inf)
    elif scheme.midpoint:
        rng = rng_for(scheme.seed, "validation", *name)
        cutoff = midpoint(data, train, other_scores, lambda *rows: fit_and_score(*rows).scores, rng)
    kept = max(scheme.method.top or 0, *TOPS)
    return Fold(test, scores, cutoff, result.selection[:kept], thread_time() - start)
