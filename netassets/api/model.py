"""A saved model, for Python programs and the command line alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from netassets.api.frames import as_table
from netassets.api.new_patients import Reader
from netassets.api.output_files import FilePath
from netassets.api.validation_settings import cohort_settings, outcome_table
from netassets.core.errors import InputError
from netassets.core.notes import Notes, warn_of
from netassets.intake.cohort_batches import read_batches
from netassets.intake.cohort_clinical import ClinicalTable, read_covariates
from netassets.intake.gene_table import load_gene_names
from netassets.prediction import model_file, scoring
from netassets.prediction.saved_model import SOURCE, NewSamples, SavedModel
from netassets.prediction.signature_scaler import SignatureScaler
from netassets.prepare.gene_names import GeneNames
from netassets.study.cohorts import Outcome

if TYPE_CHECKING:
    from netassets.api.validation import Validation


def load_model(path: FilePath, gene_table: FilePath | None = None) -> "Model":
    """Open a model file. `gene_table` is the one that its study had, if any."""
    names = load_gene_names(Path(gene_table) if gene_table else None)
    return Model(model_file.load(Path(path)), names, Path(path).name)


def model_from_bytes(content: bytes, name: str) -> "Model":
    return Model(model_file.from_bytes(content, Path(name)), load_gene_names(None), name)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A locked model: nothing that it is given changes it. For research, not for clinical decisions."""

    saved: SavedModel
    gene_names: GeneNames
    name: str

    @property
    def genes(self) -> list[str]:
        """The genes that can change a score."""
        return self.saved.genes[self.saved.predictor.genes_read()].tolist()

    @property
    def horizon(self) -> float | None:
        """A risk is that of the event within this many years. None if the model learnt from classes alone."""
        return self.saved.horizon

    @property
    def labels(self) -> tuple[str, str]:
        """The class that a higher score stands for, and the other."""
        return self.saved.labels

    @property
    def threshold(self) -> float:
        """A risk above it is given the first of `labels`."""
        return self.saved.threshold

    def __repr__(self) -> str:
        return f"<netassets model {self.name}: {self.saved.features}, {len(self.genes):,} genes>"

    def predict(
        self,
        X: Any,
        *,
        cohort: str | None = None,
        reference: Any = None,
        clinical: Any = None,
        batch_column: str | list[str] | None = None,
        sample_column: str | None = None,
        probes: FilePath | None = None,
        scale: str | None = None,
        reading: Mapping[str, Any] | None = None,
        notes: Notes | None = None,
    ) -> pd.DataFrame:
        """The table that `netassets predict` writes: a row for each sample, with the index of `X`.

        `X` and `reference` are samples x genes (a DataFrame or an AnnData), or paths. `clinical` is a
        DataFrame indexed by sample, or a path. The other options are those of the command.
        Cautions are raised as warnings, unless `notes` is given to gather all notes.
        """
        gathered = Notes() if notes is None else notes
        reader = Reader(self.gene_names, self.saved.genes, gathered, scale, probes, sample_column, reading)
        new = self._new_samples(reader, X, cohort, reference)
        rows = None
        if batch_column and clinical is None:
            raise InputError("--batch-column names a column of a clinical table. Give one with --clinical.")
        if clinical is not None and (self.saved.covariates or batch_column):
            rows = reader.clinical(clinical, X, new.expression.columns)
            measured = new.expression.dropna(axis=1, how="all")
            new = replace(new, batches=read_batches(rows, batch_column or False, measured, gathered, SOURCE))
        elif clinical is not None:
            gathered.add(SOURCE, "clinical table not used: the model reads no covariate", [], 1)
        scores = self._scores(new, rows, gathered)
        if notes is None:
            warn_of(gathered)
        return (
            scores if isinstance(X, str | PathLike) else scores.set_axis(as_table(X, "X").index.rename(None))
        )

    def explain(
        self,
        X: Any,
        *,
        cohort: str | None = None,
        reference: Any = None,
        probes: FilePath | None = None,
        scale: str | None = None,
        reading: Mapping[str, Any] | None = None,
    ) -> pd.DataFrame:
        """For a signature: each gene's share of each sample's score, as `predict --explain` writes."""
        scaler = self.saved.scaler
        if not isinstance(scaler, SignatureScaler):
            raise InputError(
                f"The score of {self.name} is no sum over genes, so they have no shares of it. Use the "
                "signature.netassets of the same results."
            )
        reader = Reader(self.gene_names, self.saved.genes, Notes(), scale, probes, reading=reading)
        return scaler.explain(self._new_samples(reader, X, cohort, reference), self.saved.genes)

    def validate(
        self,
        X: Any,
        y: Any,
        *,
        out: FilePath | None = None,
        covariates: Sequence[str] | None = None,
        cohort: str | None = None,
        reference: Any = None,
        sample_column: str | None = None,
        probes: FilePath | None = None,
        scale: str | None = None,
        reading: Mapping[str, Any] | None = None,
        keep: Mapping[str, Any] | None = None,
        sample_types: str | None = None,
        batch_column: str | list[str] | bool | None = None,
        notes: Notes | None = None,
        **outcome: Any,
    ) -> "Validation":
        """Judge the model on a cohort with outcomes, as `netassets validate` does.

        `y` is a clinical table with `time` and `event` (a DataFrame indexed by sample, or a path), or two
        labels, of which 1 is the event. `outcome` takes the keys of a study's `outcome`, such as
        `unit="months"`. `covariates` names the columns of `y` that the score should add to. With `out`, the
        page and the tables are written to that folder.
        """
        from netassets.api import validation  # its statistics and figures are slow to import

        gathered = Notes() if notes is None else notes
        reader = Reader(self.gene_names, self.saved.genes, gathered, scale, probes, sample_column, reading)
        settings = {"keep": keep, "sample_types": sample_types, "batch_column": batch_column}
        cohort_settings(self.saved, outcome, **settings)  # a mistake shows before the slow reading
        new = self._new_samples(reader, X, cohort, reference)
        from_file = isinstance(X, str | PathLike)
        if from_file and not isinstance(y, pd.Series | pd.DataFrame) and not _paths(y):
            raise InputError(
                "The samples of a file are matched by name. Give y as a Series indexed by sample."
            )
        table, implied = (y, {}) if _paths(y) else outcome_table(y, self.labels, new.expression.columns)
        entry = cohort_settings(self.saved, implied | outcome, **settings)
        clinical = reader.clinical(table, X, new.expression.columns, entry.outcome)
        names = self.name, "/".join(Path(X).absolute().parts[-2:]) if from_file else "a new cohort"
        listed = [covariates] if isinstance(covariates, str) else covariates
        result = validation.validation_of(self.saved, new, clinical, entry, listed, names, gathered)
        if out is not None:
            result.write(out)
        if notes is None:
            warn_of(gathered)
        return result

    def _new_samples(self, reader: Reader, X: Any, cohort: str | None, reference: Any) -> NewSamples:
        if isinstance(X, pd.DataFrame) and X.index.isin(self.genes).sum() > X.columns.isin(self.genes).sum():
            raise InputError("X has genes as its rows. Give samples x genes, as X.T.")
        others = None if reference is None else reader.expression(reference, "reference")
        return NewSamples(reader.expression(X), cohort, others)

    def _scores(self, new: NewSamples, rows: ClinicalTable | None, notes: Notes) -> pd.DataFrame:
        names = [each.name for each in self.saved.covariates]
        covariates = None if rows is None else read_covariates(rows, names, Outcome(), notes, SOURCE)
        return scoring.predict(self.saved, new, covariates, notes)


def _paths(given: Any) -> bool:
    several = given if isinstance(given, list | tuple) else [given]
    return isinstance(given, str) or (
        len(several) > 0 and all(isinstance(each, PathLike) for each in several)
    )
