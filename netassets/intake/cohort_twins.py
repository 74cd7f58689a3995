"""Two samples of each patient, told by their follow-up alone, whatever the table calls them."""

import pandas as pd
from scipy.stats import binom

from netassets.core.errors import InputError
from netassets.intake.cohort_clinical import ClinicalTable, summary

MOST_KINDS = 6
LEAST_SHARE = 0.9  # a few second samples may have lost their first
CHANCE = 1e-6


def refuse_twinned_samples(clinical: ClinicalTable, outcomes: pd.DataFrame) -> None:
    """Refuses a kind of sample, such as normal tissue or a second biopsy, that repeats others' follow-up."""
    fates = outcomes.groupby(["time", "event"]).ngroup().dropna()
    if fates.is_unique:
        return
    cells = clinical.cells.loc[fates.index]
    for heading, column in cells.loc[:, cells.nunique().between(2, MOST_KINDS).to_numpy()].items():
        for kind in column.value_counts().index[::-1]:
            if twins := _twins(fates[column == kind], fates[column != kind]):
                raise InputError(
                    f"{clinical.place_of(column)}: {twins} samples marked '{kind}' have the very time and "
                    "event of a sample that is not. They are second samples of those patients, so a model "
                    "would be tested on patients that it was trained on. Choose one kind with "
                    f'`keep: {{"{heading}": ...}}`: {summary(column)}.'
                )


def _twins(fates: pd.Series, others: pd.Series) -> int:
    """How many of these fates are among the others too, if that is nearly all, and no chance. Else 0."""
    counts = others.value_counts().reindex(fates.unique(), fill_value=0)
    found = counts[counts > 0]
    if len(found) < LEAST_SHARE * len(counts):
        return 0
    # Coarse times tie by chance, about as often as they do among the others.
    tied = max((others.duplicated(keep=False).sum() + 1) / (len(others) + 1), (found > 1).mean())
    return len(found) if binom.sf(len(found) - 1, len(counts), tied) < CHANCE else 0
