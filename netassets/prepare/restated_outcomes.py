"""Covariates whose values say again what the follow-up says, whatever they are called."""

from collections.abc import Iterator
from math import comb

import numpy as np
import pandas as pd

from netassets.prepare.uncorrected import as_numbers

_SAME_ORDER = 0.98  # a rank correlation that nothing known at diagnosis has with the time
_SAME_ORDER_OF_TWO = 0.95  # two calendar years or ages are each rounded
_FEWEST_PATIENTS = 10
_FEWEST_STEPS = 5  # a number with fewer values is judged as categories
_MOST_CATEGORIES = 6  # or one for each _FEWEST_PATIENTS
_ERRORS = 0.05  # as a share of the smaller group
_CHANCE = 1e-5  # of a match as good among unrelated values


def what_it_restates(column: pd.Series, samples: pd.DataFrame) -> str | None:
    """`samples` has each patient's `time`, `event` and `outcome`."""
    for target, what in (("event", "who had the event"), ("outcome", "who is poor and who is good")):
        if any(_separates(groups, samples[target]) for groups in _splits(column, samples[target])):
            return what
    time, numbers = samples["time"], as_numbers(column)
    # Another endpoint's times are the same for those who have neither event, a time of death for the dead.
    with_event, without = (time.where(samples["event"] == each) for each in (1, 0))
    in_order = any(_in_order(numbers, each) for each in (time, -time, with_event, -with_event, without))
    # Not among those without the event, whose follow-up goes with the period in which they were treated.
    in_bands = any(_are_bands(_categories(column, each), each) for each in (time, with_event))
    return "the time of follow-up" if in_order or in_bands else None


def pairs_that_restate_time(covariates: pd.DataFrame, time: pd.Series) -> Iterator[tuple[str, str]]:
    """An age at the end of follow-up, less that at diagnosis, is the time, in whatever units they are."""
    numbers = pd.DataFrame({name: as_numbers(column) for name, column in covariates.items()}, time.index)
    numbers, time = numbers.loc[time.notna(), numbers.nunique() >= _FEWEST_STEPS], time.dropna()
    x, times = numbers.to_numpy(float), time.to_numpy(float)[:, None]
    for at, name in enumerate(numbers.columns):
        # The time is regressed on this covariate and one later one, for all later ones at once.
        known = ~np.isnan(x[:, [at]] + x[:, at + 1 :])
        one, other, target = (_standardised(each, known) for each in (x[:, [at]], x[:, at + 1 :], times))
        alone = np.maximum(np.sum(one * target, axis=0) ** 2, np.sum(other * target, axis=0) ** 2)
        other = _standardised(other - one * np.sum(one * other, axis=0), known)
        fitted = one * np.sum(one * target, axis=0) + other * np.sum(other * target, axis=0)
        unexplained = np.maximum(1 - np.sum(fitted**2, axis=0), 0)
        # The F test of a regression on two terms, with Bonferroni's allowance for the pairs.
        chance = unexplained ** np.maximum((known.sum(axis=0) - 3) / 2, 0) * comb(x.shape[1], 2)
        for pair in np.flatnonzero((unexplained < (1 - alone) / 2) & (chance < _CHANCE)):
            together = pd.Series(fitted[:, pair], time.index).where(known[:, pair])
            if _in_order(together, time, _SAME_ORDER_OF_TWO):
                yield name, numbers.columns[at + 1 + pair]


def _standardised(x: np.ndarray, known: np.ndarray) -> np.ndarray:
    """A column for each of `known`: of mean 0 and length 1 over the rows that it marks, and 0 elsewhere."""
    x = np.where(known, x, 0)
    x = np.where(known, x - x.sum(axis=0) / np.maximum(known.sum(axis=0), 1), 0)
    length = np.linalg.norm(x, axis=0)
    return x / np.where(length > 1e-9, length, np.inf)


def _in_order(numbers: pd.Series, time: pd.Series, least: float = _SAME_ORDER) -> bool:
    rows = pd.DataFrame({"value": numbers, "time": time}).dropna()
    if len(rows) < _FEWEST_PATIENTS or rows.nunique().min() < _FEWEST_STEPS:
        return False
    r = rows["value"].rank().corr(rows["time"].rank())
    # Among few patients, a covariate that is merely prognostic can come close by luck.
    return bool(r > least and max(1 - r**2, 0) ** ((len(rows) - 2) / 2) < _CHANCE)


def _categories(column: pd.Series, target: pd.Series) -> pd.Series:
    """The values if they are few, and otherwise none.

    Only the patients who have both count: among few, each value would be a perfect category of its own.
    """
    compared = column[target.notna()].dropna()
    few = compared.nunique() <= max(_MOST_CATEGORIES, len(compared) / _FEWEST_PATIENTS)
    return column if few else column[:0]


def _are_bands(categories: pd.Series, time: pd.Series) -> bool:
    """Whether each category holds a stretch of time of its own, as `short` and `long` would."""
    rows = pd.DataFrame({"category": categories, "time": time}).dropna()
    if rows.empty:
        return False
    band = rows.groupby("category")["time"].transform("median")
    outside_largest = len(rows) - band.value_counts().max()
    # Of patients with the same time, those of later bands come first, so that a tie is no agreement.
    by_time = band.to_numpy()[np.lexsort((-band, rows["time"]))]
    misplaced = np.count_nonzero(by_time != np.sort(by_time))
    return bool(outside_largest >= _FEWEST_PATIENTS and misplaced <= 2 * _ERRORS * outside_largest)


def _splits(column: pd.Series, target: pd.Series) -> Iterator[pd.Series]:
    """The groups of patients that a covariate makes. A number is also cut where it would part the target."""
    # A gap can tell as much as a value: only the dead have a cause of death.
    yield column.isna()
    if len(categories := _categories(column, target)):
        yield categories.dropna()
        yield categories.astype(object).fillna("").astype(str)
    numbers = as_numbers(column[target.notna()]).dropna().sort_values()
    for count in target[numbers.index].value_counts():
        yield numbers <= numbers.iloc[count - 1]


def _separates(groups: pd.Series, target: pd.Series) -> bool:
    counts = pd.crosstab(groups, target)
    if counts.shape[1] != 2:
        return False
    fewest, patients = int(counts.sum().min()), int(counts.sum().sum())
    enough = fewest >= _FEWEST_PATIENTS or 2 ** len(counts) < comb(patients, fewest) * _CHANCE
    return bool(enough and counts.min(axis=1).sum() <= _ERRORS * fewest)
