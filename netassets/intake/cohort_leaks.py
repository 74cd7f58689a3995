"""The ways in which a cohort's own files can give its outcomes away."""

import re
from collections.abc import Mapping
from itertools import permutations

import numpy as np
import pandas as pd

from netassets.core.errors import InputError
from netassets.intake.cohort_clinical import FEWEST_TO_JUDGE, ClinicalTable, outcome_keys
from netassets.intake.cohort_events import ENDPOINTS
from netassets.prepare.gene_names import GeneNames
from netassets.prepare.spelling import heading_words
from netassets.prepare.uncorrected import as_numbers
from netassets.sources.layout import column_key
from netassets.sources.matrix import Matrix
from netassets.study.cohorts import Outcome

# The usual names of an outcome, as `column_key` gives them: `Class`, `OS.time`, `fustat`, `days_to_death`.
OUTCOME_ROW = re.compile(
    r"(?:os|dss|pfi|[dpre]fs|d[mr]fs|fu|followup|overall|surv|survival|vital|risk|relapse|recurrence"
    r"|metastasis|death|dead|alive|censor|censored|time|event|status|years|months|days|daysto|timeto|last"
    r"|class|label|target|group|outcome|prognosis|response)+|fustat|y"
)
# A heading, as `heading_words` gives it, that is made of these words alone and has one of the first kind.
FOLLOW_UP_WORD = re.compile(
    rf"{ENDPOINTS}|surv|survival|follow|followup|fu|futime|fustat|vital|death|dead|died|deceased|alive|event"
    r"|contact|cens|censor|censored|relapse|relapsed|recurrence|progression|seen|exit"
)
TIMING_WORD = re.compile(
    r"status|time|age|cause|at|to|of|from|up|last|overall|free|disease|date|(?:day|week|month|year|yr)s?|[ety]"
    r"|\d+|group|distant|local|new|cancer|tumou?r|specific"
)
# These say nothing by their single words: metastasis may be known at diagnosis, and a visit may be the first.
FOLLOW_UP_PHRASE = re.compile(
    r"\blast visit\b|\bto (?:distant )?metastasis\b|\bneoplasm (?:cancer )?status\b"
)
SAME_ORDER = 0.98  # a rank correlation that nothing known at diagnosis has with the time
MOST_CATEGORIES = 6
MOST_PAIRED = 12  # covariates, since their pairs are many
COPY_CORRELATION = 0.9999  # which leaves room for rounding
GLANCE = 12


def refuse_leaking_covariates(covariates: pd.DataFrame, samples: pd.DataFrame, source: str) -> None:
    """A covariate must be known at diagnosis. One that restates the follow-up predicts it perfectly."""
    found = {name: _restates(str(name), column, samples) for name, column in covariates.items()}
    leaks = [f"'{name}' {how}" for name, how in found.items() if how] or _restating_pairs(covariates, samples)
    if leaks:
        raise InputError(
            f"Cohort {source}: the covariate {', and '.join(leaks)}. What is learnt only in follow-up would "
            "predict it perfectly: keep in `covariates` only what was known at diagnosis. If only the name "
            "misleads, rename the column."
        )


def _restating_pairs(covariates: pd.DataFrame, samples: pd.DataFrame) -> list[str]:
    """An age at the end of follow-up, less that at diagnosis, is the time."""
    numbers = {name: as_numbers(column) for name, column in covariates.items()}
    varied = [name for name, each in numbers.items() if each.nunique() >= FEWEST_TO_JUDGE]
    return [
        f"'{one}' less '{other}' restates the time of follow-up"
        for one, other in permutations(varied[:MOST_PAIRED], 2)
        if _in_order_of_time(samples.assign(value=numbers[one] - numbers[other]))
    ]


def _in_order_of_time(samples: pd.DataFrame) -> bool:
    rows = samples.dropna(subset=["value", "time"])
    varied = min(rows["value"].nunique(), rows["time"].nunique()) >= FEWEST_TO_JUDGE
    return bool(varied and rows["value"].rank().corr(rows["time"].rank()) > SAME_ORDER)


def _restates(name: str, column: pd.Series, samples: pd.DataFrame) -> str | None:
    telling = [word for word in heading_words(name).split() if not TIMING_WORD.fullmatch(word)]
    if (telling and all(map(FOLLOW_UP_WORD.fullmatch, telling))) or FOLLOW_UP_PHRASE.search(
        heading_words(name)
    ):
        return "is named for an outcome"
    pairs = samples.assign(value=as_numbers(column))
    # Another endpoint's times are the same for the patients who have neither event.
    if any(map(_in_order_of_time, (pairs, pairs.assign(value=-pairs["value"]), pairs[pairs["event"] == 0]))):
        return "restates the time of follow-up"
    # A gap can tell as much as a value: only the dead have a cause of death.
    groups = column.fillna("") if column.nunique() <= MOST_CATEGORIES else column.isna()
    for target, what in (("event", "who had the event"), ("outcome", "who is poor and who is good")):
        counts = pd.crosstab(groups, samples[target])
        fewest = counts.sum().min()
        if counts.shape[1] == 2 and fewest >= FEWEST_TO_JUDGE and counts.min(axis=1).sum() <= fewest / 20:
            return f"restates {what}"
    return None


def clinical_rows(
    matrix: Matrix,
    columns: Mapping[str, int],
    clinical: ClinicalTable,
    samples: pd.DataFrame,
    outcome: Outcome,
    names: GeneNames,
) -> list[str]:
    """Clinical variables that were left among the genes, told by their names or by their values."""
    outcomes = outcome_keys(outcome)
    headings = outcomes.union(map(column_key, clinical.cells.columns)) - {""}
    rows = matrix.rows
    keys = {row: column_key(row) for row in rows}
    suspects = [row for row, key in keys.items() if key in headings or OUTCOME_ROW.fullmatch(key)]
    for variable in (samples["time"], samples["event"], samples["outcome"].map({"poor": 1.0, "good": 0.0})):
        suspects += [rows[at] for at in _copies(matrix, columns, variable) if not names.is_gene(rows[at])]
    return [row for row in suspects if keys[row] in outcomes or row not in names.symbols]


def _copies(matrix: Matrix, columns: Mapping[str, int], variable: pd.Series) -> list[int]:
    """The rows that are this variable in some unit or coding."""
    variable = variable.dropna().sort_values(kind="stable")
    if len(variable) < FEWEST_TO_JUDGE or variable.nunique() < 2:
        return []
    rows = np.arange(len(matrix.rows))
    # A few samples rule out nearly every row.
    for part in (variable.iloc[np.linspace(0, len(variable) - 1, GLANCE).astype(int)], variable):
        values = matrix.values[np.ix_(rows, np.array([columns[name] for name in part.index]))]
        target = (part - part.mean()).to_numpy(float)
        with np.errstate(all="ignore"):
            values = values - values.mean(axis=1, keepdims=True, dtype=float)
            correlation = values @ target / np.linalg.norm(values, axis=1) / np.linalg.norm(target)
        rows = rows[np.abs(correlation) > COPY_CORRELATION]
    return rows.tolist()
