"""`signature`: the mean of the most promising adverse genes, less that of as many protective ones.

The weights sum to 0, so adding a constant to all of a sample's values leaves its score as it is. A sample
therefore needs no other gene and no other sample. `<net>_edge_signature` takes its genes from the best edges.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from netassets.catalogue.classifiers import RidgePenalty
from netassets.catalogue.method import Method
from netassets.features.classifiers import Classified
from netassets.features.contract import NotApplicableError, Training
from netassets.features.contrast import weighted_sum
from netassets.features.hazard import follow_up, gene_evidence
from netassets.models.cox import fit_cox
from netassets.models.linear import reciprocal
from netassets.models.tuning import INNER_FOLDS, deal_folds
from netassets.stats.concordance import concordance, pair_counts
from netassets.stats.significance import ALPHA

SIZES = (2, 4, 6, 10, 14, 20, 30, 40, 50, 100, 200, 500)
CANDIDATES = 1000


class Shortlist(NamedTuple):
    """As many adverse genes as protective ones, each best first."""

    adverse: np.ndarray
    protective: np.ndarray

    def scores(self, x: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Sizes x samples: the scores of the signature of each size."""
        pairs = np.minimum(sizes // 2, len(self.adverse))
        totals = np.cumsum(x[:, self.adverse] - x[:, self.protective], axis=1, dtype=float)
        return (totals[:, pairs - 1] / pairs).T


def fit(training: Training, method: Method) -> Classified:
    adverse, protective = shortlist(training, chosen_size(training, method.parameters.signature_genes))
    weights = np.repeat([1, -1], len(adverse)) / len(adverse)
    return weighted_sum(np.concatenate([adverse, protective]), weights, training)


def sizes_up_to(most: int, genes: int) -> np.ndarray:
    largest = min(most, genes) // 2 * 2
    if largest < 2:
        raise NotApplicableError("a signature needs two genes")
    return np.array([*(size for size in SIZES if size < largest), largest])


def shortlist(training: Training, size: int) -> Shortlist:
    merit = gene_merits(training, max(CANDIDATES, 2 * size))
    if training.edges is None:
        order = np.argsort(-merit, kind="stable")
        return Shortlist(order[: size // 2], order[::-1][: size // 2])
    edges = training.edges[np.argsort(-merit[training.edges].sum(axis=1), kind="stable")]
    pairs = min(size, len(pd.unique(edges.ravel()))) // 2
    adverse, protective = pd.unique(edges.ravel())[:pairs], pd.unique(edges[::-1].ravel())
    return Shortlist(adverse, protective[~np.isin(protective, adverse)][:pairs])


def gene_merits(training: Training, candidates: int) -> np.ndarray:
    """Positive for adverse genes: each one's weight in a ridge Cox model of the most promising, or else 0.

    Promise alone would fill a signature with genes that all say the same. The joint model shares their
    weight out.
    """
    evidence = gene_evidence(training)
    spread, promise = evidence.trusted_spread, evidence.promise
    order = np.argsort(promise, kind="stable")
    genes = np.union1d(order[: candidates // 2], order[-(candidates // 2) :])
    # As in the focused member of `combined`, each standardised gene's prior is as wide as its promise.
    scale = (
        np.abs(promise[genes]) / (np.linalg.norm(promise[genes]) or 1) * reciprocal(evidence.spread[genes])
    )
    rows, likelihood = follow_up(training)
    table = training.patients.x[np.ix_(rows, genes)]
    table -= evidence.mean[genes].astype(table.dtype)
    merit = np.zeros(len(promise))
    merit[genes] = fit_cox(table, likelihood, RidgePenalty().penalty, scale) * spread[genes]
    return merit


def chosen_size(training: Training, most: int) -> int:
    """The largest size, unless inner cross-validation shows a smaller one to be better.

    More genes average out more noise, and an inner estimate is itself noisy. So a smaller signature must
    lead in the C-index by a t-test over the inner folds, adjusted for the number of sizes.
    """
    return training.fits(("signature size", most), lambda: _best_size(training, most))


def _best_size(training: Training, most: int) -> int:
    sizes = sizes_up_to(most, len(training.genes))
    rows, outcomes = follow_up(training)
    events = outcomes.event.astype(int)
    by_fold = []
    for _, test in deal_folds(events, min(INNER_FOLDS, events.sum()), training.seed):
        scores = shortlist(training.without(rows[test]), sizes[-1]).scores(
            training.patients.x[rows[test]], sizes
        )
        size = np.repeat(np.arange(len(sizes)), len(test))
        time, event, stratum = (
            np.tile(each[test], len(sizes)) for each in (outcomes.time, events, outcomes.stratum)
        )
        counts = pair_counts(time, event == 1, scores.ravel(), stratum * len(sizes) + size)
        by_fold.append(concordance(counts, size, len(sizes)))
    defined = np.array([each for each in by_fold if not np.isnan(each).any()])
    if len(defined) < 2:
        return int(sizes[-1])
    lead = defined - defined[:, -1:]
    quantile = stdtrit(len(lead) - 1, 1 - ALPHA / len(sizes))
    surely = lead.mean(axis=0) - quantile * lead.std(axis=0, ddof=1) / np.sqrt(len(lead))
    return int(sizes[::-1][surely[::-1].argmax()])
