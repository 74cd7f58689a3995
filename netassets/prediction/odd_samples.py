"""Samples that cannot be scored: failed ones, and those measured unlike the rest."""

import warnings

import numpy as np

from netassets.prepare.batches import SMALLEST_NEW_BATCH

EMPTY = "it has failed, or over half of its values are missing"
FLAT = "all of its values are equal"
ODD = "its values are unlike those of its platform"

_MOST_MISSING = 0.5
_MOST_GENES, _MOST_CANDIDATES = 2000, 100
# A tumour's distance from its platform's means, as a multiple of the usual distance.
_NEAREST, _FARTHEST = 0.35, 3.5
# How much of the platform's pattern of high and low genes a sample may lack or have in excess: as a share
# of the pattern, and in standard deviations, since a pattern may be too faint to tell by.
_PATTERN_SHARE, _PATTERN_DEVIATIONS = 0.55, 0.6
# A smaller share counts if it is most of what sets the sample apart: a subtype differs in other ways too.
# Natural logarithms among log2 values lack a share of 0.31.
_SHARE_ALONE = 0.2
# Samples that share an offset of this many standard deviations in most genes are of another platform. It
# takes enough of them that their own differences average out, and more genes than a selected panel has.
_OTHER_PLATFORM, _FEWEST_SAMPLES_APART, _FEWEST_GENES_APART = 1.75, 5, 100
# A subtype lies in a direction along which the other tumours vary too. A platform lies this many of their
# standard deviations along its own.
_OWN_DIRECTION = 12
MEDIAN_DEVIATION = 0.6745  # of a standard normal


def failures(x: np.ndarray) -> np.ndarray:
    """For each of samples x genes, what is wrong with it whatever its platform, or ""."""
    missing = np.isnan(x)
    measured = ~missing.all(axis=0)
    problem = np.full(len(x), "", dtype=object)
    if measured.sum() > 2:
        problem[np.fmax.reduce(x, axis=1) == np.fmin.reduce(x, axis=1)] = FLAT
    problem[missing[:, measured].mean(axis=1) > _MOST_MISSING] = EMPTY
    return problem


def problems(x: np.ndarray) -> np.ndarray:
    """`failures`, and among enough sound samples, those unlike the rest."""
    problem = failures(x)
    if len(sound := np.flatnonzero(problem == "")) >= SMALLEST_NEW_BATCH:
        problem[sound[unlike_the_rest(x[sound])]] = ODD
    return problem


def some_genes(usable: np.ndarray) -> np.ndarray:
    """The numbers of enough of the usable genes to judge a sample by."""
    genes = np.flatnonzero(usable)
    return genes[:: max(1, -(-len(genes) // _MOST_GENES))]


def deviation(z: np.ndarray) -> np.ndarray:
    """The standard deviation about 0 along the last axis, unmoved by a few wild values."""
    return median(np.abs(z), axis=-1) / MEDIAN_DEVIATION


def chance_distance(genes: float) -> float:
    """How far chance can move a sample's distance over this many unrelated genes, as a share of it."""
    return 3 / np.sqrt(genes)


def too_near(distance: np.ndarray, genes: int) -> np.ndarray:
    """Which samples vary too little about a platform's means to be its tumours."""
    return distance < _NEAREST * (1 - chance_distance(genes))


def unlike(
    x: np.ndarray, mean: np.ndarray, spread: np.ndarray, samples: int, usual: float = 1.0
) -> np.ndarray:
    """Which centred samples are not of a platform on which so many `samples` had this mean and spread."""
    z, pattern = (x - mean) / spread, (mean - mean.mean()) / spread
    distance = deviation(z) / usual
    strength = max(np.sqrt(np.mean(pattern**2)), 1e-6)
    # The means of a few samples show a pattern by chance, which no other sample has.
    real = max(1 - 2 / (samples * strength**2), 0)
    lost = real * np.abs(np.nanmean(z * pattern, axis=1)) / strength
    # Over a few genes, which may rise and fall together, a true tumour can lie far out.
    chance = chance_distance(len(mean))
    slack = 1 + chance
    share = np.where(2 * lost**2 > np.nanmean(z**2, axis=1), _SHARE_ALONE * slack, _PATTERN_SHARE)
    return (
        too_near(distance, len(mean))
        | (distance > _FARTHEST * slack)
        | (lost > np.maximum(share * strength, (_PATTERN_DEVIATIONS + chance) * usual))
    )


def unlike_the_rest(x: np.ndarray) -> np.ndarray:
    """Which samples are not of the platform of the majority."""
    missing = np.isnan(x).mean(axis=0)
    x = x[:, some_genes(missing <= _MOST_MISSING)].astype(float)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # a sample or a gene may have no value here
        x -= np.nanmean(x, axis=1, keepdims=True)
        core = _closest_half(x)
        odd = np.zeros(len(x), bool)
        for _ in range(3):
            mean, spread = np.nanmean(x[core], axis=0), np.nanstd(x[core], axis=0, ddof=1)
            genes = spread > 0
            if not genes.any():
                break
            values, mean, spread = x[:, genes], mean[genes], spread[genes]
            z = (values - mean) / spread
            usual = np.nanmedian(deviation(z))
            odd = unlike(values, mean, spread, int(core.sum()), usual) | _a_group_apart(z / usual)
            core = ~odd
    return odd


def _a_group_apart(z: np.ndarray) -> np.ndarray:
    """The far samples, if they are far in one way. Unusual tumours each differ in their own."""
    far = deviation(z) > _OTHER_PLATFORM
    if far.sum() < _FEWEST_SAMPLES_APART or z.shape[1] < _FEWEST_GENES_APART:
        return np.zeros(len(z), bool)
    offset = np.nan_to_num(median(z[far], axis=0))
    along = np.nan_to_num(z[~far]) @ offset
    return far & (deviation(offset) > _OTHER_PLATFORM) & (offset @ offset > _OWN_DIRECTION * along.std())


def _closest_half(x: np.ndarray) -> np.ndarray:
    """The samples around the most typical one: a start from which many odd samples cannot hide each other."""
    x = np.nan_to_num(x - np.nanmean(x, axis=0))
    candidates = x[:: -(-len(x) // _MOST_CANDIDATES)]
    squared = (candidates**2).sum(axis=1)[:, None] + (x**2).sum(axis=1) - 2 * candidates @ x.T
    reach = np.sort(squared, axis=1)[:, len(x) // 2]
    return squared[reach.argmin()] <= reach.min()


def median(values: np.ndarray, axis: int) -> np.ndarray:
    """Of the known values. NumPy's `nanmedian` is many times slower, so it is kept for where it is needed."""
    return (np.nanmedian if np.isnan(values).any() else np.median)(values, axis=axis)
