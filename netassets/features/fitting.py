"""The entry points: fit any method on some rows of a dataset, or score a fold with it."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from netassets.catalogue.feature_types import Features
from netassets.catalogue.method import Method
from netassets.core.dataset import NO_CLASS, Dataset, Memo, digest_of
from netassets.features import clinical_plus, registry
from netassets.features.contract import NotApplicableError, Patients, Predictor, Training
from netassets.features.estimator import require_room
from netassets.features.gene_sets import sets_of
from netassets.features.shuffles import network_of, share_kept_by_shuffling
from netassets.models.linear import derive_gram, shared_gram

FEWEST_ITEMS = 10
MOST_KEPT = 0.9  # a shuffle that keeps more of the edges is no control


class FoldResult(NamedTuple):
    scores: np.ndarray  # of the test rows, higher for poor
    cutoff: float  # scores above it are predicted poor
    selection: np.ndarray  # a ranker's items by name, best first; empty for other methods


def fit_method(method: Method, data: Dataset, train: np.ndarray, seed: int, shuffle_seed: int) -> Predictor:
    """Fit on the rows `train`, which may include patients with no class."""
    fit = clinical_plus.fit if method.features.plus_clinical else registry.fit
    return fit(training_of(method.features, data, train, seed, shuffle_seed), method)


def score_fold(
    method: Method,
    data: Dataset,
    train: np.ndarray,
    test: np.ndarray,
    seed: int,
    shuffle_seed: int,
    shared: Memo | None = None,
) -> FoldResult:
    """The scores that `fit_method`'s predictor would give the rows `test`, without keeping it.

    Methods that are given the same `shared`, which belongs to this dataset, fit their common parts once.
    """
    training = training_of(method.features, data, train, seed, shuffle_seed)
    if shared:
        edges = training.edges
        network = None if edges is None else training.network_memo("digest", lambda: digest_of(edges))
        training = replace(training, fits=shared((digest_of(train), seed, network), Memo))
    score = clinical_plus.score if method.features.plus_clinical else registry.score
    scores, cutoff, ranking = score(training, method, test)
    items = training.sets.terms if training.sets else data.genes
    return FoldResult(scores, cutoff, items[:0] if ranking is None else items[ranking])


def applicable(method: Method, data: Dataset) -> str | None:
    """Raise NotApplicableError if the method cannot run. Return a note if it runs with less than it asks."""
    features = method.features
    edges = data.networks[features.network] if features.network and features.traits.on_network else None
    if edges is not None and not len(edges):
        raise NotApplicableError(f"the network '{features.network}' has no edges between measured genes")
    if edges is not None and features.shuffled and share_kept_by_shuffling(features, data) > MOST_KEPT:
        raise NotApplicableError(
            f"the network '{features.network}' cannot be shuffled: degrees alone decide nearly all its edges"
        )
    if (sets := sets_of(features, data, 0)) and not len(sets.terms):
        raise NotApplicableError(f"no gene of '{features.sets}' is among those measured")
    if features.reads_covariates and not (data.covariates.nunique() > 1).any():
        raise NotApplicableError("no covariate that the study lists varies between these patients")
    if method.needs_times and not (data.event[~np.isnan(data.time)] == 1).any():
        raise NotApplicableError(
            f"`{method.classifier}` needs times to an event, and these patients have none"
        )
    if features.kind == "cohort" and len(set(data.cohort)) < 2:
        raise NotApplicableError("there is only one cohort")
    require_room(method, data)
    if method.top is None:
        return None
    # A shuffle keeps every degree, so it has the same items as the real network.
    count = len(sets.terms if sets else registry.module_of(features.kind).items(len(data.genes), edges))
    what = "gene sets" if sets else "genes or hubs"
    if count < FEWEST_ITEMS:
        raise NotApplicableError(f"it has {count} {what} to rank, and needs {FEWEST_ITEMS}")
    return f"all its {count} {what} are kept" if count < method.top else None


def patients_of(data: Dataset, rows: np.ndarray) -> Patients:
    return _everyone(data).take(rows)


def training_of(
    features: Features, data: Dataset, train: np.ndarray, seed: int, shuffle_seed: int
) -> Training:
    """The only place where outcomes pass from a dataset to a method."""
    rows = train[data.y[train] != NO_CLASS]
    timed = train[~np.isnan(data.time[train] + data.event[train])]
    whole, data = data, data.centred_on(train)
    edges, network_memo = network_of(features, data, shuffle_seed)
    if data is not whole:
        derive_gram(data.memo, None, partial(_shifted_gram, whole, train, None, whole.memo))
        of_network = network_of(features, whole, shuffle_seed)
        derive_gram(network_memo, edges, partial(_shifted_gram, whole, train, *of_network))
    return Training(
        patients=_everyone(data),
        genes=data.genes,
        stratum=data.stratum,
        rows=rows,
        y=data.y[rows],
        timed=timed,
        time=data.time[timed],
        event=data.event[timed],
        edges=edges,
        seed=seed,
        memo=data.memo,
        network_memo=network_memo,
        sets=sets_of(features, data, shuffle_seed),
    )


def _shifted_gram(whole: Dataset, train: np.ndarray, edges: np.ndarray | None, memo: Memo) -> np.ndarray:
    """Centring batches is linear in the samples, so it can be done to the Gram matrix that folds share."""
    return whole.shift_batches(whole.shift_batches(shared_gram(whole.x, edges, memo), train).T, train)


def _everyone(data: Dataset) -> Patients:
    return Patients(data.x, data.cohort, data.covariates)
