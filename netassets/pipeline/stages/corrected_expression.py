"""Puts the cohorts together, and corrects them for batch."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from netassets.core.dataset import Dataset
from netassets.core.errors import InputError
from netassets.core.jobs import Tables
from netassets.core.notes import Notes
from netassets.pipeline.checks import needs_no_caution
from netassets.pipeline.contract import Inputs, Outputs, Stage
from netassets.pipeline.datasets import expression_table, read_cohorts
from netassets.study.model import Study

BATCH_SHARE = 0.02
_BLOCK = 64  # patients in one list of `expression_blocks`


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
    others = _block_tables(by_gene, data) | assembly.tables
    others |= {"covariate_coverage": coverage_of(data), "input_notes": notes.frame()}
    return replace(values, tables=values.tables | others)


def _block_tables(by_gene: np.ndarray, data: Dataset) -> Tables:
    """The same matrix as lists. Joined row by row, a query of one gene's edges would read all of it."""
    genes, samples = by_gene.shape
    starts = np.arange(0, samples, _BLOCK)
    offsets = np.append(np.add.outer(np.arange(genes) * samples, starts), by_gene.size)
    blocks = {
        "gene": pd.Categorical(data.genes).repeat(len(starts)),
        "block": np.tile(np.arange(len(starts)), genes),
        "vector": pd.arrays.ArrowExtensionArray(pa.LargeListArray.from_arrays(offsets, by_gene.ravel())),
    }
    block, place = np.divmod(np.arange(samples), _BLOCK)
    positions = {"cohort": data.cohort, "sample": data.sample, "block": block, "position": place + 1}
    return {"expression_blocks": pd.DataFrame(blocks), "block_positions": pd.DataFrame(positions)}


def has_no_batch_effect_left(tables: Tables) -> str | None:
    """After correction, cohort explains at most 2% more of the variance than chance would."""
    after = tables["batch_effect"].set_index("stage").loc["after"]
    if after["cohort_share"] - after["chance_share"] > BATCH_SHARE:
        share = after["cohort_share"]
        return f"Cohort still explains {share:.1%} of the variance. Trust AUC within cohort alone."
    return None
