"""A locked model on a cohort with outcomes: who takes part, and the files that say how it did."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from netassets.api.output_files import FilePath, require_replaceable, require_replaceable_page, write_file
from netassets.api.validation_settings import horizon_of, require_classes
from netassets.catalogue.classifiers import OWN
from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.core.spreadsheet import tab_separated
from netassets.core.target import DEFAULT_LABELS, Labels
from netassets.intake.cohort_batches import read_batches
from netassets.intake.cohort_clinical import ClinicalTable, read_covariates
from netassets.intake.cohort_leaks import refuse_leaking_covariates
from netassets.intake.cohort_outcomes import read_outcomes
from netassets.intake.cohort_patients import kept_rows
from netassets.intake.cohort_twins import require_one_sample_a_patient
from netassets.prediction import scoring
from netassets.prediction.saved_model import NewSamples, SavedModel
from netassets.prediction.validation import SOURCE, validate, without_interval
from netassets.prepare.batches import SMALLEST_NEW_BATCH
from netassets.prepare.cohort import Cohort
from netassets.prepare.duplicates import find_duplicates
from netassets.prepare.target import distinct_endpoints
from netassets.prepare.uncorrected import with_values
from netassets.report.validation.page import KIND, validation_page
from netassets.schema.validation import VALIDATION, Findings, Subject
from netassets.study.cohorts import CohortEntry

PAGE, SCORES, METRICS = "validation.html", "scores.tsv", "validation.tsv"
SCORE_COLUMNS = (*scoring.COLUMNS, "outcome", "time", "event", "left_out")
# Why a sample takes no part, under the row of validation.tsv that counts it. The first that applies is given.
_REASONS = {
    "overlap": "training patient",
    "no_outcome": "not chosen, or no outcome",
    "not_scored": "not scored",
    "replicates": "replicate",
}
_FEWEST_PATIENTS = 4
_AS_OPTIONS = (
    "In `validate`, these settings are options, or keywords in Python: `unit: days` is --unit days, and "
    "`event_values: {...}` is --event-values '{...}'. Any key of "
    "`outcome` can go in --outcome '{key: value}'."
)


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """How a locked model did in one cohort."""

    scores: pd.DataFrame  # `predict`'s table, with each patient's outcome and why a sample was left out
    findings: Findings
    subject: Subject

    @property
    def metrics(self) -> pd.DataFrame:
        """The table of validation.tsv: metric, value, ci_low and ci_high."""
        return self.findings.metrics

    def html(self) -> str:
        return validation_page(self.findings, self.subject).decode()

    def write(self, folder: FilePath) -> None:
        """Write validation.html, scores.tsv and validation.tsv. Only an earlier validation's are replaced."""
        require_free(Path(folder))
        files = {
            PAGE: self.html().encode(),
            SCORES: tab_separated(self.scores),
            METRICS: tab_separated(self.metrics),
        }
        for name, content in files.items():
            write_file(Path(folder) / name, content)

    def __repr__(self) -> str:
        return self.metrics.to_string(index=False, na_rep="", float_format="{:.4g}".format)


def require_free(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --out the name of a folder.")
    require_replaceable_page(folder / PAGE, KIND)
    scores, metrics = ("\t".join(columns).encode() for columns in (SCORE_COLUMNS, VALIDATION.names))
    what = "a table of a validation"
    require_replaceable(folder / SCORES, what, lambda start: start.startswith(scores + b"\n"))
    require_replaceable(folder / METRICS, what, lambda start: start.startswith(metrics + b"\npatients\t"))


def validation_of(
    model: SavedModel,
    new: NewSamples,
    clinical: ClinicalTable,
    entry: CohortEntry,
    covariates: Sequence[str] | None,
    names: tuple[str, str],
    notes: Notes,
) -> Validation:
    """`names` are the model's and the cohort's. `covariates` is by default the study's list."""
    samples, outcome = new.expression.columns, entry.outcome
    assert outcome is not None
    require_classes(model, outcome)
    try:
        rows = kept_rows(clinical, entry.keep, notes, SOURCE)
        outcomes = read_outcomes(rows, outcome, notes, SOURCE, entry.sample_types)
        require_one_sample_a_patient(rows.only(outcomes.index), outcomes)
    except InputError as error:
        raise InputError(f"{error}\n{_AS_OPTIONS}") from None
    rows = rows.only(outcomes.index)
    for name in covariates or ():
        rows.require(name, "covariates")
    compared = read_covariates(
        rows, model.study_covariates if covariates is None else covariates, outcome, notes, SOURCE
    )
    refuse_leaking_covariates(compared, outcomes, names[1])

    # Samples that were set aside, such as normal tissue, must not set the batch correction either.
    aside = clinical.cells.index.difference(outcomes.index)
    expression = new.expression.drop(columns=aside)
    batches = read_batches(rows, entry.batch_column, expression.dropna(axis=1, how="all"), notes, SOURCE)
    new = replace(new, expression=expression, batches=batches)
    read = read_covariates(rows, [each.name for each in model.covariates], outcome, notes, SOURCE)
    scores = scoring.predict(model, new, read, notes).set_index("sample").reindex(samples).join(outcomes)

    has_outcome = scores["outcome"].notna() | (scores["time"].notna() & scores["event"].notna())
    applies = [scores["training_patient"].fillna(False).astype(bool), ~has_outcome, scores["score"].isna()]
    why = pd.Series(np.select(applies, list(_REASONS.values())[:3], ""), samples, dtype="str")
    scores["left_out"] = why.mask(why == "")
    taking_part = samples[scores["left_out"].isna()]
    _require_patients(scores, len(taking_part))

    table = outcomes.loc[taking_part].assign(subtype="")
    if batches is not None:
        table["batch"] = batches
    cohort = {SOURCE: Cohort(expression[taking_part], table, compared.loc[taking_part])}
    data = with_values(cohort, np.empty(0, dtype=object), np.empty((len(taking_part), 0), np.float32))
    replicates = find_duplicates(cohort, data, notes)["sample"]
    scores.loc[replicates, "left_out"] = _REASONS["replicates"]
    data = data.take(np.flatnonzero(~taking_part.isin(replicates)), SOURCE)

    used = scores.loc[data.sample]
    if used["prediction"].isna().any():
        raise InputError(
            f"{len(used)} patients are too few to place the signature's cut between the classes. Name their "
            f"platform with --cohort, or give {SMALLEST_NEW_BATCH} or more of its samples with --reference."
        )
    risk, called = scoring.risks_of(used), (used["prediction"] == model.labels[0]).to_numpy()
    known = risk.to_numpy() if risk.notna().all() else None
    findings = validate(data, used["score"].to_numpy(), called, horizon_of(model), known, notes)
    counts: dict[str, float] = {"patients": len(used), "samples": len(samples)}
    counts |= {metric: (scores["left_out"] == reason).sum() for metric, reason in _REASONS.items()}
    if used["training_patient"].isna().mean() > 0.5:
        counts["overlap"] = np.nan  # none found is not none there
    head = pd.DataFrame([without_interval(*each) for each in counts.items()], columns=VALIDATION.names)
    findings = replace(findings, metrics=pd.concat([head, findings.metrics], ignore_index=True))
    labels = Labels(*model.labels)
    scores["outcome"] = scores["outcome"].map(dict(zip(DEFAULT_LABELS, labels, strict=True)))
    if (
        model.endpoint
        and outcome.endpoint
        and len(distinct_endpoints([model.endpoint, outcome.endpoint])) > 1
    ):
        notes.caution(
            SOURCE, f"endpoint that is not the model's, which is {model.endpoint}", [outcome.endpoint]
        )
    by_time = outcome.column is None and outcomes["time"].notna().any()
    subject = Subject(
        model=names[0],
        method=model.features if model.classifier == OWN else f"{model.features}, {model.classifier}",
        genes=len(model.predictor.genes_read()),
        horizon=horizon_of(model),
        labels=labels,
        threshold=model.threshold,
        provenance=model.provenance,
        cohort=names[1],
        endpoint=outcome.endpoint,
        window=outcome.window if by_time else None,
        notes=tuple(notes.rows),
        corrections=tuple(used["correction"].dropna().unique()),
        formula=bool((used["score_kind"] == scoring.FORMULA).any()),
    )
    return Validation(scores.reset_index(names="sample")[list(SCORE_COLUMNS)], findings, subject)


def _require_patients(scores: pd.DataFrame, left: int) -> None:
    if left < _FEWEST_PATIENTS:
        reasons = "; ".join(f"{why}: {count}" for why, count in scores["left_out"].value_counts().items())
        raise InputError(
            f"Only {left} of the {len(scores)} samples can validate the "
            f"model ({reasons or 'none left out'}). "
            "Give a cohort with outcomes that the model was not trained on."
        )
