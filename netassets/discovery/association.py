"""Score tests of each gene and edge against outcome, under the real outcomes and permuted ones.

A feature's score is its inner product with the outcome's residuals. An edge is the sum of two genes, so its
score is the sum of theirs, under any permutation, and the table of edges is never made.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from netassets.core.blocks import blocks
from netassets.core.compiling import kernel
from netassets.core.dataset import NO_CLASS, POOR, Dataset
from netassets.core.seeds import rng_for
from netassets.models.linear import by_gene_of
from netassets.stats.metrics import share
from netassets.stats.regression import Response

BLOCK = 128  # features at a time: their values, or their permuted scores, stay in the cache


@dataclass(frozen=True, eq=False)
class Association:
    """A dataset's patients, arranged to be tested within their strata."""

    rows: np.ndarray  # of the dataset, in the order of `response`
    response: Response
    by_gene: np.ndarray  # genes x patients, centred within each stratum
    in_cohort: np.ndarray  # patients x cohorts, 1 or 0

    @classmethod
    def of(cls, data: Dataset, by_time: bool) -> "Association":
        """On times and events, or else on the classes. Strata that can show no association are left out."""
        event = data.event if by_time else np.where(data.y == NO_CLASS, np.nan, data.y == POOR)
        time = data.time if by_time else np.zeros(len(event))

        def response_of(rows: np.ndarray) -> Response:
            return Response(data.stratum[rows], event[rows].astype(float), time[rows] if by_time else None)

        rows = np.flatnonzero(~np.isnan(time + event))
        rows = rows[np.lexsort((-time[rows], data.stratum[rows]))]
        varied = data.stratum[rows][np.abs(response_of(rows).residuals()) > 1e-9]
        rows = rows[np.isin(data.stratum[rows], varied)]
        response, by_gene = response_of(rows), by_gene_of(data.x, rows)
        for stratum in response.strata:
            by_gene[:, stratum] -= by_gene[:, stratum].mean(axis=1, keepdims=True)
        in_cohort = data.cohort[rows, None] == np.unique(data.cohort[rows])
        return cls(rows, response, by_gene, in_cohort.astype(np.float32))

    def values(self, ends: np.ndarray) -> np.ndarray:
        """Features x patients. Each row of `ends` is a gene's number, or the two of an edge."""
        return _summed(self.by_gene, ends)

    def scores(self, ends: np.ndarray) -> "Scores":
        residuals = self.response.residuals()
        # Under permutation within a stratum, a score's variance is the feature's sum of squares there times
        # the residuals' variance.
        bounds = self.response.bounds
        weights = np.array([residuals[stratum].var(ddof=1) for stratum in self.response.strata])
        cohort, variance = (
            self.in_cohort[bounds[:-1]].argmax(axis=1),
            np.zeros((len(ends), self.in_cohort.shape[1])),
        )
        pairs = ends[:, [0, -1]].astype(np.uint32, order="C")  # a gene is half of its sum with itself
        _add_squares(variance, self.by_gene, pairs, bounds, cohort, weights * (ends.shape[1] / 2) ** 2)
        of_genes = self.by_gene @ (self.in_cohort * residuals[:, None]).astype(np.float32)
        return Scores(ends, _summed(of_genes, ends).astype(float), variance)

    def permuted_scores(self, permutations: int, seed: int) -> np.ndarray:
        """Genes x permutations of the outcomes within strata."""
        rng = rng_for(seed, "marker permutations")
        residuals = np.tile(self.response.residuals().astype(np.float32), (permutations, 1))
        for stratum in self.response.strata:
            residuals[:, stratum] = rng.permuted(residuals[:, stratum], axis=1)
        return self.by_gene @ residuals.T


@dataclass(frozen=True, eq=False)
class Scores:
    """Each feature's score and its variance under no association, as features x cohorts."""

    ends: np.ndarray
    score: np.ndarray
    variance: np.ndarray

    @property
    def scale(self) -> np.ndarray:
        """What turns a feature's score over all cohorts into a z-score; 0 for a constant feature."""
        return np.nan_to_num(share(np.ones(len(self.ends)), np.sqrt(self.variance.sum(axis=1))))

    @property
    def z(self) -> np.ndarray:
        """Each feature's z-score, positive where higher values go with the event."""
        return self.score.sum(axis=1) * self.scale

    def permuted_sizes(self, of_genes: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Each block of features with its |z| under each permutation, given `Association.permuted_scores`."""
        scale = self.scale.astype(np.float32)[:, None]
        for block in blocks_of(self.ends):
            yield block, np.abs(_summed(of_genes, self.ends[block])) * scale[block]


def association_of(data: Dataset, by_time: bool) -> Association:
    return data.memo(("association", by_time), lambda: Association.of(data, by_time))


def permuted_scores_of(data: Dataset, by_time: bool, permutations: int, seed: int) -> np.ndarray:
    association = association_of(data, by_time)
    key = ("permuted scores", by_time, permutations, seed)
    return data.memo(key, lambda: association.permuted_scores(permutations, seed))


def ends_of(data: Dataset, network: str | None) -> np.ndarray:
    """A network's edges; with none, a row for each gene."""
    return np.arange(len(data.genes), dtype=np.int32)[:, None] if network is None else data.networks[network]


def blocks_of(features: np.ndarray) -> list[slice]:
    return blocks(len(features), BLOCK)


def _summed(by_gene: np.ndarray, ends: np.ndarray) -> np.ndarray:
    total = by_gene[ends[:, 0]]
    for end in ends.T[1:]:
        total += by_gene[end]
    return total


@kernel(fastmath={"reassoc", "contract"})
def _add_squares(
    totals: np.ndarray,
    by_gene: np.ndarray,
    pairs: np.ndarray,
    bounds: np.ndarray,
    cohort: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Add each stratum's weighted squares of two genes' sum to `totals`, which is pairs x cohorts."""
    for pair in range(len(pairs)):
        for stratum in range(len(bounds) - 1):
            total = np.float32(0)
            for patient in range(np.uint64(bounds[stratum]), np.uint64(bounds[stratum + 1])):
                value = by_gene[pairs[pair, 0], patient] + by_gene[pairs[pair, 1], patient]
                total += value * value
            totals[pair, cohort[stratum]] += weights[stratum] * total
