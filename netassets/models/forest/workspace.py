"""The memory in which one thread grows trees, and the packing of a tree's samples.

The kernels hold these arrays as bare pointers: flat, and with no length.
"""

from typing import NamedTuple

import numpy as np

from netassets.core.vectors import LINE, aligned
from netassets.models.forest.compiling import inner
from netassets.models.forest.sorting import BLOCK, EXACT_LANES, SPARE_ROWS

CHUNK = 32  # neighbouring samples whose codes are one vector
GROUP = 16  # rows of bytes that are transposed together
TILE = GROUP * CHUNK
AHEAD = 4  # a candidate's codes are prefetched this many turns early
BINS = 264  # one for each key, and for those a blur beyond either end
SPARE_NEEDS = 32  # so that `needed` can be worked out in whole vectors

# A node of a tree. Its children are `left` and `left + 1` places further on; a leaf has left = 0.
# `value` is a threshold on the sum of the feature's two ends or, in a leaf, the fraction of class 1.
NODE = np.dtype([("feature", "i4"), ("left", "i4"), ("value", "f8"), ("importance", "f8")])


class Source(NamedTuple):
    """What a node can split on."""

    recipes: np.ndarray  # for each feature, as `keys.write_recipes` gives them
    features: int
    tries: int  # candidates a node
    blur: int  # keys that differ by more than this are in the order of their values
    samples: int
    genes: int  # with the padding of `by_sample`
    values: np.ndarray  # these four are as in `Quantised`
    by_sample: np.ndarray
    steps: np.ndarray
    origins: np.ndarray


class Packed(NamedTuple):
    """The codes of some samples, gene after gene."""

    codes: np.ndarray
    stride: int  # from one gene's codes to the next's
    columns: np.ndarray  # for each sample, its place among a gene's codes


class Node(NamedTuple):
    """The node that is being split. Its smaller class is called rare, and the other common."""

    members: np.ndarray  # its samples in the order of their codes, packed by `member`
    size: int  # their number
    weight: int  # their number, counting bootstrap copies
    positive: int  # of which in class 1
    rare: int  # of which in the rare class


class Candidates(NamedTuple):
    """The features drawn for a node. A candidate's turn is its place in the order of drawing."""

    features: np.ndarray
    taken: np.ndarray  # a bit for every feature; all clear between nodes
    recipes: np.ndarray  # in the order of their turns, and then again for those that are put off
    turns: np.ndarray  # of each of these


class Layout(NamedTuple):
    """Where the node's members are. Keys have a row for each rare copy, and each common member.

    A common member whose copies fall in several runs has a row in each.
    """

    chunks: np.ndarray  # the first column of each chunk that holds a member
    targets: np.ndarray  # where its tile starts
    commons_by: np.ndarray  # the common rows up to its end
    copies_by: np.ndarray  # and their copies
    listed: np.ndarray  # for every chunk, its place in those four lists
    present: np.ndarray  # and a bit for each of its members
    slots: np.ndarray  # for each half of a chunk, its first slot
    shuffles: np.ndarray  # for each chunk and slot, the sample of that half that goes there, or -1
    rare: np.ndarray  # for each row of rare keys, its place in the tiles
    common: np.ndarray  # and for each row of common keys
    runs: np.ndarray  # the ends of runs of common rows, each of so few copies that a byte can count them
    copies: np.ndarray  # of each common row, in 16 bytes


class Screen(NamedTuple):
    """A block of candidates whose gains are being bounded, one in each lane."""

    tiles: np.ndarray  # of one group of candidates
    rare: np.ndarray  # keys as rows x lanes, sorted
    common: np.ndarray  # keys as rows x lanes
    ranks: np.ndarray  # for each lane's low side, then for each one's high side: the rare copy to try next
    limits: np.ndarray  # its key
    counts: np.ndarray  # and the common copies that are clearly beyond it
    needed: np.ndarray  # a side with j common copies needs more than needed[j] rare ones to reach the floor
    histogram: np.ndarray  # of one candidate's common keys; all zeros between candidates
    below: np.ndarray  # its running total


class Shortlist(NamedTuple):
    """The candidates that need an exact look."""

    turns: np.ndarray  # in order
    ceilings: np.ndarray  # by turn: no split of the candidate gains more than this
    lowest: np.ndarray  # by turn: its best split is next to a key from this one
    highest: np.ndarray  # to this one


class Exact(NamedTuple):
    """A batch of candidates whose best splits are being found, one in each lane."""

    sums: np.ndarray  # one candidate's, for each member
    counts: np.ndarray  # of each lane's rows of keys
    keys: np.ndarray  # rows x lanes
    gains: np.ndarray
    cuts: np.ndarray  # the row of `keys` after which to cut


class Search(NamedTuple):
    """All that the search for one node's split writes to."""

    drawn: Candidates
    layout: Layout
    screen: Screen
    shortlist: Shortlist
    exact: Exact


class Growth(NamedTuple):
    """The tree that is being grown."""

    copies: np.ndarray  # of each distinct training sample in the bootstrap
    members: np.ndarray
    queries: np.ndarray  # the samples to be scored, packed as members are
    spare: np.ndarray
    pending: np.ndarray  # a stack of nodes to visit, each as six numbers


class Workspace(NamedTuple):
    search: Search
    subtree: Packed  # room for the members of one subtree
    growth: Growth


def room_for_codes(source: Source, samples: int) -> Packed:
    stride = samples + -samples % LINE
    return Packed(aligned((source.genes, stride), np.uint8), stride, np.zeros(source.samples, np.uint32))


def workspace(source: Source, samples: int, queries: int, subtree: int) -> Workspace:
    """Room for trees on so many training samples, and for the codes of a subtree of so many."""
    places, chunks = source.tries + max(EXACT_LANES, AHEAD), samples // CHUNK + 3
    drawn = Candidates(
        np.empty(places, np.uint32),
        np.zeros(source.features // 64 + 1, np.int64),
        np.zeros(2 * places, np.int64),
        np.arange(2 * places, dtype=np.int64),
    )
    by_chunk, by_row = np.empty((6, chunks), np.uint32), np.empty((3, samples + 4), np.uint32)
    slots, shuffles = np.empty(2 * chunks, np.uint8), aligned((chunks, CHUNK), np.int8)
    layout = Layout._make([*by_chunk, slots, shuffles, *by_row, aligned((samples, GROUP), np.uint8)])
    screen = Screen(
        aligned((chunks, TILE), np.uint8),
        aligned((samples + SPARE_ROWS, BLOCK), np.int8),
        aligned((samples, BLOCK), np.int8),
        np.empty(2 * BLOCK, np.uint32),
        np.empty(2 * BLOCK, np.int8),
        np.empty(2 * BLOCK, np.uint32),
        np.empty(samples + SPARE_NEEDS, np.uint32),
        *np.zeros((2, BINS), np.uint32),
    )
    shortlist = Shortlist(np.empty(places, np.int64), np.empty(places), *np.empty((2, places), np.int64))
    exact = Exact(
        np.empty(samples, np.int32),
        np.empty(EXACT_LANES, np.int64),
        aligned((samples + SPARE_ROWS, EXACT_LANES), np.int64),
        np.empty(EXACT_LANES),
        np.empty(EXACT_LANES, np.int64),
    )
    sizes = samples, samples, queries, max(samples, queries), 6 * (samples + 1)
    growth = Growth(*(np.empty(size, np.int64) for size in sizes))
    return Workspace(Search(drawn, layout, screen, shortlist, exact), room_for_codes(source, subtree), growth)


@inner
def member(row: int, copies: int, label: int) -> int:
    return row << 32 | copies << 1 | label


@inner
def row_of(packed: int) -> int:
    return packed >> 32


@inner
def copies_of(packed: int) -> int:
    return (packed & 0xFFFFFFFF) >> 1
