"""What every feature method is given, and what it gives back.

A method is declared in `netassets.catalogue.feature_methods`. The module named there defines one of

    select(training, method) -> Selection     to hand columns to any classifier
    fit(training, method) -> Predictor        if it brings its own model

With `fit`, it may add `score(training, method, test) -> Scored`, a shorter way to the same scores.
A ranker of genes or hubs also defines `items(n_genes, edges)`, the gene numbers that it can rank.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd
from scipy import sparse

from netassets.core.dataset import Memo

PROBABILITY_CUTOFF, DECISION_CUTOFF = 0.5, 0.0


class NotApplicableError(Exception):
    """This method cannot run on this dataset. The message is the reason, for users to read."""


@dataclass(frozen=True, eq=False)
class Patients:
    """What may be known of patients who are to be scored: no outcome."""

    x: np.ndarray  # samples x genes
    cohort: np.ndarray
    covariates: pd.DataFrame

    def take(self, rows: np.ndarray) -> "Patients":
        return Patients(self.x[rows], self.cohort[rows], self.covariates.take(rows))


@dataclass(frozen=True, eq=False)
class GeneSets:
    """The sets that have a measured gene."""

    terms: np.ndarray
    members: sparse.csr_array  # sets x genes: 1, or the gene's weight
    weighted: bool
    memo: Memo = field(default_factory=Memo)  # for outcome-blind values of these sets and the patients


@dataclass(frozen=True, eq=False)
class Training:
    """The training part of a dataset. It holds no outcome of any other sample, so none can leak."""

    patients: Patients  # every row of the dataset, so that outcome-blind work is shared between folds
    genes: np.ndarray
    stratum: np.ndarray  # of every row: patients are compared only within their cohort and batch
    rows: np.ndarray  # the training rows that have a class
    y: np.ndarray  # of `rows`: 1 poor, 0 good
    timed: np.ndarray  # the training rows with a time and an event, with or without a class
    time: np.ndarray  # of `timed`
    event: np.ndarray  # of `timed`
    edges: np.ndarray | None  # the method's network, shuffled if it asks for that
    seed: int
    memo: Memo  # for outcome-blind values that depend on `patients` alone
    network_memo: Memo  # for outcome-blind values that depend on `patients` and `edges`
    sets: GeneSets | None = None  # the method's collection or signature, relabelled if it asks for that
    # For what is fitted on these rows, `edges` and `seed`, so that methods with a part in common fit it once.
    fits: Memo = field(default_factory=Memo)

    def part(self, places: np.ndarray) -> "Training":
        """An inner fold's training part: these places in `rows`, and the timed rows that have no class."""
        return self.without(np.delete(self.rows, places))

    def without(self, held_out: np.ndarray) -> "Training":
        """The training part less these rows of the dataset."""
        classed, timed = ~np.isin(self.rows, held_out), ~np.isin(self.timed, held_out)
        return replace(
            self,
            rows=self.rows[classed],
            y=self.y[classed],
            timed=self.timed[timed],
            time=self.time[timed],
            event=self.event[timed],
            fits=Memo(),
        )


class Columns(Protocol):
    """How expression becomes a classifier's columns: plain data, marked like a `Predictor`."""

    def of(self, x: np.ndarray) -> np.ndarray:
        """Samples x columns. A sample's values do not depend on the other samples."""

    def genes_behind(self, columns: np.ndarray) -> np.ndarray:
        """The sorted numbers of the genes that these columns are made from."""


@dataclass(frozen=True, eq=False)
class Selection:
    """What a method hands to a classifier."""

    columns: Columns
    table: np.ndarray  # `columns.of` every row of the dataset; methods often have it at hand
    edges: np.ndarray | None = None  # the features are sums of these pairs of columns; None: the columns
    ranking: np.ndarray | None = None  # a ranker's items, as numbers of genes or of sets, best first
    table_memo: Memo = field(default_factory=Memo)  # for outcome-blind values of `table`
    edges_memo: Memo = field(default_factory=Memo)  # and of `table` with `edges`


class Scored(NamedTuple):
    scores: np.ndarray
    cutoff: float
    ranking: np.ndarray | None  # as in Selection


class Predictor(Protocol):
    """A fitted method: a frozen dataclass of plain data, marked with `netassets.core.storable.stored_as`."""

    @property
    def cutoff(self) -> float:
        """Scores above this are predicted poor: 0.5 for probabilities, 0 for decision values."""

    def score(self, patients: Patients) -> np.ndarray:
        """One score a patient, higher for poor, that does not depend on the other patients."""

    def genes_read(self) -> np.ndarray:
        """The sorted numbers of the genes that can change a score."""
