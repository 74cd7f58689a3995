"""Reads each cohort's files."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from netassets.core.jobs import Tables
from netassets.intake.cohort_files import cohort_files
from netassets.pipeline.checks import needs_no_caution
from netassets.pipeline.contract import Files, Inputs, Outputs, Stage
from netassets.pipeline.datasets import expression_table, gene_table_file, in_blocks, read_gene_names
from netassets.prepare.cohort import Cohort
from netassets.schema import TABLES
from netassets.sources.downloads import Downloads
from netassets.study.cohorts import CohortEntry, Outcome
from netassets.study.model import Study

if TYPE_CHECKING:
    from netassets.intake.cohort_join import Joined

MANY_MISSING = 0.05


def declare(study: Study) -> Iterator[Stage]:
    def settings(cohort: str) -> dict[str, Any]:
        return {
            "cohorts": {cohort: study.cohorts[cohort]},
            "outcome": study.outcome.overridden_by(study.cohorts[cohort].outcome).as_written(),
            "covariates": study.covariates,
            "subgroups": study.subgroups,
            "gene_table": study.gene_table,
        }

    def files(cohort: str, downloads: Downloads) -> Files:
        return {cohort: cohort_files(cohort, study.cohorts[cohort], downloads), **gene_table_file(study)}

    yield Stage(
        "raw_expression",
        "inputs",
        "One cohort as read from its files: log2 expression by gene symbol, with each patient's outcome.",
        compute,
        version=3,
        tables=(
            *("raw_expression", "raw_blocks", "raw_positions"),
            *("raw_cohorts", "raw_samples", "covariates", "raw_groups", "input_notes"),
        ),
        settings=settings,
        files=files,
        checks=(has_few_missing_values, needs_no_caution),
        per="cohort",
    )


def compute(
    inputs: Inputs,
    cohorts: dict[str, CohortEntry],
    outcome: dict[str, Any],
    covariates: list[str],
    subgroups: list[str],
    gene_table: Path | None,
    given: "Callable[[str], Joined] | None" = None,
) -> Outputs:
    """`given` hands over a cohort that is in memory, in place of its files."""
    from netassets.intake.cohort import clean_cohort, load_cohort

    name, notes, names = inputs.partition, inputs.new_notes(), read_gene_names(inputs, gene_table)
    rule = Outcome.model_construct(**outcome)
    if given:
        cohort = clean_cohort(name, cohorts[name], given(name), {}, rule, covariates, names, notes, subgroups)
    else:
        cohort = load_cohort(
            name, cohorts[name], inputs.paths(name), rule, covariates, names, notes, subgroups
        )
    genes, samples = cohort.expression.index.to_numpy(object), cohort.samples.index.to_numpy(object)
    matrix = np.ascontiguousarray(cohort.expression), genes, np.full(len(samples), name, object), samples
    values, (blocks, positions) = expression_table("raw_expression", *matrix), in_blocks(*matrix)
    others = {
        "raw_blocks": blocks.assign(cohort=name),
        "raw_positions": positions,
        "input_notes": notes.frame(),
    }
    return replace(values, tables=values.tables | _patient_tables(name, cohort) | others)


def _patient_tables(name: str, cohort: Cohort) -> Tables:
    summary = {
        "cohort": name,
        "patients": len(cohort.samples),
        "genes": len(cohort.expression),
        "missing": np.isnan(cohort.expression.to_numpy()).mean(),
        "already_corrected": cohort.corrected,
        "centre": cohort.centre,
    }
    samples = cohort.samples.reset_index(names="sample").assign(cohort=name)
    return {
        "raw_cohorts": pd.DataFrame([summary]),
        "raw_samples": samples.reindex(columns=TABLES["raw_samples"].names),
        "covariates": _long(cohort.covariates, "covariate").assign(cohort=name),
        "raw_groups": _long(cohort.groups, "variable").assign(cohort=name),
    }


def _long(columns: pd.DataFrame, heading: str) -> pd.DataFrame:
    # The stand-in heading is one that no column can have, which `value` is not.
    long = columns.melt(var_name=heading, value_name="\0", ignore_index=False)
    return long.rename(columns={"\0": "value"}).reset_index(names="sample")


def has_few_missing_values(tables: Tables) -> str | None:
    """At most 5% of the expression values are missing."""
    share = tables["raw_cohorts"]["missing"].item()
    return f"{share:.0%} of the expression values are missing." if share > MANY_MISSING else None
