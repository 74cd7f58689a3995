"""Everything that scoring a new patient needs.

Scoring has two steps. A `Scaler` brings new samples to the values that the model was trained on, and a
`Predictor` scores those values. Neither knows the other.
"""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import pandas as pd

from netassets.core.notes import Notes
from netassets.core.storable import stored_as
from netassets.core.target import DEFAULT_LABELS
from netassets.features.contract import Patients, Predictor
from netassets.prediction.calibration import Calibration
from netassets.prediction.new_covariates import Covariate
from netassets.prediction.training_patients import TrainingPatients

SOURCE = "new patients"


@dataclass(frozen=True, eq=False)
class NewSamples:
    """The expression to be scored, and what the user says of its platform."""

    expression: pd.DataFrame  # genes x samples, log2
    cohort: str | None = None  # a training cohort that was measured in the same way
    reference: pd.DataFrame | None = None  # other samples that were: genes x samples, log2
    batches: pd.Series | None = None  # each sample's technical batch, by name


@dataclass(frozen=True, eq=False)
class Scaled:
    """New samples on a model's scale."""

    x: np.ndarray  # samples x the model's genes, with nothing missing
    problem: np.ndarray  # for each sample, why it cannot be scored; "" if it can
    correction: np.ndarray  # for each sample, whose correction it got; "" if none
    absolute: bool  # the values compare with the training patients', and not only with each other
    z_scores: pd.DataFrame  # samples x the genes measured, in standard deviations from the training mean
    # For a model whose score is a formula of the values as given: each sample's score on the scale of the
    # calibration, or NaN if its platform is unknown. None: the score is the calibrated one.
    formula_scores: np.ndarray | None = None

    @classmethod
    def unread(cls, samples: int, genes: int) -> "Scaled":
        """Samples left unscaled, for a model that reads no gene."""
        blank = np.full(samples, "", dtype=object)
        return cls(
            np.zeros((samples, genes), np.float32), blank, blank, True, pd.DataFrame(index=range(samples))
        )


class Scaler(Protocol):
    """A frozen dataclass of plain data, marked with `netassets.core.storable.stored_as`."""

    def scale(self, new: NewSamples, genes: np.ndarray, read: np.ndarray, notes: Notes) -> Scaled:
        """`genes` names the model's columns, and `read` numbers those that can change a score."""


@stored_as("on_some_genes")
@dataclass(frozen=True, eq=False)
class OnSomeGenes:
    """A predictor that was fitted on some of the model's genes."""

    genes: np.ndarray  # their sorted numbers
    predictor: Predictor

    @property
    def cutoff(self) -> float:
        return self.predictor.cutoff

    def score(self, patients: Patients) -> np.ndarray:
        return self.predictor.score(replace(patients, x=patients.x.take(self.genes, axis=1)))

    def genes_read(self) -> np.ndarray:
        return self.genes[self.predictor.genes_read()]


@stored_as("model")
@dataclass(frozen=True, eq=False)
class SavedModel:
    features: str
    classifier: str
    genes: np.ndarray  # the names of the columns that the scaler gives and the predictor counts by
    edges: np.ndarray | None  # the study's network that it was built on, as gene numbers
    covariates: tuple[Covariate, ...]  # those that it reads
    study_covariates: tuple[str, ...]  # the clinical data that a validation compares it with
    scaler: Scaler
    predictor: Predictor
    calibration: Calibration
    horizon: float | None  # years; None where the training patients had classes alone
    threshold: float  # a risk above it is predicted poor
    training_patients: TrainingPatients | None  # None in a file of format 1
    provenance: tuple[tuple[str, str], ...]  # names and values
    labels: tuple[str, str] = DEFAULT_LABELS  # of the class that a higher score stands for, and the other
    endpoint: str | None = None
