"""`repeats: auto`: enough repeats that the seed hardly matters.

The seed's variance falls with the repeats, and with the patients as an AUC's own variance does. So a small
study, whose repeats are cheap, gets many, and a large one few. A limit on the work keeps the time in bounds.
"""

import numpy as np

from netassets.core.dataset import GOOD, POOR, Dataset
from netassets.study.stages import AUTO, Repeats

FEWEST, MOST, STEP = 10, 40, 5
# With 300 trees, the difference between two forests' AUCs varies between repeats with a variance of about
# 0.009 / `effective_patients`. So many repeats times patients leave a standard deviation of 0.002.
REPEATS_TIMES_PATIENTS = 2000
REPEATS_TIMES_VALUES = 200_000_000  # the limit: a repeat's time goes with the size of the matrix


def repeats_for(data: Dataset, setting: Repeats) -> int:
    if setting != AUTO:
        return setting
    wanted = REPEATS_TIMES_PATIENTS / max(effective_patients(data), 1)
    affordable = REPEATS_TIMES_VALUES / data.x.size
    return int(np.clip(STEP * round(min(wanted, affordable) / STEP), FEWEST, MOST))


def effective_patients(data: Dataset) -> float:
    """poor x good / (poor + good), which an AUC's precision goes with. Strata count by their pairs."""
    poor, good = (np.bincount(data.stratum, data.y == each) for each in (POOR, GOOD))
    pairs = poor * good
    return float(pairs.sum() ** 2 / max(pairs @ (poor + good), 1))
