"""The verdict's answers and what they mean, for those who give them and those who show them."""

from typing import Any

# The `number` of the rows of `verdict`.
HEADLINE, PREDICTABLE, BEATS_GENES, BEATS_SHUFFLES, ADDS_TO_CLINICAL, HOLDS_UNSEEN = range(6)
YES, NO, CANNOT_TELL, NOT_ASKED = "yes", "no", "cannot tell", "not asked"
CHANCE = "chance"
# In the table `subgroups`, the cohorts in which the clinical control lacks the fewest covariates.
BEST_COVERED = "(fullest clinical data)"
# "No" is a finding, so it needs an interval that rules out any gain worth having. A study can set the
# second, as `verdict.margin`.
USEFUL_OVER_CHANCE, USEFUL_GAIN = 0.10, 0.02


def signed(difference: float, decimals: int = 3) -> str:
    """With its sign, and with one decimal more where it would round to zero. Zero itself has no sign."""
    for places in (decimals, decimals + 1):
        if round(difference, places):
            return f"{difference:+.{places}f}"
    return f"{0:.{decimals}f}"


def answer_in_words(answer: str, borderline: Any = False) -> str:
    """As a reader is shown it. A yes or a no that another seed could change must not pass for a firm one."""
    return f"Borderline {answer}" if answer in (YES, NO) and borderline else answer.capitalize()


def row_in_words(row: Any) -> str:
    """A row of `verdict` as one line. Those of release 0.1.0 have no `borderline`."""
    return f"{row.question} {answer_in_words(row.answer, getattr(row, 'borderline', False))}. {row.sentence}"


def metric_name(metric: str) -> str:
    """The headline metric's name within a sentence."""
    return "C-index" if metric == "c_index" else "AUC"
