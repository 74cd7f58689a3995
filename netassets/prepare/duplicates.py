"""Patients who are in two cohorts, or twice in one, found from their values alone."""

from collections.abc import Collection, Iterator, Mapping
from itertools import combinations, combinations_with_replacement, product

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

from netassets.core.dataset import GOOD, NO_CLASS, POOR, Dataset
from netassets.core.errors import InputError
from netassets.core.notes import Notes
from netassets.prepare.cohort import Cohort
from netassets.prepare.correction import cohort_spans
from netassets.prepare.correlated_copies import DAMPED_WITHIN, Matches, correlated_copies
from netassets.prepare.near_copies import near_copies
from netassets.prepare.shared_patients import Records, link_patients

_SAME_TIME = 0.25  # years; two biopsies of one patient may be weeks apart
_FEWEST_GENES, _MOST_GENES = 20, 2000
# With fewer genes or samples, correlations can miss even an exact copy.
_AMPLE_GENES, _AMPLE_SAMPLES = 200, 100
_MOST_UNLINKED = 0.1  # of the smaller cohort


def find_duplicates(cohorts: Mapping[str, Cohort], everyone: Dataset, notes: Notes) -> pd.DataFrame:
    """The `duplicates` table. The copy that is kept has a class if any has, and is in the larger cohort."""
    spans, size = cohort_spans(everyone.cohort), len(everyone.cohort)
    rows = {name: np.arange(span.start, span.stop) for name, span in spans.items()}
    found = list(_compare_cohorts(cohorts, rows, everyone.stratum))
    known = np.hstack([each.pairs[:, each.certain] for each in found])
    found += _link_cohorts(cohorts, rows, everyone, known)
    pairs, r, certain = map(np.hstack, zip(*found, strict=True))
    patient, correlation = _patients(everyone, pairs[:, certain], r[certain], notes)
    doubtful = pairs[:, ~certain & (patient[pairs[0]] != patient[pairs[1]])].T
    kind = "pairs kept as two patients: alike, but no more than two samples of a rare tissue can be"
    names = everyone.cohort + " " + everyone.sample
    notes.add("cohorts", kind, sorted({" ~ ".join(names[pair]) for pair in doubtful}))

    sizes = np.array([span.stop - span.start for span in spans.values()])
    preferred = np.lexsort((-np.repeat(sizes, sizes), everyone.y == NO_CLASS))
    kept = preferred[np.unique(patient[preferred], return_index=True)[1]][patient]
    copies = np.flatnonzero(kept != np.arange(size))
    return pd.DataFrame(
        {
            "cohort": everyone.cohort[copies],
            "sample": everyone.sample[copies],
            "kept_cohort": everyone.cohort[kept[copies]],
            "kept_sample": everyone.sample[kept[copies]],
            "correlation": correlation[copies],
        }
    )


def _patients(data: Dataset, pairs: np.ndarray, r: np.ndarray, notes: Notes) -> tuple[np.ndarray, np.ndarray]:
    """A number for each row's patient, and each row's correlation with its best match.

    The best matches are joined first. None may join two people, not even by way of a third sample.
    """
    groups, correlation = DisjointSet(range(len(data.y))), np.zeros(len(data.y))
    mixed_up: dict[str, set[str]] = {}
    for at in np.argsort(-r, kind="stable"):
        one, other = pairs[:, at].tolist()
        if not groups.connected(one, other):
            between = product(groups.subset(one), groups.subset(other))
            if apart := [sorted(pair) for pair in between if _two_people(data, *pair)]:
                for pair in apart:
                    mixed_up.setdefault(data.cohort[pair[0]], set()).add(" = ".join(data.sample[pair]))
                continue
            groups.merge(one, other)
        correlation[[one, other]] = np.maximum(correlation[[one, other]], r[at])
    for name, listed in sorted(mixed_up.items()):
        notes.caution(
            name, "pairs kept, but possibly mixed up: alike in values, not in outcome", sorted(listed)
        )
    return np.unique([groups[row] for row in range(len(data.y))], return_inverse=True)[1], correlation


def _two_people(data: Dataset, one: int, other: int) -> bool:
    """One clinical table that gives two samples different fates says that they are two patients."""
    return data.cohort[one] == data.cohort[other] and (
        abs(data.time[one] - data.time[other]) > _SAME_TIME
        or abs(data.event[one] - data.event[other]) > 0
        or {data.y[one], data.y[other]} == {POOR, GOOD}
    )


def kept_rows(everyone: Dataset, duplicates: pd.DataFrame) -> np.ndarray:
    """For each row, the row that stands for its patient in `pooled`: itself, unless it is a copy."""
    names = pd.MultiIndex.from_arrays([everyone.cohort, everyone.sample])

    def rows(prefix: str) -> np.ndarray:
        return names.get_indexer(pd.MultiIndex.from_frame(duplicates[[f"{prefix}cohort", f"{prefix}sample"]]))

    kept = np.arange(len(names))
    kept[rows("")] = rows("kept_")
    return kept


def one_per_patient(everyone: Dataset, kept: np.ndarray, cohorts: Collection[str]) -> np.ndarray:
    """A row for each patient of these cohorts: one with a class, and the one in `pooled`, where there is."""
    rows = np.flatnonzero(np.isin(everyone.cohort, list(cohorts)))
    rows = rows[np.lexsort((kept[rows] != rows, everyone.y[rows] == NO_CLASS))]
    return np.sort(rows[np.unique(kept[rows], return_index=True)[1]])


def _compare_cohorts(
    cohorts: Mapping[str, Cohort], rows: Mapping[str, np.ndarray], stratum: np.ndarray
) -> Iterator[Matches]:
    """Each cohort with itself, and each pair on its own shared genes: all cohorts may share far fewer."""
    size = np.bincount(stratum)[stratum]
    platforms: dict[tuple[str, ...], list[str]] = {}
    for name in sorted(cohorts):
        platforms.setdefault(tuple(cohorts[name].expression.index), []).append(name)
    for ones, others in combinations_with_replacement(platforms.values(), 2):
        genes = cohorts[ones[0]].expression.index.intersection(cohorts[others[0]].expression.index)
        genes = genes[np.linspace(0, len(genes) - 1, min(len(genes), _MOST_GENES)).astype(int)]
        values = {name: cohorts[name].expression.loc[genes].to_numpy().T for name in sorted({*ones, *others})}
        for found in correlated_copies(values, ones, others, rows) if len(genes) >= _FEWEST_GENES else ():
            # What a few samples of one batch share is too small a direction to have been damped.
            first, second = found.pairs
            yield found.only((stratum[first] != stratum[second]) | (size[first] >= 1 / DAMPED_WITHIN))
        compared = np.concatenate([rows[name] for name in values])
        if len(genes) < _AMPLE_GENES or size[compared].min() < _AMPLE_SAMPLES:
            pairs, r = near_copies(list(values.values()), stratum[compared])
            pairs = compared[pairs]
            in_ones = np.isin(pairs, np.concatenate([rows[name] for name in ones]))
            wanted = (in_ones[0] != in_ones[1]) | (ones is others)
            yield Matches(pairs, r, wanted).only(wanted)


def _link_cohorts(
    cohorts: Mapping[str, Cohort], rows: Mapping[str, np.ndarray], everyone: Dataset, known: np.ndarray
) -> Iterator[Matches]:
    """The copies beyond the `known` pairs, between cohorts that share few genes."""
    known = np.sort(known, axis=0)
    for names in combinations(sorted(cohorts), 2):
        one, other = (cohorts[name].expression for name in names)
        genes = one.index.intersection(other.index)
        if len(genes) >= _AMPLE_GENES:
            continue
        ours, theirs = (rows[name] for name in names)
        first = np.array([[ours[0]], [theirs[0]]])
        links = link_patients(
            Records(one.loc[genes].to_numpy().T, everyone.time[ours], everyone.event[ours]),
            Records(other.loc[genes].to_numpy().T, everyone.time[theirs], everyone.event[theirs]),
            known[:, np.isin(known[0], ours) & np.isin(known[1], theirs)] - first,
        )
        if links.unlinked > _MOST_UNLINKED * min(len(ours), len(theirs)):
            raise InputError(
                f"Cohorts '{names[0]}' and '{names[1]}' share patients: their samples pair up far more "
                f"closely than strangers' do. On {len(genes)} genes, about {links.unlinked:.0f} of the pairs "
                "cannot be told for certain, so a model would be tested on patients that it was trained on. "
                "Delete the shared patients' clinical rows in one cohort, or remove that cohort."
            )
        yield Matches(links.pairs + first, links.r, np.ones(len(links.r), dtype=bool))
