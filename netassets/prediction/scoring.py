"""Scores for new patients, from a saved model."""

import numpy as np
import pandas as pd

from netassets.core.notes import Notes
from netassets.features.contract import Patients
from netassets.prediction.new_covariates import checked_covariates
from netassets.prediction.saved_model import SOURCE, NewSamples, SavedModel, Scaled

RISK = "risk"  # the chance of a poor outcome
RELATIVE = "relative"  # orders the patients who were scored together, and is no one's chance
FORMULA = "signature"  # the sum of a signature's weights times the values as given
COLUMNS = ("sample", "score", "prediction", "score_kind", "training_patient", "correction", "note")
FORMULA_COLUMNS = (*COLUMNS, "risk")


def predict(
    model: SavedModel, new: NewSamples, covariates: pd.DataFrame | None, notes: Notes
) -> pd.DataFrame:
    """A row of `COLUMNS` for each sample. One that cannot be scored has only a `note`, which says why.

    `covariates` is indexed by sample.
    """
    samples, read = new.expression.columns, model.predictor.genes_read()
    table, problem = checked_covariates(model.covariates, covariates, samples, notes)
    if len(read):
        scaled = model.scaler.scale(new, model.genes, read, notes)
    else:
        scaled = Scaled.unread(len(samples), len(model.genes))
    problem = np.where(scaled.problem == "", problem, scaled.problem)
    patients = Patients(scaled.x, np.full(len(samples), SOURCE, dtype=object), table)
    raw = model.predictor.score(patients)
    is_formula = scaled.formula_scores is not None
    risk = model.calibration.risk(raw if scaled.formula_scores is None else scaled.formula_scores)
    called = pd.Series(np.where(risk > model.threshold, *model.labels), dtype="str").mask(np.isnan(risk))
    columns = (
        samples,
        raw if is_formula else risk,
        called,
        FORMULA if is_formula else RISK if scaled.absolute else RELATIVE,
        _training_patients(model, scaled),
        pd.Series(scaled.correction, dtype="str").replace("", np.nan),
        pd.Series(problem, dtype="str").replace("", np.nan),
    )
    scored = pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))
    scored.loc[problem != "", list(COLUMNS[1:-1])] = np.nan
    if is_formula:
        scored["risk"] = np.where(scaled.absolute & (problem == ""), risk, np.nan)
    _note(scored, model, notes)
    return scored


def risks_of(scored: pd.DataFrame) -> pd.Series:
    """From a table of `predict`: each sample's risk, or NaN where it has none."""
    return scored["risk"] if "risk" in scored else scored["score"].where(scored["score_kind"] == RISK)


def _training_patients(model: SavedModel, scaled: Scaled) -> pd.arrays.BooleanArray:
    if model.training_patients is None:
        return pd.array([None] * len(scaled.x), dtype="boolean")
    return model.training_patients.find(scaled.z_scores)


def _note(scored: pd.DataFrame, model: SavedModel, notes: Notes) -> None:
    for why, samples in scored.groupby("note")["sample"]:
        notes.caution(SOURCE, f"samples not scored ({why})", samples)
    scored = scored[scored["score"].notna()]
    for name, samples in scored.groupby("correction")["sample"]:
        notes.add(SOURCE, f"samples given the batch correction of: {name}", [], len(samples))
    kind = (
        "scores are an order of these patients, and not risks: nothing ties their platform to the training "
        "cohorts'. For risks, give other, unselected samples from that platform with --reference"
    )
    notes.caution(SOURCE, kind, [], (scored["score_kind"] == RELATIVE).sum())
    kind = (
        "scores have no prediction: the cut between the classes depends on the platform. Name a training "
        "cohort of the same platform with --cohort, or give 10 or more of its samples with --reference"
    )
    notes.add(SOURCE, kind, [], scored["prediction"].isna().sum())
    trained_on = scored["training_patient"]
    kind = "samples are training patients: their scores are no test of the model"
    notes.caution(SOURCE, kind, scored["sample"][trained_on.fillna(False)])
    why = (
        "the file has too few genes, or too few samples to put them on one scale"
        if model.training_patients
        else "the model is from 0.1.0; run its study again"
    )
    notes.add(SOURCE, f"samples not checked for training patients: {why}", [], trained_on.isna().sum())
