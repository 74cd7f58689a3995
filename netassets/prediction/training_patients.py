"""Tells a model's training patients among new samples, without holding their names or their expression.

With the principal components damped, what is left of a profile is particular to its patient. The model
keeps one bit for each group of genes: the sign of a random signed sum of those remainders. A second
measurement of the tumour agrees with most of the bits, and a stranger with half.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from netassets.core.blocks import blocks
from netassets.core.storable import stored_as
from netassets.prediction.components import WIDEST_Z, Components
from netassets.prepare.correlated_copies import LEAST_CORRELATION_ALONE, MANY_MATCHES

_MOST_BITS, _FEWEST_GENES_A_BIT = 2048, 2
# A match must pass both. Over many genes, strangers can stand far out but correlate weakly; over few,
# they can correlate by chance.
_LEAST_CORRELATION, _LEAST_DEVIATIONS = 0.5, 5.5
# A small study has few components, which leave more of what a rare kind of tumour shares.
_ENOUGH_COMPONENTS, _LEAST_CORRELATION_WITH_NONE = 20, 0.8
# Unless many samples match, a match may be one of rare tissue. Bits understate a correlation by a tenth.
_LEAST_CORRELATION_ALONE = 0.9 * LEAST_CORRELATION_ALONE
_SIGNS_KEEP = np.sqrt(2 / np.pi)  # the correlation of normal values with their signs
_LEAST_BY_SIGN = 0.45
_TYPICAL_COPY = 0.85  # the correlation of one tumour on two arrays
_ROWS = 256


@stored_as("training_patients")
@dataclass(frozen=True, eq=False)
class TrainingPatients:
    genes: np.ndarray
    components: Components
    signs: np.ndarray  # +1 or -1 for each gene
    bits: np.ndarray  # patients x bytes, sorted, so that their order says nothing of cohort or outcome

    @classmethod
    def of(cls, z: np.ndarray, genes: np.ndarray, components: Components) -> "TrainingPatients":
        """From patients x genes, in standard deviations from the training mean."""
        signs = np.random.default_rng(0).choice(np.array([-1, 1], np.int8), len(genes))
        numbers = np.arange(len(genes))
        sums = (
            _group_sums(_remainders(z[rows], numbers, components, signs)) for rows in blocks(len(z), _ROWS)
        )
        bits = np.concatenate([np.packbits(each > 0, axis=1) for each in sums])
        return cls(genes, components, signs, np.unique(bits, axis=0))

    def find(self, z: pd.DataFrame) -> pd.arrays.BooleanArray:
        """Whether each row of samples x named genes is one of them; missing where too few genes can tell."""
        genes = np.flatnonzero(pd.Index(self.genes).isin(z.columns))
        values = z[self.genes[genes]].to_numpy(np.float32)
        # The agreement, in standard errors, of a sample whose remainders are exactly a training patient's.
        perfect = _SIGNS_KEEP * np.sqrt(np.isfinite(values).sum(axis=1) / _group_size(len(self.genes)))
        decidable = _TYPICAL_COPY * perfect >= _LEAST_DEVIATIONS
        found = np.zeros(len(z), bool)
        if decidable.any():
            found = self._matched(_remainders(values, genes, self.components, self.signs), perfect)
        return pd.arrays.BooleanArray(found, ~(decidable | found))

    def _matched(self, remainders: np.ndarray, perfect: np.ndarray) -> np.ndarray:
        sums = _unit_sums(remainders)
        theirs = 2 * np.unpackbits(self.bits, axis=1, count=sums.shape[1]).astype(np.float32) - 1
        match, found = np.zeros(len(sums), np.intp), np.zeros(len(sums), bool)
        for rows in blocks(len(sums), _ROWS):
            agreement = sums[rows] @ theirs.T
            match[rows], found[rows] = agreement.argmax(axis=1), _stands_out(agreement)
        plain, by_sign = (
            (each * theirs[match]).sum(axis=1) for each in (sums, _unit_sums(np.sign(remainders)))
        )
        count = self.components.loadings.shape[1]
        least = np.interp(count, [0, _ENOUGH_COMPONENTS], [_LEAST_CORRELATION_WITH_NONE, _LEAST_CORRELATION])
        # A copy agrees in all genes, and a sample of the same rare tissue only in that tissue's.
        found &= (plain >= least * perfect) & (by_sign >= _LEAST_BY_SIGN * _SIGNS_KEEP * perfect)
        if len(np.unique(match[found])) < MANY_MATCHES:
            found &= plain >= _LEAST_CORRELATION_ALONE * perfect
        return found


def _unit_sums(remainders: np.ndarray) -> np.ndarray:
    sums = _group_sums(remainders)
    return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)


def _stands_out(agreement: np.ndarray) -> np.ndarray:
    """Whether a sample agrees with one training patient far better than with the others."""
    best = agreement.max(axis=1)
    others = ((agreement**2).sum(axis=1) - best**2) / max(agreement.shape[1] - 1, 1)
    chance = np.sqrt(np.maximum(others, 1))
    return best >= _LEAST_DEVIATIONS * chance


def _remainders(z: np.ndarray, genes: np.ndarray, components: Components, signs: np.ndarray) -> np.ndarray:
    """Samples x all genes, signed, and 0 where a value is missing. `z` has the columns `genes`."""
    damped = components.damped(np.nan_to_num(np.clip(z, -WIDEST_Z, WIDEST_Z)), genes)
    remainders = np.zeros((len(z), len(signs)), np.float32)
    remainders[:, genes] = np.where(np.isnan(z), 0, damped) * signs[genes]
    return remainders


def _group_size(genes: int) -> int:
    return max(_FEWEST_GENES_A_BIT, -(-genes // _MOST_BITS))


def _group_sums(values: np.ndarray) -> np.ndarray:
    """A group's genes lie far apart in the alphabet, so they are not of one family."""
    size = _group_size(values.shape[1])
    groups = values.shape[1] // size
    return values[:, : size * groups].reshape(len(values), size, groups).sum(axis=1)
