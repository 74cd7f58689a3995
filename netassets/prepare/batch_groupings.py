"""The ways to make batches of a column: of its labels, its dates, its running numbers, or its plates."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.utils.extmath import randomized_svd

from netassets.core.seeds import rng_for
from netassets.prepare.uncorrected import as_numbers

_DATE = (
    r"\d{1,4}[-/. ]\d{1,2}[-/. ]\d{1,4}(?!\d)"  # 2011-03-02, 2/3/11
    r"|\d{1,4}[-/. ]?[A-Za-z]{3,9}[-/. ]?\d{2,4}(?!\d)"  # 02-Mar-2011, 02MAR2011
    r"|(?:[A-Za-z]{3,9},? )?[A-Za-z]{3,9} +\d{1,2},? .*\d{4}"  # Mar 2, 2011; Wed Mar 2 08:00:00 2011
)
_DAY_FIRST = r"(?:1[3-9]|2\d|3[01])[-/.]\d{1,2}[-/.]"
_PERIODS = ("%Y", "%Y-%m", "%Y-%m-%d")
_LAST_PART = r"[-_ .:/][^-_ .:/]+$|(?<=\d)[A-P]\d\d?$"  # the well in `P1_A01` or `P1A01`
_COMPONENTS = 20
_PERMUTATIONS = 199
_SHORTEST_RUN = 3  # samples


def mostly_alone(column: pd.Series) -> bool:
    """Whether the labels, as they are written, would make batches of under three samples on average."""
    return column.nunique() > column.count() / 3


def mostly_distinct_numbers(column: pd.Series) -> bool:
    return mostly_alone(column) and as_numbers(column).count() > column.count() / 2


def groupings(column: pd.Series, z: np.ndarray) -> Iterator[pd.Series]:
    """`z` has the standardised samples x genes of the column's rows."""
    dates = _dates(column)
    if dates.count() > column.count() / 2:
        yield _runs(column, dates.rank(method="dense"), z)
        yield from (dates.dt.strftime(period).fillna(column).astype("str") for period in _PERIODS)
        return
    yield column
    if mostly_distinct_numbers(column):
        yield _runs(column, as_numbers(column), z)
    elif mostly_alone(column):
        yield column.str.replace(_LAST_PART, "", regex=True)


def _dates(column: pd.Series) -> pd.Series:
    written = column.where(column.str.match(_DATE, na=False))
    written = written.str.replace(r"(?<=[A-Za-z]\d{4}):", " ", regex=True)  # SAS: 02MAR2011:08:00:00
    day_first = bool(written.str.match(_DAY_FIRST, na=False).any())
    return pd.to_datetime(written, errors="coerce", format="mixed", dayfirst=day_first, utc=True)


def _runs(column: pd.Series, order: pd.Series, z: np.ndarray) -> pd.Series:
    """The samples in this order, cut wherever expression changes (binary segmentation).

    A run is named for its first sample's label. Samples with no place in the order keep their own.
    """
    components, lengths, _ = randomized_svd(z, max(min(_COMPONENTS, min(z.shape) // 2), 1), random_state=0)
    place, labels, rng = order.to_numpy(float), column.copy(), rng_for("runs of samples")
    waiting = [np.argsort(place, kind="stable")[: order.count()]]
    while waiting:
        rows = waiting.pop()
        # With equal weights, subtypes hide no small change. With their own, a strong drift is followed.
        x = components[rows]
        if cut := _change(x, place[rows], rng) or _change(x * lengths, place[rows], rng):
            waiting += [rows[:cut], rows[cut:]]
        else:
            labels.iloc[rows] = f"from {column.iloc[rows[0]]}"
    return labels


def _change(x: np.ndarray, place: np.ndarray, rng: np.random.Generator) -> int | None:
    """The row before which the mean changes most, if it changes more there than in every permutation."""
    cuts = np.flatnonzero(np.diff(place)) + 1
    cuts = cuts[(cuts >= _SHORTEST_RUN) & (cuts <= len(x) - _SHORTEST_RUN)]
    if not len(cuts):
        return None
    x = x - x.mean(axis=0)

    def changes(rows: np.ndarray) -> np.ndarray:
        return np.square(np.cumsum(rows, axis=0)[cuts - 1]).sum(axis=1) / (cuts * (len(x) - cuts))

    observed = changes(x)
    if any(changes(rng.permutation(x)).max() >= observed.max() * (1 - 1e-4) for _ in range(_PERMUTATIONS)):
        return None
    return int(cuts[observed.argmax()])
