"""Which genes and edges go with outcome, in which direction and how strongly, and which of them hold up."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr
from scipy.stats import false_discovery_control

from netassets.core.blocks import row_blocks
from netassets.core.dataset import NO_CLASS, Dataset
from netassets.core.jobs import Arrays, Job, Tables, Unit
from netassets.core.notes import Notes
from netassets.discovery.association import Scores, association_of, ends_of, permuted_scores_of
from netassets.discovery.effects import effects_adjusted, effects_alone, z_beyond
from netassets.schema import TABLES
from netassets.stats.metrics import share
from netassets.stats.permutation import pooled_p_values
from netassets.stats.significance import ALPHA, Z_95
from netassets.stats.survival import is_timed
from netassets.study.stages import Markers

FEWEST_EVENTS = 5  # and, for classes, as many patients without one


@dataclass(frozen=True)
class MarkerFamily:
    """All that decides the tests of one family: the genes, or one network's edges."""

    network: str | None
    by_time: bool  # Cox regression; otherwise logistic regression on the classes
    permutations: int
    seed: int

    @property
    def features(self) -> str:
        return "gene" if self.network is None else f"{self.network}_edge"

    @property
    def networks(self) -> list[str]:
        return [] if self.network is None else [self.network]


def follows_times(data: Dataset) -> bool:
    """Whether to test by times and events. Classes are used where times would leave out more patients."""
    return np.sum(is_timed(data.time, data.event)) >= np.sum(data.y != NO_CLASS)


def screens_of(data: Dataset, settings: Markers, seed: int, notes: Notes) -> list[MarkerFamily]:
    """The genes, and each network that has an edge; none if there are too few events."""
    by_time = follows_times(data)
    association = association_of(data, by_time)
    response = association.response
    events, others = int(response.event.sum()), int((response.event == 0).sum())
    if events < FEWEST_EVENTS or (others < FEWEST_EVENTS and not by_time):
        reason = (
            f"{events} events and {others} other patients can be compared, and {FEWEST_EVENTS} are needed"
        )
        notes.skipped("markers", f"datasets not tested: {reason}", [data.name])
        return []
    lacking = "timed event" if by_time else "two classes"
    unused = np.setdiff1d(np.unique(data.cohort), np.unique(data.cohort[association.rows]))
    notes.caution("markers", f"cohorts that have no say in the markers: no {lacking} to compare", unused)
    empty = [name for name, edges in data.networks.items() if not len(edges)]
    notes.skipped("markers", "networks not tested: they have no edge", empty)
    networks = [None, *(name for name in data.networks if name not in empty)]
    return [MarkerFamily(network, by_time, settings.permutations, seed) for network in networks]


def plan(data: Dataset, settings: Markers, seed: int) -> Job[Tables]:
    """The table `markers`."""
    notes = Notes()
    screens = screens_of(data, settings, seed, notes)
    units = [
        Unit(
            ("markers", data.digest(screen.networks, covariates=True), screen, settings.fdr),
            partial(_test, screen, settings.fdr),
            f"markers: {screen.features}",
        )
        for screen in screens
    ]
    return Job(data, units, partial(_collect, data, screens, settings.fdr, notes))


def _test(screen: MarkerFamily, level: float, data: Dataset) -> Arrays:
    association, ends = association_of(data, screen.by_time), ends_of(data, screen.network)
    scores = association.scores(ends)
    z = scores.z
    permuted = permuted_scores_of(data, screen.by_time, screen.permutations, screen.seed)
    null = (sizes for _, sizes in scores.permuted_sizes(permuted))
    fdr = false_discovery_control(pooled_p_values(np.abs(z), null))

    # Edges are many, so only those that could hold up get the models with more terms.
    p_adds, fdr_adds = np.full((2, len(ends)), np.nan)
    to_adjust = np.arange(len(ends))
    if screen.network is not None:
        passed = np.flatnonzero(fdr <= level)
        p_adds[passed] = _p_of_adding(data, screen, ends[passed], np.sign(z[passed]))
        # The edges that were not tried count as tests that failed, since they were passed over by outcome.
        fdr_adds[passed] = false_discovery_control(np.nan_to_num(p_adds, nan=1))[passed]
        to_adjust = np.flatnonzero(fdr_adds <= level)
    adjusted = np.full((2, len(ends)), np.nan)
    adjusted[:, to_adjust] = effects_adjusted(association, ends[to_adjust], data.covariates)
    tests = {"z": z, "fdr": fdr, "p_adds": p_adds, "fdr_adds": fdr_adds}
    return {**tests, **_agreement(scores), "alone": effects_alone(association, ends), "adjusted": adjusted}


def _p_of_adding(data: Dataset, screen: MarkerFamily, edges: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """One-sided: whether each edge keeps its direction with the better of its genes in the model."""
    association = association_of(data, screen.by_time)
    strength = np.abs(association.scores(ends_of(data, None)).z)
    better = np.take_along_axis(edges, strength[edges].argmax(axis=1)[:, None], axis=1).ravel()
    return ndtr(-direction * z_beyond(association, edges, better))


def _agreement(scores: Scores) -> Arrays:
    """How far the cohorts agree, from each one's own score test."""
    measured, direction = scores.variance > 0, np.sign(scores.z)[:, None]
    own = np.empty_like(scores.score)  # each cohort's z-score, positive where it has the whole's direction
    for rows in row_blocks(*own.shape):
        own[rows] = np.nan_to_num(share(scores.score[rows], np.sqrt(scores.variance[rows]))) * direction[rows]
    cohorts = measured.sum(axis=1)
    cochrans_q = np.maximum((own**2).sum(axis=1) - scores.z**2, 0)
    return {
        "cohorts": cohorts.astype(np.int32),
        "cohorts_agreeing": (own > 0).sum(axis=1).astype(np.int32),
        "contradicted": 2 * ndtr(own.min(axis=1)) < ALPHA,
        "p_heterogeneity": np.where(cohorts > 1, chdtrc(np.maximum(cohorts - 1, 1), cochrans_q), np.nan),
    }


def _collect(
    data: Dataset, screens: list[MarkerFamily], level: float, notes: Notes, results: Iterator[Arrays]
) -> Tables:
    found = list(results)
    if not found:
        return {"markers": pd.DataFrame(columns=TABLES["markers"].names), "input_notes": notes.frame()}
    # Each family could list a false marker in one study of twenty. So its best rate is adjusted over the
    # families, and none of its rates may be below that.
    floors = false_discovery_control([each["fdr"].min() for each in found])
    frames = [_rows(data, *family, level) for family in zip(screens, found, floors, strict=True)]
    return {"markers": pd.concat(frames, ignore_index=True), "input_notes": notes.frame()}


def _rows(data: Dataset, screen: MarkerFamily, found: Arrays, floor: float, level: float) -> pd.DataFrame:
    ends, z, fdr = ends_of(data, screen.network), found["z"], np.maximum(found["fdr"], floor)
    of_edges = screen.network is not None
    consistent = (2 * found["cohorts_agreeing"] > found["cohorts"]) & ~found["contradicted"]
    adds = found["fdr_adds"] <= level
    coefficient, error = found["adjusted"]
    rows = pd.DataFrame(
        {
            "features": screen.features,
            "network": pd.Series(screen.network, range(len(ends)), "str"),
            "gene_a": data.genes[ends[:, 0]],
            "gene_b": pd.Series(data.genes[ends[:, 1]] if of_edges else None, range(len(ends)), "str"),
            "direction": pd.Series(np.sign(z)).map(dict(zip((1, -1), data.target.directions, strict=True))),
            "measure": "hazard ratio" if screen.by_time else "odds ratio",
            **_ratios(found["alone"], "effect", "ci_low", "ci_high"),
            "z": z,
            "p_value": 2 * ndtr(-np.abs(z)),
            "fdr": fdr,
            **_ratios(found["adjusted"], "adjusted_effect", "adjusted_ci_low", "adjusted_ci_high"),
            "adjusted_p_value": 2 * ndtr(-np.abs(coefficient / error)),
            **{name: found[name] for name in ("cohorts", "cohorts_agreeing", "p_heterogeneity", "p_adds")},
            "consistent": consistent,
            "adds_to_genes": pd.Series(adds, dtype="boolean").mask(np.isnan(found["fdr_adds"])),
            "holds_up": (fdr <= level) & consistent & (adds if of_edges else True),
        }
    )
    return rows.iloc[np.argsort(-np.abs(z), kind="stable")].assign(rank=np.arange(1, len(rows) + 1))


def _ratios(fitted: np.ndarray, *names: str) -> dict[str, np.ndarray]:
    """The ratio and the ends of its 95% interval, under these names."""
    coefficient, error = fitted
    with np.errstate(over="ignore"):
        return dict(zip(names, np.exp(coefficient + np.outer([0, -Z_95, Z_95], error)), strict=True))
