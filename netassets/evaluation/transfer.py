"""Train on some cohorts, and score the others.

A unit is one method on one training set. Its correction, co-expression graph and model are made from those
rows alone; then each other cohort enters by add-on ComBat.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from netassets.catalogue.feature_types import feature_types
from netassets.catalogue.method import Method
from netassets.core.dataset import Dataset, digest_of
from netassets.core.jobs import Arrays, Job, Tables, Unit
from netassets.core.notes import Notes
from netassets.core.seeds import rng_for, seed_for
from netassets.evaluation.auto_repeats import FEWEST, repeats_for
from netassets.evaluation.folds import FEWEST_IN_A_CLASS, class_counts
from netassets.evaluation.lineup import Label, Lineup
from netassets.evaluation.thresholds import midpoint, needs_midpoint, plain_cutoff
from netassets.evaluation.transfer_tables import OTHERS, TransferScores, transfer_tables
from netassets.features.contract import NotApplicableError, Patients, Predictor
from netassets.features.fitting import applicable, fit_method, patients_of, score_fold
from netassets.networks.coexpression import coexpression_edges
from netassets.prepare.batches import SMALLEST_NEW_BATCH, Moments
from netassets.prepare.cohort import Cohort
from netassets.prepare.correction import (
    Correction,
    cohort_moments,
    cohort_spans,
    fit_correction,
    remove_technical_batches,
)
from netassets.prepare.duplicates import kept_rows, one_per_patient
from netassets.prepare.uncorrected import already_corrected, stack
from netassets.study.stages import AUTO, Transfer

MATRICES_HELD = 3  # work on a training set takes thrice the size of its matrix


@dataclass(frozen=True, eq=False)
class Cohorts:
    """What the units share."""

    data: Dataset  # every row, not yet corrected for cohort, with the networks that are not refitted
    corrected: frozenset[str]
    patient: np.ndarray  # the same number for rows that are the same patient

    def rows_of(self, names: tuple[str, ...]) -> np.ndarray:
        return one_per_patient(self.data, self.patient, names)

    def digest(self, method: Method) -> tuple:
        """A hash of all the data that the method reads."""
        fixed = [name for name in method.features.networks if name in self.data.networks]
        data = self.data.digest(fixed, method.features.reads_covariates, method.features.sets)
        return data, digest_of(self.patient), sorted(self.corrected)

    def moments(self) -> dict[str, Moments]:
        return self.data.memo("moments", lambda: cohort_moments(self.data.x, self.data.cohort))


@dataclass(frozen=True)
class TransferFit:
    """All that decides the models of one method on one training set."""

    cohorts: tuple[str, ...]
    method: Method
    coexpression: tuple[tuple[str, int], ...]  # the k of each network that is refitted
    repeats: int
    threshold: float | str
    seed: int

    def prepare(self, shared: Cohorts) -> tuple[Dataset, Correction]:
        data = shared.data.take(shared.rows_of(self.cohorts), "training")
        correction = fit_correction({name: shared.moments()[name] for name in self.cohorts}, shared.corrected)
        correction.apply(data.x, data.cohort)
        refitted = {name: coexpression_edges(data.x, k) for name, k in self.coexpression}
        return replace(data, networks={**data.networks, **refitted}), correction

    def fit(self, data: Dataset, repeat: int) -> Predictor:
        return fit_method(self.method, data, np.arange(len(data.x)), *self._seeds(repeat))

    def cutoff(self, data: Dataset, predictor: Predictor) -> float:
        if not needs_midpoint(self.method, self.threshold):
            return plain_cutoff(self.method, self.threshold, data.y)

        def fit_and_score(train: np.ndarray, test: np.ndarray) -> np.ndarray:
            return score_fold(self.method, data, train, test, *self._seeds(0)).scores

        rows, rng = np.arange(len(data.x)), rng_for(self.seed, "transfer", "validation", *self.cohorts)
        return midpoint(data, rows, predictor.score(patients_of(data, rows)), fit_and_score, rng)

    def _seeds(self, repeat: int) -> tuple[int, int]:
        name = (*self.cohorts, repeat) if repeat else self.cohorts
        return seed_for(self.seed, "transfer", "fit", *name), seed_for(
            self.seed, "transfer", "shuffle", *name
        )


def plan(
    cohorts: Mapping[str, Cohort],
    everyone: Dataset,
    duplicates: pd.DataFrame,
    coexpression: Mapping[str, int],
    settings: Transfer,
    seed: int,
) -> Job:
    """`everyone` has every row and the networks; `duplicates` is that table; `coexpression` gives each k."""
    methods = {Label(*label): each for label, each in settings.methods(list(everyone.networks)).items()}
    fixed = {name: edges for name, edges in everyone.networks.items() if name not in coexpression}
    data = replace(stack(cohorts, everyone.genes), networks=fixed, gene_sets=everyone.gene_sets)
    remove_technical_batches(data)
    shared = Cohorts(data, already_corrected(cohorts), kept_rows(everyone, duplicates))

    notes = Notes()
    kind = "cohorts were corrected together by their publisher, so holding one out does not undo that"
    notes.add("transfer", kind, sorted(shared.corrected) if len(shared.corrected) > 1 else [])
    uses = _training_sets(shared, settings.matrix, notes)
    digests = {method: shared.digest(method) for method in methods.values()}
    repeats = repeats_for(everyone, settings.repeats)
    units = []
    for (names, cells), (label, method) in product(uses.items(), methods.items()):
        refitted = tuple((name, k) for name, k in coexpression.items() if name in method.features.networks)
        # `auto` spends on what the verdict reads: each cohort held out from all the others.
        in_matrix_only = settings.repeats == AUTO and all(train != OTHERS for train, _ in cells)
        fits = FEWEST if in_matrix_only else repeats
        training = TransferFit(names, method, refitted, fits, settings.threshold, seed)
        tests = tuple(sorted({test for _, test in cells}))
        source = "one cohort" if len(names) == 1 else "all but one cohort"
        kind = f"transfer: {label.features} {label.classifier} from {source}"
        key = ("transfer", digests[method], training, tests)
        memory = MATRICES_HELD * data.x[0].nbytes * len(shared.rows_of(names))
        units.append(Unit(key, partial(_score, training, tests), kind, memory=memory))
    lineup = Lineup(settings, feature_types(list(everyone.networks)), list(methods))
    return Job(shared, units, partial(_collect, shared, uses, lineup, notes))


def _training_sets(
    shared: Cohorts, matrix: bool, notes: Notes
) -> dict[tuple[str, ...], list[tuple[str, str]]]:
    """Each set of training cohorts, with the (train, test) cells that it fills."""
    sizes = {name: rows.stop - rows.start for name, rows in cohort_spans(shared.data.cohort).items()}
    small = [name for name, size in sizes.items() if size < SMALLEST_NEW_BATCH]
    notes.skipped(
        "transfer", f"test cohorts skipped: add-on ComBat needs {SMALLEST_NEW_BATCH} samples", small
    )
    uses: dict[tuple[str, ...], list[tuple[str, str]]] = {}
    for test in sorted(sizes.keys() - small):
        rest = tuple(name for name in sizes if name != test)
        uses.setdefault(rest, []).append((OTHERS, test))
        for name in rest if matrix else ():
            uses.setdefault((name,), []).append((name, test))
    few = [
        names for names in uses if min(class_counts(shared.data.y[shared.rows_of(names)])) < FEWEST_IN_A_CLASS
    ]
    kind = f"training sets skipped: under {FEWEST_IN_A_CLASS} patients in a class"
    notes.skipped("transfer", kind, [" + ".join(names) for names in few])
    # The long units go first, so that no worker is left with one at the end.
    return {names: uses[names] for names in sorted(uses, key=len, reverse=True) if names not in few}


def _score(training: TransferFit, tests: tuple[str, ...], shared: Cohorts) -> Arrays:
    """Each row's score in each repeat, NaN outside the tests, and the cutoff; or why there are none."""
    data, correction = training.prepare(shared)
    rows = np.flatnonzero(np.isin(shared.data.cohort, tests))
    patients = _corrected_to_match(training, correction, shared, rows)
    scores, cutoffs = np.full((training.repeats, len(shared.patient)), np.nan), []
    try:
        applicable(training.method, data)
        for repeat in range(training.repeats):
            predictor = training.fit(data, repeat)
            scores[repeat:, rows] = predictor.score(patients)
            cutoffs.append(training.cutoff(data, predictor))
            if repeat == 1 and np.array_equal(scores[0, rows], scores[1, rows]):
                break  # the method has no randomness, so the later repeats would be the same again
    except NotApplicableError as reason:
        return {"skipped": np.array([str(reason)])}
    return {"scores": scores, "cutoff": np.array([np.mean(cutoffs)])}


def _corrected_to_match(
    training: TransferFit, correction: Correction, shared: Cohorts, rows: np.ndarray
) -> Patients:
    """These rows, of whole test cohorts, after add-on ComBat."""
    patients = patients_of(shared.data, rows)
    for name, span in cohort_spans(patients.cohort).items():
        as_it_is = name in shared.corrected and not shared.corrected.isdisjoint(training.cohorts)
        correction.add_on(name, shared.moments()[name], as_it_is).apply(patients.x[span])
    return patients


def _collect(
    shared: Cohorts,
    uses: dict[tuple[str, ...], list[tuple[str, str]]],
    lineup: Lineup,
    planning_notes: Notes,
    results: Iterator[Arrays],
) -> Tables:
    notes, data = Notes(), shared.data
    notes.rows += planning_notes.rows
    scored: list[TransferScores] = []
    skipped: dict[str, dict[str, None]] = {}
    of_cohort = {name: shared.rows_of((name,)) for name in cohort_spans(data.cohort)}
    for names, cells in uses.items():
        found = {label: next(results) for label in lineup.methods}
        # A patient in both leaves the test side, so that the model does not depend on the test cohort.
        seen = np.isin(shared.patient, shared.patient[shared.rows_of(names)])
        for train, test in cells:
            in_test = of_cohort[test]
            rows = in_test[~seen[in_test]]
            if train == OTHERS:
                kind = "samples not scored in transfer: the same patients are in a training cohort"
                notes.add(test, kind, data.sample[in_test[seen[in_test]]])
            for label, result in found.items():
                if "skipped" in result:
                    skipped.setdefault(result["skipped"][0], {})[f"{label.features} from {train}"] = None
                elif len(rows):
                    scores, cutoff = result["scores"][:, rows], result["cutoff"][0]
                    drawn = lineup.types[label.features].traits.draws_genes
                    scored.append(TransferScores(label, train, test, rows, scores, cutoff, drawn))
    for reason, which in skipped.items():
        notes.skipped("transfer", f"methods skipped: {reason}", which)
    return {**transfer_tables(data, scored, lineup), "input_notes": notes.frame()}
