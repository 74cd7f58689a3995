"""`<net>_chuang`: subnetworks grown greedily from every gene, by mutual information (Chuang 2007)."""

import numpy as np
from scipy import sparse

from netassets.catalogue.method import Method
from netassets.core.compiling import inner, kernel
from netassets.core.vectors import LINE, aligned, prefetch
from netassets.features.activities import Activities
from netassets.features.contract import Selection, Training
from netassets.features.ranking import ranked
from netassets.models.linear import z_scores
from netassets.networks.edges import adjacency

LEAST_GAIN = 0.05  # a gene is added only if it raises the score by this share
MOST_GENES = 20  # by then the score would have risen 2.5 times; it bounds the memory of a search
STEPS = 256  # z-scores are rounded to this many steps a unit: 16 bits then hold sums of up to 128
BLOCK = 32  # each class is padded to a multiple of this, so that loops run on whole vectors alone


def items(n_genes: int, edges: np.ndarray) -> np.ndarray:
    return np.unique(edges)


def select(training: Training, method: Method) -> Selection:
    edges = training.edges
    assert edges is not None
    links = training.network_memo("adjacency", lambda: adjacency(edges, len(training.genes)))
    z, means, scales = z_scores(training.patients.x, training.rows[np.argsort(training.y, kind="stable")])
    seeds = items(len(training.genes), edges).astype(np.int64)

    def grown(from_genes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return grow(z, int(np.sum(training.y == 0)), links, from_genes)

    def merit() -> np.ndarray:
        """A subnetwork that several seeds reach counts once, for the first of them."""
        members, scores = grown(seeds)
        first = np.unique(np.sort(members, axis=1), axis=0, return_index=True)[1]
        return np.where(np.isin(np.arange(len(seeds)), first), scores, -1)

    best = seeds[ranked(merit, training, method)]
    groups = [row[row >= 0] for row in grown(best[: method.top])[0]]
    columns = Activities.of_z_scores(groups, means, scales)
    return Selection(columns, columns.of(training.patients.x), ranking=best)


def grow(
    z: np.ndarray, good: int, links: sparse.csr_array, seeds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each seed's genes, padded with -1, and their score. `z` is genes x samples, with the `good` first.

    Searches run in 16 bits, for speed. Those that could overflow run in 32, by the same rules.
    """
    members, scores = np.full((len(seeds), MOST_GENES), -1, np.int32), np.full(len(seeds), np.nan)
    peaks = np.rint(np.maximum(z.max(axis=1), -z.min(axis=1)) * STEPS).astype(np.int64)
    sizes = (good, z.shape[1] - good)
    for dtype in (np.int16, np.int32):
        left, largest = np.isnan(scores), np.iinfo(dtype).max
        if left.any() and max(peaks.max(), *sizes) <= largest:
            members[left], scores[left] = _search(
                _rounded(z, good, dtype), sizes, largest - peaks, links.indptr, links.indices, seeds[left]
            )
    return members, scores


def _rounded(z: np.ndarray, good: int, dtype: type) -> np.ndarray:
    """`z` in steps. Each class is padded with copies of a sample, which leave the range of a sum as it is."""
    classes = np.split(np.arange(z.shape[1]), [good])
    columns = np.concatenate([np.pad(each, (0, -len(each) % BLOCK)) for each in classes])
    rounded = aligned((len(z), len(columns)), dtype)
    for gene, values in enumerate(z):
        rounded[gene] = np.rint(values[columns] * STEPS)
    return rounded


@kernel
def _search(
    z: np.ndarray,
    sizes: tuple[int, int],
    room: np.ndarray,
    starts: np.ndarray,
    neighbours: np.ndarray,
    seeds: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """`grow` on rounded z-scores. A search scores NaN if its sum outgrows the `room` that a gene leaves."""
    samples = sizes[0] + sizes[1]
    bins = int(np.log2(samples)) + 1
    n_log_n = np.zeros(samples + 1)
    for count in range(2, samples + 1):
        n_log_n[count] = count * np.log(count)
    members, scores = np.full((len(seeds), MOST_GENES), -1, np.int32), np.empty(len(seeds))
    total, trial = np.empty_like(z[0]), np.empty_like(z[0])
    # The genes that could be added next; and for each gene, the last search that may yet list it there.
    frontier, open_to = np.empty(len(z), np.int64), np.full(len(z), -1)
    for search, seed in enumerate(seeds):
        for near in neighbours[starts[seed] : starts[seed + 1]]:  # the search stays within two links
            open_to[near] = search
            for far in neighbours[starts[near] : starts[near + 1]]:
                open_to[far] = search
        total.fill(0)
        frontier[0], open_to[seed] = seed, -1
        length, score, peak = 1, -1.0, 0
        for size in range(MOST_GENES):
            chosen, best = -1, -1.0
            for place in range(length):
                if peak > room[frontier[place]]:
                    score = np.nan
                    break
                if place + 1 < length:  # the next gene's row is seldom in the cache
                    for byte in range(0, z.strides[0], LINE):
                        prefetch(z, frontier[place + 1] * z.strides[0] + byte)
                found = _information(total, z[frontier[place]], trial, sizes, bins, n_log_n)
                if found > best + 1e-12:
                    chosen, best = place, found
            if np.isnan(score) or chosen < 0 or best <= score * (1 + LEAST_GAIN) + 1e-12:
                break
            gene, score = frontier[chosen], best
            members[search, size] = gene
            lowest, highest = _add(total, z[gene], trial)
            total, trial, peak = trial, total, max(-lowest, highest)
            length -= 1
            for place in range(chosen, length):
                frontier[place] = frontier[place + 1]
            for other in neighbours[starts[gene] : starts[gene + 1]]:
                if open_to[other] == search:
                    frontier[length], open_to[other] = other, -1
                    length += 1
        scores[search] = score
    return members, scores


@inner(inline="always")
def _information(
    total: np.ndarray,
    gene: np.ndarray,
    trial: np.ndarray,
    sizes: tuple[int, int],
    bins: int,
    n_log_n: np.ndarray,
) -> float:
    """The mutual information of the class and `total + gene`, in bins of equal width, times the samples."""
    lowest, highest = _add(total, gene, trial)
    good_left, poor_left = sizes
    split = good_left + -good_left % BLOCK
    good, poor = trial[:split], trial[split:]
    good[good_left:], poor[poor_left:] = lowest, lowest  # so the padding is past no edge
    information = n_log_n[good_left + poor_left] - n_log_n[good_left] - n_log_n[poor_left]
    span = max(highest - lowest, 1)
    # Counting the values past each edge uses vector instructions, which adding to a histogram cannot.
    for first in range(1, bins, 5):
        limits = (
            _limit(lowest, span, first, bins),
            _limit(lowest, span, first + 1, bins),
            _limit(lowest, span, first + 2, bins),
            _limit(lowest, span, first + 3, bins),
            _limit(lowest, span, first + 4, bins),
        )
        good_past, poor_past = _count_above(good, limits), _count_above(poor, limits)
        for edge in range(5):
            in_good, in_poor = good_left - good_past[edge], poor_left - poor_past[edge]
            information += n_log_n[in_good] + n_log_n[in_poor] - n_log_n[in_good + in_poor]
            good_left, poor_left = good_past[edge], poor_past[edge]
    return information + n_log_n[good_left] + n_log_n[poor_left] - n_log_n[good_left + poor_left]


@inner
def _limit(lowest: int, span: int, edge: int, bins: int) -> int:
    """The highest whole number below a bin's lower edge. Nothing is above the limit of a bin too many."""
    return lowest + ((span * edge - 1) // bins if edge < bins else span)


@inner
def _add(total: np.ndarray, gene: np.ndarray, trial: np.ndarray) -> tuple[int, int]:
    """Put the sum in `trial`, and give its range."""
    narrow = trial.dtype.type  # Numba widens every sum to 64 bits, of which a vector holds few
    lowest = highest = narrow(total[0] + gene[0])
    for sample in range(len(trial)):
        value = narrow(total[sample] + gene[sample])
        trial[sample] = value
        lowest, highest = min(lowest, value), max(highest, value)
    return int(lowest), int(highest)


@inner
def _count_above(values: np.ndarray, limits: tuple[int, ...]) -> tuple[int, ...]:
    """How many values are above each of five limits. The five counts stay in registers for one pass."""
    narrow = values.dtype.type
    a = b = c = d = e = narrow(0)
    for place in range(len(values)):
        value = values[place]
        a = narrow(a + (value > narrow(limits[0])))
        b = narrow(b + (value > narrow(limits[1])))
        c = narrow(c + (value > narrow(limits[2])))
        d = narrow(d + (value > narrow(limits[3])))
        e = narrow(e + (value > narrow(limits[4])))
    return a, b, c, d, e
