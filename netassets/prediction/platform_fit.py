"""Whether new samples were measured like a training cohort, or like reference samples."""

from collections.abc import Sequence

import numpy as np

from netassets.prediction.components import WIDEST_Z, Components
from netassets.prediction.odd_samples import (
    MEDIAN_DEVIATION,
    chance_distance,
    deviation,
    median,
    some_genes,
    too_near,
    unlike,
)
from netassets.prepare.batches import SMALLEST_NEW_BATCH, Moments
from netassets.prepare.correction import CohortCorrection, centre

FEWEST_TO_RECOGNISE = 50  # genes
# In standard deviations of the platform's own genes. On public tumour cohorts, most patients of the same
# platform lie 0.5 to 1.7 from its means, and those of an unlike one 2 to 14.
_FARTHEST = 1.75
_MOST_SHARED_OFFSET = 0.6
_MOST_PROFILE_LOST = 0.6
_CLEARLY_NEARER = 0.85  # as a share of the distance to another cohort
# To be recognised unasked, samples must fit more closely than those whose platform the user names.
_MOST_UNEXPLAINED_OFFSET, _ONE_PATIENTS_OFFSET = 0.25, 1.1
_MOST_SPREAD_RATIO = 1.35
_CENTRED = 0.3  # as a share of the differences that chance would leave between genes' means


class PlatformFit:
    """Centred samples, in standard deviations of a platform's genes from its means."""

    def __init__(self, x: np.ndarray, platform: CohortCorrection, components: Components | None) -> None:
        self.genes = some_genes(~np.isnan(x).all(axis=0) & (platform.variance > 0))
        self._x, self._mean = x[:, self.genes], platform.mean[self.genes]
        self._samples, self._components = platform.samples, components
        # A small cohort's means and variances are themselves uncertain.
        self._spread = np.sqrt(platform.variance[self.genes] * (1 + 3 / platform.samples))
        self._z = (self._x - self._mean) / self._spread
        self.odd = unlike(self._x, self._mean, self._spread, platform.samples)
        # A selected panel's genes rise and fall together, and the patients at most risk lie far out in all.
        self._independent = components.independent_genes(self.genes) if components else len(self.genes)
        self._farthest = max(_FARTHEST, 1 + chance_distance(self._independent) / MEDIAN_DEVIATION)
        distance = deviation(self._z)
        self.doubtful = too_near(distance, len(self.genes)) | (distance > self._farthest)

    def foreign(self) -> np.ndarray:
        """Which samples may be of another platform: the doubtful ones, and those that biology cannot explain.

        An unusual tumour differs along the principal components, and another platform in every gene. So
        what the components leave of a patient is less than the platform's whole spread.
        """
        if self._components is None:
            return self.doubtful
        left = self._components.damped(np.nan_to_num(self._z.clip(-WIDEST_Z, WIDEST_Z)), self.genes)
        return self.doubtful | (deviation(np.where(np.isnan(self._z), np.nan, left)) > _MOST_SPREAD_RATIO)

    def plausible(self) -> bool:
        """False if the samples are plainly from another platform. A few odd ones do not count."""
        if (self.odd | self.doubtful).mean() > 0.5:
            return False
        count, offset = np.sum(~self.odd), self._offset()
        offset_limit = np.sqrt(_MOST_SHARED_OFFSET**2 + (self._farthest**2 - _MOST_SHARED_OFFSET**2) / count)
        # Samples that lack the platform's pattern of high and low genes deviate along that very pattern.
        profile = self._mean / self._spread
        lost = abs(offset @ profile) / max(np.sqrt(len(profile) * profile @ profile), 1e-12)
        lost_limit = np.hypot(_MOST_PROFILE_LOST, chance_distance(count * self._independent))
        return bool(deviation(offset) <= offset_limit and lost <= lost_limit)

    def certain(self) -> bool:
        """Whether they differ from the platform by no more than a selected group of its patients would."""
        if len(self.genes) < FEWEST_TO_RECOGNISE or not self.plausible():
            return False
        count, offset, limit = np.sum(~self.odd), self._offset(), _MOST_SHARED_OFFSET
        if self._components is not None:
            # A subtype's offset lies along the components, and a laboratory's does not.
            offset, limit = self._components.damped(offset, self.genes), _MOST_UNEXPLAINED_OFFSET
        chance = _ONE_PATIENTS_OFFSET * np.sqrt(1 / count + 1 / self._samples)
        if deviation(offset) > np.hypot(limit, chance):
            return False
        if count < SMALLEST_NEW_BATCH:
            usual = np.median(deviation(self._z[~self.odd]))
            return bool(usual > 1 / _MOST_SPREAD_RATIO**2)
        ratio = np.sqrt(Moments.of(self._z[~self.odd].clip(-2 * WIDEST_Z, 2 * WIDEST_Z)).variance.mean())
        return bool(1 / _MOST_SPREAD_RATIO < ratio < _MOST_SPREAD_RATIO)

    def _offset(self) -> np.ndarray:
        """Patients' own differences average out; a platform's do not."""
        return Moments.of(self._z[~self.odd]).mean


def cohort_distances(x: np.ndarray, cohorts: Sequence[CohortCorrection]) -> np.ndarray:
    """Samples x cohorts: how far each sample is from each cohort's means, at whatever level."""
    variance = np.mean([each.variance for each in cohorts], axis=0)
    genes = some_genes(~np.isnan(x).all(axis=0) & (variance > 0))
    values, spread, distances = x[:, genes], np.sqrt(variance[genes]), []
    for cohort in cohorts:
        centre(values, cohort.mean[genes])
        distances.append(np.nanmean(np.abs(values - cohort.mean[genes]) / spread, axis=1))
    return np.column_stack(distances)


def clearly_nearer(distance: np.ndarray, other: np.ndarray, genes: int) -> np.ndarray:
    """With few genes, a sample can be nearer to another cohort by chance."""
    return distance < other * min(_CLEARLY_NEARER, 1 - 2 / np.sqrt(genes))


def centred_on_itself(x: np.ndarray) -> bool:
    """Whether each gene was already centred over these very samples, as z-scores are."""
    if len(x) < SMALLEST_NEW_BATCH:
        return False
    moments = Moments.of(x)
    genes = some_genes(moments.varies)
    middle = median(x[:, genes], axis=0)
    # A few samples at another level must not widen what counts as chance.
    spread = deviation((x[:, genes] - middle).T)
    varied = spread > 0  # genes that are silent in most samples share a median without any centring
    if not varied.any():
        return False
    chance = spread[varied] / np.sqrt(len(x))
    centres = moments.mean[genes][varied], middle[varied]
    return any(deviation((each - np.median(each)) / chance) < _CENTRED for each in centres)
