"""Each patient's part in Harrell's C, and in the AUC, which is C with two times.

A pair counts when one patient has an event that the other is known to outlast. It is in the right order
when that first patient has the higher score.
"""

from typing import NamedTuple

import numpy as np

from netassets.core.compiling import inner, kernel
from netassets.stats.metrics import share


class PairCounts(NamedTuple):
    """Each patient's counts of comparable pairs. A pair is counted for both of its members."""

    lead: np.ndarray  # pairs in the right order, less pairs in the wrong order
    pairs: np.ndarray


def pair_counts(time: np.ndarray, event: np.ndarray, score: np.ndarray, block: np.ndarray) -> PairCounts:
    """Count the pairs of patients who share a block. `event` is boolean, and nothing is NaN."""
    by_score = np.lexsort((score, block))
    rank = np.empty(len(score), dtype=np.int64)
    rank[by_score] = _run_starts(block[by_score], score[by_score])
    line = np.lexsort((~event, time, block))
    counts = np.zeros((2, len(line)))
    counts[:, line] = _count(
        rank[line], event[line], _run_starts(block[line], time[line], event[line]), _run_starts(block[line])
    )
    return PairCounts(*counts)


def concordance(counts: PairCounts, group: np.ndarray, groups: int) -> np.ndarray:
    """Each group's share of pairs in the right order, where a tie counts half."""
    lead, pairs = (np.bincount(group, each, minlength=groups) for each in counts)
    return 0.5 + share(lead, 2 * pairs)


def influence(lead: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """How far each patient, along the last axis, moves that share. The squares add up to its variance."""
    total = np.maximum(pairs.sum(axis=-1, keepdims=True), 1)
    return (lead - pairs * lead.sum(axis=-1, keepdims=True) / total) / total


def _run_starts(*columns: np.ndarray) -> np.ndarray:
    """For each row, the place where its run of equal rows starts."""
    starts = np.arange(len(columns[0]))
    starts[1:] *= np.any([column[1:] != column[:-1] for column in columns], axis=0)
    return np.maximum.accumulate(starts)


@kernel
def _count(rank: np.ndarray, event: np.ndarray, tie_start: np.ndarray, block_start: np.ndarray) -> np.ndarray:
    # Patients stand in order of time within their block, and a block's ranks start at its first place.
    # Two binary indexed trees count by rank, as the walk goes on: those still at risk, and earlier events.
    size = len(rank)
    counts = np.zeros((2, size))
    at_risk, failed = np.zeros(size + 1, np.int64), np.zeros(size + 1, np.int64)
    first = end = failures = 0
    while first < size:
        if first == end:
            failures = 0
            while end < size and block_start[end] == first:
                _add(at_risk, rank[end], 1)
                end += 1
        last = first
        while last < size and tie_start[last] == first:
            _add(at_risk, rank[last], -1)
            last += 1
        earlier_blocks = _below(failed, block_start[first])
        for i in range(first, last):
            lower = _below(failed, rank[i]) + _below(failed, rank[i] + 1) - 2 * earlier_blocks
            counts[0, i], counts[1, i] = failures - lower, failures
            if event[i]:
                counts[0, i] += _below(at_risk, rank[i]) + _below(at_risk, rank[i] + 1) - (end - last)
                counts[1, i] += end - last
        if event[first]:
            failures += last - first
            for i in range(first, last):
                _add(failed, rank[i], 1)
        first = last
    return counts


@inner
def _add(tree: np.ndarray, rank: int, amount: int) -> None:
    place = rank + 1
    while place < len(tree):
        tree[place] += amount
        place += place & -place


@inner
def _below(tree: np.ndarray, rank: int) -> int:
    total = 0
    while rank:
        total += tree[rank]
        rank -= rank & -rank
    return total
