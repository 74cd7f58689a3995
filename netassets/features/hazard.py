"""Cox models of expression, which learn from the patients who have no class too."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from netassets.catalogue.classifiers import RidgePenalty
from netassets.core.storable import stored_as
from netassets.features.contract import Training
from netassets.models.cox import fit_cox
from netassets.models.linear import LinearModel, reciprocal
from netassets.models.moments import moments
from netassets.models.partial_likelihood import PartialLikelihood

WIDEST = 0.99  # no gene is trusted for more variance than this quantile of the genes has


@stored_as("hazard")
@dataclass(frozen=True, eq=False)
class Hazard:
    log_hazard: LinearModel  # 0 for the average training patient
    share_poor: float

    def probability(self, x: np.ndarray) -> np.ndarray:
        return chance_of_poor(self.log_hazard.decision(x), self.share_poor)

    def genes_read(self) -> np.ndarray:
        return self.log_hazard.genes_read()


def chance_of_poor(log_hazard: np.ndarray, share_poor: float) -> np.ndarray:
    """Under proportional hazards, where a log hazard of 0 has the chance `share_poor`."""
    cumulative = -np.log1p(-share_poor) * np.exp(log_hazard.clip(-30, 20))
    # Within 3e-6 of certainty it rises more slowly, or rounding would tie the patients most at risk.
    return -np.expm1(-np.minimum(cumulative, 10 + np.log1p(cumulative)))


class GeneEvidence(NamedTuple):
    """Each gene's Cox score, which is positive for an adverse gene, with its mean and standard deviation."""

    score: np.ndarray
    mean: np.ndarray
    spread: np.ndarray

    @property
    def z(self) -> np.ndarray:
        """The score per standard deviation: a z-score, but for a factor that all genes share."""
        return self.score * reciprocal(self.spread)

    @property
    def trusted_spread(self) -> np.ndarray:
        return np.minimum(self.spread, np.quantile(self.spread, WIDEST, method="lower"))

    @property
    def promise(self) -> np.ndarray:
        """The z-score times the spread, since a gene that varies much is also measured better."""
        return self.z * self.trusted_spread


def gene_evidence(training: Training) -> GeneEvidence:
    rows, likelihood = follow_up(training)
    mean, squares, products = moments(training.patients.x, rows, -likelihood.at(np.zeros(len(rows))).slope)
    return GeneEvidence(products, mean, np.sqrt(squares / len(rows)))


class Hazards(NamedTuple):
    """The Cox members of `combined`."""

    broad: Hazard  # with the same prior for every standardised gene
    focused: Hazard  # with a prior as wide as each gene's promise
    promise: np.ndarray  # its size, in either direction


def fit_hazards(training: Training) -> Hazards:
    rows, likelihood = follow_up(training)
    evidence, table = gene_evidence(training), training.patients.x[rows]
    table -= evidence.mean.astype(table.dtype)

    def fit(prior: np.ndarray) -> Hazard:
        scales = prior / (np.linalg.norm(prior) or 1) * reciprocal(evidence.spread)
        weights = fit_cox(table, likelihood, RidgePenalty().penalty, scales)
        return Hazard(LinearModel.of(weights, -weights @ evidence.mean, None), float(training.y.mean()))

    promise = np.abs(evidence.promise)
    return Hazards(fit(np.sign(evidence.spread)), fit(promise), promise)


def follow_up(training: Training) -> tuple[np.ndarray, PartialLikelihood]:
    """The rows to learn from, compared within their cohorts and batches.

    Patients with a class and no time form strata of their own, in which the poor fail together while
    the good are still at risk.
    """
    untimed = ~np.isin(training.rows, training.timed)
    rows, poor = np.concatenate([training.timed, training.rows[untimed]]), training.y[untimed]
    stratum = 2 * training.stratum[rows] + (np.arange(len(rows)) >= len(training.timed))
    return rows, PartialLikelihood(
        np.append(training.time, 1 - poor), np.append(training.event, poor), stratum
    )
