"""Patients whom two cohorts share, where the genes are too few for each pair to stand out by itself.

Taken together, such pairs still show that the cohorts overlap. Only then are they linked, as records are
(Fellegi and Sunter 1969): by how much likelier a pair's values and follow-up are for one patient than for
two. The share of copies and the error of a second measurement are estimated along with the links.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, ndtri
from scipy.stats import binom, rankdata

from netassets.prepare.batches import Moments
from netassets.prepare.correction import centre

_FEWEST_SAMPLES, _FEWEST_GENES = 15, 5
_MOST_SAMPLES = 4000  # of the two cohorts, since every pair is held in memory
_CHANCE = 1e-5  # of evidence as strong between cohorts that share nobody
# In years: two times of follow-up may be the same day, the same but for rounding, or merely near.
_SAME_DAY, _ROUNDED, _NEAR = 0.006, 0.055, 1.0
_ROUNDS = 15
_PRIOR_PAIRS = 3
_DEGREES_OF_FREEDOM = 10
_LEAST_ERROR = 0.001  # as a share of a gene's variance


class Records(NamedTuple):
    """One cohort's patients."""

    values: np.ndarray  # samples x the genes that the two cohorts share
    time: np.ndarray
    event: np.ndarray


class Links(NamedTuple):
    pairs: np.ndarray  # 2 x pairs: a row of the one cohort, and its copy in the other
    r: np.ndarray
    unlinked: float  # how many more copies there should be, which could not be told from strangers


def link_patients(one: Records, other: Records, known: np.ndarray) -> Links:
    """The copies beyond the `known` pairs (2 x pairs of rows)."""
    none = Links(np.empty((2, 0), dtype=np.intp), np.empty(0), 0)
    sizes = len(one.time), len(other.time)
    unpaired = [np.setdiff1d(np.arange(size), rows) for size, rows in zip(sizes, known, strict=True)]
    in_reach = min(sizes) >= _FEWEST_SAMPLES and sum(sizes) <= _MOST_SAMPLES
    if not (in_reach and one.values.shape[1] >= _FEWEST_GENES and all(map(len, unpaired))):
        return none
    agreement = _agreement(one, other)
    # One of the cohorts may have been normalised sample by sample.
    forms = [(one.values, other.values), (_centred(one.values), _centred(other.values))]
    ranked = [(_normal_scores(a), _normal_scores(b)) for a, b in forms]
    chance, seeds = min((_overlap(a, b, agreement) for a, b in ranked), key=lambda test: test[0])
    if chance > _CHANCE:
        return none
    views = [*ranked, *((_z_scores(a), _z_scores(b)) for a, b in forms)]
    a, b = min(views, key=lambda view: _misfit(view[0][seeds[0]], view[1][seeds[1]]))
    same = _chances_of_one_patient(a, b, agreement, seeds, known)[np.ix_(*unpaired)]
    rows, columns = np.nonzero(same > 0.5)
    pairs = np.array([unpaired[0][rows], unpaired[1][columns]])
    r = np.sum(_unit(a[pairs[0]]) * _unit(b[pairs[1]]), axis=1)
    return Links(pairs, r, float(same.sum() - same[rows, columns].sum()))


def _centred(x: np.ndarray) -> np.ndarray:
    centred = x.copy()
    centre(centred, Moments.of(x).mean)
    return centred


def _z_scores(x: np.ndarray) -> np.ndarray:
    moments = Moments.of(x)
    return np.nan_to_num((x - moments.mean) / np.sqrt(np.where(moments.varies, moments.variance, 1)))


def _normal_scores(x: np.ndarray) -> np.ndarray:
    """Each gene by its ranks, which no change of scale alters."""
    return ndtri((rankdata(_z_scores(x), axis=0) - 0.5) / len(x))


def _misfit(a: np.ndarray, b: np.ndarray) -> float:
    """The genes' mean log share of variance that these paired rows leave unexplained."""
    r = np.sum(_unit(_z_scores(a).T) * _unit(_z_scores(b).T), axis=1)
    return float(np.log(1 - r**2 + _LEAST_ERROR).mean())


def _unit(x: np.ndarray) -> np.ndarray:
    return x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-12)


def _agreement(one: Records, other: Records) -> np.ndarray:
    """For each pair's follow-up: 0 if it ends on the same day, 1 if rounded alike, 2 if near, and else 3."""
    apart = np.where(one.event[:, None] == other.event, np.abs(one.time[:, None] - other.time), np.nan)
    return np.digitize(np.nan_to_num(apart, nan=np.inf), [_SAME_DAY, _ROUNDED, _NEAR])


def _overlap(a: np.ndarray, b: np.ndarray, agreement: np.ndarray) -> tuple[float, np.ndarray]:
    """The smallest p-value of the tests for shared patients, and the pairs that gave it."""
    x = np.vstack([a, b])
    strengths, directions = np.linalg.eigh(x.T @ x / len(x))
    x = _unit(x @ directions / np.sqrt(np.maximum(strengths, 1)))  # subtypes are damped
    likeness, halves = x @ x.T, (slice(len(a)), slice(len(a), None))
    np.fill_diagonal(likeness, np.nan)
    for rows in halves:  # standardising a cohort makes its own samples a little unlike each other
        likeness[rows, rows] += max(likeness[halves].mean() - np.nanmean(likeness[rows, rows]), 0)
    np.fill_diagonal(likeness, -np.inf)

    # Among strangers, two samples that are each other's nearest are as likely to be of one cohort as any two.
    pairs = _mutually_nearest(likeness)
    pairs = pairs[:, pairs[0] < pairs[1]]
    across = (pairs[0] < len(a)) & (pairs[1] >= len(a))
    share = 2 * len(a) * len(b) / (len(x) * (len(x) - 1))
    chances = binom.sf(np.cumsum(across) - 1, np.arange(1, len(across) + 1), share)
    closest = slice(chances.argmin() + 1)
    tests = [(chances.min(), pairs[:, closest][:, across[closest]] - [[0], [len(a)]])]

    # Strangers who are alike may fare alike, but within a year that does not bring them to the same day.
    pairs = _mutually_nearest(likeness[halves])
    found = agreement[pairs[0], pairs[1]]
    for level in (0, 1):
        share = (np.sum(agreement <= level) + 1) / (np.sum(agreement <= 2) + 1)
        chance = binom.sf(np.sum(found <= level) - 1, np.sum(found <= 2), share)
        tests.append((chance, pairs[:, found <= level]))
    return min(tests, key=lambda test: test[0])


def _mutually_nearest(likeness: np.ndarray) -> np.ndarray:
    """2 x pairs of a row and a column, the closest first."""
    column = likeness.argmax(axis=1)
    rows = np.flatnonzero(likeness.argmax(axis=0)[column] == np.arange(len(column)))
    rows = rows[np.argsort(-likeness[rows, column[rows]], kind="stable")]
    return np.array([rows, column[rows]])


def _chances_of_one_patient(
    a: np.ndarray, b: np.ndarray, agreement: np.ndarray, seeds: np.ndarray, known: np.ndarray
) -> np.ndarray:
    """For each pair, by expectation-maximisation from the pairs `seeds`."""
    same, certain = np.zeros((2, len(a), len(b)))
    same[seeds[0], seeds[1]] = certain[known[0], known[1]] = 1
    taken = certain.any(axis=1, keepdims=True) | certain.any(axis=0)
    among_all = (np.bincount(agreement.ravel(), minlength=4) + 1) / (agreement.size + 4)
    for _ in range(_ROUNDS):
        same = np.where(taken, certain, same)
        copies = min(same.sum(), len(a), len(b))
        among_copies = (np.bincount(agreement.ravel(), same.ravel(), 4) + among_all) / (same.sum() + 1)
        prior_odds = (copies + 1) / ((len(a) - copies + 1) * (len(b) - copies + 1))
        log_odds = (
            _log_likelihood_ratios(a, b, same) + np.log(prior_odds * among_copies / among_all)[agreement]
        )
        same = _one_partner_each(np.where(taken, 0, np.exp(log_odds.clip(max=25))))
    return same


def _log_likelihood_ratios(a: np.ndarray, b: np.ndarray, same: np.ndarray) -> np.ndarray:
    """Of each sample of `b` being a second measurement of each of `a`, against its being a stranger."""
    of_a, of_b, total = same.sum(axis=1), same.sum(axis=0), max(same.sum(), 1)
    a, centred = a - of_a @ a / total, b - of_b @ b / total
    # Each gene of `b` is regressed on that of `a` over the likely pairs, and shrunk towards all genes.
    squares_a, squares_b, products = of_a @ a**2, of_b @ centred**2, np.sum(a * (same @ centred), axis=0)
    common = products.sum() / max(squares_a.sum(), 1e-12)
    weight = _PRIOR_PAIRS * max(1 - common**2, _LEAST_ERROR)
    slope = (products + weight * common) / (squares_a + weight)
    left = squares_b - 2 * slope * products + slope**2 * squares_a
    error = (left + _PRIOR_PAIRS * left.mean() / total) / (total + _PRIOR_PAIRS) + _LEAST_ERROR

    def near(x: np.ndarray) -> np.ndarray:
        distances = cdist(x / np.sqrt(error), centred / np.sqrt(error), "sqeuclidean")
        return _log_density(distances, np.diag(error))

    # A stranger is drawn from the cohort's distribution, or resembles others in it, as a subtype does.
    covariance = np.cov(b.T) + np.diag(error) * b.shape[1] / len(b)
    typical = _log_density(np.sum(b * np.linalg.solve(covariance, b.T).T, axis=1), covariance)
    others = near(slope * centred)
    np.fill_diagonal(others, -np.inf)
    return near(slope * a) - np.maximum(typical, logsumexp(others, axis=0) - np.log(len(b) - 1))


def _log_density(distances: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """Student's t at these squared Mahalanobis distances, less a constant: samples differ in quality."""
    tail = (_DEGREES_OF_FREEDOM + len(covariance)) * np.log1p(distances / _DEGREES_OF_FREEDOM)
    return -(tail + np.linalg.slogdet(covariance)[1]) / 2


def _one_partner_each(odds: np.ndarray) -> np.ndarray:
    """Each pair's probability, given that no sample is in two pairs, by belief propagation."""
    free = np.ones_like(odds)
    for _ in range(_ROUNDS):
        offered = odds * free
        claim = odds / (1 + offered.sum(axis=1, keepdims=True) - offered)
        free = 1 / (1 + claim.sum(axis=0) - claim)
    offered = odds * free
    return offered / (1 + offered.sum(axis=1, keepdims=True))
