"""Whether a clinical column that is named like a batch shows in expression. No outcome is used."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from netassets.core.seeds import rng_for
from netassets.prepare.batch_groupings import groupings
from netassets.prepare.batches import Moments
from netassets.prepare.technical_batches import batch_labels

_PERMUTATIONS = 199  # a statistic must beat them all: p = 0.005
_DAMPED = 10  # principal components
_GENES_FOR_SPREAD = 2000


def crossed(columns: list[pd.Series]) -> pd.Series:
    """A label for each combination of these columns' values. It is missing only where all of them are.

    A sample that a further column would leave alone keeps the label that it had.
    """
    labels = columns[0]
    for column in columns[1:]:
        finer = (labels.fillna("") + " / " + column.fillna("")).where(labels.notna() | column.notna())
        labels = finer.where(finer.duplicated(keep=False), labels)
    return labels.astype("str").rename(None)


def columns_that_show(
    expression: pd.DataFrame, candidates: list[pd.Series], known: list[pd.Series]
) -> list[pd.Series]:
    """The candidates that go with `expression` (genes x samples), within the batches of `known`.

    Coarse ones are tried first, and a finer one counts only for what it adds: fewer batches leave more
    patients to compare.
    """
    if not candidates:
        return []
    z = _standardised(expression, np.zeros(expression.shape[1], dtype=int))
    tried = [each for column in candidates for each in groupings(column, z)]
    del z
    found: list[pd.Series] = []
    for column in sorted(tried, key=lambda each: (each.nunique(), str(each.name))):
        coarse = _numbers(crossed([*known, *found])) if known or found else np.zeros(len(column), dtype=int)
        fine = _numbers(crossed([*known, *found, column]))
        if fine.max() > coarse.max() and _differ(_standardised(expression, coarse), fine, coarse):
            found.append(column)
    return found


def _numbers(written: pd.Series) -> np.ndarray:
    return np.unique(batch_labels(written), return_inverse=True)[1]


def _standardised(expression: pd.DataFrame, batch: np.ndarray) -> np.ndarray:
    """Samples x genes: z-scores within each batch, without the sample's brightness, and 0 where missing."""
    z = np.array(expression.to_numpy().T, dtype=np.float32, order="C")
    for number in range(batch.max() + 1):
        z[batch == number] -= Moments.of(z[batch == number]).mean
    z -= Moments.of(z.T).mean[:, None]
    moments = Moments.of(z)
    z /= np.sqrt(np.where(moments.varies, moments.variance, 1))
    return np.nan_to_num(z, copy=False).clip(-3, 3, out=z)


def _differ(z: np.ndarray, batch: np.ndarray, within: np.ndarray) -> bool:
    """A permutation test for a shift of many genes, a shift of one, and a change of spread.

    The shift is also measured with the leading components damped. Subtypes would hide a small one, which a
    classifier can still find.
    """
    directions, lengths, _ = randomized_svd(z, min(_DAMPED, *z.shape), n_iter=2, random_state=0)
    leading = directions * np.sqrt(np.maximum(lengths**2 - lengths[-1] ** 2, 0))
    spread = np.abs(z[:, :: -(-z.shape[1] // _GENES_FOR_SPREAD)])
    spread -= spread.mean(axis=0)
    weights = (np.bincount(batch)[batch] ** -0.5).astype(np.float32)

    def statistics(rows: np.ndarray) -> np.ndarray:
        sums = sparse.csr_array((weights, (batch, rows)))
        shifts = np.square(sums @ z).sum(axis=0)
        damped = shifts.sum() - np.square(sums @ leading).sum()
        return np.array([shifts.sum(), damped, shifts.max(), np.square(sums @ spread).sum()])

    rng, places = rng_for("batch detection"), np.argsort(within, kind="stable")
    rows = np.arange(len(z))
    observed, unbeaten = statistics(rows), np.ones(4, dtype=bool)
    for _ in range(_PERMUTATIONS):
        rows[places] = np.lexsort((rng.random(len(z)), within))
        unbeaten &= statistics(rows) < observed * (1 - 1e-4)  # rounding must not break a tie
        if not unbeaten.any():
            return False
    return True
