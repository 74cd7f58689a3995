"""From a cohort's files to a clean Cohort."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.core.target import FIVE_YEARS
from netassets.intake.clinical_files import read_clinical
from netassets.intake.cohort_batches import read_batches, with_barcode_plates
from netassets.intake.cohort_clinical import ClinicalTable, read_categories, read_covariates, read_listed
from netassets.intake.cohort_genes import gene_matrix
from netassets.intake.cohort_join import Joined, join
from netassets.intake.cohort_leaks import clinical_rows, refuse_leaking_covariates
from netassets.intake.cohort_matrix import cohort_matrix, lone_matrix
from netassets.intake.cohort_outcomes import read_outcomes
from netassets.intake.cohort_patients import kept_rows
from netassets.intake.cohort_twins import require_one_sample_a_patient
from netassets.prepare.cohort import Cohort
from netassets.prepare.gene_names import GeneNames
from netassets.prepare.samples import require_distinct
from netassets.sources.aces import read_annotation
from netassets.sources.matrix import Hints, Matrix
from netassets.study.cohorts import CohortEntry, Outcome, Scale


def load_cohort(
    name: str,
    entry: CohortEntry,
    files: Mapping[str, Path],
    outcome: Outcome,
    covariates: Sequence[str],
    names: GeneNames,
    notes: Notes,
    subgroups: Sequence[str] = (),
) -> Cohort:
    """`files` are those of `cohort_files`. `outcome` is the study's, which the entry may override."""
    outcome = outcome.overridden_by(entry.outcome)
    paths = [path for role, path in files.items() if role.startswith("clinical")]
    tables = read_clinical(paths, entry, outcome, notes, name)
    matrix = cohort_matrix(entry, files, tables, names, outcome, [*covariates, *subgroups])
    joined = join(matrix, tables, entry, notes, name)
    return clean_cohort(name, entry, joined, files, outcome, covariates, names, notes, subgroups)


def clean_cohort(
    name: str,
    entry: CohortEntry,
    joined: Joined,
    files: Mapping[str, Path],
    outcome: Outcome,
    covariates: Sequence[str],
    names: GeneNames,
    notes: Notes,
    subgroups: Sequence[str],
) -> Cohort:
    """From a matrix and its clinical table, whether they come from files or from Python."""
    matrix, clinical = joined.matrix, joined.clinical
    if "annotation" in files:
        clinical, outcome = _with_aces_annotation(joined, files["annotation"], entry, outcome)
    clinical = kept_rows(with_barcode_plates(clinical), _choice(matrix, entry, name), notes, name)
    samples = read_outcomes(clinical, outcome, notes, name, entry.sample_types)
    _require_several(name, samples.index)
    position = {sample: at for at, sample in enumerate(matrix.columns)}
    spelt = _table_spelling(samples.index, joined.spelling)
    columns = {theirs: position[ours] for ours, theirs in zip(samples.index, spelt, strict=True)}
    clinical = replace(clinical, cells=clinical.cells.loc[samples.index].set_axis(spelt))
    samples = samples.set_axis(spelt).assign(subtype=_subtypes(clinical, entry, notes, name))
    listed = read_covariates(clinical, covariates, outcome, notes, name)
    refuse_leaking_covariates(listed, samples, name)
    not_genes = clinical_rows(matrix, columns, clinical, samples, outcome, names)
    expression = gene_matrix(
        matrix, columns, names, entry.scale, files.get("probes"), notes, name, not_genes, entry.placeholders
    )
    index = expression.columns
    _require_several(name, index)
    samples, listed = samples.reindex(index), listed.reindex(index)
    if (batches := read_batches(clinical, entry.batch_column, expression, notes, name)) is not None:
        samples["batch"] = batches
    groups = read_listed(clinical, subgroups, "columns of `subgroups`", notes, name).reindex(index)
    cohort = Cohort(expression, samples, listed, matrix.corrected, groups=groups, centre=entry.centre)
    require_one_sample_a_patient(clinical, samples, cohort)
    return cohort


def load_expression(
    path: Path, names: GeneNames, notes: Notes, scale: Scale | None = None, probes: Path | None = None
) -> pd.DataFrame:
    """Genes x samples of a file with no clinical table. Samples in rows are told by the genes' names."""
    matrix = lone_matrix(path, names, notes, Hints(of_probes=probes is not None))
    require_distinct(matrix.columns, str(path))
    samples = {sample: at for at, sample in enumerate(matrix.columns)}
    return gene_matrix(matrix, samples, names, scale or "auto", probes, notes, path.name)


def _with_aces_annotation(
    joined: Joined, path: Path, entry: CohortEntry, outcome: Outcome
) -> tuple[ClinicalTable, Outcome]:
    added = read_annotation(path, joined.matrix.columns, entry.study).set_axis(joined.matrix.columns)
    # At 5 years the published classes stand: they count a relapse on that very day as poor.
    if (outcome.poor_before, outcome.good_after) == FIVE_YEARS and not outcome.column:
        timed = {"time": "time"} if "time" in added else {}
        outcome = outcome.model_copy(update={"column": "outcome", "unit": "years", "labels": None, **timed})
    return replace(joined.clinical, cells=joined.clinical.cells.join(added)), outcome


def _table_spelling(samples: pd.Index, spelling: Mapping[str, str]) -> pd.Index:
    """The clinical table has the original names, which R and other tools rewrite."""
    spelt = samples.map(lambda sample: spelling.get(sample, sample))
    return spelt.where(~spelt.duplicated(keep=False), samples)


def _choice(matrix: Matrix, entry: CohortEntry, name: str) -> dict[str, list[str]]:
    """The entry's `keep`, and its platform where one file has samples of several."""
    platforms = matrix.platform.split(", ") if matrix.platform else []
    if (entry.platform and platforms and entry.platform not in platforms) or (
        len(platforms) > 1 and not entry.platform
    ):
        raise InputError(
            f"Cohort {name}: the samples of {matrix.path} are on {' and '.join(platforms)}. "
            f"Choose one, as in `platform: {platforms[0]}`."
        )
    several = len(platforms) > 1 and matrix.clinical is not None and "platform" in matrix.clinical
    return entry.keep | ({"platform": [entry.platform]} if several and entry.platform else {})


def _require_several(name: str, samples: pd.Index) -> None:
    if len(samples) < 2:
        raise InputError(
            f"Cohort {name} has {'only one sample (' + samples[0] + ')' if len(samples) else 'no samples'}. "
            "Batch correction needs at least two: add its other samples, or remove it from the study."
        )


def _subtypes(clinical: ClinicalTable, entry: CohortEntry, notes: Notes, name: str) -> pd.Series:
    heading = entry.subtype_column
    column = clinical.require(heading, "subtype_column") if heading else clinical.find("subtype")
    if column is None:
        return pd.Series(np.nan, clinical.cells.index, dtype="str")
    return read_categories(column, notes, name)
