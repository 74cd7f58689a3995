"""Copies whose profiles correlate far better than strangers' do.

Unrelated tumours of one subtype correlate strongly, along the few directions in which a whole cohort
varies. With those directions damped, what is left of a profile is particular to its patient, or to a tissue
too rare to make a direction of its own: the one biopsy from skin, or from a lymph node.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from netassets.prepare.batches import Moments
from netassets.prepare.correction import centre, fill

# A pair must pass both. On many genes, unrelated patients can stand far out but correlate under 0.4.
# On a small panel or in small cohorts they can correlate highly, but do not stand out.
_LEAST_CORRELATION = 0.45
_LEAST_DEVIATIONS = 8.0
# Replicates make a direction of their own, so within a cohort fewer directions are damped, and unrelated
# patients then stay more alike.
_DAMPED_ACROSS, DAMPED_WITHIN = 0.5, 0.25
_LEAST_CORRELATION_WITHIN = 0.7
# Each rare tissue makes about one false match, so this many show that two cohorts share patients.
MANY_MATCHES = 5
# Where they are fewer, a pair must share twice as much variance as it does not.
LEAST_CORRELATION_ALONE = 2 / 3
_MOST_NEIGHBOURS, _GENES_A_NEIGHBOUR = 40, 10
_ROWS = 256


class Matches(NamedTuple):
    pairs: np.ndarray  # 2 x pairs of rows
    r: np.ndarray
    certain: np.ndarray  # False for a pair that may as well be two samples of one tissue

    def only(self, wanted: np.ndarray) -> "Matches":
        return Matches(self.pairs[:, wanted], self.r[wanted], self.certain[wanted])


class _Profiles:
    """One cohort's samples x genes, standardised."""

    def __init__(self, values: np.ndarray) -> None:
        self.z = x = np.array(values, dtype=np.float32, order="C")
        centre(x)
        moments = Moments.of(x)
        fill(x, moments.mean)
        x -= moments.mean
        x /= np.sqrt(np.where(moments.varies, moments.variance, 1))
        np.clip(x, -3, 3, out=x)  # so that a few wild values shared by two arrays do not make a match
        self._wide = x if len(x) <= x.shape[1] else x.T
        self._strengths, self._directions = np.linalg.eigh(self._wide @ self._wide.T)
        self.across = self._damped(_DAMPED_ACROSS)

    def _damped(self, share: float) -> np.ndarray:
        """Unit-length samples, with a share of the principal components damped to the next's strength."""
        strengths, directions = self._strengths, self._directions
        cap = max(np.quantile(strengths, 1 - share), 1e-4 * strengths[-1], 1e-12)
        left = (directions * np.sqrt(cap / np.maximum(strengths, cap))) @ directions.T @ self._wide
        return _unit(np.ascontiguousarray(left if self._wide is self.z else left.T, np.float32))

    @cached_property
    def replicates(self) -> Matches:
        own = self._damped(DAMPED_WITHIN)
        return _matches(own, own, _LEAST_CORRELATION_WITHIN)

    def apart(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        """A sample and the other patients' samples, both from those others' means."""
        pairs = self.replicates.pairs
        others = np.delete(self.z, [row, *pairs[:, (pairs == row).any(axis=0)].ravel()], axis=0)
        mean = others.sum(axis=0) / max(len(others), 1)
        return self.z[row] - mean, others - mean


def correlated_copies(
    values: Mapping[str, np.ndarray], ones: list[str], others: list[str], rows: Mapping[str, np.ndarray]
) -> Iterator[Matches]:
    """Matches between the cohorts `ones` and `others`, and if those are one list, within each cohort too.

    `values` has each cohort's samples x the same genes, and `rows` the numbers by which to give its samples.
    """
    profiles = {name: _Profiles(x) for name, x in values.items()}
    for name in ones if ones is others else ():
        found = profiles[name].replicates
        yield found._replace(pairs=rows[name][found.pairs])
    for one, other in product(ones, others):
        if ones is not others or one < other:
            found = _copies_across(profiles[one], profiles[other])
            yield found._replace(pairs=np.array([rows[one][found.pairs[0]], rows[other][found.pairs[1]]]))


def _copies_across(one: _Profiles, other: _Profiles) -> Matches:
    found = _matches(one.across, other.across, _LEAST_CORRELATION)
    by_sign = _sign_correlation(one.across[found.pairs[0]], other.across[found.pairs[1]])
    found = found.only(by_sign >= _LEAST_CORRELATION)
    if min(len(np.unique(side)) for side in found.pairs) >= MANY_MATCHES:
        return found
    partial = np.array([_partial_correlation(one, other, *pair) for pair in found.pairs.T])
    return found._replace(certain=partial >= LEAST_CORRELATION_ALONE)


def _sign_correlation(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Pearson's r as estimated from signs alone. A copy agrees in all genes, a tissue only in its own."""
    return np.sin(np.pi / 2 * np.sign(one * other).mean(axis=-1))


def _partial_correlation(one: _Profiles, other: _Profiles, row: int, column: int) -> float:
    """A pair's correlation, less what the patients who are most like it share with it.

    Those hold some of the same tissue, but nothing of what is particular to one patient.
    """
    pair, strangers = zip(one.apart(row), other.apart(column), strict=True)
    left, rest = np.array(pair), _unit(np.vstack(strangers))
    likeness = rest @ (one.across[row] + other.across[column])
    count = min(_MOST_NEIGHBOURS, left.shape[1] // _GENES_A_NEIGHBOUR)
    neighbours = rest[np.argsort(-likeness, kind="stable")[:count]].T
    first, second = _unit(left - (neighbours @ np.linalg.lstsq(neighbours, left.T, rcond=1e-4)[0]).T)
    return float(min(first @ second, _sign_correlation(first, second)))


def _unit(x: np.ndarray) -> np.ndarray:
    return x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-12)


def _matches(one: np.ndarray, other: np.ndarray, least: float) -> Matches:
    """The rows of `one` and `other` that stand out as alike, and their correlations."""
    column, row_best, row_squares = _best(one, other)
    row, column_best, column_squares = _best(other, one)
    rows = np.concatenate([np.arange(len(one)), row])
    columns = np.concatenate([column, np.arange(len(other))])
    r = np.concatenate([row_best, column_best])
    # A pair is measured against the correlations of its two samples with everybody else.
    strangers = max(len(one) + len(other) - (4 if one is other else 2), 1)
    rest = (row_squares[rows] + column_squares[columns] - 2 * _fisher(r) ** 2) / strangers
    same = (r >= least) & (_fisher(r) ** 2 >= _LEAST_DEVIATIONS**2 * rest)
    return Matches(np.array([rows, columns]), np.minimum(r, 1), same).only(same)


def _best(one: np.ndarray, other: np.ndarray) -> list[np.ndarray]:
    """For each row of `one`: its best match, their correlation, and its sum of squared Fisher values."""
    found = []
    for start in range(0, len(one), _ROWS):
        r = one[start : start + _ROWS] @ other.T
        if one is other:
            np.fill_diagonal(r[:, start:], 0)
        found.append((r.argmax(axis=1), r.max(axis=1), (_fisher(r) ** 2).sum(axis=1)))
    return [np.concatenate(part) for part in zip(*found, strict=True)]


def _fisher(r: np.ndarray) -> np.ndarray:
    return np.arctanh(0.999 * r)  # finite for an exact copy
