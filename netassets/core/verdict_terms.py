"""The verdict's answers and what they mean, for those who give them and those who show them."""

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


def answer_in_words(answer: str, borderline: bool = False) -> str:
    """As a reader is shown it. A yes or a no that another seed could change must not pass for a firm one."""
    return f"Borderline {answer}" if borderline and answer in (YES, NO) else answer.capitalize()


def metric_name(metric: str) -> str:
    """The headline metric's name within a sentence."""
    return "C-index" if metric == "c_index" else "AUC"
