"""New patients' covariates, checked against those that a model was trained on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.core.storable import stored_as
from netassets.prepare.spelling import word_key
from netassets.prepare.uncorrected import as_numbers

_SOURCE = "covariates"
# In widths of the training range. Within it lie older patients and larger tumours; beyond it, other
# units and codes such as 999.
_FARTHEST = 3
_FEWEST_TO_COMPARE = 5  # values, to judge a unit by all of them together


@stored_as("model_category")
@dataclass(frozen=True, eq=False)
class CategoryCovariate:
    name: str
    categories: tuple[str, ...]  # those seen in training

    def checked(self, column: pd.Series, notes: Notes) -> tuple[pd.Series, np.ndarray]:
        """The values in the training cohorts' spelling, and which of them cannot be right: none."""
        words = column.astype("str")
        spelt = words.map(word_key, na_action="ignore").map(
            {word_key(each): each for each in self.categories}
        )
        unknown = words[spelt.isna()].dropna()
        if len(unknown) > words.count() / 2:
            raise InputError(
                f"The covariate '{self.name}' has values that the model has not seen "
                f"({', '.join(unknown.unique()[:5])}). Recode them as: {', '.join(self.categories[:20])}."
            )
        kind = f"values of '{self.name}' not seen in training: taken as average"
        notes.caution(_SOURCE, kind, unknown.unique(), len(unknown))
        return spelt.astype("str"), np.zeros(len(column), bool)


@stored_as("model_number")
@dataclass(frozen=True, eq=False)
class NumberCovariate:
    name: str
    lowest: float  # in training; equal to `highest` if it did not vary, and then it has no weight
    highest: float
    two_valued: bool  # a code, such as 0 and 1

    def checked(self, column: pd.Series, notes: Notes) -> tuple[pd.Series, np.ndarray]:
        """The values as numbers, and which of them cannot be in the training cohorts' unit or coding."""
        numbers = as_numbers(column)
        if len(words := column[numbers.isna()].dropna()):
            raise InputError(
                f"The covariate '{self.name}' is a number in the model, but is '{words.iloc[0]}' for sample "
                f"{words.index[0]}. Give a number, or leave the cell empty."
            )
        outside = ((numbers < self.lowest) | (numbers > self.highest)) & (self.lowest < self.highest)
        far = outside if self.two_valued else outside & ~numbers.between(*self._plausible())
        seen = f"{self.lowest:g} {'or' if self.two_valued else 'to'} {self.highest:g}"
        # Where a code of 1 and 2 stands for 0 and 1, the values that pass are wrong too.
        recoded = self.two_valued and far.any() and numbers.nunique() <= 2
        if far.sum() > numbers.count() / 2 or recoded:
            raise InputError(
                f"The covariate '{self.name}' is {numbers[far].iloc[0]:g} for sample {far.idxmax()}, but was "
                f"{seen} in training ({far.sum()} of {numbers.count()} values are as far off). Give it in "
                "the unit and coding of the training cohorts, and leave an unknown value empty."
            )
        if self._in_another_unit(known := numbers.dropna()):
            raise InputError(
                f"The covariate '{self.name}' runs from {known.min():g} to {known.max():g}, but was {seen} "
                "in training. Give it in the unit of the training cohorts, and leave an unknown value empty."
            )
        kind = f"values of '{self.name}' outside the training range ({seen}): taken as its nearest end"
        notes.caution(_SOURCE, kind, column.index[outside & ~far])
        return numbers, far.to_numpy()

    def _in_another_unit(self, values: pd.Series) -> bool:
        """A factor of ten can leave each value plausible. Older patients or larger tumours differ by less."""
        if len(values) < _FEWEST_TO_COMPARE or self.two_valued or not 0 <= self.lowest < self.highest:
            return False
        too_large = values.median() > 2 * self.highest
        below = values.between(0, self.lowest, "neither")
        too_small = values.max() < self.highest / 5 and below.mean() > 0.25
        percentages = 20 < self.highest <= 100 and self.lowest < 1
        fractions = values.max() <= 1 and values.between(0, 1, "neither").mean() > 0.5
        return bool(too_large or too_small or (percentages and fractions))

    def _plausible(self) -> tuple[float, float]:
        margin = _FARTHEST * (self.highest - self.lowest)
        if self.lowest <= 0:
            return self.lowest - margin, self.highest + margin
        # A smaller unit's values crowd towards zero, so for a positive quantity the lower limit is a ratio.
        return self.lowest / max(_FARTHEST, self.highest / self.lowest), self.highest + margin


Covariate = CategoryCovariate | NumberCovariate


def describe_covariates(table: pd.DataFrame) -> tuple[Covariate, ...]:
    """What a model keeps of its training patients' covariates."""
    return tuple(_described(str(name), column.dropna()) for name, column in table.items())


def _described(name: str, values: pd.Series) -> Covariate:
    if values.dtype.kind != "f":
        return CategoryCovariate(name, tuple(sorted(values.unique())))
    lowest, highest = (values.min(), values.max()) if len(values) else (0, 0)
    return NumberCovariate(name, float(lowest), float(highest), values.nunique() == 2)


def checked_covariates(
    covariates: tuple[Covariate, ...], given: pd.DataFrame | None, samples: pd.Index, notes: Notes
) -> tuple[pd.DataFrame, np.ndarray]:
    """The samples' covariates as the model knows them, and for each why it cannot be scored, or ""."""
    table = (pd.DataFrame() if given is None else given).reindex(samples)
    if lacking := [each.name for each in covariates if each.name not in table]:
        raise InputError(
            f"The model reads covariates that were not given: {', '.join(lacking)}. "
            "Give a clinical table with these columns, with --clinical FILE."
        )
    columns, problem = {}, np.full(len(samples), "", dtype=object)
    for each in covariates:
        column = table[each.name]
        notes.add(_SOURCE, f"samples with no '{each.name}': taken as average", samples[column.isna()])
        columns[each.name], far = each.checked(column, notes)
        problem[far] = f"'{each.name}' is far outside the training range"
    return pd.DataFrame(columns, samples), problem
