"""The ways in which a cohort's own files can give its outcomes away."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from netassets.core.errors import InputError
from netassets.intake.cohort_clinical import FEWEST_TO_JUDGE, ClinicalTable, outcome_keys
from netassets.intake.cohort_events import ENDPOINTS
from netassets.prepare.gene_names import GeneNames
from netassets.prepare.restated_outcomes import pairs_that_restate_time, what_it_restates
from netassets.prepare.spelling import heading_words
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
COPY_CORRELATION = 0.9999  # which leaves room for rounding
GLANCE = 12


def refuse_leaking_covariates(covariates: pd.DataFrame, samples: pd.DataFrame, source: str) -> None:
    """A covariate must be known at diagnosis. One that restates the follow-up predicts it perfectly."""
    leaks = []
    for name, column in covariates.items():
        if _names_an_outcome(str(name)):
            leaks.append(f"'{name}' is named for an outcome")
        elif what := what_it_restates(column, samples):
            leaks.append(f"'{name}' restates {what}")
    leaks = leaks or [
        f"'{one}' with '{other}' restates the time of follow-up"
        for one, other in pairs_that_restate_time(covariates, samples["time"])
    ]
    if leaks:
        raise InputError(
            f"Cohort {source}: the covariate {', and '.join(leaks)}. What is learnt only in follow-up would "
            "predict it perfectly: keep in `covariates` only what was known at diagnosis. If only the name "
            "misleads, rename the column."
        )


def _names_an_outcome(name: str) -> bool:
    words = [word for word in heading_words(name).split() if not TIMING_WORD.fullmatch(word)]
    return bool(
        (words and all(map(FOLLOW_UP_WORD.fullmatch, words))) or FOLLOW_UP_PHRASE.search(heading_words(name))
    )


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
