"""Puts the cohorts together, and corrects them for batch."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from netassets.core.errors import InputError
from netassets.core.jobs import Tables
from netassets.core.notes import Notes
from netassets.pipeline.checks import needs_no_caution
from netassets.pipeline.contract import Inputs, Outputs, Stage
from netassets.pipeline.datasets import expression_table, in_blocks, read_cohorts
from netassets.study.model import Study

BATCH_SHARE = 0.02


def declare(study: Study) -> Iterator[Stage]:
    yield Stage(
        "corrected_expression",
        "inputs",
        "All cohorts on the genes that they share, corrected for batch by ComBat, which never sees outcomes.",
        compute,
        version=2,
        tables=(
            *("corrected_expression", "expression_blocks", "block_positions"),
            *("duplicates", "principal_components", "batch_effect", "covariate_coverage", "input_notes"),
        ),
        upstream=("raw_expression", "target"),
        settings=lambda _: {"covariates": study.covariates},
        checks=(has_no_batch_effect_left, needs_no_caution),
    )


def compute(inputs: Inputs, covariates: list[str]) -> Outputs:
    from netassets.prepare.assemble import assemble
    from netassets.prepare.covariate_coverage import coverage_of, note_missing_covariates

    notes = Notes()
    assembly = assemble(read_cohorts(inputs), notes)
    data = assembly.everyone
    for name in covariates:
        if name not in data.covariates:
            raise InputError(
                f"No cohort's clinical table has the covariate '{name}'. Under `covariates`, name a column "
                "as the tables' headers do."
            )
    note_missing_covariates(data, notes)
    by_gene = np.ascontiguousarray(data.x.T)
    values = expression_table("corrected_expression", by_gene, data.genes, data.cohort, data.sample)
    blocks, positions = in_blocks(by_gene, data.genes, data.cohort, data.sample)
    others = {"expression_blocks": blocks, "block_positions": positions} | assembly.tables
    others |= {"covariate_coverage": coverage_of(data), "input_notes": notes.frame()}
    return replace(values, tables=values.tables | others)


def has_no_batch_effect_left(tables: Tables) -> str | None:
    """After correction, cohort explains at most 2% more of the variance than chance would."""
    after = tables["batch_effect"].set_index("stage").loc["after"]
    if after["cohort_share"] - after["chance_share"] > BATCH_SHARE:
        share = after["cohort_share"]
        return f"Cohort still explains {share:.1%} of the variance. Trust AUC within cohort alone."
    return None
