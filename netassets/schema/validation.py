"""What an external validation finds. It is written beside a study's results, and not into their database."""

from dataclasses import dataclass

import pandas as pd

from netassets.core.notes import Note
from netassets.core.target import Labels
from netassets.schema.table import Table, number, text

VALIDATION = Table(
    "validation",
    "A locked model's accuracy in another cohort.",
    (
        text("metric", "What is measured."),
        number("value", "Its estimate; empty where these patients leave it undefined."),
        number("ci_low", "The lower end of its 95% interval."),
        number("ci_high", "The upper end."),
    ),
    key=("metric",),
)


@dataclass(frozen=True, eq=False)
class Findings:
    """The numbers of a validation: all that its page is drawn from."""

    metrics: pd.DataFrame  # VALIDATION
    roc: pd.DataFrame  # false_positive, true_positive; empty with one class
    # For each way of grouping patients by score, the groups from the lowest scores up.
    survival: dict[str, dict[str, "Group"]]
    calibration: pd.DataFrame  # as the table `model_calibration`; empty unless scores are risks
    net_benefit: pd.DataFrame  # indexed by threshold, a column for each strategy
    risks: bool  # the scores are risks, and not only an order
    covariates: tuple[str, ...]  # the clinical data that the score was added to
    batches: int  # technical batches, within which patients were compared; 1 without any


@dataclass(frozen=True, eq=False)
class Group:
    curve: pd.DataFrame  # of `kaplan_meier`
    times: pd.Series  # each patient's follow-up, for the numbers at risk
    events: int


@dataclass(frozen=True, eq=False)
class Subject:
    """What was validated, and on what."""

    model: str  # the file's name
    method: str
    genes: int
    horizon: float
    labels: Labels
    threshold: float
    provenance: tuple[tuple[str, str], ...]
    cohort: str
    endpoint: str | None
    window: tuple[float, float] | None  # poor before and good after; None where classes were given
    notes: tuple[Note, ...]
    corrections: tuple[str, ...]  # whose batch correction the patients got, as `predict` names it
    formula: bool  # the score is a signature's, of the values as given


THRESHOLD_GROUPS, THIRDS = "At the model's threshold", "Thirds of the scores"
MODEL, CLINICAL, CLINICAL_PLUS_SCORE, EVERYONE = (
    "model",
    "clinical data",
    "clinical data and model",
    "treat all",
)
